"""Tasks with a hollow drawer: putting a block in it, and closing it."""

import math
from typing import ClassVar

import mujoco
import numpy as np

from ragu_core.arrays import Floats
from ragu_sim.tasks.franka.objects import BLOCK_M, DRAWER_M, add_block, add_hollow_drawer
from ragu_sim.tasks.franka.scripted import Commands, Hand, ScriptedTask, furthest

_OPEN_M, _PULL_M, _SHUT_M = 0.1, 0.14, 0.01
_AJAR_M = (0.08, 0.15)
# The block lies at least this far from the line that the drawer slides along.
_BLOCK_ASIDE_M = 0.23


class _DrawerTask(ScriptedTask):
    labels: ClassVar = {"drawer handle": "handle", "drawer": "cabinet"}

    def _add_objects(self, spec: mujoco.MjSpec) -> None:
        add_hollow_drawer(spec)

    def _lay_out(self, rng: np.random.Generator) -> None:
        self._face_robot(rng, "cabinet", self._spot(rng, (0.64, 0.73), 0.24), 0.45)

    def first_waypoint(self) -> Floats:
        return self._place("handle")

    def _out_m(self) -> float:
        return float(self.world.data.joint("drawer").qpos[0])

    def _outward(self) -> Floats:
        """(3,) the direction in which the drawer opens."""
        yaw = self._yaw("cabinet")
        return np.array([math.cos(yaw), math.sin(yaw), 0.0])

    def _slide_drawer(self, hand: Hand, out_m: float) -> Commands:
        yield from hand.grasp(self._place("handle"), self._yaw("handle"))
        yield from hand.move(hand.place_m + (out_m - self._out_m()) * self._outward(), hand.yaw)
        yield from hand.grip(False)


class DrawerThenPlace(_DrawerTask):
    """Open a drawer, then put a block from the table in it."""

    time_limit_s = 35.0
    labels: ClassVar = {**_DrawerTask.labels, "block": "block"}

    def _add_objects(self, spec: mujoco.MjSpec) -> None:
        super()._add_objects(spec)
        add_block(spec)

    def _lay_out(self, rng: np.random.Generator) -> None:
        super()._lay_out(rng)
        self.world.refresh()
        cabinet, across = self._place("cabinet"), np.cross(self._outward(), [0, 0, 1])
        block = cabinet
        while abs((block - cabinet) @ across) < _BLOCK_ASIDE_M:
            block = np.append(self._spot(rng, (0.38, 0.62), 0.3), BLOCK_M[2])
        self._stand("block", block, rng.uniform(0, 2 * np.pi))

    def milestone(self) -> int:
        is_open = self._out_m() >= _OPEN_M
        return furthest(self._is_held("handle"), is_open, is_open and self._is_held("block"))

    def succeeded(self) -> bool:
        """The block's middle is inside the drawer, below its rim, and the hand has let go."""
        drawer = self.world.data.body("drawer")
        in_drawer_m = (self._place("block") - drawer.xpos) @ drawer.xmat.reshape(3, 3)
        return bool((np.abs(in_drawer_m) < DRAWER_M).all()) and self._rests_on("block", "drawer")

    def _script(self, hand: Hand) -> Commands:
        yield from self._slide_drawer(hand, _PULL_M)
        yield from hand.grasp(self._place("block"), self._yaw("block"))
        opening = self._place("drawer") + (DRAWER_M[0] - self._out_m() / 2) * self._outward()
        yield from hand.release(opening + np.array([0, 0, 0.01]), self._yaw("drawer"))


class CloseDrawer(_DrawerTask):
    """Shut a drawer that stands 8 to 15 cm out, by its handle or by pushing it."""

    time_limit_s = 15.0

    def _lay_out(self, rng: np.random.Generator) -> None:
        super()._lay_out(rng)
        self._ajar_m = self.world.data.joint("drawer").qpos[0] = rng.uniform(*_AJAR_M)

    def milestone(self) -> int:
        left = self._out_m() / self._ajar_m
        return furthest(self._is_reached(self._place("handle")), left < 0.95, left < 0.5)

    def succeeded(self) -> bool:
        return self._out_m() < _SHUT_M

    def _script(self, hand: Hand) -> Commands:
        yield from self._slide_drawer(hand, 0.0)
