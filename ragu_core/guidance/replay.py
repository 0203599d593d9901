"""The baseline with no policy: a warped path, played by inverse kinematics."""

import numpy as np
import pinocchio as pin

from ragu_core.arrays import Floats
from ragu_core.guidance.steering import Course
from ragu_core.robot.description import Robot
from ragu_core.robot.kinematics import Kinematics

_CHUNK_S = 1.6


class Replay:
    """The tool keeps the tilt that it has at `joints`."""

    def __init__(self, robot: Robot, arm: int, joints: Floats, period_s: float) -> None:
        self._kinematics, self._arm, self._period_s = Kinematics(robot), arm, period_s
        self._first = self._kinematics.base_from_tool(joints, arm)[:3, :3]

    def rows(self, course: Course, joints: Floats, speed_m_s: float) -> Floats:
        """(H, D) along the first candidate, which pruning found the most typical."""
        count, robot = round(_CHUNK_S / self._period_s), self._kinematics.robot
        now = self._kinematics.base_from_tool(joints, self._arm)
        headings = np.nan_to_num(
            course.headings(count, self._period_s), nan=np.arctan2(now[1, 1], now[0, 1])
        )
        turns = headings - np.arctan2(self._first[1, 1], self._first[0, 1])
        rows = []
        for target, turn in zip(
            course.targets(count, self._period_s, speed_m_s)[0], turns, strict=True
        ):
            goal = pin.SE3(pin.exp3(np.array([0, 0, turn])) @ self._first, target).homogeneous
            joints = self._kinematics.reach(joints, goal, self._arm, steps=1)
            rows.append(joints := np.clip(joints, robot.lower, robot.upper))
        return np.array(rows)
