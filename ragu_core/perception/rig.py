"""Real cameras: the file that lists them, and their lenses."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from pydantic import Field, model_validator

from ragu_core.arrays import Floats, Pixels
from ragu_core.errors import InputError, unknown
from ragu_core.perception.camera import Calibration, RgbdFrame
from ragu_core.perception.mount import Mount
from ragu_core.robot.description import Robot
from ragu_core.schema import Record, RosName, checked, read_yaml

_LENSES = ("plumb_bob", "rational_polynomial", "equidistant")
# Each driver's usual prefix, then its topics for colour, camera info and aligned depth.
_PRESETS = {
    "realsense": (
        "/camera/camera",
        ("color/image_raw", "color/camera_info", "aligned_depth_to_color/image_raw"),
    ),
    # Until late 2025, realsense-ros called a D405's colour image rectified, which it is not.
    "realsense-d405": (
        "/camera/camera",
        ("color/image_rect_raw", "color/camera_info", "aligned_depth_to_color/image_raw"),
    ),
    "zed": (
        "/zed/zed_node",
        ("rgb/color/rect/image", "rgb/color/rect/camera_info", "depth/depth_registered"),
    ),
}


def names_rectified(topic: str) -> bool:
    """Whether a topic's name says so, as image_proc's do. RealSense's `rect_raw` does not count."""
    return bool(re.search(r"[/_]rect(ified)?(?!_raw)($|[/_])", topic))


class CameraEntry(Record):
    """One camera of a rig file: its topics, and its calibration's file."""

    color: RosName
    depth: RosName | None = None
    info: RosName | None = None
    calibration: str | None = None
    preset: str | None = None
    prefix: RosName | None = None
    rectified: bool | None = None

    @property
    def is_rectified(self) -> bool:
        """Whether the lens's distortion has been taken out of the colour image already."""
        return names_rectified(self.color) if self.rectified is None else self.rectified

    @property
    def topics(self) -> list[str]:
        return [name for name in (self.color, self.info, self.depth) if name]

    @model_validator(mode="before")
    @classmethod
    def _from_preset(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not data.get("preset"):
            return data
        if (preset := str(data["preset"]).lower()) not in _PRESETS:
            raise unknown("preset", preset, _PRESETS)
        prefix, names = _PRESETS[preset]
        keys = ("color", "info", "depth") if data.get("calibration") else ("color",)
        prefix = data.get("prefix") or prefix
        return {key: f"{prefix}/{name}" for key, name in zip(keys, names, strict=False)} | data


class _RigFile(Record):
    cameras: dict[str, CameraEntry] = Field(min_length=1)


def load_rig(
    setting: str, robot: Robot, driver_file: str = ""
) -> dict[str, tuple[CameraEntry, Mount | None]]:
    """A camera with no calibration serves the policy, and cannot serve perception."""
    if not setting:
        return {}
    path, rig = Path(setting).expanduser(), {}
    for name, entry in checked(_RigFile, read_yaml(path), str(path)).cameras.items():
        if not (name.isidentifier() and name.isascii()):
            raise InputError(f"{path}: the camera name {name!r} must be letters, digits and _")
        if bool(entry.info) != bool(entry.calibration) or (entry.depth and not entry.info):
            raise InputError(f"{path}: to locate objects, {name} needs both info and calibration")
        file = entry.calibration and path.parent / Path(entry.calibration).expanduser()
        rig[name] = entry, Mount(file, robot, driver_file) if file else None
    return rig


def undistorted(
    rgb: Pixels,
    depth_m: Floats | None,
    calibration: Calibration,
    lens: str,
    coefficients: tuple[float, ...],
) -> RgbdFrame:
    """The frame as a pinhole camera with the same intrinsics would have seen it."""
    if any(coefficients):
        maps = _maps(tuple(calibration.intrinsics.ravel()), lens, coefficients, rgb.shape[1::-1])
        rgb = np.asarray(cv2.remap(rgb, *maps, cv2.INTER_LINEAR), np.uint8)
        if depth_m is not None:
            # Blending depths would invent points between an object and the table.
            depth_m = np.asarray(cv2.remap(depth_m, *maps, cv2.INTER_NEAREST), np.float32)
    return RgbdFrame(rgb, depth_m, calibration)


@lru_cache(maxsize=8)
def _maps(
    intrinsics: tuple[float, ...], lens: str, coefficients: tuple[float, ...], size: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    if lens not in _LENSES:
        raise unknown("distortion model", lens, _LENSES)
    matrix, module = np.reshape(intrinsics, (3, 3)), cv2.fisheye if lens == "equidistant" else cv2
    try:
        return module.initUndistortRectifyMap(
            matrix, np.array(coefficients), np.eye(3), matrix, size, cv2.CV_32FC1
        )
    except cv2.error as error:
        raise InputError(f"{len(coefficients)} coefficients do not fit the model {lens}") from error
