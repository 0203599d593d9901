"""Writing a rosbag2 in MCAP, with no ROS.

Only the last file is ever open. If the writer is killed that file has no index, and
`ragu_core.bag` recovers all that was committed to it.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from mcap.writer import CompressionType, Writer

from ragu_core.errors import RaguError
from ragu_core.files import replacing

# These bound the work of recovering a file.
_FILE_NS, _FILE_BYTES = 120 * 10**9, 2**30


@dataclass
class _Part:
    """What metadata.yaml says of one file."""

    name: str
    first_ns: int
    last_ns: int
    message_count: int = 0


class BagWriter:
    """Declare each topic, add its messages, and commit whenever they should survive a kill."""

    def __init__(self, folder: Path, compression: CompressionType = CompressionType.LZ4) -> None:
        """Zstandard is too slow for a real camera's noisy frames, and saves little on them."""
        self._folder, self._compression = folder, compression
        self._types: dict[str, tuple[str, str]] = {}
        self._counts: Counter[str] = Counter()
        self._parts: list[_Part] = []
        self._channels: dict[str, int] = {}
        self._writer: Writer | None = None

    def declare(self, topic: str, kind: str, definition: str) -> None:
        self._types[topic] = kind, definition

    def add(self, topic: str, logged_ns: int, serialized: bytes) -> None:
        with self._writing():
            writer = self._writer or self._open(logged_ns)
            if topic not in self._channels:
                kind, definition = self._types[topic]
                schema = writer.register_schema(kind, "ros2msg", definition.encode())
                qos = {"offered_qos_profiles": ""}
                self._channels[topic] = writer.register_channel(topic, "cdr", schema, qos)
            writer.add_message(self._channels[topic], logged_ns, serialized, logged_ns)
        self._counts[topic] += 1
        part = self._parts[-1]
        part.first_ns, part.last_ns = min(part.first_ns, logged_ns), max(part.last_ns, logged_ns)
        part.message_count += 1

    def commit(self) -> None:
        """Hand all that was added to the operating system, and end the file if it is full."""
        if not self._writer:
            return
        part = self._parts[-1]
        if part.last_ns - part.first_ns >= _FILE_NS or self._file.tell() >= _FILE_BYTES:
            self.close()
        else:
            self._flush(self._writer)

    def close(self) -> None:
        """Finish the open file. A later `add` begins the next."""
        if not self._writer:
            return
        # The metadata goes first: readers trust it once every file has its index.
        self._flush(self._writer)
        with self._writing(), self._file:
            self._writer.finish()
        self._writer = None

    def _open(self, logged_ns: int) -> Writer:
        part = _Part(f"part_{len(self._parts)}.mcap", logged_ns, logged_ns)
        self._folder.mkdir(parents=True, exist_ok=True)
        self._file = (self._folder / part.name).open("wb")
        self._parts.append(part)
        self._channels.clear()
        self._writer = Writer(self._file, compression=self._compression)
        self._writer.start(profile="ros2", library="ragu")
        return self._writer

    def _flush(self, writer: Writer) -> None:
        with self._writing():
            writer.flush()
            with replacing(self._folder / "metadata.yaml") as scratch:
                scratch.write_text(yaml.safe_dump(self._metadata()), encoding="utf-8")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RaguError(f"cannot write to {self._folder}: {error.strerror}") from error

    def _metadata(self) -> dict[str, Any]:
        plain = {"serialization_format": "cdr", "offered_qos_profiles": ""}
        topics = [
            {"topic_metadata": {"name": t, "type": self._types[t][0], **plain}, "message_count": n}
            for t, n in self._counts.items()
        ]
        information = {
            "version": 5,  # the newest that Humble reads
            "storage_identifier": "mcap",
            **_extent(self._parts),
            "topics_with_message_count": topics,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [part.name for part in self._parts],
            "files": [{"path": part.name, **_extent([part])} for part in self._parts],
        }
        return {"rosbag2_bagfile_information": information}


def _extent(parts: list[_Part]) -> dict[str, Any]:
    first_ns, last_ns = min(part.first_ns for part in parts), max(part.last_ns for part in parts)
    return {
        "starting_time": {"nanoseconds_since_epoch": first_ns},
        "duration": {"nanoseconds": last_ns - first_ns},
        "message_count": sum(part.message_count for part in parts),
    }
