"""Push something along the table to a place."""

import math
from typing import ClassVar

import mujoco
import numpy as np

from ragu_core.arrays import Floats
from ragu_sim.tasks.franka.parts import DRAWN_ONLY, box, disc, loose
from ragu_sim.tasks.franka.scripted import Commands, Hand, ScriptedTask, furthest

_BOX_M = (0.03, 0.03, 0.02)
_MARK_RADIUS_M = 0.05
_DISTANCE_M = (0.15, 0.3)
_LIFTED_M = 0.025
_PUSH_HEIGHT_M, _START_BEHIND_M = 0.016, 0.07


class PushBox(ScriptedTask):
    """Push a box 15 to 30 cm, until its middle rests on a flat mark. Lifting it is a failure."""

    time_limit_s = 25.0
    labels: ClassVar = {"box": "box", "mark": "mark"}

    def _add_objects(self, spec: mujoco.MjSpec) -> None:
        box(loose(spec, "box"), "box", _BOX_M, (0.9, 0.5, 0.1), mass=0.1)
        # Cardboard on wood.
        spec.add_pair(geomname1="box", geomname2="table", friction=[0.4, 0.4, 0.005, 0, 0])
        mark = spec.worldbody.add_body(name="mark")
        disc(mark, "mark", (_MARK_RADIUS_M, 0.001), (0.1, 0.6, 0.25), **DRAWN_ONLY)

    def _lay_out(self, rng: np.random.Generator) -> None:
        start: Floats = np.zeros(2)
        mark = start
        while not _DISTANCE_M[0] < math.dist(start, mark) < _DISTANCE_M[1]:
            start, mark = (self._spot(rng, (0.4, 0.6), 0.24) for _ in range(2))
        self._stand("box", np.append(start, _BOX_M[2]), rng.uniform(0, 2 * np.pi))
        self._stand("mark", np.append(mark, 0))
        self._distance_m, self._lifted = math.dist(start, mark), False

    def advance(self, duration_ns: int) -> None:
        super().advance(duration_ns)
        self._lifted |= bool(self._place("box")[2] > _BOX_M[2] + _LIFTED_M)

    def first_waypoint(self) -> Floats:
        return self._behind_box(_START_BEHIND_M)

    def _behind_box(self, distance_m: float) -> Floats:
        """(3,) on the side away from the mark, at the height of the push."""
        middle, mark = self._place("box")[:2], self._place("mark")[:2]
        away = (middle - mark) / math.dist(middle, mark)
        return np.append(middle + distance_m * away, _PUSH_HEIGHT_M)

    def milestone(self) -> int:
        left = self._apart_m("box", "mark") / self._distance_m
        return furthest(self._is_reached(self._place("box")), left < 0.85, left < 0.5)

    def failed(self) -> bool:
        return self._lifted

    def succeeded(self) -> bool:
        return self._apart_m("box", "mark") < _MARK_RADIUS_M and self._is_still("box")

    def _script(self, hand: Hand) -> Commands:
        hand.closed = True
        while self._apart_m("box", "mark") > _MARK_RADIUS_M / 2:
            way = self._place("mark") - self._place("box")
            yield from hand.come_down_on(self.first_waypoint(), math.atan2(way[1], way[0]))
            # Push while the fingers are still behind the box, then go round and line up again.
            while math.dist(hand.place_m, self._behind_box(0.05)) < 0.035:
                if self._apart_m("box", "mark") < _MARK_RADIUS_M / 2:
                    return
                way = self._behind_box(0.0) - self._behind_box(1.0)
                behind_m = float((self._behind_box(0.0) - hand.place_m) @ way)
                yield hand.step(self._behind_box(behind_m - 0.02), hand.yaw)
