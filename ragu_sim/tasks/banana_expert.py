"""A scripted expert for the banana task. It has no memory, so it can label any state."""

import math
from typing import TYPE_CHECKING

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.robot.kinematics import Kinematics

if TYPE_CHECKING:
    from ragu_sim.tasks.banana_in_bowl import BananaInBowl

_SPEED_M_S = 0.22
_TURN_RAD_S = 1.0
_GAIN = 0.45  # share of the remaining error removed in each tick
_HOVER_M = 0.11
_CARRY_M = 0.15
_RELEASE_M = 0.1
_GRIPPER_PER_S = 1.25
_GRASPED_OPENING = 0.42
_MAX_WRIST_TURN_RAD = 2.0


class BananaExpert:
    def __init__(self, task: "BananaInBowl") -> None:
        self._task = task
        self._robot = task.world.robot
        self._kinematics = Kinematics(self._robot)

    def chunk(self, rows: int) -> Floats:
        """(rows, D) targets from the present state, found by imagining the rule running."""
        task, period_s = self._task, self._robot.period_s
        joints = task.world.joints
        tool, yaw = self._tool(joints)
        banana, bowl, opening = task.banana_position(), task.bowl_position(), joints[-1]
        grasp_yaw = self._grasp_yaw(yaw, banana)
        between_fingers = math.dist(tool, banana) < 0.035 and opening > 0.15
        held = between_fingers and opening < _GRASPED_OPENING
        over_bowl = math.dist(banana[:2], bowl[:2]) < 0.05
        done = task.in_bowl() or (over_bowl and not held and banana[2] > 0.04)

        targets = np.empty((rows, len(joints)))
        for row in targets:
            goal_yaw, pace = yaw, 1.0
            if done:
                goal, close = np.array([*tool[:2], _CARRY_M + 0.03]), False
                pace = float(opening > 0.7)
            elif held:
                goal, close = _carry(tool, bowl)
                done = not close
            else:
                goal_yaw = grasp_yaw
                goal, close = _approach(tool, banana, abs(grasp_yaw - yaw), opening)
                held = close and opening < _GRASPED_OPENING
            step = _GAIN * (goal - tool)
            tool = tool + pace * step / max(1.0, math.hypot(*step) / (_SPEED_M_S * period_s))
            yaw += min(
                max(_GAIN * (goal_yaw - yaw), -_TURN_RAD_S * period_s), _TURN_RAD_S * period_s
            )
            opening = min(max(opening + (-1 if close else 1) * _GRIPPER_PER_S * period_s, 0), 1)
            # The pull to a square elbow keeps pushes from leaving the arm in odd postures.
            joints = joints - 0.05 * joints * np.array([0, 0, 1, 0, 0, 0, 0, 0])
            joints = self._kinematics.reach(joints, _pointing_down(tool, yaw), steps=1)
            row[:-1], row[-1] = joints[:-1], float(not close)
        return targets

    def hints(self) -> Floats:
        """(7,) what the expert is aiming at, of order one: an extra target for training."""
        tool, yaw = self._tool(self._task.world.joints)
        banana = self._task.banana_position() - tool
        bowl = self._task.bowl_position() - tool
        turn = 2 * (self._task.banana_yaw() - yaw)
        # Compressed, so that millimetres count when close.
        near = np.arcsinh(np.concatenate([banana, bowl[:2]]) / 0.03)
        return np.array([*near, np.cos(turn), np.sin(turn)])

    def is_close(self) -> bool:
        return False

    def push(self, rng: np.random.Generator) -> Floats:
        """(D,) a random joint offset, mostly sideways, for the expert to recover from."""
        joints = self._task.world.joints
        tool, yaw = self._tool(joints)
        size_m = rng.choice([0.015, 0.04, 0.09]) if tool[2] > 0.07 else 0.012
        moved = tool + rng.normal(0, size_m, 3) * [1, 1, 0.6]
        moved = np.clip(moved, [0.28, -0.4, min(tool[2], 0.05)], [0.72, 0.4, 0.4])
        goal = _pointing_down(moved, yaw + rng.normal(0, 5 * size_m))
        offset = self._kinematics.reach(joints, goal) - joints
        return (offset + rng.normal(0, 0.4 * size_m, len(joints))) * ~self._robot.is_gripper

    def _tool(self, joints: Floats) -> tuple[Floats, float]:
        pose = self._kinematics.base_from_tool(joints)
        return pose[:3, 3], math.atan2(pose[1, 0], pose[0, 0])

    def _grasp_yaw(self, yaw: float, banana: Floats) -> float:
        """The nearer of the two ways to straddle the banana that the wrist can reach."""
        nearest = yaw + (self._task.banana_yaw() - yaw + np.pi / 2) % np.pi - np.pi / 2
        wrist_turn = nearest - math.atan2(banana[1], banana[0])
        if abs(wrist_turn) > _MAX_WRIST_TURN_RAD:
            return nearest - math.copysign(np.pi, wrist_turn)
        return nearest


def _approach(tool: Floats, banana: Floats, turn_rad: float, opening: float) -> tuple[Floats, bool]:
    """Down a funnel that narrows to the banana; close at its tip."""
    miss_m = math.dist(tool[:2], banana[:2]) + 0.04 * turn_rad
    closing = 0.15 < opening < 0.9
    if miss_m < (0.025 if closing else 0.014) and tool[2] - banana[2] < (0.02 if closing else 0.01):
        return banana, True
    height_m = min(_HOVER_M, 2.5 * max(0.0, miss_m - 0.012))
    if opening < 0.85:
        height_m = max(height_m, 0.05)
    goal = np.array([*banana[:2], banana[2] + height_m])
    # Rise before travelling, so that the fingers clear the banana and the bowl.
    if height_m > 0.05 and tool[2] < goal[2] - 0.04:
        goal[:2] = tool[:2] + (goal[:2] - tool[:2]) * min(1.0, 0.03 / (miss_m + 1e-6))
    return goal, False


def _carry(tool: Floats, bowl: Floats) -> tuple[Floats, bool]:
    """Up, across and a little down; open over the middle of the bowl."""
    miss_m = math.dist(tool[:2], bowl[:2])
    goal = np.array([*bowl[:2], min(_CARRY_M, _RELEASE_M + 0.6 * miss_m)])
    clear = min(max((tool[2] - 0.03) / 0.08, 0.0), 1.0) if miss_m > 0.06 else 1.0
    goal[:2] = tool[:2] + clear**2 * (goal[:2] - tool[:2])
    return goal, not (miss_m < 0.025 and tool[2] < _RELEASE_M + 0.03)


def _pointing_down(position: Floats, yaw: float) -> Floats:
    (x, y, z), cos, sin = position, math.cos(yaw), math.sin(yaw)
    return np.array([[cos, sin, 0, x], [sin, -cos, 0, y], [0, 0, -1, z], [0, 0, 0, 1]])
