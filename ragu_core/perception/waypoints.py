"""From where the objects are to the two waypoints of each kind of task."""

from dataclasses import replace

import numpy as np

from ragu_core.perception.furniture import Stroke, pull, swing
from ragu_core.perception.fusion import Fix, fuse
from ragu_core.perception.instruction import Goal
from ragu_core.perception.locator import Findings, NotFoundError
from ragu_core.settings import PerceptionSettings

_WIPE_PAST_M = 0.04


class Waypoints:
    """What one set of frames says. Role 0 is where the tool takes hold, and 1 where it ends."""

    def __init__(self, goal: Goal, findings: Findings, settings: PerceptionSettings) -> None:
        self._goal, self._findings, self._settings = goal, findings, settings

    def fix(self, role: int, grasp: Fix | None = None) -> Fix:
        """Role 1 needs the `grasp`, which is role 0's answer."""
        if self._goal.category in ("open", "close"):
            return self._of_furniture(role)
        found = self._findings[self._goal.references[role]]
        if not role:
            return Fix(found.middle_m, found.sigma_m, found.sightings, found.heading_rad)
        end = found.top_m + np.array([0, 0, self._settings.release_clearance_m])
        if grasp and self._goal.category == "wipe":
            way = (end - grasp.point_m) * [1, 1, 0]
            end = grasp.point_m + way * (1 + _WIPE_PAST_M / (np.linalg.norm(way) + 1e-6))
        return Fix(end, found.top_sigma_m, found.sightings)

    def _of_furniture(self, role: int) -> Fix:
        part, whole = self._goal.references
        parts, strokes = self._findings[part].sightings, dict[str, Stroke]()
        bodies = {seen.camera: seen.points for seen in self._findings[whole].sightings}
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
