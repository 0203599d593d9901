"""Reading DROID's RLDS shards with no TensorFlow.

A shard is TFRecord frames round `tf.train.Example` messages, one an episode, and nearly all of it
is images. Protobuf's own parser would read them; walking the message over a memory map steps
past them, which `ragu bench rlds` times. Every frame's length is checked against its CRC. The
CRC of a whole episode covers its images too, so it is checked only if the episode is used.
"""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from crc32c import crc32c

from ragu_core.demos.recording import Recording, Track, droid_tracks, unusable
from ragu_core.errors import reading

_POSE, _GRIPPER = "steps/observation/cartesian_position", "steps/observation/gripper_position"
_INSTRUCTION, _PATH = "steps/language_instruction", "episode_metadata/file_path"
_LENGTH_BYTES, _CRC_BYTES = 8, 4
_CRC_MASK = 0xA282EAD8
_BYTES_LIST = 1

Span = tuple[int, int]


def rlds_recordings(files: list[Path]) -> Iterator[Recording]:
    """Episodes are numbered in the order of the shards."""
    episodes = count()
    for file in files:
        with _mapped(file) as data:
            data.madvise(mmap.MADV_RANDOM)
            found = [(_first(data, _features(data, at)[_INSTRUCTION]), at) for at in _records(data)]
        for instruction, span in found:
            yield Recording(next(episodes), instruction, partial(_tracks, file, span))


@contextmanager
def _mapped(file: Path) -> Iterator[mmap.mmap]:
    with (
        reading(file),
        file.open("rb") as opened,
        mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        yield data


def _tracks(file: Path, span: Span) -> list[Track]:
    with _mapped(file) as data:
        if not _matches_crc(data, span):
            return unusable(f"its checksum is wrong, so {file.name} is damaged; copy it again")
        features = _features(data, span)
        closure = _floats(data, features[_GRIPPER])
        flange = _floats(data, features[_POSE]).reshape(len(closure), 6)
        succeeded = "failure" not in _first(data, features[_PATH])
    return droid_tracks(flange, closure, succeeded)


def _features(data: mmap.mmap, span: Span) -> dict[str, Span]:
    """Where each of an example's features is, by name."""
    features = {}
    for _, entry in _fields(data, next(_fields(data, span))[1]):
        parts = dict(_fields(data, entry))
        features[data[slice(*parts[1])].decode()] = parts[2]
    return features


def _items(data: mmap.mmap, feature: Span) -> tuple[int, Iterator[bytes]]:
    """Which kind of list a feature is, and its items."""
    kind, values = next(_fields(data, feature), (_BYTES_LIST, (0, 0)))
    return kind, (data[slice(*item)] for _, item in _fields(data, values))


def _first(data: mmap.mmap, feature: Span) -> str:
    return next(_items(data, feature)[1], b"").decode()


def _floats(data: mmap.mmap, feature: Span) -> np.ndarray:
    # TensorFlow Datasets stores doubles as floats, or as their raw bytes.
    kind, values = _items(data, feature)
    return np.frombuffer(b"".join(values), "<f8" if kind == _BYTES_LIST else "<f4").astype(float)


def _records(data: mmap.mmap) -> Iterator[Span]:
    """A frame is a length, its CRC, the record, and its CRC."""
    at = 0
    while at < len(data):
        length = at, at + _LENGTH_BYTES
        start = at + _LENGTH_BYTES + _CRC_BYTES
        end = start + int.from_bytes(data[slice(*length)], "little")
        at = end + _CRC_BYTES
        if at > len(data) or not _matches_crc(data, length):
            raise ValueError("it is cut short or damaged, or is not a TFRecord file")
        yield start, end


def _matches_crc(data: mmap.mmap, span: Span) -> bool:
    """Against the CRC that follows the span, which TFRecord stores rotated and offset."""
    start, end = span
    with memoryview(data) as view:
        crc = crc32c(view[start:end])
    masked = ((crc >> 15 | crc << 17) + _CRC_MASK) % 2**32
    return masked == int.from_bytes(data[end : end + _CRC_BYTES], "little")


def _fields(data: mmap.mmap, span: Span) -> Iterator[tuple[int, Span]]:
    """The number and extent of each field. In the parts that we read, every one has a length."""
    at, end = span
    while at < end:
        tag, at = _varint(data, at)
        length, at = _varint(data, at)
        if tag & 7 != 2 or at + length > end:
            raise ValueError("a record is not a tf.train.Example")
        yield tag >> 3, (at, at + length)
        at += length


def _varint(data: mmap.mmap, at: int) -> tuple[int, int]:
    value = 0
    for size, byte in enumerate(data[at : at + 10]):
        value |= (byte & 127) << 7 * size
        if byte < 128:
            return value, at + size + 1
    raise ValueError("a record is not a tf.train.Example")
