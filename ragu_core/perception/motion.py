"""Noticing from depth alone, in a fraction of a millisecond, that an object has left its place."""

from collections.abc import Mapping

import numpy as np

from ragu_core.perception.camera import RgbdFrame
from ragu_core.perception.fusion import Fix

_SAME_DEPTH_M = 0.012
_MIN_SHARE_SEEN_THROUGH = 0.25


def has_moved(fix: Fix, frames: Mapping[str, RgbdFrame]) -> bool:
    """True if the cameras now see through where it was. Something in front of it proves nothing."""
    through = there = total = 0
    for sighting in fix.sightings:
        frame, points = frames.get(sighting.camera), sighting.as_measured
        if frame is None or frame.depth_m is None or points is None:
            continue
        pose, pixels = frame.calibration.base_from_camera, frame.calibration.project(points).round()
        in_view = ((pixels >= 0) & (pixels < frame.depth_m.shape[::-1])).all(axis=1)
        columns, rows = pixels[in_view].astype(int).T
        beyond_m = frame.depth_m[rows, columns] - (points[in_view] - pose[:3, 3]) @ pose[:3, 2]
        through += int((beyond_m > _SAME_DEPTH_M).sum())
        there += int((np.abs(beyond_m) <= _SAME_DEPTH_M).sum())
        total += len(points)
    return through > max(there, _MIN_SHARE_SEEN_THROUGH * total)
