"""Perception's whole job: frames and a task in, the pool warped into that scene out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from ragu_core.arrays import Floats
from ragu_core.demos.categories import category_named
from ragu_core.demos.pool import Pool
from ragu_core.errors import InputError
from ragu_core.perception.camera import RgbdFrame
from ragu_core.perception.detector import Detector
from ragu_core.perception.fusion import Fix
from ragu_core.perception.instruction import Goal, parse_guidable_task, pointed_pixel
from ragu_core.perception.lifting import length_of
from ragu_core.perception.locating import camera_locator
from ragu_core.perception.locator import NotFoundError as NotFoundError
from ragu_core.perception.motion import has_moved, hidden
from ragu_core.perception.waypoints import Waypoints
from ragu_core.retrieval.obstacles import Obstacles
from ragu_core.retrieval.reach import Reach
from ragu_core.retrieval.routes import BLOCKED_M, Routes
from ragu_core.retrieval.warp import smoothed, warp
from ragu_core.robot.description import Robot
from ragu_core.settings import PerceptionSettings

_OPEN = 0.9
_MIN_SHARE_IN_VIEW = 0.8
_LOWEST_WAYPOINT_M = 0.008
_SAME_SURFACE_M = 0.02
_REACH_SAMPLES = 4  # every fourth point of a path

Views = Mapping[str, tuple[RgbdFrame, Floats]]
"""By camera: a frame, and the joints at that moment."""


@dataclass(frozen=True)
class Survey:
    """What the cameras show, which no pool has a part in."""

    goal: Goal
    fixes: tuple[Fix, ...]
    """The grasp, then the release."""
    standing: Floats
    """(N, 3) the surfaces of everything on the table but the robot."""


@dataclass(frozen=True)
class Scene:
    survey: Survey
    warped_pool: Routes
    first_seen_from_m: Floats
    """(3,) where the tool was when the objects were first found."""
    added_errors_m: Floats
    """(2, 3) as `perception.added_error_m` asks."""
    problem: str | None = None
    """Why an object that has moved cannot be found again."""

    @property
    def fixes(self) -> tuple[Fix, ...]:
        return self.survey.fixes


class Perception:
    def __init__(
        self, robot: Robot, pool: Pool, detector: Detector, settings: PerceptionSettings
    ) -> None:
        self._robot, self._pool, self._settings = robot, pool, settings
        self._locator = camera_locator(settings, robot, detector=detector)
        self._reach = Reach(robot)
        self._category = category_named(pool.index.category)

    def look(self, views: Views, task: str, seed: int = 0) -> Scene:
        """`seed` draws the added error, if there is any."""
        return self.scene_of(self.survey(views, task), _latest_joints(views), seed)

    def survey(self, views: Views, task: str) -> Survey:
        goal = parse_guidable_task(task)
        if goal.category != self._category.name:
            raise InputError(f"the task is {goal.category}, but the pool is {self._category.name}")
        waypoints, standing = self._sight(views, goal)
        grasp = waypoints.fix(0)
        return Survey(goal, (grasp, waypoints.fix(1, grasp)), standing)

    def scene_of(self, survey: Survey, joints: Floats, seed: int = 0) -> Scene:
        errors = np.random.default_rng([seed, 3]).normal(0, self._settings.added_error_m, (2, 3))
        if not self._category.lifts:
            errors[1, 2] = errors[0, 2]
        if self._category.on_furniture:
            errors[1] = errors[0]
        arm = self._reach.best_arm(joints, np.array([fix.point_m for fix in survey.fixes]))
        routes = self._routes(survey, errors, joints, arm)
        return Scene(survey, routes, self._reach.tool(arm, joints), errors)

    def refresh(self, scene: Scene, views: Views) -> Scene:
        """The scene as it is now. Its warped pool is the same object unless the arm has to change
        course: to an object that has moved or, if that cannot be found, out of the way."""
        frames = {camera: frame for camera, (frame, _) in views.items()}
        joints, routes = _latest_joints(views), scene.warped_pool
        watched = self.watched(scene, joints)
        moved = [role for role in watched if has_moved(scene.fixes[role].sightings, frames)]
        if routes.searching and 0 in watched and 0 not in moved:
            moved.insert(0, 0)
        if not moved:
            return scene
        try:
            survey = self._found_again(scene.survey, moved, views)
        except NotFoundError as error:
            if 0 in moved and not routes.searching:
                aside = replace(scene.fixes[0], point_m=scene.first_seen_from_m, heading_rad=None)
                survey = replace(scene.survey, fixes=(aside, scene.fixes[1]))
                routes = self._routes(survey, scene.added_errors_m, joints, routes.arm)
                routes = replace(routes, searching=True)
            return replace(scene, warped_pool=routes, problem=str(error))
        routes = self._routes(survey, scene.added_errors_m, joints, routes.arm)
        return replace(scene, survey=survey, warped_pool=routes, problem=None)

    def watched(self, scene: Scene, joints: Floats) -> list[int]:
        """The waypoints that `refresh` would check. A pixel does not follow its object, and a
        drawer, a door, a spill and what is in the gripper are meant to change."""
        is_open = joints[self._robot.arms[scene.warped_pool.arm].gripper_index] > _OPEN
        follows = (is_open and not self._category.on_furniture, self._category.lifts)
        names = scene.survey.goal.names
        return [role for role in (0, 1) if follows[role] and not pointed_pixel(names[role])]

    def _found_again(self, survey: Survey, moved: list[int], views: Views) -> Survey:
        (waypoints, standing), fixes = self._sight(views, survey.goal), list(survey.fixes)
        # What the arm now hides is still there, unless it was a part of what has moved.
        unseen = survey.standing[hidden(survey.standing, (frame for frame, _ in views.values()))]
        for role in moved:
            fixes[role] = waypoints.fix(role, fixes[0] if role else None)
            before, now = (fix.sightings[0].points for fix in (survey.fixes[role], fixes[role]))
            if before is None or now is None:
                continue
            unseen = unseen[KDTree(before).query(unseen)[0] > _SAME_SURFACE_M]
            if length_of(now) < _MIN_SHARE_IN_VIEW * length_of(before):
                raise NotFoundError(
                    f"the {survey.goal.names[role]} has moved, and is partly hidden"
                )
        return Survey(survey.goal, tuple(fixes), np.concatenate([standing, unseen]))

    def _sight(self, views: Views, goal: Goal) -> tuple[Waypoints, Floats]:
        findings = self._locator.locate(views, goal.references)
        return Waypoints(goal, findings, self._settings), findings.standing

    def _routes(self, survey: Survey, errors_m: Floats, joints: Floats, arm: int) -> Routes:
        settings, fixes, category = self._settings, survey.fixes, self._category
        waypoints = np.array([fix.point_m for fix in fixes]) + errors_m
        lowest_m = self._robot.table_height_m + _LOWEST_WAYPOINT_M
        waypoints[:, 2] = np.maximum(waypoints[:, 2], lowest_m)
        start = self._reach.tool(arm, joints)
        paths = warp(self._pool.paths, start, waypoints, settings.path_clearance_m, category.lifts)
        paths = smoothed(paths, settings.path_smoothing)
        faults = np.zeros(paths.shape[:2])
        if settings.check_reach:
            sampled = paths[:, :, ::_REACH_SAMPLES]
            faults += _REACH_SAMPLES * self._reach.shortfalls(arm, joints, sampled).sum(axis=-1)
        if settings.check_obstacles:
            surface, margin_m = fixes[0].sightings[0].points, settings.obstacle_margin_m
            load_m = 0.0 if surface is None else length_of(surface) / 2
            obstacles = Obstacles.seen(survey.standing, self._robot.table_height_m)
            for phase in range(1 + category.lifts):
                depths = obstacles.intrusions(paths[:, phase], phase * load_m, margin_m)
                faults[:, phase] += depths.sum(axis=-1)
            blocked = obstacles.blocked(paths[:, : 1 + category.lifts])
            faults[blocked, 0] += BLOCKED_M * paths.shape[2]
        return Routes(
            paths,
            fixes[0].heading_rad,
            (fixes[0].sigma_m, fixes[1].sigma_m),
            self._pool.index.reference,
            category=category.name,
            arm=arm,
            faults_m=faults.sum(axis=1) / paths.shape[2],
        )


def _latest_joints(views: Views) -> Floats:
    return list(views.values())[-1][1]
