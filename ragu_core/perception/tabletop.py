"""Finding objects with no segmenter: depth splits the table into solids, and boxes name them.

It is quick, and right where objects stand apart, as they do in the simulated scenes.
"""

from collections.abc import Collection, Sequence

import numpy as np

from ragu_core.arrays import Floats, Mask
from ragu_core.errors import unknown
from ragu_core.perception.camera import Detection, RgbdFrame
from ragu_core.perception.camera_locator import Seen
from ragu_core.perception.detector import Detector
from ragu_core.perception.lifting import (
    Solid,
    grasp_point,
    inside,
    levelled,
    rim_radius,
    solids,
    surface_in,
    top_point,
)
from ragu_core.perception.locator import Sighting
from ragu_core.perception.masking import drawn_robot_mask, paint_out, robot_mask
from ragu_core.perception.references import Reference
from ragu_core.perception.search import search
from ragu_core.perception.support import off_its_support
from ragu_core.robot.kinematics import Capsules

_POINTING_SLACK_PX = 6
_SAMPLES = 150
_NOTHING = "the depth image shows nothing like it on the table; is the calibration right?"


class TabletopFinder:
    """Gives the one likeliest object for each name."""

    def __init__(self, detector: Detector, min_score: float, table_height_m: float) -> None:
        self._detector, self._min_score, self._table_m = detector, min_score, table_height_m

    def check(self, reference: Reference, frame: RgbdFrame) -> None:
        if not (self._detector.is_simulated and frame.detections):
            self._detector.check(reference.words)
        elif reference.words not in frame.detections:
            raise unknown("object for the simulated detector:", reference.words, frame.detections)

    def find(
        self,
        camera: str,
        frame: RgbdFrame,
        body: Capsules,
        references: Sequence[Reference],
        several: Collection[Reference],
    ) -> Seen:
        if frame.depth_m is None:
            return self._rays(camera, frame, body, references)
        measured = frame.calibration.unproject(frame.depth_m)
        on_robot = robot_mask(measured, body)
        measured[on_robot] = np.nan
        points = levelled(measured, self._table_m)
        standing = solids(points, self._table_m)
        matches = self._matches(frame, on_robot, points, standing, references)
        found: dict[Reference, list[Sighting] | str] = {}
        for reference in references:
            score, solid = matches.get(reference, (0.0, None))
            if solid is None or score < self._min_score:
                found[reference] = self._too_low(score) if matches else _NOTHING
                continue
            if reference.form == "solid":
                solid = off_its_support(solid, points, self._table_m)
            found[reference] = [self._lifted(camera, frame, score, solid, measured)]
        return Seen(found, np.concatenate([np.empty((0, 3)), *(s.points for s in standing)]))

    def _matches(
        self,
        frame: RgbdFrame,
        on_robot: Mask,
        points: Floats,
        standing: list[Solid],
        references: Sequence[Reference],
    ) -> dict[Reference, tuple[float, Solid]]:
        """The best score and solid for each, even one that scores too low."""
        named, matches = [each for each in references if not each.pixel], {}
        direct = [each for each in named if self._detector.is_simulated or each.form != "solid"]
        if standing and (searched := {each.words: each for each in named if each not in direct}):
            rgb = paint_out(frame.rgb, on_robot)
            found = search(self._detector, rgb, standing, list(searched), self._min_score)
            matches = {searched[name]: (match.score, match.solid) for name, match in found.items()}
        for each, seen in self._boxes(frame, on_robot, direct).items():
            is_flat = each.form == "flat"
            if solid := surface_in(seen.box, points) if is_flat else inside(seen.box, standing):
                matches[each] = seen.score, solid
        for each in references:
            if each.pixel and (solid := _solid_at(each.pixel, standing, points)):
                matches[each] = 1.0, solid
        return matches

    def _lifted(
        self, camera: str, frame: RgbdFrame, score: float, solid: Solid, measured: Floats
    ) -> Sighting:
        origin = frame.calibration.base_from_camera[:3, 3]
        base_m = self._table_m if solid.base_m is None else solid.base_m
        columns, rows = solid.pixels[:: 1 + len(solid.pixels) // _SAMPLES].T
        top = top_point(solid.points)
        return Sighting(
            camera,
            score,
            origin,
            frame.calibration.ray(solid.pixels.mean(axis=0)),
            solid.box,
            solid.points,
            measured[rows, columns],
            grasp_point(solid.points, base_m, origin),
            top,
            rim_radius_m=rim_radius(solid.points, top),
        )

    def _rays(
        self, camera: str, frame: RgbdFrame, body: Capsules, references: Sequence[Reference]
    ) -> Seen:
        named = [each for each in references if not each.pixel]
        boxes = self._boxes(frame, drawn_robot_mask(frame, body), named)
        boxes |= {r: Detection(np.array(r.pixel * 2, float), 1.0) for r in references if r.pixel}
        origin = frame.calibration.base_from_camera[:3, 3]
        found: dict[Reference, list[Sighting] | str] = {}
        for reference, seen in boxes.items():
            ray = frame.calibration.ray(seen.box.reshape(2, 2).mean(axis=0))
            found[reference] = [Sighting(camera, seen.score, origin, ray, seen.box)]
            if seen.score < self._min_score:
                found[reference] = self._too_low(seen.score)
        return Seen(found)

    def _boxes(
        self, frame: RgbdFrame, on_robot: Mask, references: Sequence[Reference]
    ) -> dict[Reference, Detection]:
        if self._detector.is_simulated or not references:
            return {each: frame.detections[each.words] for each in references}
        names = [each.words for each in references]
        found = self._detector.detect(paint_out(frame.rgb, on_robot), names)
        return dict(zip(references, found, strict=True))

    def _too_low(self, score: float) -> str:
        return f"its best score is {score:.2f}, and perception.min_score is {self._min_score:g}"


def _solid_at(pixel: tuple[int, int], standing: list[Solid], points: Floats) -> Solid | None:
    """The solid under a pixel, or else the patch of bare surface there."""
    for solid in standing:
        if np.abs(solid.pixels - pixel).max(axis=1).min() <= _POINTING_SLACK_PX:
            return solid
    return surface_in(np.tile(pixel, 2) + _POINTING_SLACK_PX * np.array([-1.0, -1, 1, 1]), points)
