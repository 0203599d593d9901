"""Finding and opening rosbag2 recordings, MCAP or SQLite, whoever made them. It needs no ROS."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import yaml
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from ragu_core.bag_recovery import is_unfinished, recover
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
        # Version 0.2.0's recorder, if killed, left a second copy of its last file.
        is_spare = path.is_dir() and file.name.startswith("twin_of_part")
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


def _listed_files(folder: Path) -> list[Path]:
    """The files that metadata.yaml names, or none if they cannot be read without it."""
    with reading(folder / _METADATA) as file:
        about = yaml.safe_load(file.read_bytes())["rosbag2_bagfile_information"]
        if about.get("compression_mode"):
            return []
        return [folder / Path(name).name for name in about["relative_file_paths"]]


class BagReader:
    """One bag, open inside a `with` block. It need not have a metadata.yaml, and its last MCAP
    file may have been cut short. The bag's own files are never changed."""

    def __init__(self, path: Path, parts: Sequence[Path] = ()) -> None:
        """`path` is a bag's folder, or one .mcap or .db3 file. `parts` is from `find_bags`."""
        self.path = path.expanduser()
        self._parts = parts or self._only_bag()

    def __enter__(self: B) -> B:
        for part in self._parts:
            for file in part.iterdir() if part.is_dir() else [part]:
                refuse_lfs_pointer(file)
        with ExitStack() as stack:
            parts = self._whole_parts(stack)
            try:
                reader = AnyReader(parts, default_typestore=get_typestore(Stores.LATEST))
                self._reader = stack.enter_context(reader)
            except Exception as error:  # each storage has errors of its own
                hint = "; if it was cut short, try `mcap recover`" if "magic" in str(error) else ""
                raise InputError(f"cannot read {self.path}: {one_line(error)}{hint}") from error
            self._opened = stack.pop_all()
        self.connections = self._reader.connections
        self.types = {each.topic: each.msgtype for each in self.connections}
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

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

    def _whole_parts(self, stack: ExitStack) -> Sequence[Path]:
        """The bag's parts, with a temporary copy in place of a last file that is unfinished.
        A cut in an earlier file would leave a gap, so that is left to be refused."""
        if self._parts[0].is_dir():
            files = _listed_files(self._parts[0])
        else:
            files = sorted(self._parts, key=_in_counting_order)
        with reading(self.path):
            if not files or not is_unfinished(files[-1]):
                return self._parts
            *whole, last = files
            copy = Path(stack.enter_context(TemporaryDirectory(prefix="ragu-")), last.name)
            count = recover(last, copy)
        if not count and not whole:
            raise InputError(f"cannot read {self.path}: it was cut short before its first message")
        logging.getLogger(__name__).warning(
            "%r was cut short; reading its %d whole messages", str(last), count
        )
        return [*whole, copy] if count else whole

    def _only_bag(self) -> list[Path]:
        bags = find_bags(self.path)
        if not bags:
            raise InputError(f"{self.path} is not a bag: an .mcap or .db3 file, or their folder")
        if len(bags) > 1:
            raise InputError(f"{self.path} holds {len(bags)} bags; name one, such as {bags[0][0]}")
        return bags[0]
