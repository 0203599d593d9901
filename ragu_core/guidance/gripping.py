"""Keeping a confused policy from working its gripper in the wrong place."""

from dataclasses import dataclass

from ragu_core.arrays import Floats, Mask


@dataclass
class GripperGate:
    timeout_s: float
    _blocked_ns: int | None = None

    def apply(self, openings: Floats, too_far: Mask, state: float, now_ns: int) -> None:
        """In place: the gripper (H,) keeps its `state` in the rows that are too far.

        A wrong waypoint would block it for ever, so a policy that keeps asking gets its way.
        """
        if not (too_far[0] and abs(openings[0] - state) > 0.5):
            self._blocked_ns = None
        elif self._blocked_ns is None:
            self._blocked_ns = now_ns
        elif now_ns - self._blocked_ns > self.timeout_s * 1e9:
            return
        openings[too_far] = state
