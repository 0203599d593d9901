"""RAGu for a sampler of your own: build a pool, warp it, wrap a velocity function."""

import numpy as np
from numpy.typing import ArrayLike

from ragu_core.demos.named_pools import METAWORLD, open_pool
from ragu_core.demos.pool import Pool, build_pool
from ragu_core.demos.sources import open_data_set
from ragu_core.errors import InputError
from ragu_core.guidance.steering import Course, Steering
from ragu_core.policies.interface import ActionMap, Guide, integrate
from ragu_core.retrieval.prune import prune
from ragu_core.retrieval.reach import Reach
from ragu_core.retrieval.routes import Routes
from ragu_core.retrieval.warp import warp
from ragu_core.robot.chain import chain_of
from ragu_core.robot.description import Robot, load_robot
from ragu_core.robot.kinematics import Kinematics
from ragu_core.settings import GuidanceSettings, PerceptionSettings, RetrievalSettings
from ragu_core.tasks.skills import category_named

__all__ = [
    "ActionMap",
    "GuidanceSettings",
    "Pool",
    "guide_along",
    "integrate",
    "load_robot",
    "pool_from",
    "retrieve",
]


def pool_from(source: str, category: str = "pick-and-place", robot: Robot | None = None) -> Pool:
    """A pool file, or a pool from a data set in any format that `ragu pool build` reads.

    `robot` is the one that made the data set, if that holds joints and not poses.
    """
    if source.startswith(METAWORLD) or source.endswith((".pool", ".safetensors")):
        return open_pool(source)
    return build_pool(open_data_set(source, robot), category_named(category), source)


def retrieve(
    pool: Pool,
    robot: Robot,
    joints: ArrayLike,
    waypoints_m: ArrayLike,
    top_k: int = RetrievalSettings().top_k,
) -> Routes:
    """The pool, warped from the fingertips through the grasp and the release (2, 3), and pruned."""
    waypoints = np.asarray(waypoints_m, float)
    if waypoints.shape != (2, 3):
        raise InputError(f"the waypoints have shape {waypoints.shape}; expected (2, 3)")
    reach, present = Reach(robot), np.asarray(joints, float)
    arm = reach.best_arm(present, waypoints)
    start = reach.tool(arm, present)
    category, clearance_m = (
        category_named(pool.index.category),
        PerceptionSettings().path_clearance_m,
    )
    paths = warp(pool.paths, start, waypoints, clearance_m, category.lifts)
    routes = Routes(paths, reference=pool.index.reference, category=category.name, arm=arm)
    return prune(routes, top_k)


def guide_along(
    routes: Routes,
    phase: int,
    robot: Robot,
    joints: ArrayLike,
    settings: GuidanceSettings | None = None,
) -> Guide:
    """A guide for one chunk. Phase 0 reaches for the object, and phase 1 carries it."""
    settings = settings or GuidanceSettings()
    tool = Kinematics(robot).tool_position(np.asarray(joints, float), routes.arm)
    course = Course(routes.paths[:, phase], tool, settings.tube_m)
    return Steering(chain_of(robot, routes.arm), settings, course, robot.period_s)
