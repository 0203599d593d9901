"""gym-aloha's two tasks: its scenes, starting poses and success rules, and our scripted experts."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

import numpy as np
import pinocchio as pin

from ragu_core.arrays import Floats
from ragu_sim.tasks.aloha_script import KeyPose, script
from ragu_sim.tasks.failures import FailureRanges
from ragu_sim.tasks.task import Task
from ragu_sim.worlds.aloha import AlohaWorld

LEFT, RIGHT = 0, 1
STEPS = 400
POSE_SENSOR_NOISE_M = 0.001
_START_OPENING = 0.1
_DOWN = np.pi / 2
_X, _Z = np.eye(3)[0], np.eye(3)[2]
_JUDGED_WITHIN_M = 0.16


class AlohaTask(Task):
    """A task from gym-aloha, whose expert plays a script of key poses."""

    time_limit_s = STEPS / 50
    cameras = wrist_cameras = ("left_wrist", "right_wrist")
    ends_on_success = False

    scene: ClassVar[str]
    spawn_x_m: ClassVar[tuple[tuple[float, float], ...]]
    rest_height_m: ClassVar[tuple[float, ...]]

    def __init__(self, detailed: bool = False) -> None:
        self.world = AlohaWorld(self.scene, detailed)
        super().__init__()

    def _arrange(self, rng: np.random.Generator, shift: str) -> None:
        robot = self.world.robot
        self.world.reset(np.where(robot.is_gripper, _START_OPENING, robot.home))
        spots = [[rng.uniform(*x), rng.uniform(0.4, 0.6), 0.05] for x in self.spawn_x_m]
        for name, spot in zip(self.graspable, spots, strict=True):
            self.set_pose(name, pin.SE3(np.eye(3), np.array(spot)))
        self._resting = np.column_stack([np.array(spots)[:, :2], self.rest_height_m])
        self.perceived_objects = self._resting + rng.normal(0, POSE_SENSOR_NOISE_M, (len(spots), 3))

    def expert(self) -> Iterator[Floats]:
        times_s = (1 + np.arange(STEPS)) * self.world.robot.period_s
        starts = np.split(self.world.joints, 2)
        yield from np.hstack(
            [script(a, starts[a], keys, times_s) for a, keys in enumerate(self._keys())]
        )

    @abstractmethod
    def _keys(self) -> tuple[list[KeyPose], list[KeyPose]]: ...

    def _grasp_miss(self, arm: int, index: int, nominal: Floats) -> dict[int, Floats]:
        """Judged while the open gripper is over the object."""
        planned, tool = self.planned_tool(nominal, arm), self.world.true_tool(arm)
        gap = self._resting[index] - planned.translation
        opening = nominal[self.world.robot.arms[arm].gripper_index]
        if opening < 0.8 or np.linalg.norm(gap) > _JUDGED_WITHIN_M or planned.rotation[2, 0] > -0.8:
            return {}
        thing = self.pose(list(self.graspable)[index])
        turn = pin.log3(thing.rotation @ planned.rotation @ tool.rotation.T)
        return {arm: np.array([*(thing.translation - tool.translation - gap), 0, 0, turn[2]])}

    def _touching(self, first: str, second: str) -> bool:
        pair = {self.world.model.geom(first).id, self.world.model.geom(second).id}
        return any(set(contact) == pair for contact in self.world.data.contact.geom.tolist())


def _pick(spot: Floats) -> list[KeyPose]:
    """Most of the time is spent hovering, which is when an operator can judge the aim."""
    return [
        KeyPose(0.9, spot + 0.12 * _Z, _DOWN, 1),
        KeyPose(3.2, spot + 0.055 * _Z, _DOWN, 1),
        KeyPose(3.8, spot, _DOWN, 1),
        KeyPose(4.2, spot, _DOWN, 0),
        KeyPose(4.55, spot + 0.08 * _Z, _DOWN, 0),
    ]


class TransferCube(AlohaTask):
    """The right arm picks up a cube and hands it to the left."""

    scene = "transfer_cube"
    graspable: ClassVar = {"box": RIGHT}
    spawn_x_m, rest_height_m = ((0.0, 0.2),), (0.02,)
    failures = FailureRanges(moved_m=(0.01, 0.032), arm_m=(0.015, 0.04), turned_rad=(0.35, 0.75))
    _MEET_M = np.array([0.0, 0.5, 0.25])

    def succeeded(self) -> bool:
        """gym-aloha's rule, under which a single moment of contact is a success."""
        left = self._touching("red_box", "vx300s_left/10_left_gripper_finger")
        return left and not self._touching("red_box", "table")

    def still_done(self) -> bool:
        cube = self.pose("box").translation
        left, right = (np.linalg.norm(cube - self.world.true_tool(a).translation) for a in (0, 1))
        return bool(cube[2] > 0.1 and left < 0.05 and left < right)

    def misses(self, nominal: Floats) -> dict[int, Floats]:
        left, right = (self.planned_tool(nominal, arm).translation for arm in (LEFT, RIGHT))
        if (
            nominal[13] < 0.7
            and nominal[6] > 0.8
            and np.linalg.norm(right - left) < _JUDGED_WITHIN_M
        ):
            seen = self.pose("box").translation - self.world.true_tool(LEFT).translation
            return {LEFT: np.array([*(seen - (right - left)), 0, 0, 0])}
        return self._grasp_miss(RIGHT, 0, nominal)

    def _keys(self) -> tuple[list[KeyPose], list[KeyPose]]:
        meet, across = self._MEET_M, np.pi / 2
        left = [
            KeyPose(3.8, meet - 0.2 * _X + 0.04 * _Z, 0, 1, across),
            KeyPose(5.1, meet - 0.11 * _X, 0, 1, across),
            KeyPose(6.5, meet - 0.06 * _X, 0, 1, across),
            KeyPose(6.95, meet, 0, 1, across),
            KeyPose(7.3, meet, 0, 0, across),
            KeyPose(7.55, meet, 0, 0, across),
            KeyPose(8.0, meet - 0.05 * _X, 0, 0, across),
        ]
        right = [
            *_pick(self._resting[0]),
            KeyPose(5.3, meet, 0, 0, 0),
            KeyPose(7.3, meet, 0, 0, 0),
            KeyPose(7.55, meet, 0, 1, 0),
            KeyPose(8.0, meet + 0.05 * _X, 0, 1, 0),
        ]
        return left, right


class Insertion(AlohaTask):
    """The right arm picks up a peg and the left a socket, and they meet in the air."""

    scene = "insertion"
    graspable: ClassVar = {"peg": RIGHT, "socket": LEFT}
    spawn_x_m, rest_height_m = ((0.1, 0.2), (-0.2, -0.1)), (0.01, 0.022)
    failures = FailureRanges(moved_m=(0.01, 0.036), arm_m=(0.005, 0.022), turned_rad=(0.2, 0.5))
    _MEET_M = np.array([0.0, 0.5, 0.12])
    _HALF_LENGTH_M = 0.06

    def succeeded(self) -> bool:
        """gym-aloha's rule: the peg touches the pin inside the socket."""
        return self._touching("red_peg", "pin")

    def still_done(self) -> bool:
        socket = self.pose("socket")
        tip = socket.actInv(self.pose("peg").act(-self._HALF_LENGTH_M * _X))
        inside = 0 < tip[0] < self._HALF_LENGTH_M - 0.005 and np.abs(tip[1:]).max() < 0.018
        return bool(inside and socket.translation[2] > 0.06)

    def misses(self, nominal: Floats) -> dict[int, Floats]:
        left, right = (self.planned_tool(nominal, arm).translation for arm in (LEFT, RIGHT))
        half = self._HALF_LENGTH_M * _X
        gap = (left + half) - (right - half)
        lined_up = np.linalg.norm(gap[1:]) < 0.02 and left[2] > 0.1
        if max(nominal[6], nominal[13]) < 0.8 and lined_up and gap[0] < 0:
            seen = self.pose("socket").act(half) - self.pose("peg").act(-half)
            return {RIGHT: np.array([*(seen - gap), 0, 0, 0])}
        return self._grasp_miss(RIGHT, 0, nominal) | self._grasp_miss(LEFT, 1, nominal)

    def _keys(self) -> tuple[list[KeyPose], list[KeyPose]]:
        def keys(spot: Floats, side: Floats) -> list[KeyPose]:
            apart_m = {5.1: 0.095, 6.9: 0.07, 7.7: 0.04}
            return [
                *_pick(spot),
                *(KeyPose(t, self._MEET_M + m * side, _DOWN, 0) for t, m in apart_m.items()),
            ]

        return keys(self._resting[1], -_X), keys(self._resting[0] + 0.002 * _Z, _X)
