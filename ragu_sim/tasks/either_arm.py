"""Pick-and-place by a robot with two arms, where the thing may lie on either side."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

import numpy as np
import pinocchio as pin

from ragu_core.arrays import Floats
from ragu_sim.tasks.either_arm_expert import EitherArmExpert, ExpertSettings
from ragu_sim.tasks.task import Task

_START_NOISE_RAD = 0.04
_REACHED_M, _IN_HAND_M, _LIFTED_M, _BROUGHT_M = 0.06, 0.04, 0.02, 0.1


class EitherArmTask(Task):
    """Move one object, the `thing`, to a destination. It starts on a random side of the robot."""

    time_limit_s = 20.0
    shifts = ("none", "camera")
    depth_cameras = ("external",)

    thing: ClassVar[str]
    destination: ClassVar[str]
    expert_settings: ClassVar[ExpertSettings]
    rest_height_m: ClassVar[float]
    """Of the thing's middle above the table, at the start."""
    release_height_m: ClassVar[float]
    within_m: ClassVar[tuple[float, float]]
    """How far from the destination's middle the thing may end: across, and up."""
    centre_m: ClassVar[Floats]
    """(3,) the point on the table that the external camera circles and looks at."""
    camera_azimuth_rad: ClassVar[float]
    camera_range_and_height_m: ClassVar[tuple[float, float]]
    operator_m: ClassVar[Floats]

    arm: int
    """The arm on the thing's side, which the expert uses. Either may earn the success."""

    @abstractmethod
    def _draw_places(self, rng: np.random.Generator, arm: int) -> tuple[Floats, Floats]:
        """(2,) each: the thing, on that arm's side, and the destination."""

    def _arrange(self, rng: np.random.Generator, shift: str) -> None:
        world, robot = self.world, self.world.robot
        noise = rng.uniform(-_START_NOISE_RAD, _START_NOISE_RAD, len(robot.home))
        world.reset(robot.home + ~robot.is_gripper * noise)
        self.arm = int(rng.integers(2))
        thing, destination = self._draw_places(rng, self.arm)
        self._put(self.thing, thing, self.rest_height_m)
        self._put(self.destination, destination, 0.0)
        turn_rad = rng.choice([-1, 1]) * np.pi / 2 * (shift == "camera")
        azimuth, (range_m, height_m) = (
            self.camera_azimuth_rad + turn_rad,
            self.camera_range_and_height_m,
        )
        lens = self.centre_m + np.array(
            [range_m * np.cos(azimuth), range_m * np.sin(azimuth), height_m]
        )
        world.cameras.aim("external", lens, self.centre_m)
        world.cameras.aim("operator", self.operator_m, self.centre_m + np.array([0, 0, 0.15]))
        world.cameras.reset(rng.spawn(1)[0])

    def _put(self, body: str, spot: Floats, height_m: float) -> None:
        z = self.world.robot.table_height_m + height_m
        self.set_pose(body, pin.SE3(np.eye(3), np.array([*spot, z])))

    def position(self, body: str) -> Floats:
        return self.world.data.body(body).xpos.copy()

    def arrived(self) -> bool:
        offset = self.position(self.thing) - self.position(self.destination)
        return bool(np.hypot(*offset[:2]) < self.within_m[0] and 0 < offset[2] < self.within_m[1])

    def succeeded(self) -> bool:
        """The thing is at rest in its place, which stands upright, and no hand holds it."""
        data = self.world.data
        return bool(
            self.arrived()
            and data.body(self.destination).xmat[8] > 0.95
            and np.linalg.norm(data.joint(data.model.body(self.thing).jntadr[0]).qvel[:3]) < 0.02
            and all(opening > 0.9 for gap_m, opening in self._hands() if gap_m < _BROUGHT_M)
        )

    def milestone(self) -> int:
        gap_m, opening = min(self._hands())
        thing = self.position(self.thing)
        lifted = thing[2] - self.world.robot.table_height_m > self.rest_height_m + _LIFTED_M
        if gap_m < _IN_HAND_M and opening < 0.9 and lifted:
            near = np.hypot(*(thing - self.position(self.destination))[:2]) < _BROUGHT_M
            return 75 if near else 50
        return 25 if gap_m < _REACHED_M else 0

    def _hands(self) -> list[tuple[float, float]]:
        """Each one's distance from the thing, and its opening."""
        thing, joints = self.position(self.thing), self.world.joints
        return [
            (
                float(np.linalg.norm(self.world.true_tool(at).translation - thing)),
                float(joints[arm.gripper_index]),
            )
            for at, arm in enumerate(self.world.robot.arms)
        ]

    def teacher(self) -> EitherArmExpert:
        return EitherArmExpert(self)

    def expert(self) -> Iterator[Floats]:
        expert, rows = self.teacher(), round(0.3 / self.world.robot.period_s)
        while True:
            yield from expert.chunk(rows)

    def misses(self, nominal: Floats) -> dict[int, Floats]:
        """Judged sideways, while an open hand comes down on the thing."""
        gap_m, opening = self._hands()[self.arm]
        if opening < 0.9 or gap_m > 0.16 or self.arrived():
            return {}
        x, y, _ = self.position(self.thing) - self.world.true_tool(self.arm).translation
        return {self.arm: np.array([x, y, 0, 0, 0, 0])}

    def waypoint_error_m(self, waypoint_m: Floats) -> float:
        return float(np.linalg.norm(self.position(self.thing) - waypoint_m))
