"""Between the messages about a step, and its waypoints, routes and progress."""

from typing import Any

import numpy as np
from ragu import msg

from ragu_core.guidance.progress import Progress
from ragu_core.retrieval.obstacles import MAP_SHAPE
from ragu_core.retrieval.routes import Routes
from ragu_core.robot.description import Robot
from ragu_core.tasks.waypoints import Waypoints
from ragu_nodes.messages import doubles, shaped

_AS_THEY_ARE = ("arm", "searching", "step", "steps", "attempt", "instruction")


def from_routes(episode: int, routes: Routes) -> msg.Paths:
    return msg.Paths(
        episode=episode,
        shape=list(routes.paths.shape[:3]),
        xyz=doubles(routes.paths),
        reference=_optional(routes.reference),
        category=routes.category,
        clear_height_m=float(routes.clear_height_m),
        faults_m=[] if routes.faults_m is None else doubles(routes.faults_m),
        **_step_to_fields(routes),
    )


def to_routes(message: msg.Paths) -> Routes:
    return Routes(
        shaped(message.xyz, (*message.shape.tolist(), 3), "a set of paths"),
        reference=next(iter(message.reference), None),
        category=message.category or Routes.category,
        clear_height_m=message.clear_height_m,
        faults_m=np.array(message.faults_m) if message.faults_m else None,
        **_step_from_fields(message),
    )


def from_waypoints(episode: int, waypoints: Waypoints) -> msg.Waypoints:
    return msg.Waypoints(
        episode=episode,
        xyz=doubles(waypoints.points_m),
        load_radius_m=float(waypoints.load_radius_m),
        skill=waypoints.skill,
        start_m=waypoints.start_m,
        joints=[] if waypoints.joints is None else doubles(waypoints.joints),
        heights_m=[] if waypoints.heights_m is None else doubles(waypoints.heights_m),
        **_step_to_fields(waypoints),
    )


def to_waypoints(robot: Robot, message: msg.Waypoints) -> Waypoints:
    joints, heights_m = message.joints, message.heights_m
    return Waypoints(
        shaped(message.xyz, (len(message.xyz) // 3, 3), "the waypoints"),
        load_radius_m=message.load_radius_m,
        skill=message.skill,
        start_m=np.array(message.start_m),
        joints=shaped(joints, robot.home.shape, "the waypoints' joints") if joints else None,
        heights_m=shaped(heights_m, MAP_SHAPE, "the map of obstacles") if heights_m else None,
        **_step_from_fields(message),
    )


def to_progress(message: msg.Progress) -> Progress:
    return Progress(
        message.step, message.attempt, message.stage, message.is_done, message.work_is_over
    )


def _step_to_fields(step: Routes | Waypoints) -> dict[str, Any]:
    """The fields that the two messages share."""
    return {
        "sigmas_m": [float(sigma_m) for sigma_m in step.sigmas_m],
        "grasp_heading_rad": _optional(step.grasp_heading_rad),
        "end_heading_rad": _optional(step.end_heading_rad),
        "traits": list(step.traits),
        **{name: getattr(step, name) for name in _AS_THEY_ARE},
    }


def _step_from_fields(message: msg.Paths | msg.Waypoints) -> dict[str, Any]:
    return {
        "sigmas_m": tuple(message.sigmas_m.tolist()),
        "grasp_heading_rad": next(iter(message.grasp_heading_rad), None),
        "end_heading_rad": next(iter(message.end_heading_rad), None),
        "traits": tuple(message.traits),
        **{name: getattr(message, name) for name in _AS_THEY_ARE},
    }


def _optional(value: float | None) -> list[float]:
    return [] if value is None else [value]
