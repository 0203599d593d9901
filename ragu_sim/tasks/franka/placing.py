"""Harder picking and placing: two objects, a rim grasp, and placing beside something."""

import math
from typing import ClassVar

import mujoco
import numpy as np

from ragu_core.arrays import Floats
from ragu_sim.tasks.franka.objects import (
    BLOCK_M,
    CEREAL_BOWL_HEIGHT_M,
    CEREAL_BOWL_RADIUS_M,
    PLATE_HEIGHT_M,
    add_block,
    add_cereal_bowl,
    add_plate,
)
from ragu_sim.tasks.franka.scans import (
    BANANA_RADIUS_M,
    BOWL_HEIGHT_M,
    BOWL_RADIUS_M,
    add_banana,
    add_bowl,
    banana_yaw,
)
from ragu_sim.tasks.franka.scripted import Commands, Hand, ScriptedTask, furthest

_BLOCK_ON_PLATE_M, _BOWL_ON_PLATE_M = 0.05, 0.03
_NEARLY_THERE_M = 0.15
_NEXT_TO_RIM_M, _NUDGE_M = 0.1, 0.02
_RIM_GRASP_M = CEREAL_BOWL_HEIGHT_M - 0.012
_DROP_M = 0.004


class TwoObjects(ScriptedTask):
    """Put a banana in a bowl, and a block on a plate."""

    time_limit_s = 40.0
    labels: ClassVar = {name: name for name in ("banana", "bowl", "block", "plate")}

    def _add_objects(self, spec: mujoco.MjSpec) -> None:
        for add in (add_banana, add_bowl, add_block, add_plate):
            add(spec)

    def _lay_out(self, rng: np.random.Generator) -> None:
        room_m = {"banana": 0.09, "bowl": 0.13, "block": 0.08, "plate": 0.09}
        self._scatter(rng, room_m, {"banana": BANANA_RADIUS_M, "block": BLOCK_M[2]})

    def first_waypoint(self) -> Floats:
        return self._place("banana")

    def _banana_is_placed(self) -> bool:
        inside = self._apart_m("banana", "bowl") < BOWL_RADIUS_M
        low = bool(self._place("banana")[2] < BOWL_HEIGHT_M)
        return inside and low and self._rests_on("banana", "bowl") and self._is_upright("bowl")

    def _block_is_placed(self) -> bool:
        centred = self._apart_m("block", "plate") < _BLOCK_ON_PLATE_M
        return centred and self._rests_on("block", "plate")

    def milestone(self) -> int:
        held = self._is_held("banana") or self._is_held("block")
        one_placed = self._banana_is_placed() or self._block_is_placed()
        return furthest(held, one_placed, one_placed and held)

    def succeeded(self) -> bool:
        return self._banana_is_placed() and self._block_is_placed()

    def _script(self, hand: Hand) -> Commands:
        yield from hand.grasp(self._place("banana"), banana_yaw(self.world.data))
        yield from hand.release(np.append(self._place("bowl")[:2], 0.06))
        yield from hand.grasp(self._place("block"), self._yaw("block"))
        height_m = PLATE_HEIGHT_M + BLOCK_M[2] + _DROP_M
        yield from hand.release(np.append(self._place("plate")[:2], height_m))


class BowlOnPlate(ScriptedTask):
    """Put a bowl on the middle of a plate. It is too wide for the hand, so is held by its rim."""

    labels: ClassVar = {"bowl": "bowl", "plate": "plate"}

    def _add_objects(self, spec: mujoco.MjSpec) -> None:
        add_cereal_bowl(spec)
        add_plate(spec)

    def _lay_out(self, rng: np.random.Generator) -> None:
        self._scatter(rng, {"bowl": 0.12, "plate": 0.12}, {})

    def first_waypoint(self) -> Floats:
        return self._rim_nearest(np.array([self._place("bowl")[0], 0.0]))

    def waypoint_error_m(self, waypoint_m: Floats) -> float:
        """Any place on the rim will do."""
        return math.dist(waypoint_m, self._rim_nearest(waypoint_m))

    def _rim_nearest(self, point_m: Floats) -> Floats:
        bowl = self._place("bowl")
        angle = math.atan2(point_m[1] - bowl[1], point_m[0] - bowl[0])
        radius_m = CEREAL_BOWL_RADIUS_M - 0.002
        return bowl + np.array([radius_m * np.cos(angle), radius_m * np.sin(angle), _RIM_GRASP_M])

    def milestone(self) -> int:
        reached = self._is_reached(self._rim_nearest(self.world.true_tool(0).translation))
        near = self._apart_m("bowl", "plate") < _NEARLY_THERE_M
        return furthest(reached, self._is_held("bowl"), near)

    def succeeded(self) -> bool:
        centred = self._apart_m("bowl", "plate") < _BOWL_ON_PLATE_M
        return centred and self._is_upright("bowl") and self._rests_on("bowl", "plate")

    def _script(self, hand: Hand) -> Commands:
        rim = self.first_waypoint()
        from_middle = rim - self._place("bowl")
        yield from hand.grasp(rim, 0.0)
        yield from hand.release(self._place("plate") + from_middle + [0, 0, PLATE_HEIGHT_M])


class BlockNextToBowl(ScriptedTask):
    """Put a block on the table beside a bowl, on any side, and leave the bowl where it is."""

    labels: ClassVar = {"block": "block", "bowl": "bowl"}

    def _add_objects(self, spec: mujoco.MjSpec) -> None:
        add_block(spec)
        add_cereal_bowl(spec)

    def _lay_out(self, rng: np.random.Generator) -> None:
        self._scatter(rng, {"block": 0.15, "bowl": 0.15}, {"block": BLOCK_M[2]})
        self._bowl_start_m = self.pose("bowl").translation

    def first_waypoint(self) -> Floats:
        return self._place("block")

    def _from_rim_m(self) -> float:
        return self._apart_m("block", "bowl") - CEREAL_BOWL_RADIUS_M

    def milestone(self) -> int:
        reached = self._is_reached(self._place("block"))
        return furthest(reached, self._is_held("block"), self._from_rim_m() < _NEARLY_THERE_M)

    def succeeded(self) -> bool:
        bowl_stayed = math.dist(self._place("bowl"), self._bowl_start_m) < _NUDGE_M
        beside = 0 < self._from_rim_m() < _NEXT_TO_RIM_M
        return bowl_stayed and beside and self._rests_on("block", "world")

    def _script(self, hand: Hand) -> Commands:
        block, bowl = self._place("block"), self._place("bowl")
        outward = (block - bowl)[:2] / self._apart_m("block", "bowl")
        spot = bowl[:2] + (CEREAL_BOWL_RADIUS_M + 0.065) * outward
        yield from hand.grasp(block, self._yaw("block"))
        # The block points at the bowl, so the fingers open alongside it.
        yaw = math.atan2(outward[1], outward[0])
        yield from hand.release(np.append(spot, BLOCK_M[2] + _DROP_M), yaw)
