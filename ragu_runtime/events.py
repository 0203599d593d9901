"""What passes between the units. A node turns messages into these, and these into messages."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from orpa_core.feedback import Feedback
from ragu_core.arrays import Floats
from ragu_core.control.chunk import Chunk
from ragu_core.control.episode import Outcome
from ragu_core.control.supervisor import Verb
from ragu_core.errors import RaguError

if TYPE_CHECKING:  # control has no use for paths, and stays light without them
    from ragu_core.guidance.progress import Progress
    from ragu_core.retrieval.routes import Routes
    from ragu_core.tasks.waypoints import Waypoints


@dataclass(frozen=True)
class Tick:
    """Time has passed: do whatever is due."""


@dataclass(frozen=True)
class Reading:
    """One measurement. It is decoded, or drawn, only if a unit uses it."""

    source: str
    """One of the names in `sources`."""
    key: int
    """When it was measured, in ns."""
    load: Callable[[], Any]

    @classmethod
    def of(cls, source: str, stamp_ns: int, value: object) -> "Reading":
        return cls(source, stamp_ns, lambda: value)

    @cached_property
    def value(self) -> Any:
        return self.load()


@dataclass(frozen=True)
class Force:
    """The contact force that the arm reports."""

    newtons: float


@dataclass(frozen=True)
class Readiness:
    """What the world outside the units has against moving. Each is empty if there is nothing."""

    forbidden: str = ""
    """Such as a disarmed arm. It stops the arm."""
    missing: str = ""
    """Such as a silent node. It holds the arm."""


@dataclass(frozen=True)
class Words:
    """An operator's message. Each id counts once; with none, a steady stream counts once."""

    text: str
    id: str = ""


@dataclass(frozen=True)
class Reply:
    """What came of some words. With no `to`, it is a notice."""

    done: Feedback
    to: Words | None = None


@dataclass(frozen=True)
class Request:
    """Asks control to start, stop and so on. A refusal comes back as a Problem."""

    verb: Verb
    text: str = ""
    seed: int = 0


@dataclass(frozen=True)
class NewTask:
    """It restarts a running episode, and is otherwise kept for the next start."""

    text: str


@dataclass(frozen=True)
class Ending:
    """Tells control that an episode is over."""

    episode: int
    outcome: Outcome
    cause: str = ""


@dataclass(frozen=True)
class Problem:
    """Something that a unit could not do. It carries on."""

    unit: str
    error: RaguError


@dataclass(frozen=True)
class Found:
    """Where perception saw the task's objects, for the operator to look at."""

    episode: int
    scene: Any = None
    views: Any = None


@dataclass(frozen=True)
class Located:
    """Where the present step's work is."""

    source: ClassVar[str] = "/ragu/waypoints"
    episode: int
    waypoints: "Waypoints"

    @cached_property
    def key(self) -> int:
        found = self.waypoints
        return _checksum(self.episode + _turn(found), found.points_m, found.start_m)


@dataclass(frozen=True)
class StepProgress:
    """How far guidance has got with the present step."""

    episode: int
    progress: "Progress"


@dataclass(frozen=True)
class PathsEvent:
    """Paths for one episode."""

    source: ClassVar[str]
    episode: int
    routes: "Routes"

    @cached_property
    def key(self) -> int:
        return _checksum(self.episode + _turn(self.routes), self.routes.paths)


class WarpedPool(PathsEvent):
    """Every demonstration, bent to fit the scene."""

    source = "/ragu/warped_pool"


class Candidates(PathsEvent):
    """The few that guidance chooses among."""

    source = "/ragu/candidates"


@dataclass(frozen=True)
class ChunkEvent:
    """A chunk for one episode."""

    source: ClassVar[str]
    episode: int
    chunk: Chunk
    candidate: int = -1
    """The one that guided it, or -1."""
    sensors: Mapping[str, int] = field(default_factory=dict)
    """The stamp of each reading that it was planned from, joints aside. They must keep coming."""

    @cached_property
    def key(self) -> int:
        chunk = self.chunk
        return chunk_key(chunk.observed_ns, chunk.paused_until_ns, chunk.nominal, chunk.residual)


class NominalChunk(ChunkEvent):
    """As the policy planned it."""

    source = "/ragu/chunk"


class CorrectedChunk(ChunkEvent):
    """With the operator's corrections."""

    source = "/ragu/corrected_chunk"


@dataclass(frozen=True)
class Command:
    """The joint vector (D,) for the robot to reach one period from now."""

    joints: Floats
    made_ns: int = 0


Input = Reading | Located | PathsEvent | ChunkEvent
"""An event that a recording can name by its `source` and `key`."""


@dataclass(frozen=True)
class Call:
    """One piece of a unit's work, with all that goes into it.

    A unit changes what it will command only in such calls. So a recording of them, made again in
    the same order, gives the same commands.
    """

    name: str
    now_ns: int
    inputs: tuple[Input, ...] = ()
    text: str = ""
    seed: int = 0
    force_n: float = 0.0
    values: Floats | None = None

    def input(self, source: str) -> Any:
        """The first input from that source, or None."""
        return next((each for each in self.inputs if each.source == source), None)


@dataclass(frozen=True)
class Performed:
    """A call that a unit has made, for a recorder."""

    call: Call
    made: object
    """The event that came of it, if any."""


def chunk_key(observed_ns: int, paused_until_ns: int, nominal: Floats, residual: Floats) -> int:
    return _checksum(observed_ns + 3 * paused_until_ns, nominal, residual)


def _turn(step: "Routes | Waypoints") -> int:
    """Tells apart two steps or attempts that happen to have the same geometry."""
    return 256 * step.step + step.attempt


def _checksum(start: int, *arrays: Floats) -> int:
    """Names an event that has no stamp. It is never zero."""
    value = start % 2**32
    for array in arrays:
        value = zlib.crc32(np.ascontiguousarray(array, float).data, value)
    return 1 + value
