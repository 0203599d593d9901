"""Skipping along a path in joint space, as far as a clearance is sure to last."""

import numpy as np

from ragu_core.arrays import Floats

_LONGEST_LEVER_M = 2.0


def joint_travel(rows: Floats) -> Floats:
    """(T,) how far the joints have turned in all, by each row of (T, D)."""
    return np.abs(np.diff(rows, axis=0, prepend=rows[:1])).sum(axis=1).cumsum()


def next_to_check(travel: Floats, row: int, clearance_m: float) -> int:
    """The first row after `row` by which a point of the robot could have used up that clearance."""
    return max(row + 1, int(travel.searchsorted(travel[row] + clearance_m / _LONGEST_LEVER_M)))
