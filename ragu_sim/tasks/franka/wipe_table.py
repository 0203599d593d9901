"""Grasp a sponge, and draw it along the table over every blot of a spill."""

import math
from typing import ClassVar

import mujoco
import numpy as np

from ragu_core.arrays import Floats
from ragu_sim.tasks.franka.grasping import AfterGrasp, GraspTask
from ragu_sim.tasks.franka.parts import DRAWN_ONLY, box, disc, loose

_SPONGE_M = np.array([0.04, 0.022, 0.02])
_BLOTS, _BLOT_RADIUS_M, _BLOT_SPACING_M = 4, 0.014, 0.026
_WIPES_BELOW_M = 0.01  # of the sponge's face above the table
_SEPARATION_M = (0.2, 0.4)
_SUNK_M = -0.02


class WipeTable(GraspTask):
    """Wipe all four blots of a spill with a sponge."""

    grasped, width_m = "sponge", 2 * _SPONGE_M[1]
    time_limit_s = 15.0
    labels: ClassVar = {"sponge": "sponge", "spill": "spill"}
    wordings = ("wipe the table with the sponge", "wipe the table", "wipe up the spill")
    rewordings = ("clean the counter using the sponge", "mop up the spill")
    other_colours: ClassVar = {
        "sponge": (0.9, 0.45, 0.6),
        **{f"blot {at}": (0.15, 0.15, 0.4) for at in range(_BLOTS)},
    }
    other_sizes: ClassVar = {"sponge": (0.9, 0.9, 1.0)}

    def _add_objects(self, spec: mujoco.MjSpec) -> None:
        box(loose(spec, "sponge"), "sponge", _SPONGE_M.tolist(), (0.2, 0.75, 0.35), mass=0.03)
        # Wet, and so slippery on the table but not between the fingers.
        spec.add_pair(geomname1="sponge", geomname2="table", friction=[0.2, 0.2, 0.005, 0, 0])
        spill = spec.worldbody.add_body(name="spill")
        for at in range(_BLOTS):
            # A joint sinks a wiped blot, so that the simulator's state shows it.
            blot = spill.add_body(name=f"blot {at}", gravcomp=1, mass=1, inertia=[1, 1, 1])
            blot.explicitinertial = True
            blot.add_joint(name=f"blot {at}", type=mujoco.mjtJoint.mjJNT_SLIDE, axis=[0, 0, 1])
            disc(blot, f"blot {at}", (_BLOT_RADIUS_M, 0.001), (0.3, 0.1, 0.08), **DRAWN_ONLY)

    def _lay_out(self, rng: np.random.Generator) -> None:
        way: Floats = np.zeros(2)
        while not _SEPARATION_M[0] < np.linalg.norm(way) < _SEPARATION_M[1]:
            sponge = self._spot(rng, (0.38, 0.62), 0.27)
            way = rng.uniform([0.4, -0.24], [0.6, 0.24]) - sponge
        self._stand("sponge", np.append(sponge, _SPONGE_M[2]), rng.uniform(0, 2 * np.pi))
        streak = math.atan2(way[1], way[0]) + rng.uniform(-0.35, 0.35)
        for at in range(_BLOTS):
            along_m = _BLOT_SPACING_M * (at - (_BLOTS - 1) / 2)
            place = sponge + way + along_m * np.array([math.cos(streak), math.sin(streak)])
            self._stand(f"blot {at}", np.append(place, 0))
        self._left = {f"blot {at}": self.world.model.body(f"blot {at}").pos for at in range(_BLOTS)}

    def advance(self, duration_ns: int) -> None:
        super().advance(duration_ns)
        sponge = self.world.data.body("sponge")
        if sponge.xpos[2] > _SPONGE_M[2] + _WIPES_BELOW_M:
            return
        for name, place in list(self._left.items()):
            under = np.abs((place - sponge.xpos) @ sponge.xmat.reshape(3, 3))
            if (under[:2] < _SPONGE_M[:2] + _BLOT_RADIUS_M / 2).all():
                self.world.data.joint(name).qpos = _SUNK_M
                del self._left[name]

    def destination(self) -> Floats:
        sponge = self.grasp()[0]
        nearest = min(self._left.values(), key=lambda blot: math.dist(blot, sponge), default=sponge)
        return np.array([*nearest[:2], _SPONGE_M[2]])

    def after_grasp(self) -> AfterGrasp:
        left, hold_m = list(self._left.values()), self.world.true_tool(0).translation[2]
        height_m = np.clip(hold_m - self.grasp()[0][2], -0.005, 0.02) + _SPONGE_M[2] + 0.002

        def after_grasp(tool: Floats) -> tuple[Floats, bool]:
            if tool[2] < height_m + _WIPES_BELOW_M / 2:
                left[:] = [blot for blot in left if math.dist(blot[:2], tool[:2]) > _SPONGE_M[1]]
            nearest = min(left, key=lambda blot: math.dist(blot, tool), default=tool)
            return np.array([*nearest[:2], height_m]), True

        return after_grasp

    def _is_nearly_done(self) -> bool:
        return len(self._left) < _BLOTS

    def succeeded(self) -> bool:
        return not self._left
