"""Open a hinged door by its handle."""

import math
from typing import ClassVar

import mujoco
import numpy as np
import pinocchio as pin

from ragu_core.arrays import Floats
from ragu_sim.tasks.franka.objects import add_microwave
from ragu_sim.tasks.franka.parts import box, disc
from ragu_sim.tasks.franka.scripted import Commands, Hand, ScriptedTask, furthest

_OPEN_RAD, _PULL_RAD = math.radians(60), math.radians(75)
_PULL_TICKS = 25
_STEEL = (0.75, 0.76, 0.8)


class OpenMicrowave(ScriptedTask):
    """Swing a microwave's door 60 degrees open. Its handle is an upright bar."""

    time_limit_s = 15.0
    labels: ClassVar = {
        "microwave handle": "handle",
        "microwave door": "door",
        "microwave": "microwave",
    }

    def _add_objects(self, spec: mujoco.MjSpec) -> None:
        # The handle's origin is near its top, where a hand that points down can hold it.
        handle = add_microwave(spec).add_body(name="handle", pos=[0.045, 0.19, 0.138])
        disc(handle, "handle", (0.01, 0.06), _STEEL, pos=[0, 0, -0.045], mass=0.03)
        for below_m in (0.025, 0.085):
            box(handle, "", (0.02, 0.005, 0.005), _STEEL, pos=[-0.02, 0, -below_m], mass=0.005)

    def _lay_out(self, rng: np.random.Generator) -> None:
        self._face_robot(rng, "microwave", self._spot(rng, (0.67, 0.74), 0.2), 0.3)

    def first_waypoint(self) -> Floats:
        return self._place("handle")

    def _angle_rad(self) -> float:
        return float(self.world.data.joint("door").qpos[0])

    def milestone(self) -> int:
        reached = self._is_reached(self._place("handle"))
        return furthest(reached, self._is_held("handle"), self._angle_rad() > _OPEN_RAD / 3)

    def succeeded(self) -> bool:
        return self._angle_rad() >= _OPEN_RAD

    def _script(self, hand: Hand) -> Commands:
        hinge, handle = self._place("door"), self._place("handle")
        yield from hand.grasp(handle, self._yaw("handle"))
        shut_yaw = hand.yaw
        for angle in np.linspace(0, _PULL_RAD, _PULL_TICKS):
            swung = pin.exp3(np.array([0, 0, -angle]))
            yield hand.step(hinge + swung @ (handle - hinge), shut_yaw - angle)
        yield from hand.grip(False)
