"""Cutting a recorded track into reaches and carries, at the gripper's events."""

import numpy as np
from scipy.signal import find_peaks

from ragu_core.arrays import Floats
from ragu_core.demos.recording import Track

PATH_POINTS = 32
MIN_CARRY_M = 0.05
# A gripper stops at the object's width, so a real grasp may close by as little as 0.12.
_MIN_CLOSURE = 0.1


def carries(track: Track) -> list[Floats]:
    """One (2, PATH_POINTS, 3) path for each object carried: the reach to it, then the carry.

    A grasp that moves nothing is a fumble, and counts as part of the reach.
    """
    points, paths, start = track.fingertips_m, [], 0
    for grasp, release in _grasps(track.opening):
        carried = np.linalg.norm(points[release] - points[grasp]) >= MIN_CARRY_M
        if carried and grasp > start:
            reach, carry = points[start : grasp + 1], points[grasp : release + 1]
            paths.append(np.stack([resample(reach), resample(carry)]))
        if carried:
            start = release
    return paths


def resample(points: Floats, count: int = PATH_POINTS) -> Floats:
    """(count, 3) evenly spaced along a polyline. This drops idle frames and the source's pace."""
    arc = np.concatenate([[0.0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
    even = np.linspace(0.0, arc[-1], count)
    return np.stack([np.interp(even, arc, axis) for axis in points.T], axis=1)


def _grasps(opening: Floats) -> list[tuple[int, int]]:
    """The frames where each grasp begins and ends, at half of that grasp's own depth."""
    # An episode that ends with the gripper closed releases on its last frame.
    closure = np.append(opening.max() - opening, 0.0)
    _, peaks = find_peaks(closure, prominence=_MIN_CLOSURE, width=0)
    spans = sorted(zip(peaks["left_ips"], -peaks["right_ips"], strict=True))
    grasps: list[tuple[int, int]] = []
    for left, minus_right in spans:
        # A tighter squeeze in the middle of a grasp is not another grasp.
        if not grasps or left >= grasps[-1][1]:
            grasps.append((int(np.ceil(left)), int(-minus_right)))
    return grasps
