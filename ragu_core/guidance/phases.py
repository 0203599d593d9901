"""Which part of a task with a grasp the arm is in, judged from its gripper's opening."""

from enum import IntEnum

from ragu_core.settings import GuidanceSettings

_OPEN_OPENING = 0.9
_MOVING_PER_S = 0.2
_FULL_TRAVEL_S = 0.8
_COMMITTED_NS = 1_300_000_000


class Phase(IntEnum):
    REACH = 0
    CARRY = 1
    DONE = 2


class PhaseTracker:
    """The carry starts as the fingers close, since a chunk planned then plays after they have.
    Closing on nothing, or losing the object, sends the arm back to reach; letting go at the
    destination ends the task."""

    def __init__(self, empty_opening: float = GuidanceSettings().empty_opening) -> None:
        self._empty_opening = empty_opening
        self.phase = Phase.REACH
        self.is_open, self.is_closing = True, False
        self.dwell_s = 0.0
        """How long the fingers may still need before the arm moves off."""
        self._reached_ns = 0
        self._previous: tuple[int, float] | None = None

    def update(self, stamp_ns: int, opening: float, at_release: bool) -> Phase:
        then_ns, before = self._previous or (stamp_ns, opening)
        self._previous = stamp_ns, opening
        rate = (opening - before) / max((stamp_ns - then_ns) * 1e-9, 1e-3)
        self.is_open, self.is_closing = opening >= _OPEN_OPENING, rate < -_MOVING_PER_S
        is_opening = rate > _MOVING_PER_S or self.is_open
        # Chunks planned before the grasp are still playing, and may open the fingers for a moment.
        committed = self.phase == Phase.CARRY and stamp_ns - self._reached_ns < _COMMITTED_NS
        is_opening = is_opening and not committed
        if self.phase == Phase.REACH:
            self._reached_ns = stamp_ns
        if self.phase == Phase.CARRY and is_opening and at_release:
            self.phase = Phase.DONE
        elif self.phase != Phase.DONE:
            gripping = not is_opening and opening > self._empty_opening
            self.phase = Phase.CARRY if gripping else Phase.REACH
        closing = self.phase == Phase.CARRY and abs(rate) > _MOVING_PER_S
        self.dwell_s = _FULL_TRAVEL_S * opening * closing
        return self.phase
