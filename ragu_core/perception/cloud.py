"""A frame's depth as points on a level table, at a size that is quick to work with."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ragu_core.arrays import Floats, Mask, Pixels
from ragu_core.perception.camera import Calibration, RgbdFrame
from ragu_core.perception.lifting import levelled
from ragu_core.perception.masking import drawn_robot_mask, robot_mask
from ragu_core.robot.kinematics import Capsules

_LONGEST_PX = 800
_STEEPEST = 5.0  # the change of range over the width of a pixel, on a surface that is really there


@dataclass(frozen=True)
class Cloud:
    """Every array has the same H and W, which are the frame's times `scale`."""

    calibration: Calibration
    scale: float
    points: Floats
    """(H, W, 3) levelled. NaN at holes and on the robot, and everywhere if there is no depth."""
    measured: Floats
    """(H, W, 3) the same before levelling."""
    on_robot: Mask
    table_height_m: float

    @classmethod
    def of(cls, frame: RgbdFrame, body: Capsules, table_height_m: float) -> "Cloud":
        rgb = shrunk(frame.rgb, _LONGEST_PX)
        scale = rgb.shape[1] / frame.rgb.shape[1]
        shift = (scale - 1) / 2  # a pixel's coordinates are those of its middle
        resizing = np.array([[scale, 0, shift], [0, scale, shift], [0, 0, 1]])
        whole = frame.calibration
        calibration = Calibration(resizing @ whole.intrinsics, whole.base_from_camera)
        if frame.depth_m is None:
            nothing = np.full(rgb.shape, np.nan)
            on_robot = drawn_robot_mask(RgbdFrame(rgb, None, calibration), body)
            return cls(calibration, scale, nothing, nothing, on_robot, table_height_m)
        # Blending depths would invent points between an object and the table.
        depth_m = cv2.resize(frame.depth_m, rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        measured = calibration.unproject(np.asarray(depth_m, np.float32))
        on_robot = robot_mask(measured, body)
        measured[on_robot] = np.nan
        points = levelled(measured, table_height_m)
        return cls(calibration, scale, points, measured, on_robot, table_height_m)

    @property
    def origin_m(self) -> Floats:
        return self.calibration.base_from_camera[:3, 3]

    @cached_property
    def ranges_m(self) -> Floats:
        """(H, W) from the camera."""
        return np.asarray(np.linalg.norm(self.measured - self.origin_m, axis=-1), np.float32)

    @cached_property
    def on_edge(self) -> Mask:
        """(H, W) where the depth jumps. A sensor smears points across such a gap."""
        ranges_m, around = self.ranges_m, np.ones((3, 3), np.uint8)
        furthest_m = cv2.dilate(np.nan_to_num(ranges_m, nan=0), around)
        nearest_m = cv2.erode(np.nan_to_num(ranges_m, nan=np.inf), around)
        pixel_m = ranges_m / self.calibration.intrinsics[0, 0]
        return np.asarray(furthest_m - nearest_m > _STEEPEST * 2 * pixel_m)

    def pixel_at(self, pixel: tuple[int, int]) -> Floats:
        """(2,) where a pixel of the frame is here."""
        return (np.array(pixel) + 0.5) * self.scale - 0.5

    def cast(self, pixels: Floats, height_m: float) -> Floats:
        """(N, 2) where the rays through pixels (N, 2) meet the level plane at that height."""
        pose, rays = self.calibration.base_from_camera, np.insert(pixels, 2, 1, axis=1)
        rays = rays @ np.linalg.inv(self.calibration.intrinsics).T @ pose[:3, :3].T
        lengths = (height_m - pose[2, 3]) / np.minimum(rays[:, 2], -1e-6)
        return pose[:2, 3] + rays[:, :2] * lengths[:, None]


def shrunk(rgb: Pixels, longest_px: int) -> Pixels:
    """The picture, made smaller if its longer side is over that."""
    if (scale := longest_px / max(rgb.shape[:2])) >= 1:
        return rgb
    size = [max(round(scale * side), 1) for side in rgb.shape[1::-1]]
    return np.asarray(cv2.resize(rgb, size, interpolation=cv2.INTER_AREA), np.uint8)


def box_of(mask: Mask) -> Floats:
    """(4,) left, top, right and bottom."""
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return np.array([left, top, left + width, top + height], float)


def overlaps(box: Floats, boxes: Floats) -> Floats:
    """(...) the area that a box shares with each of boxes (..., 4), over the area of both."""
    sides = np.minimum(box[2:], boxes[..., 2:]) - np.maximum(box[:2], boxes[..., :2])
    shared = np.maximum(sides, 0).prod(axis=-1)
    areas = (box[2:] - box[:2]).prod() + (boxes[..., 2:] - boxes[..., :2]).prod(axis=-1)
    return shared / np.maximum(areas - shared, 1e-9)
