"""A rosbag2 in MCAP that is whole at every moment, so that a killed recorder loses only what it
had not committed.

An MCAP file ends with its index, which more messages must overwrite. So the open file has a twin:
each commit rewrites the end of one, and then metadata.yaml is swapped to name it.
"""

import io
import struct
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, cast

import yaml
from mcap.writer import CompressionType, Writer

from ragu_core.errors import RaguError
from ragu_core.files import replacing

_COMMITS_A_FILE = 240
_BYTES_A_FILE = 2**30
_DATA_END_BYTES = 13
_FOOTER = struct.Struct("<Q20x")  # where the index starts, and what follows that


class _Tail(io.BytesIO):
    """The end of a file, from `start` on."""

    start = 0

    def tell(self) -> int:
        return self.start + super().tell()


@dataclass
class _Part:
    number: int
    tail: _Tail = field(default_factory=_Tail)
    channels: dict[str, int] = field(default_factory=dict)
    commits: int = 0
    owed: bytes = b""
    """What the twin that is next in turn has yet to be given."""

    def name(self, twin: int) -> str:
        return f"twin_of_part{self.number}.mcap" if twin else f"part_{self.number}.mcap"


class BagWriter:
    """Declare each topic, add its messages, and commit whenever they should be safe on disk."""

    def __init__(self, folder: Path, compression: CompressionType = CompressionType.ZSTD) -> None:
        self._folder, self._compression = folder, compression
        self._types: dict[str, tuple[str, str]] = {}
        self._counts: Counter[str] = Counter()
        self._files: list[dict[str, Any]] = []
        self._part: _Part | None = None

    def declare(self, topic: str, kind: str, definition: str) -> None:
        self._types[topic] = kind, definition

    def add(self, topic: str, logged_ns: int, serialized: bytes) -> None:
        part = self._part or self._open(logged_ns)
        if topic not in part.channels:
            kind, definition = self._types[topic]
            schema = self._writer.register_schema(kind, "ros2msg", definition.encode())
            qos = {"offered_qos_profiles": ""}
            part.channels[topic] = self._writer.register_channel(topic, "cdr", schema, qos)
        self._writer.add_message(part.channels[topic], logged_ns, serialized, logged_ns)
        self._counts[topic] += 1
        file = self._files[-1]
        first_ns, last_ns = _span(file)
        file |= _spanning(min(first_ns, logged_ns), max(last_ns, logged_ns))
        file["message_count"] += 1

    def commit(self) -> None:
        if part := self._part:
            self._write(part)
            if part.commits >= _COMMITS_A_FILE or part.tail.start > _BYTES_A_FILE:
                self.close()

    def close(self) -> None:
        if part := self._part:
            self._write(part)
            if part.commits % 2 == 0:
                self._write(part)
            (self._folder / part.name(twin=1)).unlink(missing_ok=True)
            self._part = None

    def _open(self, logged_ns: int) -> _Part:
        self._part = part = _Part(len(self._files))
        self._files.append({"path": "", **_spanning(logged_ns, logged_ns), "message_count": 0})
        self._writer = Writer(
            cast(BinaryIO, part.tail), compression=self._compression, use_summary_offsets=False
        )
        self._writer.start(profile="ros2", library="ragu")
        return part

    def _write(self, part: _Part) -> None:
        self._writer.finish()
        tail, name = part.tail, part.name(part.commits % 2)
        written = tail.getvalue()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with (self._folder / name).open("wb" if part.commits < 2 else "r+b") as file:
                file.seek(tail.start - len(part.owed))
                file.writelines((part.owed, written))
            self._files[-1]["path"] = name
            with replacing(self._folder / "metadata.yaml") as scratch:
                scratch.write_text(yaml.safe_dump(self._metadata()), encoding="utf-8")
        except OSError as error:
            raise RaguError(f"cannot write to {self._folder}: {error.strerror}") from error
        data_end = _FOOTER.unpack(written[-_FOOTER.size :])[0] - _DATA_END_BYTES
        part.owed, part.commits = written[: data_end - tail.start], part.commits + 1
        tail.seek(0)
        tail.truncate()
        tail.start = data_end

    def _metadata(self) -> dict[str, Any]:
        firsts, lasts = zip(*map(_span, self._files), strict=True)
        plain = {"serialization_format": "cdr", "offered_qos_profiles": ""}
        topics = [
            {"topic_metadata": {"name": t, "type": self._types[t][0], **plain}, "message_count": n}
            for t, n in self._counts.items()
        ]
        information = {
            "version": 5,  # the newest that Humble reads
            "storage_identifier": "mcap",
            **_spanning(min(firsts), max(lasts)),
            "message_count": self._counts.total(),
            "topics_with_message_count": topics,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [file["path"] for file in self._files],
            "files": self._files,
        }
        return {"rosbag2_bagfile_information": information}


def _spanning(first_ns: int, last_ns: int) -> dict[str, Any]:
    return {
        "starting_time": {"nanoseconds_since_epoch": first_ns},
        "duration": {"nanoseconds": last_ns - first_ns},
    }


def _span(file: dict[str, Any]) -> tuple[int, int]:
    first_ns = file["starting_time"]["nanoseconds_since_epoch"]
    return first_ns, first_ns + file["duration"]["nanoseconds"]
