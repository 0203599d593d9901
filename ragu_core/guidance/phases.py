"""Which part of a task with a grasp the arm is in, judged from its gripper."""

from enum import IntEnum

from ragu_core.settings import GuidanceSettings

_OPEN_SHARE = 0.9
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
        self._last_open: tuple[int, float] | None = None

    def update(
        self, stamp_ns: int, opening: float, at_release: bool, told: float | None = None
    ) -> Phase:
        """`opening` is measured and `told` is commanded. With no command yet, the gripper is taken
        to be doing as it was told."""
        then_ns, before = self._previous or (stamp_ns, opening)
        self._previous = stamp_ns, opening
        rate = (opening - before) / max((stamp_ns - then_ns) * 1e-9, 1e-3)
        told = opening if told is None else told
        self.is_open = self._is_open(stamp_ns, opening, told)
        self.is_closing = rate < -_MOVING_PER_S
        is_opening = rate > _MOVING_PER_S or self.is_open
        # Chunks planned before the grasp are still playing, and may open the fingers for a moment.
        committed = self.phase == Phase.CARRY and stamp_ns - self._reached_ns < _COMMITTED_NS
        is_opening = is_opening and not committed
        if self.phase == Phase.REACH:
            self._reached_ns = stamp_ns
        if self.phase == Phase.CARRY and is_opening and at_release:
            self.phase = Phase.DONE
        elif self.phase != Phase.DONE:
            squeezing = told <= 0.5 or self.phase == Phase.CARRY
            gripping = squeezing and not is_opening and opening > self._empty_opening
            self.phase = Phase.CARRY if gripping else Phase.REACH
        closing = self.phase == Phase.CARRY and abs(rate) > _MOVING_PER_S
        self.dwell_s = _FULL_TRAVEL_S * opening * closing
        return self.phase

    def _is_open(self, stamp_ns: int, opening: float, told: float) -> bool:
        """Told to open, the fingers are open once they have nearly got there. Told to close, they
        are open until they move, or until it is clear that a wide object is stopping them."""
        if told > 0.5:
            self._last_open = stamp_ns, opening
            return opening >= _OPEN_SHARE * min(told, 1)
        self._last_open = open_ns, was = self._last_open or (stamp_ns, 1.0)
        return opening >= _OPEN_SHARE * was and stamp_ns - open_ns <= _COMMITTED_NS
