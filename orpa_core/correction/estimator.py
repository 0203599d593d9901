"""What the corrector asks of a learned residual."""

from dataclasses import dataclass
from typing import Protocol

from ragu_core.arrays import Floats
from ragu_core.policies.interface import Observation

HISTORY_WORDS = 6
AHEAD_S = (0.0, 0.3, 0.6, 1.0)


@dataclass(frozen=True)
class Situation:
    """Everything that the estimate for one arm is conditioned on."""

    arm: int
    words: Floats
    """(N, 6) the corrections asked of this arm, oldest first; each is +1, -1 or 0 on each axis."""
    offset: Floats
    """(6,) the correction in effect when the observation was made."""
    observation: Observation
    nominal: Floats
    """(len(AHEAD_S), D) the policy's own chunk at those times after the observation."""


class Estimator(Protocol):
    """Sizes a correction from what the robot sees."""

    @property
    def cameras(self) -> tuple[str, ...]: ...

    def remaining(self, situation: Situation) -> Floats:
        """(6,) the offset still needed on top of `situation.offset`, in the operator's frame."""
