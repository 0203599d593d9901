"""The robot that stands for a tool alone: config/robots/tool.yaml, and its closed-form kinematics.

Its joint vector is x, y and z; turns about y, then x, then z; and the gripper. With no turn the
tool points down, and the turns are singular only when it points along the base's y axis.
"""

from dataclasses import replace

import numpy as np
import pinocchio as pin

from ragu_core.arrays import Floats
from ragu_core.robot.description import Robot, load_robot

NAME = "tool"
_DOWNWARDS = np.array([1.0, -1.0, -1.0])
"""Half a turn about x, as a factor on each of a rotation's columns."""


def free_tool(
    rate_hz: float | None = None,
    table_height_m: float | None = None,
    operator_yaw_deg: float | None = None,
) -> Robot:
    """Whatever is None stays as the robot's file has it."""
    robot = load_robot(NAME)
    if rate_hz:
        robot = replace(robot, period_ns=round(1e9 / rate_hz))
    if table_height_m is not None:
        home = robot.home.copy()
        home[2] += table_height_m
        robot = replace(robot, table_height_m=table_height_m, home=home)
    if operator_yaw_deg is not None:
        turn = pin.rpy.rpyToMatrix(0.0, 0.0, np.radians(operator_yaw_deg))
        robot = replace(robot, base_from_operator=turn)
    return robot


def poses_of(rows: Floats) -> Floats:
    """(H, 4, 4) the tool's poses for its joint vectors (H, 7)."""
    (cy, cx, cz), (sy, sx, sz) = np.cos(rows[:, 3:6].T), np.sin(rows[:, 3:6].T)
    turns = [
        [cy * cz + sy * sx * sz, sy * sx * cz - cy * sz, sy * cx],
        [cx * sz, cx * cz, -sx],
        [cy * sx * sz - sy * cz, sy * sz + cy * sx * cz, cy * cx],
    ]
    poses = np.zeros((len(rows), 4, 4))
    poses[:, :3, :3] = np.transpose(turns, (2, 0, 1)) * _DOWNWARDS
    poses[:, :3, 3], poses[:, 3, 3] = rows[:, :3], 1.0
    return poses


def joints_at(poses: Floats, openings: Floats, before: Floats) -> Floats:
    """(H, 7) for poses (H, 3 or 4, 4). The angles go on from those of `before` (7,)."""
    first, second, third = (poses[:, :3, :3] * _DOWNWARDS).transpose(1, 2, 0)
    about_y = np.arctan2(first[2], third[2])
    about_x = np.arctan2(-second[2], np.hypot(first[2], third[2]))
    spun = np.cos(about_y) * first - np.sin(about_y) * third
    angles = np.column_stack([about_y, about_x, np.arctan2(-spun[1], spun[0])])
    angles = np.unwrap(np.vstack([before[3:6], angles]), axis=0)[1:]
    return np.column_stack([poses[:, :3, 3], angles, openings])
