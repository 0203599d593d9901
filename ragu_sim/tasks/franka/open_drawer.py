"""Grasp the handle of a drawer that faces the robot, more or less, and pull it 10 cm out."""

import math
from typing import ClassVar

import mujoco
import numpy as np

from ragu_core.arrays import Floats
from ragu_sim.tasks.franka.grasping import AfterGrasp, GraspTask
from ragu_sim.tasks.franka.parts import appliance, box

_CABINET_M = (0.09, 0.11, 0.047)
_HANDLE_M, _HANDLE_HEIGHT_M = (0.035, 0.012, 0.012), 0.07
_OPEN_M, _PULL_M, _TRAVEL_M = 0.1, 0.14, 0.16


class OpenDrawer(GraspTask):
    """Pull a drawer 10 cm out by its handle."""

    grasped, width_m, fixed = "handle", 2 * _HANDLE_M[1], True
    time_limit_s = 12.0
    labels: ClassVar = {"drawer handle": "handle", "drawer": "cabinet"}
    wordings = ("open the drawer", "pull open the drawer", "pull the drawer open")
    rewordings = ("slide out the drawer", "draw the drawer out")
    other_colours: ClassVar = {
        "cabinet": (0.8, 0.78, 0.7),
        "drawer": (0.55, 0.65, 0.5),
        "handle": (0.25, 0.25, 0.6),
    }
    other_sizes: ClassVar = {"handle": (1.0, 0.75, 0.75)}

    def _add_objects(self, spec: mujoco.MjSpec) -> None:
        drawer = appliance(spec, "cabinet", _CABINET_M, (0.3, 0.42, 0.5)).add_body(name="drawer")
        slide = {"type": mujoco.mjtJoint.mjJNT_SLIDE, "axis": [1, 0, 0], "range": [0, _TRAVEL_M]}
        drawer.add_joint(name="drawer", limited=True, frictionloss=2, damping=5, **slide)
        box(
            drawer,
            "drawer",
            (0.088, 0.1, 0.033),
            (0.85, 0.85, 0.8),
            pos=[0.006, 0, 0.047],
            mass=0.4,
        )
        place = [0.094 + _HANDLE_M[0], 0, _HANDLE_HEIGHT_M]
        box(drawer.add_body(name="handle", pos=place), "handle", _HANDLE_M, (0.85, 0.3, 0.1))

    def _lay_out(self, rng: np.random.Generator) -> None:
        self._face_robot(rng, "cabinet", self._spot(rng, (0.64, 0.73), 0.24), 0.45)

    def destination(self) -> Floats:
        """A little ahead of the handle."""
        return self._along(0.04)

    def after_grasp(self) -> AfterGrasp:
        end = self._along(_PULL_M - self._out_m())
        return lambda _: (end, True)

    def _along(self, distance_m: float) -> Floats:
        place, yaw = self.grasp()
        return place + distance_m * np.array([math.cos(yaw), math.sin(yaw), 0])

    def _out_m(self) -> float:
        return float(self.world.data.joint("drawer").qpos[0])

    def _is_nearly_done(self) -> bool:
        return self._out_m() > 0.3 * _OPEN_M

    def succeeded(self) -> bool:
        return self._out_m() >= _OPEN_M
