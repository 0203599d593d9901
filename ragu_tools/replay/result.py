"""What a replay found, and where it first left the recording."""

from dataclasses import dataclass, field

import numpy as np

from ragu_core.arrays import Floats, Ints
from ragu_core.robot.description import Robot

TOLERANCE_RAD = 1e-5


@dataclass(frozen=True)
class Divergence:
    """The first command that differs from the recorded one."""

    tick: int
    after_s: float
    joint: str
    error_rad: float

    def __str__(self) -> str:
        return f"{self.joint} is off by {self.error_rad:.2g} rad {self.after_s:.2f} s into the bag"


@dataclass
class Replay:
    """Between commands, each stream holds its last one, or the measured joints before its first."""

    robot: Robot
    stamps_ns: Ints
    commands: Floats
    """(T, D) recomputed."""
    recorded: Floats
    """(T, D) the commands that were sent; for another's bag, where the arm then went."""
    is_ours: bool
    commanded: int
    seconds: float
    notes: list[str] = field(default_factory=list)

    @property
    def max_error_rad(self) -> float:
        return float(np.abs(self.commands - self.recorded).max(initial=0))

    def divergence(self, tolerance_rad: float = TOLERANCE_RAD) -> Divergence | None:
        errors = np.abs(self.commands - self.recorded)
        if not (over := np.flatnonzero(errors.max(axis=1) > tolerance_rad)).size:
            return None
        tick, after_s = int(over[0]), float(self.stamps_ns[over[0]] - self.stamps_ns[0]) * 1e-9
        joint = self.robot.joint_names[errors[tick].argmax()]
        return Divergence(tick, after_s, joint, float(errors[tick].max()))
