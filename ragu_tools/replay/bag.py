"""Opening a rosbag2, MCAP or SQLite, whoever recorded it."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from ragu_core.errors import InputError, reading
from ragu_core.settings import Settings
from ragu_nodes import topics
from ragu_nodes.run_record import FORMAT_VERSION
from ragu_tools.replay.steps import Step


@dataclass(frozen=True)
class RecordedRun:
    settings: Settings
    fingerprints: dict[str, str]
    steps: list[Step]


class Bag:
    def __init__(self, path: Path, reader: AnyReader) -> None:
        self.path, self._reader = path, reader
        self.connections = reader.connections
        self.types = {c.topic: c.msgtype for c in reader.connections}

    def serialized(self, names: Collection[str]) -> Iterator[tuple[str, int, bytes]]:
        """Topic, time of recording and message, in that time's order."""
        wanted = [c for c in self.connections if c.topic in names]
        with reading(self.path):
            for connection, logged_ns, data in self._reader.messages(wanted) if wanted else ():
                yield connection.topic, logged_ns, data

    def decoded(self, topic: str, data: bytes) -> Any:
        """By the bag's own definition of the message, so an older bag still opens."""
        with reading(self.path):
            return self._reader.deserialize(data, self.types[topic])

    def run(self) -> RecordedRun | None:
        """None for a bag that was not recorded from ragu's nodes."""
        run, steps = None, []
        for topic, _, data in self.serialized((topics.RUN.name, topics.STEPS.name)):
            if topic == topics.STEPS.name:
                steps.append(Step.of(self.decoded(topic, data)))
            elif not run:
                run = self.decoded(topic, data)
        if not (run and steps):
            return None
        if run.format_version > FORMAT_VERSION:
            raise InputError(f"{self.path} is in format {run.format_version}, from a newer ragu")
        with reading(self.path):
            settings = Settings().updated(json.loads(run.settings), str(self.path))
            return RecordedRun(settings, json.loads(run.weights), steps)


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    """`path` is a bag's folder, or a single .mcap or .db3 file."""
    path = path.expanduser()
    if not (path.is_file() or (path / "metadata.yaml").is_file()):
        raise InputError(f"{path} is not a bag: a folder with metadata.yaml, or an .mcap or .db3")
    with reading(path):
        reader = AnyReader([path], default_typestore=get_typestore(Stores.LATEST))
        reader.open()
    try:
        yield Bag(path, reader)
    finally:
        reader.close()
