"""The sum of the corrections so far: capped and ramped.

An offset is (arms, 6) in the operator's frame: a translation in metres, then a rotation vector.
"""

from typing import NamedTuple

import numpy as np

from ragu_core.arrays import Floats, Ints
from ragu_core.settings import FeedbackSettings

_RAD_PER_M = 8.0  # a turn ramps in as if it moved a point 12 cm from the tool
_TAPS = 10
_REMEMBERED_NS = 2 * 10**9


class _Ramp(NamedTuple):
    start_ns: int
    duration_ns: int
    start: Floats
    end: Floats


class Offsets:
    """Where the corrections are heading, and how far they have got.

    Each change starts a ramp, and the offsets are a moving average of the ramps. An average is
    within any cap on size or speed that they are, and has no corner at which the arm would fall
    behind and then hurry. They start held at zero, so that kept corrections come in gently too.
    """

    def __init__(self, settings: FeedbackSettings, goal: Floats) -> None:
        self._settings, self.is_held = settings, True
        self.goal = self.capped(goal)
        self._ramps = [_Ramp(0, 1, np.zeros_like(goal), np.zeros_like(goal))]
        self._lags_ns = np.unique(np.linspace(0, 1e9 * settings.ease_s, _TAPS).astype(np.int64))

    def at(self, stamp_ns: int | Ints) -> Floats:
        """(..., arms, 6) on the way to `goal`."""
        return self._on_ramps(np.asarray(stamp_ns)[..., None] - self._lags_ns).mean(axis=-3)

    def head_for(self, goal: Floats, now_ns: int) -> None:
        """Or for as near to it as the caps allow."""
        self.goal = self.capped(goal)
        if self.is_held:
            return
        here = self._on_ramps(np.asarray(now_ns))
        sizes = np.linalg.norm((self.goal - here).reshape(-1, 2, 3), axis=-1)
        peak_m = 2 * (sizes / [1.0, _RAD_PER_M]).max()
        duration_ns = round(1e9 * max(self._settings.ramp_s, peak_m / self._settings.speed_m_s))
        earlier = [ramp for ramp in self._ramps if ramp.start_ns < now_ns]
        while len(earlier) > 1 and earlier[1].start_ns < now_ns - _REMEMBERED_NS:
            del earlier[0]
        self._ramps = [*earlier, _Ramp(now_ns, duration_ns, here, self.goal)]

    def hold(self, now_ns: int) -> None:
        """The arm has stopped, so the offsets wait for it."""
        here, self.is_held = self.at(now_ns), True
        self._ramps = [_Ramp(now_ns, 1, here, here)]

    def release(self, now_ns: int) -> None:
        self.is_held = False
        self.head_for(self.goal, now_ns)

    def _on_ramps(self, stamps_ns: Ints) -> Floats:
        starts_ns, durations_ns, starts, ends = map(np.array, zip(*self._ramps, strict=True))
        ramp = np.maximum(starts_ns.searchsorted(stamps_ns, "right") - 1, 0)
        share = np.clip((stamps_ns - starts_ns[ramp]) / durations_ns[ramp], 0, 1)
        # Eased at the end only. A flood of words starts ramp after ramp, and ones that also
        # began slowly would never get anywhere.
        return starts[ramp] + (share * (2 - share))[..., None, None] * (ends - starts)[ramp]

    def capped(self, offset: Floats) -> Floats:
        parts = offset.reshape(-1, 2, 3)
        caps = np.array([[self._settings.max_translation_m], [self._settings.max_rotation_rad]])
        sizes = np.maximum(np.linalg.norm(parts, axis=-1, keepdims=True), 1e-12)
        return (parts * np.minimum(1.0, caps / sizes)).reshape(offset.shape)
