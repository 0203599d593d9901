"""Put a banana, lying at any angle, into a bowl."""

from collections.abc import Iterator
from itertools import pairwise
from typing import ClassVar

import mujoco
import numpy as np

from ragu_core.arrays import Floats
from ragu_sim.failures import Failures
from ragu_sim.franka_scene import TABLE_CENTRE_M, external_camera_position, franka_scene
from ragu_sim.franka_world import FrankaWorld
from ragu_sim.meshes import add_ycb_mesh
from ragu_sim.tasks.banana_expert import BananaExpert
from ragu_sim.tasks.task import Task

# The scanned banana is longer than the scanned bowl is wide, so both are resized.
_BANANA_SCALE, _BOWL_SCALE = 0.8, 1.25
_BOWL_RADIUS_M, _BOWL_HEIGHT_M = 0.075 * _BOWL_SCALE, 0.054 * _BOWL_SCALE
# In the scan's frame: the middle of the banana, where it is grasped, and its centre line.
_BANANA_MIDDLE_M = np.array([-0.017, 0.003, 0.018])
_BANANA_SPINE_M = np.array([[-0.021, -0.078], [-0.023, -0.025], [-0.011, 0.031], [0.024, 0.064]])
_BANANA_RADIUS_M = 0.018 * _BANANA_SCALE

_REACH_M = np.array([[0.38, -0.27], [0.64, 0.27]])
_MIN_SEPARATION_M = 0.24
_CAMERA_SHIFTS = ("camera", "camera-blocked", "camera-moved")
_SIDE_AZIMUTH_RAD = 0.6
_SLIDE_M, _SLIDE_WHEN_WITHIN_M = 0.1, 0.2
_OPERATOR_VIEW_M = np.array([[1.45, 0.15, 0.7], [0.45, 0.05, 0.2]])


class BananaInBowl(Task):
    time_limit_s = 20.0
    shifts = (*Task.shifts, *_CAMERA_SHIFTS)
    failures = Failures(moved_m=(0.01, 0.06), arm_m=(0.015, 0.04), turned_rad=(0.35, 0.75))
    graspable: ClassVar = {"banana": 0}
    labels: ClassVar = {"banana": "banana", "bowl": "bowl"}
    wrist_cameras = ("wrist",)
    cameras = ("external", "wrist")
    depth_cameras = ("external", "side")

    def __init__(self, detailed: bool = False) -> None:
        spec = franka_scene(detailed)
        _add_banana(spec)
        _add_bowl(spec)
        self.world = FrankaWorld(spec)
        super().__init__()

    def _arrange(self, rng: np.random.Generator, shift: str) -> None:
        world, robot = self.world, self.world.robot
        world.reset(robot.home + ~robot.is_gripper * rng.uniform(-0.05, 0.05, len(robot.home)))
        banana = bowl = np.zeros(2)
        while np.linalg.norm(banana - bowl) < _MIN_SEPARATION_M:
            banana, bowl = rng.uniform(_REACH_M[0], _REACH_M[1], size=(2, 2))
        half_yaw = rng.uniform(0, np.pi)
        turned = [np.cos(half_yaw), 0, 0, np.sin(half_yaw)]
        world.data.joint("banana").qpos = [*banana, _BANANA_RADIUS_M, *turned]
        world.data.joint("bowl").qpos[:2] = bowl
        side = rng.choice([-1, 1])
        azimuth = side * np.pi / 2 if shift in _CAMERA_SHIFTS else 0.0
        world.cameras.aim("external", external_camera_position(azimuth), TABLE_CENTRE_M)
        world.cameras.aim("operator", *_OPERATOR_VIEW_M)
        world.cameras.reset(rng.spawn(1)[0])
        world.cameras.aim(
            "side", external_camera_position(-side * _SIDE_AZIMUTH_RAD), TABLE_CENTRE_M
        )
        if shift == "camera-blocked":
            lens = world.model.camera(rng.choice(self.depth_cameras)).pos
            world.model.body("obstacle").pos = 0.8 * lens + 0.2 * TABLE_CENTRE_M
        self._slide_to: Floats | None = None
        while shift == "camera-moved" and self._slide_to is None:
            angle = rng.uniform(0, 2 * np.pi)
            spot = banana + _SLIDE_M * np.array([np.cos(angle), np.sin(angle)])
            in_reach = ((spot > _REACH_M[0] - 0.03) & (spot < _REACH_M[1] + 0.03)).all()
            if in_reach and np.linalg.norm(spot - bowl) > _MIN_SEPARATION_M - 0.04:
                self._slide_to = spot

    def advance(self, duration_ns: int) -> None:
        super().advance(duration_ns)
        if self._slide_to is not None:
            gap = self.world.true_tool(0).translation - self.banana_position()
            if np.linalg.norm(gap) < _SLIDE_WHEN_WITHIN_M:
                self.world.data.joint("banana").qpos[:2], self._slide_to = self._slide_to, None

    def succeeded(self) -> bool:
        """The banana lies at rest in the upright bowl, and the gripper has let go."""
        data = self.world.data
        return bool(
            self.in_bowl()
            and data.body("bowl").xmat[8] > 0.95
            and np.linalg.norm(data.joint("banana").qvel[:3]) < 0.02
            and self.world.joints[-1] > 0.9
        )

    def teacher(self) -> BananaExpert:
        return BananaExpert(self)

    def expert(self) -> Iterator[Floats]:
        expert = BananaExpert(self)
        while True:
            yield from expert.chunk(3)

    def misses(self, nominal: Floats) -> dict[int, Floats]:
        """Judged while the empty gripper comes down on the banana. Sideways it is what anyone
        sees, since this policy and perception both re-aim by themselves."""
        tool = self.world.true_tool(0).translation
        x, y, z = self.banana_position() - tool
        if self._in_hand() or np.hypot(x, y) > 0.07 or not -0.16 < z < 0.02 or self.in_bowl():
            return {}
        return {
            0: np.array([x, y, self.planned_tool(nominal, 0).translation[2] - tool[2], 0, 0, 0])
        }

    def _in_hand(self) -> bool:
        gap = self.world.true_tool(0).translation - self.banana_position()
        return bool(np.linalg.norm(gap) < 0.04 and 0.15 < self.world.joints[-1] < 0.5)

    def in_bowl(self) -> bool:
        offset = self.banana_position() - self.bowl_position()
        return bool(np.linalg.norm(offset[:2]) < _BOWL_RADIUS_M and offset[2] < _BOWL_HEIGHT_M)

    def banana_position(self) -> Floats:
        return self.world.data.body("banana").xpos.copy()

    def banana_yaw(self) -> float:
        """The direction of the banana's length at its middle."""
        length = np.append(_BANANA_SPINE_M[2] - _BANANA_SPINE_M[1], 0.0)
        x, y, _ = self.world.data.body("banana").xmat.reshape(3, 3) @ length
        return float(np.arctan2(y, x))

    def bowl_position(self) -> Floats:
        return self.world.data.body("bowl").xpos.copy()


def _add_banana(spec: mujoco.MjSpec) -> None:
    body = spec.worldbody.add_body(name="banana")
    body.add_freejoint(name="banana")
    add_ycb_mesh(
        body,
        spec,
        "011_banana",
        origin_m=_BANANA_MIDDLE_M,
        scale=_BANANA_SCALE,
        triangles=400,
        rgba=[0.95, 0.82, 0.15, 1],
    )
    for start, end in pairwise((_BANANA_SPINE_M - _BANANA_MIDDLE_M[:2]) * _BANANA_SCALE):
        body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_CAPSULE,
            fromto=[*start, 0, *end, 0],
            size=[_BANANA_RADIUS_M, 0, 0],
            mass=0.025,
            condim=4,
            group=3,
        )


def _add_bowl(spec: mujoco.MjSpec) -> None:
    body = spec.worldbody.add_body(name="bowl")
    body.add_freejoint(name="bowl")
    add_ycb_mesh(
        body,
        spec,
        "024_bowl",
        origin_m=np.array([-0.0148, -0.0437, 0.0]),
        scale=_BOWL_SCALE,
        triangles=1500,
        rgba=[0.75, 0.15, 0.12, 1],
    )
    # A mesh collides as its convex hull, which would be a lid: use a floor and twelve walls.
    floor_m = 0.047 * _BOWL_SCALE
    box = {"type": mujoco.mjtGeom.mjGEOM_BOX, "group": 3}
    body.add_geom(pos=[0, 0, 0.002], size=[0.85 * floor_m, 0.85 * floor_m, 0.002], mass=0.2, **box)
    slope = np.array([_BOWL_RADIUS_M - floor_m, _BOWL_HEIGHT_M - 0.004])
    for angle in np.linspace(0, 2 * np.pi, 12, endpoint=False):
        outward = np.array([np.cos(angle), np.sin(angle), 0.0])
        up = np.array([0.0, 0.0, 1.0])
        body.add_geom(
            pos=outward * (floor_m + slope[0] / 2) + up * (0.004 + slope[1] / 2),
            xyaxes=[*np.cross(up, outward), *(outward * slope[0] + up * slope[1])],
            size=[_BOWL_RADIUS_M * np.tan(np.pi / 12), np.linalg.norm(slope) / 2, 0.002],
            mass=0.01,
            **box,
        )
