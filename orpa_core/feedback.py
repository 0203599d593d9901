"""What a piece of feedback means, once it has been understood."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

Triple = tuple[float, float, float]
ZERO: Triple = (0.0, 0.0, 0.0)


class Kind(str, Enum):
    """What an operator wants. REFUSE is for words that move nothing."""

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
    """Why it was refused, or what else the operator should know."""
    clears_stop: bool = False
    """True for the word "resume" itself. "Go on" and the like end only a wait."""

    def moving(self, offset: Sequence[float]) -> "Feedback":
        """The same, with this translation and rotation: six numbers."""
        x, y, z, roll, pitch, yaw = (round(float(value), 9) + 0.0 for value in offset)
        return replace(self, translation_m=(x, y, z), rotation_rad=(roll, pitch, yaw))

    def noting(self, remark: str) -> "Feedback":
        return replace(self, reason=f"{self.reason}; {remark}" if self.reason else remark)

    def __str__(self) -> str:
        if self.kind == Kind.REFUSE:
            return f"nothing moves: {self.reason}"
        meaning = describe([*self.translation_m, *self.rotation_rad])
        if self.kind != Kind.CORRECT:
            meaning = f"{self.kind.value}: {meaning}" if meaning else self.kind.value
        if self.reason:
            meaning += f" ({self.reason})"
        return f"{self.arm} arm: {meaning}" if self.arm else meaning


def describe(offset: Sequence[float]) -> str:
    """A translation and a rotation, six numbers, in words. Empty if they are all zero."""
    return ", ".join(
        f"{abs(value) * scale:.3g} {unit} {names[bool(value < 0)]}"
        for values, scale, unit, axes in (
            (offset[:3], 100, "cm", _TRANSLATIONS),
            (offset[3:], 180 / math.pi, "degrees", _ROTATIONS),
        )
        for value, names in zip(values, axes, strict=True)
        if abs(value) > 1e-6
    )


def refusal(reason: str) -> Feedback:
    return Feedback(Kind.REFUSE, reason=reason)


_TRANSLATIONS = (("away", "closer"), ("left", "right"), ("up", "down"))
_ROTATIONS = (
    ("tilt right", "tilt left"),
    ("tilt away", "tilt closer"),
    ("counterclockwise", "clockwise"),
)
