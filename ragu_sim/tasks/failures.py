"""The faults that an operator is there to correct. The policy is told of none of them."""

from dataclasses import dataclass

import numpy as np

from ragu_core.arrays import Floats

FAILURE_SHIFTS = ("offset", "offset-rotation", "offset-wide")
_WIDE_M = (0.01, 0.06)


@dataclass(frozen=True)
class Failure:
    """One episode's hidden fault: an object that has moved, or an arm that is miscalibrated."""

    object_m: Floats
    """(3,) how far the object moved after it was perceived."""
    object_turn_rad: float
    arm_m: Floats
    """(3,) how far the fingertips are from where the joints say."""


@dataclass(frozen=True)
class FailureRanges:
    """The ranges of a task's failures, from which sizes are drawn evenly."""

    moved_m: tuple[float, float]
    arm_m: tuple[float, float]
    turned_rad: tuple[float, float]

    def draw(self, rng: np.random.Generator, shift: str) -> Failure:
        """A moved object or a hidden arm offset, half the time each, in any direction."""
        is_arm, direction = rng.random() < 0.5, rng.standard_normal(3)
        direction[2] *= is_arm
        sizes = _WIDE_M if shift == "offset-wide" else self.arm_m if is_arm else self.moved_m
        offset = rng.uniform(*sizes) * direction / np.linalg.norm(direction)
        turn = rng.choice([-1, 1]) * rng.uniform(*self.turned_rad) * (shift == "offset-rotation")
        return Failure(offset * (not is_arm), turn, offset * is_arm)
