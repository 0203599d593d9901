"""What one camera can say about where the task's objects are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ragu_core.arrays import Floats, Mask
from ragu_core.errors import InputError, unknown
from ragu_core.perception.camera import Detection, RgbdFrame
from ragu_core.perception.detector import Detector
from ragu_core.perception.instruction import pointed_pixel
from ragu_core.perception.lifting import Solid, inside, levelled, solids, surface_in
from ragu_core.perception.masking import drawn_robot_mask, paint_out, robot_mask
from ragu_core.perception.search import search
from ragu_core.perception.support import off_its_support
from ragu_core.robot.kinematics import Capsules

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
    base_m: float | None = None
    """The height of what it stands on, if that is not the table."""


@dataclass(frozen=True)
class View:
    sightings: dict[str, Sighting]
    standing: Floats
    """(N, 3) the surfaces of everything on the table but the robot."""


def sight(
    camera: str,
    frame: RgbdFrame,
    body: Capsules,
    names: Sequence[str],
    detector: Detector,
    *,
    table_height_m: float,
    min_score: float,
    flat: Sequence[str] = (),
    nested: bool = False,
) -> View:
    """The best sighting of each name, even one that scores too low. A name that points at a
    pixel is taken at its word. Those in `flat` lie flush with the table; `nested` ones are parts
    of one solid."""
    calibration, origin = frame.calibration, frame.calibration.base_from_camera[:3, 3]
    pointed = {name: pixel for name in names if (pixel := pointed_pixel(name))}
    for column, row in pointed.values():
        if column >= frame.rgb.shape[1] or row >= frame.rgb.shape[0]:
            raise InputError(f"pixel {column},{row} is outside the image of camera {camera}")
    named = [name for name in names if name not in pointed]
    if frame.depth_m is None:
        boxes = _boxes(detector, frame, drawn_robot_mask(frame, body), named)
        pixels = {name: (d.score, d.box.reshape(2, 2).mean(axis=0)) for name, d in boxes.items()}
        pixels |= {name: (1.0, np.array(pixel)) for name, pixel in pointed.items()}
        rays = {n: Sighting(camera, s, origin, calibration.ray(p)) for n, (s, p) in pixels.items()}
        return View(rays, np.empty((0, 3)))

    measured = calibration.unproject(frame.depth_m)
    on_robot = robot_mask(measured, body)
    measured[on_robot] = np.nan
    points = levelled(measured, table_height_m)
    standing, matches = solids(points, table_height_m), {}
    direct = [name for name in named if detector.is_simulated or nested or name in flat]
    if standing and (searched := [name for name in named if name not in direct]):
        found = search(detector, paint_out(frame.rgb, on_robot), standing, searched, min_score)
        matches = {name: (match.score, match.solid) for name, match in found.items()}
    for name, seen in _boxes(detector, frame, on_robot, direct).items():
        if solid := surface_in(seen.box, points) if name in flat else inside(seen.box, standing):
            matches[name] = seen.score, solid
    for name, pixel in pointed.items():
        if solid := _solid_at(pixel, standing, points):
            matches[name] = 1.0, solid

    def lifted(name: str, score: float, solid: Solid) -> Sighting:
        if not nested and name not in flat:
            solid = off_its_support(solid, points, table_height_m)
        columns, rows = solid.pixels[:: 1 + len(solid.pixels) // _SAMPLES].T
        ray = calibration.ray(solid.pixels.mean(axis=0))
        samples = measured[rows, columns]
        return Sighting(camera, score, origin, ray, solid.points, samples, solid.base_m)

    return View(
        {name: lifted(name, *match) for name, match in matches.items()},
        np.concatenate([np.empty((0, 3)), *(solid.points for solid in standing)]),
    )


def _boxes(
    detector: Detector, frame: RgbdFrame, on_robot: Mask, names: Sequence[str]
) -> dict[str, Detection]:
    if not names:
        return {}
    if not (detector.is_simulated and frame.detections):
        return dict(zip(names, detector.detect(paint_out(frame.rgb, on_robot), names), strict=True))
    if strange := [name for name in names if name not in frame.detections]:
        raise unknown("object for the simulated detector:", strange[0], frame.detections)
    return {name: frame.detections[name] for name in names}


def _solid_at(pixel: tuple[int, int], standing: list[Solid], points: Floats) -> Solid | None:
    """The solid under a pixel, or else the patch of bare surface there."""
    for solid in standing:
        if np.abs(solid.pixels - pixel).max(axis=1).min() <= _POINTING_SLACK_PX:
            return solid
    return surface_in(np.tile(pixel, 2) + _POINTING_SLACK_PX * np.array([-1.0, -1, 1, 1]), points)
