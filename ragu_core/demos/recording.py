"""What a reader gives the pool builder, whatever the source's format."""

from collections.abc import Callable
from dataclasses import dataclass

from ragu_core.arrays import Floats


@dataclass(frozen=True)
class Track:
    fingertips_m: Floats
    """(T, 3) in the source robot's base frame."""
    opening: Floats
    """(T,) 0 closed to 1 open."""
    succeeded: bool


@dataclass(frozen=True)
class Recording:
    episode: int
    instruction: str
    read: Callable[[], Track]
    """Called only if the instruction is wanted, so most of a large data set is never read."""
