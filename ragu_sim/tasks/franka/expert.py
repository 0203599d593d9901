"""What the Franka's scripted experts share. They keep no state, so can label any frame."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.robot.kinematics import Kinematics
from ragu_sim.worlds.world import World

_SPEED_M_S = 0.22
_TURN_RAD_S = 1.0
_GAIN = 0.45  # share of the remaining error removed in each tick
_HOVER_M = 0.11
_GRIPPER_PER_S = 1.25
_MAX_WRIST_TURN_RAD = 2.0
_PUSHED_WITHIN_M = np.array([[0.28, -0.4], [0.72, 0.4]])


class Move(NamedTuple):
    """What an expert wants next: a place for the tool, its yaw, and whether to close the hand."""

    goal_m: Floats
    yaw_rad: float
    close: bool


Rule = Callable[[Floats, float, float], Move]
"""The next move, from the tool's place, its yaw and the gripper's opening. It is called for each
row of a chunk without running the physics, so it must predict what earlier rows do to the scene."""


class Expert(ABC):
    """Turns a task's rule into joint commands, with the hand always pointing down."""

    def __init__(self, world: World) -> None:
        self._world, self._robot = world, world.robot
        self._kinematics = Kinematics(world.robot)

    @abstractmethod
    def _rule(self) -> Rule:
        """The task's rule, starting from the present state."""

    @abstractmethod
    def _target(self) -> tuple[Floats, float | None]:
        """The place that the hand is heading for, and the yaw that it needs if it needs one."""

    def _in_contact(self) -> bool:
        """Whether the tool is against something that a large push would wrench."""
        return False

    def chunk(self, rows: int) -> Floats:
        rule, period_s, joints = self._rule(), self._robot.period_s, self._world.joints
        (tool, yaw), opening = self._tool(), joints[-1]
        targets = np.empty((rows, len(joints)))
        for row in targets:
            goal, goal_yaw, close = rule(tool, yaw, opening)
            tool, yaw = step_towards(tool, yaw, goal, goal_yaw, period_s)
            opening = min(max(opening + (-1 if close else 1) * _GRIPPER_PER_S * period_s, 0), 1)
            # Pull joint 3 towards zero, or random pushes leave the arm in odd postures.
            joints[2] *= 0.95
            joints = self._kinematics.reach(joints, pointing_down(tool, yaw), steps=1)
            row[:-1], row[-1] = joints[:-1], float(not close)
        return targets

    def hints(self) -> Floats:
        (tool, yaw), (target, target_yaw) = self._tool(), self._target()
        turn = 0j if target_yaw is None else np.exp(2j * (target_yaw - yaw))
        # Compressed, so that millimetres count when close.
        return np.array([*np.arcsinh((target - tool) / 0.03), turn.real, turn.imag])

    def is_close(self) -> bool:
        """Whether the target is under the wrist camera, whose view widens with height."""
        *aside, above_m = self._tool()[0] - self._target()[0]
        return bool(above_m < 0.17 and math.hypot(*aside) < min(0.07 + 0.5 * abs(above_m), 0.12))

    def push(self, rng: np.random.Generator) -> Floats:
        """(D,) a random joint offset to recover from, which moves the tool mostly sideways."""
        joints, (tool, yaw), level_m = self._world.joints, self._tool(), self._target()[0][2]
        size_m = rng.choice([0.015, 0.04, 0.09] if tool[2] > level_m + 0.05 else [0.012, 0.025])
        size_m = 0.006 if self._in_contact() else size_m
        moved = tool + rng.normal(0, size_m, 3) * [1, 1, 0.6]
        moved[:2] = np.clip(moved[:2], *_PUSHED_WITHIN_M)
        moved[2] = np.clip(moved[2], min(tool[2], level_m + 0.01), 0.4)
        goal = pointing_down(moved, yaw + rng.normal(0, 5 * size_m))
        offset = self._kinematics.reach(joints, goal) - joints
        return (offset + rng.normal(0, 0.3 * size_m, len(joints))) * ~self._robot.is_gripper

    def _tool(self) -> tuple[Floats, float]:
        pose = self._kinematics.base_from_tool(self._world.joints)
        return pose[:3, 3], math.atan2(pose[1, 0], pose[0, 0])


def step_towards(
    tool: Floats, yaw: float, goal: Floats, goal_yaw: float, period_s: float
) -> tuple[Floats, float]:
    """The tool's place and yaw one tick nearer a goal, at an expert's speed."""
    step, most_rad = _GAIN * (goal - tool), _TURN_RAD_S * period_s
    return (
        tool + step / max(1.0, math.hypot(*step) / (_SPEED_M_S * period_s)),
        yaw + min(max(_GAIN * (goal_yaw - yaw), -most_rad), most_rad),
    )


def yaw_across(yaw: float, length_yaw: float, place_m: Floats) -> float:
    """The nearer of the two yaws that put the fingers across a length, if the wrist can reach."""
    nearest = yaw + (length_yaw - yaw + np.pi / 2) % np.pi - np.pi / 2
    wrist_turn = nearest - math.atan2(place_m[1], place_m[0])
    if abs(wrist_turn) > _MAX_WRIST_TURN_RAD:
        return nearest - math.copysign(np.pi, wrist_turn)
    return nearest


def funnel(tool: Floats, tip: Floats, miss_m: float, least_m: float = 0.0) -> Floats:
    """A goal on the way down a funnel that narrows to `tip`, at least `least_m` above it."""
    height_m = max(min(_HOVER_M, 2.5 * (miss_m - 0.012)), least_m)
    goal = np.array([*tip[:2], tip[2] + height_m])
    # Rise before travelling, so that the fingers clear what is in between.
    if height_m > 0.05 and tool[2] < goal[2] - 0.04:
        goal[:2] = tool[:2] + (goal[:2] - tool[:2]) * min(1.0, 0.03 / (miss_m + 1e-6))
    return goal


def pointing_down(position: Floats, yaw: float) -> Floats:
    """(4, 4) the tool's pose. Its fingers close at right angles to `yaw`."""
    (x, y, z), cos, sin = position, math.cos(yaw), math.sin(yaw)
    return np.array([[cos, sin, 0, x], [sin, -cos, 0, y], [0, 0, -1, z], [0, 0, 0, 1]])
