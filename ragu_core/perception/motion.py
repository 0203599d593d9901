"""Noticing from depth alone that an object has left its place."""

from collections.abc import Iterable, Mapping

import cv2
import numpy as np

from ragu_core.arrays import Floats, Mask
from ragu_core.perception.camera import Calibration, RgbdFrame
from ragu_core.perception.locator import Sighting

_SAME_DEPTH_M = 0.012
_IN_FRONT_M = 0.03
_MIN_SHARE_SEEN_THROUGH = 0.25


def has_moved(sightings: Iterable[Sighting], frames: Mapping[str, RgbdFrame]) -> bool:
    """True if the cameras now see through where it was. Something in front of it proves nothing."""
    through = there = total = 0
    for sighting in sightings:
        frame, points = frames.get(sighting.camera), sighting.as_measured
        if frame is None or frame.depth_m is None or points is None:
            continue
        beyond_m = _beyond_m(points, frame.calibration, frame.depth_m)
        through += int((beyond_m > _SAME_DEPTH_M).sum())
        there += int((np.abs(beyond_m) <= _SAME_DEPTH_M).sum())
        total += len(points)
    return through > max(there, _MIN_SHARE_SEEN_THROUGH * total)


def hidden(points: Floats, frames: Iterable[RgbdFrame]) -> Mask:
    """(N,) which of the points (N, 3) no camera can see now, so that they may still be there."""
    in_sight = np.zeros(len(points), bool)
    for frame in frames:
        if frame.depth_m is not None:
            # The furthest of each pixel's neighbours, so that a lone hole hides nothing.
            depth_m = cv2.dilate(np.nan_to_num(frame.depth_m), np.ones((3, 3), np.uint8))
            in_sight |= _beyond_m(points, frame.calibration, np.asarray(depth_m)) > -_IN_FRONT_M
    return ~in_sight


def _beyond_m(points: Floats, calibration: Calibration, depth_m: Floats) -> Floats:
    """(N,) how far behind each point the camera sees a surface. NaN for those out of view."""
    pose, pixels = calibration.base_from_camera, calibration.project(points).round()
    ranges_m = (points - pose[:3, 3]) @ pose[:3, 2]
    in_view = ((pixels >= 0) & (pixels < depth_m.shape[::-1])).all(axis=1) & (ranges_m > 0)
    columns, rows = pixels[in_view].astype(int).T
    beyond_m = np.full(len(points), np.nan)
    beyond_m[in_view] = depth_m[rows, columns] - ranges_m[in_view]
    return beyond_m
