"""Objects that the user has shown once, kept as pictures so that any model can use them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import Field

from ragu_core.arrays import Pixels
from ragu_core.errors import InputError
from ragu_core.perception.cloud import shrunk
from ragu_core.schema import Record
from ragu_core.tensor_file import TensorFormat

MOST_PICTURES = 8
_SIDE_PX = 224


class _Entry(Record):
    name: str = Field(min_length=1)
    size_m: float | None = Field(gt=0)


class _Header(Record):
    pictures: tuple[_Entry, ...]


_FORMAT = TensorFormat("remembered objects", 1, _Header)


@dataclass(frozen=True, eq=False)
class Shown:
    """One picture of an object."""

    name: str
    picture: Pixels
    """(S, S, 3) the object alone, on grey."""
    size_m: float | None
    """The diagonal of what the depth showed of it."""


def read_remembered(path: Path) -> list[Shown]:
    """Nothing, if there is no file yet."""
    if not path.exists():
        return []
    header, arrays = _FORMAT.read(path)
    shown = []
    for index, entry in enumerate(header.pictures):
        picture = arrays.get(str(index), np.empty(0))
        if picture.dtype != np.uint8 or picture.shape[2:] != (3,) or not picture.size:
            raise _FORMAT.damaged(path, f"it has no picture of {entry.name}")
        shown.append(Shown(entry.name, picture, entry.size_m))
    return shown


def remember(path: Path, shown: Shown) -> int:
    """Add a picture to those of its name, and return how many there are now."""
    every = read_remembered(path)
    if (count := sum(each.name == shown.name for each in every)) >= MOST_PICTURES:
        raise InputError(f"{shown.name!r} has {count} pictures already; --forget it first")
    _write(path, [*every, shown])
    return count + 1


def forget(path: Path, name: str) -> None:
    every = read_remembered(path)
    if all(each.name != name for each in every):
        known = ", ".join(dict.fromkeys(each.name for each in every)) or "nothing"
        raise InputError(f"{name!r} is not remembered; {path} holds {known}")
    _write(path, [each for each in every if each.name != name])


def _write(path: Path, every: list[Shown]) -> None:
    header = _Header(pictures=tuple(_Entry(name=each.name, size_m=each.size_m) for each in every))
    pictures = {str(at): shrunk(each.picture, _SIDE_PX) for at, each in enumerate(every)}
    _FORMAT.write(path, header, pictures)
