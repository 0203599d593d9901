"""Retrieval's whole job: waypoints in, a few candidate paths out."""

from dataclasses import replace

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.demos.carries import PATH_POINTS, resample
from ragu_core.demos.named_pools import Pools
from ragu_core.demos.pool import Pool
from ragu_core.retrieval.obstacles import Obstacles
from ragu_core.retrieval.prune import prune
from ragu_core.retrieval.reach import Reach
from ragu_core.retrieval.routes import BLOCKED_M, Routes
from ragu_core.retrieval.warp import smoothed, warp
from ragu_core.robot.description import Robot
from ragu_core.settings import PerceptionSettings, RetrievalSettings
from ragu_core.tasks.skills import category_named, skill_named
from ragu_core.tasks.waypoints import Waypoints

_LOWEST_WAYPOINT_M = 0.008
_REACH_SAMPLES = 4  # every fourth point of a path


class Retriever:
    """Holds a pool for each skill, warps it through a step's waypoints, and prunes it."""

    def __init__(
        self,
        robot: Robot | None,
        settings: RetrievalSettings,
        paths: PerceptionSettings,
        table_height_m: float | None = None,
    ) -> None:
        """`paths` has the settings that shape and check them. With no robot, reach is not checked.
        The table's height is the robot's own unless it is given, and zero with neither."""
        if table_height_m is None:
            table_height_m = robot.table_height_m if robot else 0.0
        self._pools, self._top_k, self._settings = Pools(settings), settings.top_k, paths
        self._reach, self._table_m = Reach(robot) if robot else None, table_height_m
        prune(Routes(np.zeros((2, 2, PATH_POINTS, 3))), 1)  # compiles before the arm is waiting

    def candidates(self, waypoints: Waypoints) -> Routes:
        """Raises `BlockedError` if no path can be followed."""
        return self.pruned(self.warped(waypoints))

    def pruned(self, warped: Routes) -> Routes:
        return prune(warped, self._top_k)

    def warped(self, waypoints: Waypoints, pool: Pool | None = None) -> Routes:
        """Every demo of the skill's pool, or of `pool`, with how far each is from being usable."""
        if not skill_named(waypoints.skill).demos:
            return _routes(np.tile(waypoints.start_m, (1, 2, 2, 1)), waypoints)
        pool, lifts = pool or self._pools.of(waypoints.skill), category_named(waypoints.skill).lifts
        points, settings = waypoints.points_m.copy(), self._settings
        points[:, 2] = np.maximum(points[:, 2], self._table_m + _LOWEST_WAYPOINT_M)
        ends = points[[0, -1]]
        paths = warp(pool.paths, waypoints.start_m, ends, settings.path_clearance_m, lifts)
        paths = smoothed(paths, settings.path_smoothing)
        if len(points) > 2:
            paths[:, 1] = resample(points, paths.shape[2])
        faults_m = self._faults(paths, waypoints, in_the_air=2 if lifts else 1)
        routes = replace(
            _routes(paths, waypoints), reference=pool.index.reference, faults_m=faults_m
        )
        if waypoints.heights_m is None:
            return routes
        way_back = np.linspace(
            [*ends[1, :2], self._table_m], [*waypoints.start_m[:2], self._table_m]
        )
        depths_m = Obstacles(waypoints.heights_m).intrusions(
            way_back, 0, settings.obstacle_margin_m
        )
        return replace(routes, clear_height_m=self._table_m + float(depths_m.max()))

    def _faults(self, paths: Floats, waypoints: Waypoints, in_the_air: int) -> Floats:
        """(K,) as `Routes.faults_m`. Only the first phases, `in_the_air`, have to keep clear."""
        settings, faults_m, points = self._settings, np.zeros(len(paths)), paths.shape[2]
        if settings.check_reach and self._reach and waypoints.joints is not None:
            sampled = paths[:, :, ::_REACH_SAMPLES]
            shortfalls = self._reach.shortfalls(waypoints.arm, waypoints.joints, sampled)
            faults_m += _REACH_SAMPLES * shortfalls.sum(axis=(1, 2)) / points
        if settings.check_obstacles and waypoints.heights_m is not None:
            obstacles, margin_m = Obstacles(waypoints.heights_m), settings.obstacle_margin_m
            depths_m = np.zeros(len(paths))
            for phase, load_m in enumerate((0.0, waypoints.load_radius_m)[:in_the_air]):
                depths_m += obstacles.intrusions(paths[:, phase], load_m, margin_m).mean(axis=-1)
            # Every path meets the step's own objects, and that alone does not block it.
            faults_m += depths_m - depths_m.min()
            faults_m[obstacles.blocked(paths[:, :in_the_air])] += BLOCKED_M
        return faults_m


def _routes(paths: Floats, waypoints: Waypoints) -> Routes:
    return Routes(
        paths,
        waypoints.grasp_heading_rad,
        waypoints.sigmas_m,
        searching=waypoints.searching,
        category=waypoints.skill,
        arm=waypoints.arm,
        end_heading_rad=waypoints.end_heading_rad,
        traits=waypoints.traits,
        step=waypoints.step,
        steps=waypoints.steps,
        attempt=waypoints.attempt,
        instruction=waypoints.instruction,
    )
