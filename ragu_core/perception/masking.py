"""Taking the robot out of a frame. A detector will otherwise call its base a cup."""

import cv2
import numpy as np

from ragu_core.arrays import Floats, Mask, Pixels
from ragu_core.perception.camera import RgbdFrame
from ragu_core.robot.kinematics import Capsules

_MARGIN_M = 0.02  # calibration and depth error
_STRIDE = 4


def robot_mask(points: Floats, body: Capsules) -> Mask:
    """(H, W): which of a frame's points (H, W, 3) lie on the robot."""
    coarse = np.ascontiguousarray(np.moveaxis(points[::_STRIDE, ::_STRIDE], -1, 0))
    inside = np.zeros(coarse.shape[1:], bool)
    for start, end, radius in zip(body.starts, body.ends, body.radii, strict=True):
        axis, offset = end - start, coarse - start[:, None, None]
        along = np.clip(np.tensordot(axis, offset, 1) / max(axis @ axis, 1e-12), 0, 1)
        offset -= axis[:, None, None] * along
        inside |= (offset**2).sum(axis=0) < (radius + _MARGIN_M) ** 2
    # Grown by one cell, which covers holes in the depth and the cells on the outline.
    grown = cv2.dilate(inside.astype(np.uint8), np.ones((3, 3), np.uint8))
    return cv2.resize(grown, points.shape[1::-1], interpolation=cv2.INTER_NEAREST) > 0


def drawn_robot_mask(frame: RgbdFrame, body: Capsules) -> Mask:
    """(H, W) the robot's outline, for a camera with no depth. It covers what is in front, too."""
    calibration, mask = frame.calibration, np.zeros(frame.rgb.shape[:2], np.uint8)
    centres = np.linspace(body.starts, body.ends, 8).reshape(-1, 3)
    ranges_m = (centres - calibration.base_from_camera[:3, 3]) @ calibration.base_from_camera[:3, 2]
    for centre, range_m, radius in zip(centres, ranges_m, np.tile(body.radii, 8), strict=True):
        if range_m > radius:
            radius_px = round(calibration.intrinsics[0, 0] * (radius + _MARGIN_M / 2) / range_m)
            cv2.circle(
                mask, calibration.project(centre).round().astype(int).tolist(), radius_px, 1, -1
            )
    return mask > 0


def paint_out(rgb: Pixels, mask: Mask) -> Pixels:
    """The image with the masked pixels filled in from their surroundings."""
    small = np.ascontiguousarray(rgb[::_STRIDE, ::_STRIDE])
    holes = mask[::_STRIDE, ::_STRIDE].astype(np.uint8)
    filled = cv2.resize(cv2.inpaint(small, holes, 2, cv2.INPAINT_TELEA), rgb.shape[1::-1])
    return np.where(mask[..., None], filled, rgb).astype(np.uint8)
