"""What evaluation, training and the simulated driver ask of a task."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

import mujoco
import numpy as np
import pinocchio as pin

from ragu_core.arrays import Floats
from ragu_core.errors import InputError, unknown
from ragu_core.perception.camera import RgbdFrame
from ragu_core.policies.interface import Observation
from ragu_core.robot.kinematics import Kinematics
from ragu_sim.sensors.detector import SimulatedDetector
from ragu_sim.tasks.failures import FAILURE_SHIFTS, FailureRanges
from ragu_sim.tasks.teacher import Teacher
from ragu_sim.worlds.world import World


class Task(ABC):
    """A simulated scene, with its random layouts, its success test and its expert.

    True poses are for the score, the expert and the simulated operator. Everything else gets
    `observe` and `rgbd`.
    """

    time_limit_s: ClassVar[float]
    shifts: ClassVar[tuple[str, ...]] = ("none", *FAILURE_SHIFTS)
    failures: ClassVar[FailureRanges]
    graspable: ClassVar[dict[str, int]]
    """Each body that is picked up, and the arm that does it."""
    cameras: ClassVar[tuple[str, ...]]
    wrist_cameras: ClassVar[tuple[str, ...]]
    """One of `cameras` for each arm."""
    depth_cameras: ClassVar[tuple[str, ...]] = ()
    ends_on_success: ClassVar[bool] = True
    labels: ClassVar[dict[str, str]] = {}
    """The names that the simulated detector knows, and the body of each."""
    wordings: ClassVar[tuple[str, ...]] = ()
    """The instructions that a flow policy is trained on."""
    rewordings: ClassVar[tuple[str, ...]] = ()
    """Others, for the `wording` shift."""

    world: World
    seed, shift = 0, "none"
    perceived_objects: Floats = np.empty((0, 3))
    """(N, 3) as a simulated pose sensor reported them at the start of the episode."""

    def __init__(self, detailed: bool = False) -> None:
        """A `detailed` scene is for people to look at, and slower to draw."""
        self._kinematics = Kinematics(self.world.robot)

    def reset(self, seed: int, shift: str = "none") -> None:
        """The same seed gives the same objects and arm under every shift."""
        self.check_shift(shift)
        self.seed, self.shift, rng = seed, shift, np.random.default_rng(seed)
        self._arrange(rng, shift)
        self._pending_move: tuple[str, Floats, float] | None = None
        if shift in FAILURE_SHIFTS:
            failure = self.failures.draw(rng, shift)
            name = str(rng.choice(list(self.graspable)))
            self.world.hide_offset(self.graspable[name], failure.arm_m)
            self._pending_move = name, failure.object_m, failure.object_turn_rad
        mujoco.mj_forward(self.world.model, self.world.data)

    def command(self, joints: Floats) -> None:
        """Command the robot. Its first move shows that perception is over, so that is when a
        failure's object is moved."""
        if self._pending_move:
            name, offset_m, turn_rad = self._pending_move
            pose, turn = self.pose(name), pin.exp3(np.array([0.0, 0.0, turn_rad]))
            self.set_pose(name, pin.SE3(turn @ pose.rotation, pose.translation + offset_m))
            self._pending_move = None
        self.world.command(joints)

    def advance(self, duration_ns: int) -> None:
        self.world.advance(duration_ns)

    def pose(self, body: str) -> pin.SE3:
        """The true pose of a free body."""
        x, y, z, w, *vector = self._free_joint(body)
        return pin.XYZQUATToSE3(np.array([x, y, z, *vector, w]))

    def set_pose(self, body: str, pose: pin.SE3) -> None:
        x, y, z, *vector, w = pin.SE3ToXYZQUAT(pose)
        self._free_joint(body)[:] = x, y, z, w, *vector

    def _free_joint(self, body: str) -> Floats:
        return self.world.data.joint(self.world.model.body(body).jntadr[0]).qpos

    def planned_tool(self, nominal: Floats, arm: int) -> pin.SE3:
        return pin.SE3(self._kinematics.base_from_tool(nominal, arm))

    @classmethod
    def check_shift(cls, shift: str) -> None:
        if shift not in cls.shifts:
            raise unknown("shift", shift, cls.shifts)

    def observe(self, stamp_ns: int, cameras: tuple[str, ...], instruction: str) -> Observation:
        for name in cameras:
            if name not in self.cameras:
                raise unknown("camera", name, self.cameras)
        images = {name: self.world.cameras.rgb(name) for name in cameras}
        return Observation(stamp_ns, self.world.joints, images, instruction, self.perceived_objects)

    def rgbd(self, camera: str) -> RgbdFrame:
        if camera not in self.depth_cameras:
            raise unknown("depth camera", camera, self.depth_cameras)
        frame = self.world.cameras.rgbd(camera)
        boxes = self.world.cameras.true_boxes(camera, self.labels) if self.labels else {}
        return replace(frame, detections=SimulatedDetector(self.seed).detect(camera, boxes))

    def instruction(self, usual: str) -> str:
        """What the robot is told in this episode."""
        reworded = self.shift == "wording"
        return self.rewordings[self.seed % len(self.rewordings)] if reworded else usual

    def teacher(self) -> Teacher:
        """For one episode, from just after its reset."""
        raise InputError("this task has no expert that can train a flow policy")

    def waypoint_error_m(self, waypoint_m: Floats) -> float:
        """How far perception's first waypoint is from the true one."""
        places = (self.world.data.body(name).xpos for name in self.graspable)
        return float(min(np.linalg.norm(place - waypoint_m) for place in places))

    def milestone(self) -> int:
        """Short of success, what this moment has earned: 0, 25 for reaching the object, 50 for
        taking hold of it, or 75 for bringing it most of the way."""
        return 0

    @abstractmethod
    def _arrange(self, rng: np.random.Generator, shift: str) -> None:
        """Reset the world, and lay out the objects and cameras."""

    @abstractmethod
    def expert(self) -> Iterator[Floats]:
        """The scripted expert's commands (D,), one a tick, from the start of an episode."""

    @abstractmethod
    def misses(self, nominal: Floats) -> dict[int, Floats]:
        """For each arm whose aim a person could judge now, the move (6,) in the base frame that
        would put it right. `nominal` is the joints less the operator's corrections."""

    @abstractmethod
    def succeeded(self) -> bool:
        """Whether this moment counts as success."""

    def failed(self) -> bool:
        """Whether something has happened that rules success out."""
        return False

    def still_done(self) -> bool:
        """Whether the result has lasted, judged at the end of the episode."""
        return self.succeeded()
