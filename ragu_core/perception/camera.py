"""A calibrated colour and depth frame, and the pinhole geometry that goes with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ragu_core.arrays import Floats, Pixels
from ragu_core.errors import InputError


@dataclass(frozen=True)
class Calibration:
    """How a camera's pixels map to the robot's base frame."""

    intrinsics: Floats
    """(3, 3) pinhole matrix, in pixels."""
    base_from_camera: Floats
    """(4, 4) pose of the optical frame: x right, y down, z forward."""

    def __post_init__(self) -> None:
        if not min(self.intrinsics.diagonal()) > 0:
            raise InputError("a camera's intrinsics are not set")

    def ray(self, pixel: Floats) -> Floats:
        """(3,) the unit direction, in the base frame, through a column and row."""
        direction = self.base_from_camera[:3, :3] @ np.linalg.solve(self.intrinsics, [*pixel, 1])
        return direction / np.linalg.norm(direction)

    def project(self, points: Floats) -> Floats:
        """(..., 2) pixel columns and rows of (..., 3) points in the base frame."""
        seen = (points - self.base_from_camera[:3, 3]) @ self.base_from_camera[:3, :3]
        pixels = seen @ self.intrinsics.T
        return pixels[..., :2] / pixels[..., 2:]

    def unproject(self, depth_m: Floats) -> Floats:
        """(H, W, 3) points in the base frame; NaN where the depth is missing."""
        rows, columns = np.indices(depth_m.shape, dtype=np.float32)
        depth_m = np.where(np.isfinite(depth_m) & (depth_m > 0), depth_m, np.float32("nan"))
        scaled = np.stack([columns * depth_m, rows * depth_m, depth_m], axis=-1)
        base_from_pixel = self.base_from_camera[:3, :3] @ np.linalg.inv(self.intrinsics)
        return scaled @ base_from_pixel.T + self.base_from_camera[:3, 3]


@dataclass(frozen=True)
class Detection:
    """Where in an image a detector sees an object."""

    box: Floats
    """(4,) left, top, right and bottom, in pixels."""
    score: float


@dataclass(frozen=True)
class RgbdFrame:
    """One camera's colour and depth at one moment."""

    rgb: Pixels
    """(H, W, 3)."""
    depth_m: Floats | None
    """(H, W) along the optical axis, aligned to `rgb`. Zero or NaN is a hole."""
    calibration: Calibration
    detections: Mapping[str, Detection] = field(default_factory=dict)
    """By name, from a simulated camera's own detector."""

    def __post_init__(self) -> None:
        if self.depth_m is not None and self.depth_m.shape != self.rgb.shape[:2]:
            raise InputError(
                "the depth image is not aligned to the colour image: their sizes differ"
            )
