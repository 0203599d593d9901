"""From the cameras' sightings to the two waypoints of each kind of task."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.errors import RaguError
from ragu_core.perception.furniture import Stroke, pull, swing
from ragu_core.perception.fusion import Fix, fuse, triangulate
from ragu_core.perception.instruction import Goal
from ragu_core.perception.lifting import grasp_heading, grasp_point, release_point
from ragu_core.perception.sighting import Sighting
from ragu_core.settings import PerceptionSettings

_WIPE_PAST_M = 0.04


class NotFoundError(RaguError):
    """These frames do not show an object of the task. Later ones may."""


class Waypoints:
    """What one set of frames says. Role 0 is where the tool takes hold, and 1 where it ends."""

    def __init__(
        self,
        goal: Goal,
        by_camera: Sequence[Mapping[str, Sighting]],
        settings: PerceptionSettings,
        table_height_m: float,
    ) -> None:
        self._goal, self._by_camera = goal, by_camera
        self._settings, self._table_m = settings, table_height_m

    def fix(self, role: int, grasp: Fix | None = None) -> Fix:
        """Role 1 needs the `grasp`, which is role 0's answer."""
        if self._goal.category in ("open", "close"):
            return self._of_furniture(role)
        sure = self._sure(self._goal.names[role])
        if not (with_depth := [sighting for sighting in sure if sighting.points is not None]):
            fix = self._triangulated(sure, role)
        elif role:
            fix = fuse(with_depth, self._release, self._settings.max_disagreement_m)
        else:
            fix = fuse(with_depth, self._grasp, self._settings.max_disagreement_m)
            surface = fix.sightings[0].points
            fix = replace(fix, heading_rad=None if surface is None else grasp_heading(surface))
        if grasp and self._goal.category == "wipe":
            way = (fix.point_m - grasp.point_m) * [1, 1, 0]
            end = grasp.point_m + way * (1 + _WIPE_PAST_M / (np.linalg.norm(way) + 1e-6))
            fix = replace(fix, point_m=end)
        return fix

    def _grasp(self, sighting: Sighting) -> Floats:
        assert sighting.points is not None
        base_m = self._table_m if sighting.base_m is None else sighting.base_m
        return grasp_point(sighting.points, base_m, sighting.origin_m)

    def _release(self, sighting: Sighting) -> Floats:
        assert sighting.points is not None
        return release_point(sighting.points, self._settings.release_clearance_m)

    def _triangulated(self, sure: list[Sighting], role: int) -> Fix:
        settings, table_m = self._settings, self._table_m
        if not (fix := triangulate(sure, settings.max_disagreement_m)):
            cause = "with no depth it takes two cameras that agree, from different sides"
            raise NotFoundError(f"no {self._goal.names[role]} found: {cause}")
        # The rays meet half-way up an object that stands on the table.
        height_m = max(fix.point_m[2] - table_m, 0)
        height_m += role * (height_m + settings.release_clearance_m)
        return replace(fix, point_m=np.array([*fix.point_m[:2], table_m + height_m]))

    def _of_furniture(self, role: int) -> Fix:
        part, whole = self._goal.names
        parts, strokes = self._sure(part), dict[str, Stroke]()
        bodies = {sighting.camera: sighting.points for sighting in self._sure(whole)}
        for sighting in parts:
            points, body = sighting.points, bodies.get(sighting.camera)
            if points is None or body is None:
                continue
            opens = self._goal.category == "open"
            if (
                stroke := pull(points, body, self._settings.pull_m)
                if opens
                else swing(points, body)
            ):
                strokes[sighting.camera] = stroke
        if not strokes:
            raise NotFoundError(f"no {part} found: no depth image shows it stand out from the top")
        fix = fuse(
            [sighting for sighting in parts if sighting.camera in strokes],
            lambda seen: strokes[seen.camera].end_m if role else strokes[seen.camera].start_m,
            self._settings.max_disagreement_m,
        )
        return replace(fix, heading_rad=strokes[fix.sightings[0].camera].heading_rad)

    def _sure(self, name: str) -> list[Sighting]:
        least = self._settings.min_score
        every = [sightings[name] for sightings in self._by_camera if name in sightings]
        if sure := [sighting for sighting in every if sighting.score >= least]:
            return sure
        cause = "the depth image shows nothing like it on the table; is the calibration right?"
        if any(self._by_camera):
            best = max((sighting.score for sighting in every), default=0)
            cause = f"its best score is {best:.1f}, and perception.min_score is {least:g}"
        raise NotFoundError(f"no {name} found: {cause}")
