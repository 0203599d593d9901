"""What the Franka's tasks share: the cameras, and the shifts."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

import mujoco
import numpy as np

from ragu_core.arrays import Floats
from ragu_sim.tasks.task import Task
from ragu_sim.worlds.franka import FrankaWorld
from ragu_sim.worlds.franka_scene import TABLE_CENTRE_M, external_camera_position, franka_scene

_SIDE_AZIMUTH_RAD = 0.6
_OPERATOR_VIEW_M = np.array([[1.45, 0.15, 0.7], [0.45, 0.05, 0.2]])
_CLOTHS = ((0.25, 0.45, 0.5), (0.75, 0.75, 0.72), (0.3, 0.5, 0.28), (0.45, 0.3, 0.42))
_FURTHER_ASIDE_M = (0.02, 0.09)


class FrankaTask(Task):
    """A task for the FR3 at a table. A subclass adds its objects, and lays them out."""

    time_limit_s = 20.0
    shifts: ClassVar[tuple[str, ...]] = (
        "none",
        "camera",
        "layout",
        "object",
        "background",
        "wording",
    )
    graspable: ClassVar[dict[str, int]] = {}
    wrist_cameras = ("wrist",)
    cameras = ("external", "wrist")
    depth_cameras = ("external", "side")
    other_colours: ClassVar[dict[str, tuple[float, float, float]]]
    """The colour of each geom that changes under the `object` shift."""
    other_sizes: ClassVar[dict[str, tuple[float, float, float]]] = {}
    """The factor on each side of a geom under that shift. No factor may be over 1."""

    def __init__(self, detailed: bool = False) -> None:
        spec = franka_scene(detailed)
        self._add_objects(spec)
        self.world = FrankaWorld(spec)
        self._as_built = self.world.model.geom_rgba.copy(), self.world.model.geom_size.copy()
        super().__init__()

    @abstractmethod
    def _add_objects(self, spec: mujoco.MjSpec) -> None:
        """Add the task's objects."""

    @abstractmethod
    def _lay_out(self, rng: np.random.Generator) -> None:
        """Put the objects in random places."""

    @abstractmethod
    def first_waypoint(self) -> Floats:
        """Where the expert first takes hold."""

    def _arrange(self, rng: np.random.Generator, shift: str) -> None:
        world, robot, model = self.world, self.world.robot, self.world.model
        world.reset(robot.home + ~robot.is_gripper * rng.uniform(-0.05, 0.05, len(robot.home)))
        model.geom_rgba, model.geom_size = self._as_built
        if shift == "object":
            for name, colour in self.other_colours.items():
                model.geom(name).rgba[:3] = colour
            for name, shares in self.other_sizes.items():
                model.geom(name).size *= shares
        if shift == "background":
            model.geom("table top").rgba[:3] = _CLOTHS[self.seed % len(_CLOTHS)]
            model.geom("floor").rgba[:3] = 0.22, 0.2, 0.18
            model.body("stripes").pos[2] = 0.0
        self._lay_out(rng)
        side = rng.choice([-1, 1])
        azimuth = side * np.pi / 2 if shift.startswith("camera") else 0.0
        world.cameras.aim("external", external_camera_position(azimuth), TABLE_CENTRE_M)
        world.cameras.aim("operator", *_OPERATOR_VIEW_M)
        world.cameras.reset(rng.spawn(1)[0])
        world.cameras.aim(
            "side", external_camera_position(-side * _SIDE_AZIMUTH_RAD), TABLE_CENTRE_M
        )

    def _spot(self, rng: np.random.Generator, x_m: tuple[float, float], y_m: float) -> Floats:
        """(2,) within `y_m` of the middle or, under the `layout` shift, 2 to 9 cm beyond that."""
        spot = rng.uniform([x_m[0], -y_m], [x_m[1], y_m])
        if self.shift == "layout":
            further_m = np.interp(abs(spot[1]), (0, y_m), _FURTHER_ASIDE_M)
            spot[1] = np.copysign(y_m + further_m, spot[1])
        return spot

    def _stand(self, body: str, place_m: Floats, yaw_rad: float = 0.0) -> None:
        """Place a body, whether it is free or not."""
        built, turned = (
            self.world.model.body(body),
            [np.cos(yaw_rad / 2), 0, 0, np.sin(yaw_rad / 2)],
        )
        if built.dofnum[0] == 6:
            self._free_joint(body)[:] = [*place_m, *turned]
        else:
            built.pos, built.quat = place_m, turned

    def _face_robot(
        self, rng: np.random.Generator, body: str, spot_m: Floats, askew_rad: float
    ) -> None:
        """Stand a piece of furniture with its front to the robot, give or take `askew_rad`."""
        facing = np.pi + 0.5 * math.atan2(spot_m[1], spot_m[0]) + rng.uniform(-askew_rad, askew_rad)
        self._stand(body, np.append(spot_m, 0), facing)

    def expert(self) -> Iterator[Floats]:
        teacher = self.teacher()
        while True:
            yield from teacher.chunk(3)

    def waypoint_error_m(self, waypoint_m: Floats) -> float:
        return float(np.linalg.norm(waypoint_m - self.first_waypoint()))

    def misses(self, nominal: Floats) -> dict[int, Floats]:
        return {}
