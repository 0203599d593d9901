"""Reading DROID's RLDS shards with no TensorFlow.

A shard is TFRecord frames round `tf.train.Example` messages, one an episode, and nearly all of it
is images. Protobuf's own parser would read them; walking the message over a memory map steps
past them.
"""

import mmap
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

from ragu_core.demos.recording import Recording, Track, droid_tracks
from ragu_core.errors import reading

_POSE, _GRIPPER = "steps/observation/cartesian_position", "steps/observation/gripper_position"
_INSTRUCTION, _PATH = "steps/language_instruction", "episode_metadata/file_path"
_FRAME_HEADER, _FRAME_FOOTER = 12, 4
_BYTES_LIST = 1

Span = tuple[int, int]


def rlds_recordings(files: list[Path]) -> Iterator[Recording]:
    """Episodes are numbered in the order of the shards."""
    episodes = count()
    for file in files:
        with (
            reading(file),
            file.open("rb") as opened,
            mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            data.madvise(mmap.MADV_RANDOM)
            found = [_episode(data, span) for span in _records(data)]
        for instruction, tracks in found:
            yield Recording(next(episodes), instruction, tracks)


def _episode(data: mmap.mmap, span: Span) -> tuple[str, "partial[list[Track]]"]:
    features = {}
    for _, entry in _fields(data, next(_fields(data, span))[1]):
        parts = dict(_fields(data, entry))
        features[data[slice(*parts[1])].decode()] = parts[2]

    def items(name: str) -> tuple[int, Iterator[bytes]]:
        kind, values = next(_fields(data, features[name]), (_BYTES_LIST, (0, 0)))
        return kind, (data[slice(*item)] for _, item in _fields(data, values))

    def floats(name: str) -> np.ndarray:
        # TensorFlow Datasets stores doubles as floats, or as their raw bytes.
        kind, values = items(name)
        return np.frombuffer(b"".join(values), "<f8" if kind == _BYTES_LIST else "<f4").astype(
            float
        )

    closure = floats(_GRIPPER)
    flange = floats(_POSE).reshape(len(closure), 6)
    succeeded = b"failure" not in next(items(_PATH)[1], b"")
    instruction = next(items(_INSTRUCTION)[1], b"").decode()
    return instruction, partial(droid_tracks, flange, closure, succeeded)


def _records(data: mmap.mmap) -> Iterator[Span]:
    at = 0
    while at < len(data):
        start = at + _FRAME_HEADER
        end = start + int.from_bytes(data[at : at + 8], "little")
        at = end + _FRAME_FOOTER
        if at > len(data):
            raise ValueError("it is cut short, or is not a TFRecord file")
        yield start, end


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
