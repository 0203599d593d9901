"""What the planner asks of a policy, and the seam through which guidance reaches its sampler.

Flow time runs from 0 (noise) to 1 (action). An adapter for a model with other conventions
converts at this edge.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ragu_core.arrays import Floats, Pixels

Velocity = Callable[[Floats, float], Floats]
"""The flow's velocity (H, D) at a noisy chunk (H, D) and a flow time, in the model's units."""


@dataclass(frozen=True)
class Observation:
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


@dataclass(frozen=True)
class ActionMap:
    """From the model's units to absolute joint vectors: `offset + scale * chunk`, all (H, D)."""

    offset: Floats
    scale: Floats
    clipped: bool = False
    """Whether the model's units are first clipped to [-1, 1], as GR00T's are."""

    def joints(self, chunk: Floats) -> Floats:
        return self.offset + self.scale * chunk


Guide = Callable[[Velocity, ActionMap], Velocity]
"""Wraps a model's velocity for the sampling of one chunk."""


class Policy(Protocol):
    @property
    def cameras(self) -> tuple[str, ...]:
        """The images that an observation must hold."""

    @property
    def needs_objects(self) -> bool:
        """Whether it must hold perceived object positions too."""

    @property
    def denoises(self) -> bool:
        """Whether it takes a guide."""

    def sample(
        self, observation: Observation, rng: np.random.Generator, guide: Guide | None = None
    ) -> Floats:
        """(H, D) joint vectors; row i is for i + 1 control periods after the observation."""


def integrate(velocity: Velocity, noise: Floats, steps: int) -> Floats:
    """Euler's method from flow time 0 to 1."""
    chunk = noise
    for step in range(steps):
        chunk = chunk + velocity(chunk, step / steps) / steps
    return chunk
