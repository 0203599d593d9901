"""The sum of the corrections so far: capped, ramped and undoable.

An offset is (arms, 6) in the operator's frame: a translation in metres, then a rotation vector.
"""

from collections import deque

import numpy as np

from ragu_core.arrays import Floats, Ints
from ragu_core.settings import FeedbackSettings

_UNDO_DEPTH = 100
_RAD_PER_M = 8.0  # a turn ramps in as if it moved a point 12 cm from the tool


class Offsets:
    def __init__(self, settings: FeedbackSettings, start: Floats) -> None:
        self._settings = settings
        self.goal = self._from = self._capped(start)
        self._from_ns, self._ramp_ns = 0, 1
        self._earlier: deque[Floats] = deque(maxlen=_UNDO_DEPTH)

    def at(self, stamp_ns: int | Ints) -> Floats:
        """(..., arms, 6) on the way to `goal`."""
        share = np.clip((np.asarray(stamp_ns) - self._from_ns) / self._ramp_ns, 0, 1)
        # Eased at the end only. A flood of words restarts the ramp again and again, and one
        # that also began slowly would never get anywhere.
        return self._from + (share * (2 - share))[..., None, None] * (self.goal - self._from)

    def change(self, goal: Floats, now_ns: int) -> None:
        """Head for `goal`, or as near as the caps allow, as one step that `undo` takes back."""
        before = self.goal
        self.adjust(goal, now_ns)
        if not np.allclose(before, self.goal):
            self._earlier.append(before)

    def undo(self, now_ns: int) -> bool:
        """False if there is nothing to undo."""
        if not self._earlier:
            return False
        self.adjust(self._earlier.pop(), now_ns)
        return True

    def adjust(self, goal: Floats, now_ns: int) -> None:
        """Like `change`, but not a step of its own."""
        self._from, self._from_ns, self.goal = self.at(now_ns), now_ns, self._capped(goal)
        sizes = np.linalg.norm((self.goal - self._from).reshape(-1, 2, 3), axis=-1)
        peak_m = 2 * (sizes / [1.0, _RAD_PER_M]).max()
        self._ramp_ns = round(1e9 * max(self._settings.ramp_s, peak_m / self._settings.speed_m_s))

    def _capped(self, offset: Floats) -> Floats:
        parts = offset.reshape(-1, 2, 3)
        caps = np.array([[self._settings.max_translation_m], [self._settings.max_rotation_rad]])
        sizes = np.maximum(np.linalg.norm(parts, axis=-1, keepdims=True), 1e-12)
        return (parts * np.minimum(1.0, caps / sizes)).reshape(-1, 6)
