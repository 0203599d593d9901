"""What one camera can say about where the task's objects are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.perception.camera import RgbdFrame
from ragu_core.perception.instruction import pointed_pixel
from ragu_core.perception.lifting import Solid, levelled, solids
from ragu_core.perception.masking import drawn_robot_mask, paint_out, robot_mask
from ragu_core.perception.search import search
from ragu_core.robot.kinematics import Capsules

if TYPE_CHECKING:
    from ragu_core.perception.detector import Detector

_POINTING_SLACK_PX = 6
_SAMPLES = 150


@dataclass(frozen=True)
class Sighting:
    camera: str
    score: float
    origin_m: Floats
    """(3,) the camera, in the base frame."""
    ray: Floats
    """(3,) the unit direction from there to the object."""
    points: Floats | None = None
    """(N, 3) the object's surface, if the camera has depth."""
    as_measured: Floats | None = None
    """(M, 3) some of those before levelling, to compare a later frame with."""


def sight(
    camera: str,
    frame: RgbdFrame,
    body: Capsules,
    names: Sequence[str],
    detector: "Detector",
    *,
    table_height_m: float,
    min_score: float,
) -> dict[str, Sighting]:
    """The best sighting of each name, even one that scores too low. A name that points at a
    pixel is taken at its word."""
    calibration, origin = frame.calibration, frame.calibration.base_from_camera[:3, 3]
    pointed = {name: pixel for name in names if (pixel := pointed_pixel(name))}
    for column, row in pointed.values():
        if column >= frame.rgb.shape[1] or row >= frame.rgb.shape[0]:
            raise InputError(f"pixel {column},{row} is outside the image of camera {camera}")
    named = [name for name in names if name not in pointed]
    if frame.depth_m is None:
        rgb = paint_out(frame.rgb, drawn_robot_mask(frame, body))
        detections = zip(named, detector.detect(rgb, named) if named else (), strict=True)
        pixels = {name: (d.score, d.box.reshape(2, 2).mean(axis=0)) for name, d in detections}
        pixels |= {name: (1.0, np.array(pixel)) for name, pixel in pointed.items()}
        return {
            n: Sighting(camera, score, origin, calibration.ray(p))
            for n, (score, p) in pixels.items()
        }

    measured = calibration.unproject(frame.depth_m)
    on_robot = robot_mask(measured, body)
    measured[on_robot] = np.nan
    points = levelled(measured, table_height_m)
    standing = solids(points, table_height_m)
    matches = {}
    if named and standing:
        matches = search(detector, paint_out(frame.rgb, on_robot), standing, named, min_score)
    for name, pixel in pointed.items():
        if solid := _solid_at(pixel, standing, points):
            matches[name] = 1.0, solid

    def lifted(score: float, solid: Solid) -> Sighting:
        columns, rows = solid.pixels[:: 1 + len(solid.pixels) // _SAMPLES].T
        ray = calibration.ray(solid.pixels.mean(axis=0))
        return Sighting(camera, score, origin, ray, solid.points, measured[rows, columns])

    return {name: lifted(*match) for name, match in matches.items()}


def _solid_at(pixel: tuple[int, int], standing: list[Solid], points: Floats) -> Solid | None:
    """The solid under a pixel, or else the patch of bare surface there."""
    for solid in standing:
        if np.abs(solid.pixels - pixel).max(axis=1).min() <= _POINTING_SLACK_PX:
            return solid
    rows, columns = np.nonzero(np.isfinite(points[..., 2]))
    pixels = np.stack([columns, rows], axis=1)
    near = np.abs(pixels - pixel).max(axis=1) <= _POINTING_SLACK_PX
    return Solid(points[rows[near], columns[near]], pixels[near]) if near.any() else None
