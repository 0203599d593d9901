"""Cutting a recorded track into reaches and carries, at the gripper's events."""

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.demos.recording import Track

PATH_POINTS = 32
MIN_CARRY_M = 0.05
# A gripper stops at the object's width, so a real grasp may close by as little as 0.12.
MIN_CLOSURE = 0.1
_SAME_OPENING = 0.03


def carries(track: Track) -> list[Floats]:
    """One (2, PATH_POINTS, 3) path for each object carried: the reach to it, then the carry.

    A grasp that moves nothing is a fumble, and counts as part of the reach.
    """
    points, paths, start = track.fingertips_m, [], 0
    grasps = _grasps(track.opening)
    # Some arms start with the jaw shut, and shut it again on nothing to park.
    if len(grasps) > 1 and _starts_and_ends_shut(track.opening):
        grasps.pop()
    for grasp, release in grasps:
        carried = np.linalg.norm(points[release] - points[grasp]) >= MIN_CARRY_M
        if carried and grasp > start:
            reach, carry = points[start : grasp + 1], points[grasp : release + 1]
            paths.append(np.stack([resample(reach), resample(carry)]))
        if carried:
            start = release
    return paths


def looks_reversed(opening: Floats) -> bool:
    """Whether the gripper starts and ends shut, and never stops on an object in between.

    That is how an ordinary demo looks when its column has 1 for closed.
    """
    if not _starts_and_ends_shut(opening):
        return False
    narrowest = (opening[begins : ends + 1].min() for begins, ends in _grasps(opening))
    return all(width < opening[0] + _SAME_OPENING for width in narrowest)


def _starts_and_ends_shut(opening: Floats) -> bool:
    opens = opening.max() - opening[0] >= MIN_CLOSURE
    shut = max(opening[0], opening[-1]) < opening.min() + _SAME_OPENING
    return bool(opens and shut)


def resample(points: Floats, count: int = PATH_POINTS) -> Floats:
    """(count, 3) evenly spaced along a polyline. This drops idle frames and the source's pace."""
    arc = np.concatenate([[0.0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
    even = np.linspace(0.0, arc[-1], count)
    return np.stack([np.interp(even, arc, axis) for axis in points.T], axis=1)


def _grasps(opening: Floats) -> list[tuple[int, int]]:
    """The frames where each grasp begins and ends, at half of that grasp's own depth."""
    from scipy.signal import find_peaks  # slow to import, and every node imports this file

    # An episode that ends with the gripper closed releases on its last frame.
    closure = np.append(opening.max() - opening, 0.0)
    peaks, widths = find_peaks(closure, prominence=MIN_CLOSURE, width=0)
    grasps: list[tuple[int, int]] = []
    for at, peak in enumerate(peaks):
        begins, ends = int(np.ceil(widths["left_ips"][at])), int(widths["right_ips"][at])
        # Easing off and squeezing again is one grasp, unless the fingers come half-way open.
        between = closure[peaks[at - 1] : peak + 1]
        if at and between.min() > min(between[0], between[-1]) / 2:
            earlier = grasps.pop()
            begins, ends = min(begins, earlier[0]), max(ends, earlier[1])
        grasps.append((begins, ends))
    return grasps
