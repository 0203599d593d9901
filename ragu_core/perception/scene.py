"""Perception's whole job: frames and a task in, the pool warped into that scene out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.demos.pool import Pool
from ragu_core.errors import InputError, RaguError
from ragu_core.perception.camera import RgbdFrame
from ragu_core.perception.fusion import Fix, fuse, triangulate
from ragu_core.perception.instruction import parse_guidable_task, pointed_pixel
from ragu_core.perception.lifting import grasp_heading, grasp_point, length_of, release_point
from ragu_core.perception.motion import has_moved
from ragu_core.perception.sighting import Sighting, sight
from ragu_core.retrieval.routes import Routes
from ragu_core.retrieval.warp import warp
from ragu_core.robot.description import Robot
from ragu_core.robot.kinematics import Kinematics
from ragu_core.settings import PerceptionSettings

if TYPE_CHECKING:
    from ragu_core.perception.detector import Detector

_OPEN = 0.9
_MIN_SHARE_IN_VIEW = 0.8

Views = Mapping[str, tuple[RgbdFrame, Floats]]
"""By camera: a frame, and the joints at that moment."""


class NotFoundError(RaguError):
    """These frames do not show an object of the task. Later ones may."""


@dataclass(frozen=True)
class Scene:
    names: tuple[str, str]
    fixes: tuple[Fix, ...]
    """The grasp, then the release."""
    warped_pool: Routes
    first_seen_from_m: Floats
    """(3,) where the tool was when the objects were first found."""
    problem: str | None = None
    """Why an object that has moved cannot be found again."""


class Perception:
    def __init__(
        self, robot: Robot, pool: Pool, detector: "Detector", settings: PerceptionSettings
    ) -> None:
        self._robot, self._pool, self._detector, self._settings = robot, pool, detector, settings
        self._kinematics = Kinematics(robot)

    def look(self, views: Views, task: str) -> Scene:
        goal = parse_guidable_task(task)
        if goal.category != self._pool.index.category:
            raise InputError(
                f"the task is {goal.category}, but the pool is {self._pool.index.category}"
            )
        names = goal.thing, goal.destination
        sightings = self._sightings(views, names)
        fixes = tuple(self._fix(names, role, sightings) for role in (0, 1))
        tool = self._kinematics.tool_position(_latest_joints(views))
        return Scene(names, fixes, self._routes(fixes, tool), tool)

    def refresh(self, scene: Scene, views: Views) -> Scene:
        """The scene as it is now. Its warped pool is the same object unless the arm has to change
        course: to an object that has moved or, if that cannot be found, out of the way."""
        frames = {camera: frame for camera, (frame, _) in views.items()}
        is_open = _latest_joints(views)[self._robot.arms[0].gripper_index] > _OPEN
        # A pixel does not follow its object, and what is in the gripper is meant to move.
        watched = [
            role for role in (0, 1) if (role or is_open) and not pointed_pixel(scene.names[role])
        ]
        moved = [role for role in watched if has_moved(scene.fixes[role], frames)]
        if scene.warped_pool.searching and is_open and 0 not in moved:
            moved.append(0)
        tool = self._kinematics.tool_position(_latest_joints(views))
        if not moved:
            return scene
        try:
            fixes = self._found_again(scene, moved, views)
        except NotFoundError as error:
            routes = scene.warped_pool
            if 0 in moved and not routes.searching:
                aside = replace(scene.fixes[0], point_m=scene.first_seen_from_m)
                routes = self._routes((aside, scene.fixes[1]), tool)
                routes = replace(routes, grasp_heading_rad=None, searching=True)
            return replace(scene, warped_pool=routes, problem=str(error))
        return replace(scene, fixes=fixes, warped_pool=self._routes(fixes, tool), problem=None)

    def _found_again(self, scene: Scene, moved: list[int], views: Views) -> tuple[Fix, ...]:
        sightings, fixes = self._sightings(views, scene.names), list(scene.fixes)
        for role in moved:
            fixes[role] = self._fix(scene.names, role, sightings)
            before, now = (fix.sightings[0].points for fix in (scene.fixes[role], fixes[role]))
            if before is None or now is None:
                continue
            if length_of(now) < _MIN_SHARE_IN_VIEW * length_of(before):
                raise NotFoundError(f"the {scene.names[role]} has moved, and is partly hidden")
        return tuple(fixes)

    def _sightings(self, views: Views, names: Sequence[str]) -> list[dict[str, Sighting]]:
        first = self._settings.camera_names()[0]
        return [
            sight(
                camera,
                frame,
                self._kinematics.capsules(joints),
                [name for name in names if camera == first or not pointed_pixel(name)],
                self._detector,
                table_height_m=self._robot.table_height_m,
                min_score=self._settings.min_score,
            )
            for camera, (frame, joints) in views.items()
        ]

    def _fix(self, names: Sequence[str], role: int, by_camera: list[dict[str, Sighting]]) -> Fix:
        name, settings, table_m = names[role], self._settings, self._robot.table_height_m
        every = [sightings[name] for sightings in by_camera if name in sightings]
        sure = [sighting for sighting in every if sighting.score >= settings.min_score]

        def point_of(sighting: Sighting) -> Floats:
            assert sighting.points is not None
            if role:
                return release_point(sighting.points, settings.release_clearance_m)
            return grasp_point(sighting.points, table_m, sighting.origin_m)

        if with_depth := [sighting for sighting in sure if sighting.points is not None]:
            return fuse(with_depth, point_of, settings.max_disagreement_m)
        if sure and (fix := triangulate(sure, settings.max_disagreement_m)):
            # The rays meet half-way up an object that stands on the table.
            rise_m = role * (max(fix.point_m[2] - table_m, 0) + settings.release_clearance_m)
            return replace(
                fix, point_m=np.array([*fix.point_m[:2], max(fix.point_m[2], table_m) + rise_m])
            )
        if sure:
            cause = "with no depth it takes two cameras that agree, from different sides"
        elif any(by_camera):
            best = max((sighting.score for sighting in every), default=0)
            cause = (
                f"its best score is {best:.1f}, and perception.min_score is {settings.min_score:g}"
            )
        else:
            cause = "the depth image shows nothing like it on the table; is the calibration right?"
        raise NotFoundError(f"no {name} found: {cause}")

    def _routes(self, fixes: Sequence[Fix], start: Floats) -> Routes:
        waypoints, surface = np.array([fix.point_m for fix in fixes]), fixes[0].sightings[0].points
        return Routes(
            warp(self._pool.paths, start, waypoints, self._settings.path_clearance_m),
            None if surface is None else grasp_heading(surface),
            (fixes[0].sigma_m, fixes[1].sigma_m),
            self._pool.index.reference,
        )


def _latest_joints(views: Views) -> Floats:
    return list(views.values())[-1][1]
