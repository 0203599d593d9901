"""Finding and opening rosbag2 recordings, MCAP or SQLite, whoever made them. It needs no ROS."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from ragu_core.errors import InputError, one_line, reading, refuse_lfs_pointer, unknown

_METADATA = "metadata.yaml"
_STORAGE = (".mcap", ".db3")

B = TypeVar("B", bound="BagReader")


def find_bags(path: Path) -> list[list[Path]]:
    """Each bag at or under `path`, as the folder or the files that make it up."""
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    files = [file for file in files if file.is_file() and not file.name.startswith(".")]
    folders = {file.parent for file in files if _is_bag_metadata(file)}
    bags: dict[Path, list[Path]] = defaultdict(list, {folder: [folder] for folder in folders})
    for file in files:
        is_spare = path.is_dir() and file.name.startswith("twin_of_part")  # our recorder's copy
        if file.suffix in _STORAGE and file.parent not in folders and not is_spare:
            bags[_whole_of(file)].append(file)
    if not bags and (old := [file for file in files if file.suffix == ".bag"]):
        raise InputError(f"{old[0]} is a ROS 1 bag; convert it with `rosbags-convert`")
    return [bags[name] for name in sorted(bags, key=_in_counting_order)]


def _is_bag_metadata(file: Path) -> bool:
    if file.name != _METADATA:
        return False
    with reading(file):
        return b"rosbag2_bagfile_information" in file.read_bytes()


def _whole_of(file: Path) -> Path:
    """A recorder splits a bag into NAME_0, NAME_1 and so on. Any other file is a bag by itself."""
    name = re.sub(r"_\d+$", "", file.stem)
    is_part = name in (file.parent.resolve().name, "part") or name.startswith("rosbag2_")
    return file.with_name(name) if is_part else file


def _in_counting_order(path: Path) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), str(path))


class BagReader:
    """One bag, open inside a `with` block. It need not have a metadata.yaml."""

    def __init__(self, path: Path, parts: Sequence[Path] = ()) -> None:
        """`path` is a bag's folder, or one .mcap or .db3 file. `parts` is from `find_bags`."""
        self.path = path.expanduser()
        self._parts = parts or self._only_bag()

    def __enter__(self: B) -> B:
        for part in self._parts:
            for file in part.iterdir() if part.is_dir() else [part]:
                refuse_lfs_pointer(file)
        try:
            self._reader = AnyReader(self._parts, default_typestore=get_typestore(Stores.LATEST))
            self._reader.open()
        except Exception as error:  # each storage has errors of its own
            hint = "; if it was cut short, try `mcap recover`" if "magic" in str(error) else ""
            raise InputError(f"cannot read {self.path}: {one_line(error)}{hint}") from error
        self.connections = self._reader.connections
        self.types = {each.topic: each.msgtype for each in self.connections}
        return self

    def __exit__(self, *_: object) -> None:
        self._reader.close()

    def serialized(self, names: Collection[str]) -> Iterator[tuple[str, int, bytes]]:
        """Topic, time of recording and message, in that time's order."""
        wanted = [each for each in self.connections if each.topic in names]
        with reading(self.path):
            for connection, logged_ns, data in self._reader.messages(wanted) if wanted else ():
                yield connection.topic, logged_ns, data

    def decoded(self, topic: str, data: bytes) -> Any:
        """By the bag's own definition of the message, so an older bag still opens."""
        with reading(self.path):
            return self._reader.deserialize(data, self.types[topic])

    def mapped(self, item: str) -> tuple[str, str]:
        """The two sides of an option `--topic NAME=TOPIC`."""
        name, equals, topic = (part.strip() for part in item.partition("="))
        if not equals:
            raise InputError(f"--topic takes NAME=TOPIC, got {item[:100]!r}")
        if topic not in self.types:
            raise unknown(f"topic in {self.path}:", topic, self.types)
        return name, topic

    def require_type(self, name: str, topic: str, message: str) -> None:
        """Refuse a mapped topic unless it holds `message`, such as Image, plain or compressed."""
        kind = self.types[topic]
        if not kind.endswith((f"/{message}", f"/Compressed{message}")):
            raise InputError(f"{topic} is a {kind}, but {name} needs the type {message}")

    def _only_bag(self) -> list[Path]:
        bags = find_bags(self.path)
        if not bags:
            raise InputError(f"{self.path} is not a bag: an .mcap or .db3 file, or their folder")
        if len(bags) > 1:
            raise InputError(f"{self.path} holds {len(bags)} bags; name one, such as {bags[0][0]}")
        return bags[0]
