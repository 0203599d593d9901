"""What the planner asks of a policy, and the hook through which guidance reaches its sampler.

Flow time runs from 0 (noise) to 1 (action). An adapter for a model with other conventions
converts at this edge.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

import numpy as np

from ragu_core.arrays import Floats, Pixels

if TYPE_CHECKING:
    from ragu_core.robot.chain import Chain

Velocity = Callable[[Floats, float], Floats]
"""The flow's velocity (H, D) at a noisy chunk (H, D) and a flow time, in the model's units."""

Hook = Callable[[Floats, float], Floats]
"""What to add to a clean estimate of the chunk, given that estimate and how far the sampling has
got, from 0 to 1. Both arrays have the shape and the units of the model's own chunk."""


@dataclass(frozen=True)
class Observation:
    """What a policy is shown at one moment."""

    stamp_ns: int
    joints: Floats
    """(D,) the robot's joint vector."""
    images: Mapping[str, Pixels]
    """(H, W, 3) RGB by camera name, at any size."""
    instruction: str
    objects: Floats = field(default_factory=lambda: np.empty((0, 3)))
    """(N, 3) perceived object positions in the base frame, for a policy with no cameras."""
    commanded: Floats | None = None
    """(D,) control's last command, if there has been one. Guidance reads its grippers."""
    correction: Floats | None = None
    """(D,) the operator's joint residual, which has been taken off `joints`."""
    interrupted: bool = False
    """Whether the arm has been stopped or paused since the last observation."""
    state: Floats | None = None
    """The policy's own state vector, if the caller has one. Otherwise it is made from `joints`."""
    history: tuple["Observation", ...] = ()
    """Earlier observations, one of the policy's rows apart, with the oldest first."""

    def earlier(self, count: int) -> tuple["Observation", ...]:
        """The last `count` of the history. The oldest fills in for any that are missing."""
        known = self.history[-count:] if count else ()
        return (known[0] if known else self,) * (count - len(known)) + known


@dataclass(frozen=True)
class ActionMap:
    """From a model's units to what they stand for: `offset + scale * chunk`, all of one shape."""

    offset: Floats
    scale: Floats
    limit: float = math.inf
    """The model's units are first clipped to this either way, as GR00T's are to 1."""

    def joints(self, chunk: Floats) -> Floats:
        return self.offset + self.scale * chunk


@dataclass(frozen=True)
class StandIn:
    """The free-floating tool that is guided in place of an arm, for a policy that moves a tool."""

    chain: "Chain"
    to_joints: Callable[[Floats], Floats]
    """The arm's joint vectors for the tool's."""


class Guide(Protocol):
    """Steers the sampling of one chunk."""

    def correct(
        self, rows: Floats, scale: Floats, progress: float, stand_in: StandIn | None = None
    ) -> Floats:
        """(H, D) what to add to the clean estimate `rows` (H, D), in units of `scale` (H, D).

        `rows` are joint vectors, of the `stand_in` if there is one. `scale` is how far each joint
        moves for one unit of the model's. `progress` runs from 0, for noise or a policy that does
        not denoise, towards 1.
        """


class Policy(Protocol):
    """Anything that turns an observation into a chunk of joint vectors."""

    @property
    def cameras(self) -> tuple[str, ...]:
        """The images that an observation must hold."""

    @property
    def needs_objects(self) -> bool:
        """Whether it must hold perceived object positions too."""

    @property
    def history(self) -> int:
        """How many earlier observations it needs in `Observation.history`."""

    def sample(
        self, observation: Observation, rng: np.random.Generator, guide: Guide | None = None
    ) -> Floats:
        """(H, D) joint vectors; row i is for i + 1 control periods after the observation."""


def blank_observation(joints: Floats, cameras: Iterable[str], instruction: str = "") -> Observation:
    """For a trial run of a policy with no camera at hand."""
    images = {camera: np.zeros((224, 224, 3), np.uint8) for camera in cameras}
    return Observation(0, joints, images, instruction)


def guided_flow(velocity: Velocity, hook: Hook) -> Velocity:
    """The velocity whose clean estimate is the one that `hook` asks for."""

    def guided(chunk: Floats, time: float) -> Floats:
        own = velocity(chunk, time)
        return own + hook(chunk + (1 - time) * own, time) / (1 - time)

    return guided


def joint_hook(guide: Guide, to_joints: ActionMap) -> Hook:
    """For a model whose columns are the joint vector's."""
    return lambda clean, progress: guide.correct(to_joints.joints(clean), to_joints.scale, progress)


def integrate(velocity: Velocity, noise: Floats, steps: int) -> Floats:
    """Euler's method from flow time 0 to 1."""
    chunk = noise
    for step in range(steps):
        chunk = chunk + velocity(chunk, step / steps) / steps
    return chunk
