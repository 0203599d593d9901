"""The GR-1 at a table: an apple from a plate to a bowl, and a can onto a plate."""

from abc import abstractmethod
from typing import ClassVar

import mujoco
import numpy as np

from ragu_core.arrays import Floats
from ragu_core.robot.description import load_robot
from ragu_sim.tasks.either_arm import EitherArmTask
from ragu_sim.tasks.either_arm_expert import ExpertSettings
from ragu_sim.worlds.dishes import BOWL_M, PLATE_M, add_bowl, add_plate, free_body
from ragu_sim.worlds.franka_scene import add_room
from ragu_sim.worlds.urdf import UrdfWorld, urdf_scene

_APPLE_M = 0.027
_CAN_M = 0.026, 0.032  # its radius, and half its height
# For the left arm, and mirrored for the right.
_THING_M = np.array([[0.3, 0.07], [0.46, 0.3]])
_DESTINATION_M = np.array([[0.3, -0.1], [0.46, 0.32]])
_MIN_SEPARATION_M = 0.22


class Gr1Task(EitherArmTask):
    """A pick-and-place task for the GR-1 humanoid at a table."""

    wrist_cameras = ("left_wrist", "right_wrist")
    cameras = ("external", *wrist_cameras)
    expert_settings = ExpertSettings(
        approach_axis=2,
        grasped_opening=0.62,
        opening_per_s=1.25,
        joint_costs={"waist_yaw_joint": 3, "waist_pitch_joint": 8, "waist_roll_joint": 30},
    )
    centre_m = np.array([0.42, 0.0, -0.05])
    camera_azimuth_rad, camera_range_and_height_m = 0.0, (0.7, 0.62)
    operator_m = np.array([1.5, 0.35, 0.6])

    def __init__(self, detailed: bool = False) -> None:
        robot = load_robot("gr1")
        spec = urdf_scene(robot)
        add_room(spec)
        (near, right), (far, left) = robot.safety.table_m
        spec.delete(spec.body("stripes"))
        top, plane = spec.geom("table top"), spec.geom("table")
        top.pos = [(near + far) / 2, 0, robot.table_height_m - top.size[2]]
        top.size[:2] = (far - near) / 2, (left - right) / 2
        plane.pos = [0, 0, robot.table_height_m]
        # The plane has no edge, and the legs are under it.
        for name in ("base_link", "waist_yaw_link"):
            for geom in spec.body(name).geoms:
                geom.contype = 0
        spec.visual.quality.numslices, spec.visual.quality.numstacks = (
            (28, 16) if detailed else (8, 3)
        )
        spec.worldbody.add_camera(name="external", fovy=48)
        spec.worldbody.add_camera(name="operator", fovy=45)
        for arm in robot.arms:
            # On the thumb's side of the hand, looking between the thumb and the fingers.
            spec.body(arm.tool_frame).add_camera(
                name=f"{arm.name}_wrist",
                pos=[0.06, 0, -0.08],
                xyaxes=[0, 1, 0, np.cos(0.4), 0, np.sin(0.4)],
                fovy=90,
            )
        self._add_objects(spec)
        self.world = UrdfWorld(robot, spec)
        super().__init__()

    @abstractmethod
    def _add_objects(self, spec: mujoco.MjSpec) -> None: ...

    def _draw_places(self, rng: np.random.Generator, arm: int) -> tuple[Floats, Floats]:
        while True:
            thing, destination = rng.uniform(*_THING_M), rng.uniform(*_DESTINATION_M)
            if np.linalg.norm(thing - destination) > _MIN_SEPARATION_M:
                mirror = np.array([1, -1 if arm else 1])
                return thing * mirror, destination * mirror


class PlateToBowl(Gr1Task):
    """Move an apple from a plate to a bowl."""

    thing, destination = "apple", "bowl"
    labels: ClassVar = {"apple": "apple", "bowl": "bowl"}
    wordings = ("move the apple from the plate to the bowl",)
    rest_height_m, release_height_m = PLATE_M[1] + _APPLE_M, BOWL_M[1] + 0.04
    within_m = BOWL_M

    def _add_objects(self, spec: mujoco.MjSpec) -> None:
        # A real apple has a flat base, and does not roll as a ball would.
        free_body(spec, "apple").add_geom(
            size=[_APPLE_M, 0, 0],
            rgba=[0.8, 0.1, 0.1, 1],
            mass=0.07,
            condim=6,
            friction=[1, 0.01, 0.004],
        )
        add_plate(spec)
        add_bowl(spec)

    def _arrange(self, rng: np.random.Generator, shift: str) -> None:
        super()._arrange(rng, shift)
        self._put("plate", self.pose("apple").translation[:2] + rng.uniform(-0.015, 0.015, 2), 0.0)


class CanToPlate(Gr1Task):
    """Stand a can on a plate."""

    thing, destination = "can", "plate"
    labels: ClassVar = {"can": "can", "plate": "plate"}
    wordings = ("put the can on the plate",)
    rest_height_m, release_height_m = _CAN_M[1], PLATE_M[1] + _CAN_M[1] + 0.004
    within_m = PLATE_M[0] - _CAN_M[0] / 2, PLATE_M[1] + _CAN_M[1] + 0.003

    def _add_objects(self, spec: mujoco.MjSpec) -> None:
        free_body(spec, "can").add_geom(
            type=mujoco.mjtGeom.mjGEOM_CYLINDER,
            size=[*_CAN_M, 0],
            rgba=[0.1, 0.6, 0.25, 1],
            mass=0.1,
            condim=4,
        )
        add_plate(spec)

    def succeeded(self) -> bool:
        """The can must also stand upright."""
        return super().succeeded() and bool(abs(self.world.data.body("can").xmat[8]) > 0.95)
