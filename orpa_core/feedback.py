"""What a piece of feedback means, once it has been understood."""

import math
from dataclasses import dataclass
from enum import Enum

Triple = tuple[float, float, float]
ZERO: Triple = (0.0, 0.0, 0.0)


class Kind(str, Enum):
    CORRECT = "correct"
    GOOD = "good"
    UNDO = "undo"
    RESET = "reset"
    STOP = "stop"
    RESUME = "resume"
    WAIT = "wait"
    OPEN = "open"
    CLOSE = "close"
    KEEP = "keep"
    FORGET = "forget"
    REFUSE = "refuse"


@dataclass(frozen=True)
class Feedback:
    """The correction as the operator sees it: x away from them, y to their left, z up."""

    kind: Kind
    arm: str | None = None
    translation_m: Triple = ZERO
    rotation_rad: Triple = ZERO
    """A rotation vector."""
    exact: tuple[bool, ...] = (False,) * 6
    """For each of those six numbers, whether the operator stated it. The rest are usual steps."""
    reason: str = ""
    """Why it was refused."""

    def __str__(self) -> str:
        if self.kind == Kind.REFUSE:
            return f"nothing moves: {self.reason}"
        moves = [
            f"{abs(value) * scale:.3g} {unit} {names[value < 0]}"
            for values, scale, unit, axes in (
                (self.translation_m, 100, "cm", _TRANSLATIONS),
                (self.rotation_rad, 180 / math.pi, "degrees", _ROTATIONS),
            )
            for value, names in zip(values, axes, strict=True)
            if value
        ]
        meaning = ", ".join(moves) or self.kind.value
        return f"{self.arm} arm: {meaning}" if self.arm else meaning


def refusal(reason: str) -> Feedback:
    return Feedback(Kind.REFUSE, reason=reason)


_TRANSLATIONS = (("away", "closer"), ("left", "right"), ("up", "down"))
_ROTATIONS = (
    ("tilt right", "tilt left"),
    ("tilt away", "tilt closer"),
    ("counterclockwise", "clockwise"),
)
