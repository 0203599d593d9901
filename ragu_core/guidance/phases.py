"""Which part of a pick-and-place the arm is in, judged from its own joints."""

from enum import IntEnum

_EMPTY_OPENING = 0.04
_OPEN_OPENING = 0.9
_STALLED_PER_S = 0.2


class Phase(IntEnum):
    REACH = 0
    CARRY = 1
    DONE = 2


class PhaseTracker:
    """A held object starts the carry. Losing it ends the task at the destination, and anywhere
    else sends the arm back to reach again."""

    def __init__(self) -> None:
        self.phase = Phase.REACH
        self._previous: tuple[int, float] | None = None

    def update(self, stamp_ns: int, opening: float, at_waypoint: bool) -> Phase:
        """`at_waypoint`: the tool is near the end of the present phase."""
        between = _EMPTY_OPENING < opening < _OPEN_OPENING
        if self.phase == Phase.REACH and between and self._stalled(stamp_ns, opening):
            self.phase = Phase.CARRY
        elif self.phase == Phase.CARRY and not between:
            self.phase = Phase.DONE if at_waypoint and opening > 0.5 else Phase.REACH
        self._previous = stamp_ns, opening
        return self.phase

    def _stalled(self, stamp_ns: int, opening: float) -> bool:
        """Fingers on their way open or shut pass through the widths of objects too."""
        if self._previous is None:
            return False
        then_ns, then_opening = self._previous
        return abs(opening - then_opening) < _STALLED_PER_S * (stamp_ns - then_ns) * 1e-9
