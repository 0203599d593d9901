"""Perception's whole job: a frame and a task in, the pool warped into that scene out."""

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.demos.pool import Pool
from ragu_core.perception.camera import RgbdFrame
from ragu_core.perception.detector import Detector
from ragu_core.perception.instruction import parse_task
from ragu_core.perception.lifting import grasp_heading, grasp_point, levelled, release_point, solids
from ragu_core.perception.masking import paint_out, robot_mask
from ragu_core.perception.search import find_objects
from ragu_core.retrieval.routes import Routes
from ragu_core.retrieval.warp import warp
from ragu_core.robot.description import Robot
from ragu_core.robot.kinematics import Kinematics
from ragu_core.settings import PerceptionSettings


class Perception:
    def __init__(self, robot: Robot, pool: Pool, settings: PerceptionSettings) -> None:
        self._robot, self._pool, self._settings = robot, pool, settings
        self._kinematics = Kinematics(robot)
        self._detector = Detector(settings.detector, settings.short_edge_px)

    def warped_pool(self, frame: RgbdFrame, joints: Floats, task: str) -> Routes:
        """Every demo, from the fingertips to the grasp and on to the release."""
        start = self._kinematics.tool_position(joints)
        waypoints, heading = self.waypoints(frame, joints, task)
        return Routes(
            warp(self._pool.paths, start, waypoints, self._settings.path_clearance_m), heading
        )

    def waypoints(self, frame: RgbdFrame, joints: Floats, task: str) -> tuple[Floats, float | None]:
        """The grasp and the release (2, 3) in the base frame, and the grasp's heading."""
        goal = parse_task(task)
        names = (goal.thing, goal.destination)
        points = frame.calibration.unproject(frame.depth_m)
        on_robot = robot_mask(points, self._kinematics.capsules(joints))
        points[on_robot] = np.nan
        table_m = self._robot.table_height_m
        thing, destination = find_objects(
            self._detector,
            paint_out(frame.rgb, on_robot),
            solids(levelled(points, table_m), table_m),
            names,
            self._settings.min_score,
        )
        release = release_point(destination.points, self._settings.release_clearance_m)
        camera_m = frame.calibration.base_from_camera[:3, 3]
        return np.stack([grasp_point(thing.points, table_m, camera_m), release]), grasp_heading(
            thing.points
        )
