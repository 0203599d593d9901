"""A scripted expert for either arm. It has no memory, so it can label any state."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.robot.chain import chain_of
from ragu_core.robot.kinematics import Kinematics

if TYPE_CHECKING:
    from ragu_sim.tasks.either_arm import EitherArmTask

_STEP_S = 0.1
_SPEED_M_S = 0.2
_GAIN = 0.45  # share of the remaining error removed in each step
_HOMING = 0.12  # the same for the pull towards the home posture
_TILT_RAD = 0.12  # the most that the hand is righted in a step
_HOVER_M, _CARRY_M = 0.1, 0.15
_CLOSE_M = 0.15
_LIMIT_MARGIN_RAD = 0.03
_DAMPING = 1e-4 * np.eye(5)


@dataclass(frozen=True)
class ExpertSettings:
    """The expert's settings that differ between robots."""

    approach_axis: int
    """The tool's axis that points down at a grasp."""
    grasped_opening: float
    """A hand that is less open than this round the thing has hold of it."""
    opening_per_s: float
    joint_costs: Mapping[str, float] = field(default_factory=dict)
    """By joint name: how many times less than the others that joint is moved."""


class EitherArmExpert:
    """Picks and places with the arm on the object's side, by a rule on the true state."""

    def __init__(self, task: "EitherArmTask") -> None:
        self._task, self._settings, self._arm = task, task.expert_settings, task.arm
        self._robot = robot = task.world.robot
        self._kinematics = Kinematics(robot)
        arm = robot.arms[task.arm]
        self._hand = [arm.gripper_index, *arm.finger_indices]
        self._mobility: Floats = np.zeros(len(robot.home))
        for at in chain_of(robot, task.arm).columns:
            self._mobility[at] = 1 / self._settings.joint_costs.get(robot.joint_names[at], 1.0)
        self._up = np.array([0.0, 0.0, robot.table_height_m])

    def chunk(self, rows: int) -> Floats:
        """(rows, D) targets from the present state, by running the rule with no physics."""
        task, settings, robot = self._task, self._settings, self._robot
        start = joints = task.world.joints
        tool, opening = self._tool(joints), joints[self._hand[0]]
        thing, place = (task.position(name) - self._up for name in (task.thing, task.destination))
        held = math.dist(tool, thing) < 0.035 and 0.05 < opening < settings.grasped_opening
        over = math.dist(thing[:2], place[:2]) < task.within_m[0]
        done = (task.arrived() and not held) or (over and not held and opening > 0.3)

        times_s = robot.period_s * np.arange(1, rows + 1)
        steps = [joints]
        for _ in range(math.ceil(times_s[-1] / _STEP_S - 1e-6)):
            if done:
                goal, close = np.array([*tool[:2], _CARRY_M if opening > 0.8 else tool[2]]), False
            elif held:
                goal, close = self._carry(tool, place)
                done = not close
            else:
                goal, close = _approach(tool, thing, opening)
                held = close and opening < settings.grasped_opening
            move = _GAIN * (goal - tool)
            tool = tool + move / max(1.0, math.hypot(*move) / (_SPEED_M_S * _STEP_S))
            opening += (-1 if close else 1) * settings.opening_per_s * _STEP_S
            opening = min(max(opening, 0), 1)
            joints = np.where(robot.is_gripper, 1.0, self._towards(joints, tool, _HOMING))
            joints[self._hand] = float(not close)
            steps.append(joints)
        steps[0] = np.where(robot.is_gripper, steps[1], start)
        known_s = _STEP_S * np.arange(len(steps))
        return np.column_stack([np.interp(times_s, known_s, each) for each in np.transpose(steps)])

    def hints(self) -> Floats:
        """(8,) what it is aiming at, of order one: an extra target for training."""
        task, tool = self._task, self._tool(self._task.world.joints) + self._up
        thing, place = task.position(task.thing), task.position(task.destination)
        # Compressed, so that millimetres count when close.
        near = np.arcsinh(np.concatenate([thing - tool, (place - tool)[:2]]) / 0.03)
        return np.array([*near, *(thing - task.centre_m)[:2] / 0.1, 2 * self._arm - 1])

    def is_close(self) -> bool:
        task, joints = self._task, self._task.world.joints
        tool = self._tool(joints) + self._up
        held = math.dist(tool, task.position(task.thing)) < 0.035
        if held and joints[self._hand[0]] < self._settings.grasped_opening:
            return math.dist(tool[:2], task.position(task.destination)[:2]) < _CLOSE_M / 2
        return math.dist(tool, task.position(task.thing)) < _CLOSE_M

    def push(self, rng: np.random.Generator) -> Floats:
        """(D,) a random joint offset, mostly sideways, to recover from."""
        joints = self._task.world.joints
        tool = self._tool(joints)
        size_m = rng.choice([0.015, 0.04, 0.07]) if tool[2] > 0.09 else 0.012
        moved = tool + rng.normal(0, size_m, 3) * [1, 1, 0.6]
        moved[2] = np.clip(moved[2], min(tool[2], 0.08), 0.3)
        # Guidance leaves the arm in other postures than the expert would.
        pushed = joints + rng.normal(0, 3 * size_m, len(joints)) * np.sqrt(self._mobility)
        for _ in range(2):
            pushed = self._towards(pushed, moved, 0.0)
        return (
            pushed - joints + rng.normal(0, 0.4 * size_m, len(joints))
        ) * ~self._robot.is_gripper

    def _tool(self, joints: Floats) -> Floats:
        """(3,) the tool's position, with its height measured from the table."""
        return self._kinematics.tool_position(joints, self._arm) - self._up

    def _towards(self, joints: Floats, tool: Floats, homing: float) -> Floats:
        """One step to that place, pointing down. Spare joints move towards home."""
        robot = self._robot
        pose = self._kinematics.base_from_tool(joints, self._arm)
        jacobian = self._kinematics.jacobian(joints, self._arm)[:5]
        x, y, z = pose[:3, self._settings.approach_axis]
        tilt = (
            np.array([-y, x])
            / max(math.hypot(x, y), 1e-9)
            * min(math.atan2(math.hypot(x, y), -z), _TILT_RAD)
        )
        error = np.concatenate([tool + self._up - pose[:3, 3], tilt])
        lower, upper = robot.lower + _LIMIT_MARGIN_RAD, robot.upper - _LIMIT_MARGIN_RAD
        drift, mobility = homing * (robot.home - joints), self._mobility
        for _ in range(2):
            across = mobility[:, None] * jacobian.T
            solved = np.linalg.solve(jacobian @ across + _DAMPING, error - jacobian @ drift)
            moved = joints + drift + across @ solved
            if not (beyond := ((moved < lower) | (moved > upper)) & (mobility > 0)).any():
                break
            drift = np.where(beyond, np.clip(moved, lower, upper) - joints, drift)
            mobility = mobility * ~beyond
        return np.clip(moved, lower, upper)

    def _carry(self, tool: Floats, place: Floats) -> tuple[Floats, bool]:
        """Up, across and down; open over the middle of the place."""
        miss_m, release_m = math.dist(tool[:2], place[:2]), self._task.release_height_m
        height_m = min(_CARRY_M, release_m + 1.2 * max(miss_m - 0.015, 0))
        clear = min(max((tool[2] - 0.04) / 0.08, 0.0), 1.0) if miss_m > 0.06 else 1.0
        goal = np.array([*(tool[:2] + clear**2 * (place[:2] - tool[:2])), height_m])
        return goal, not (miss_m < 0.025 and tool[2] < release_m + 0.012)


def _approach(tool: Floats, thing: Floats, opening: float) -> tuple[Floats, bool]:
    """Down a funnel that narrows to the thing; close at its tip."""
    miss_m, closing = math.dist(tool[:2], thing[:2]), 0.15 < opening < 0.9
    if miss_m < (0.025 if closing else 0.014) and tool[2] - thing[2] < (0.02 if closing else 0.01):
        return thing, True
    height_m = max(min(_HOVER_M, 2.5 * max(0.0, miss_m - 0.012)), 0.06 * (opening < 0.85))
    goal = np.array([*thing[:2], thing[2] + height_m])
    if height_m > 0.05 and tool[2] < goal[2] - 0.04:  # rise before travelling
        goal[:2] = tool[:2] + (goal[:2] - tool[:2]) * min(1.0, 0.03 / (miss_m + 1e-6))
    return goal, False
