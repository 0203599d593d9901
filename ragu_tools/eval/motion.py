"""How a tool moved: its smoothness, the length of its path, and its speed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ragu_core.arrays import Floats

_CUTOFF_HZ = 10.0
_THRESHOLD = 0.05
_PADDING = 16


class Motion(NamedTuple):
    """How smooth, long and fast a tool's path was."""

    sparc: float | None = None
    path_m: float | None = None
    speed_m_s: float | None = None


def motion_of(tools: ArrayLike, period_s: float) -> Motion:
    """For whichever arm went furthest, from fingertip positions (T, arms, 3)."""
    if len(positions := np.asarray(tools)) < 2:
        return Motion()
    speeds = np.linalg.norm(np.diff(positions, axis=0), axis=2) / period_s
    speed = speeds[:, speeds.sum(0).argmax()]
    return Motion(sparc(speed, period_s), float(speed.sum() * period_s), float(speed.mean()))


def sparc(speed: Floats, period_s: float) -> float | None:
    """The spectral arc length of a speed profile (Balasubramanian et al., 2015), with the usual
    constants. It is negative, and nearer zero for a smoother motion. None if nothing moved."""
    length = _PADDING * 2 ** int(np.ceil(np.log2(len(speed))))
    spectrum = np.abs(np.fft.rfft(speed, length))[np.fft.rfftfreq(length, period_s) <= _CUTOFF_HZ]
    if not spectrum.any():
        return None
    spectrum /= spectrum.max()
    steps = np.diff(spectrum[: np.flatnonzero(spectrum >= _THRESHOLD)[-1] + 1])
    return -float(np.hypot(1 / len(steps), steps).sum())
