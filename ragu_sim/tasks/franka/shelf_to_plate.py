"""Take a block from a shelf of any height, clear the shelf, and set it down on a plate."""

import math
from typing import ClassVar

import mujoco
import numpy as np

from ragu_core.arrays import Floats
from ragu_sim.tasks.franka.grasping import AfterGrasp, GraspTask, carrying
from ragu_sim.tasks.franka.objects import (
    BLOCK_M,
    PLATE_HEIGHT_M,
    PLATE_RADIUS_M,
    add_block,
    add_plate,
)
from ragu_sim.tasks.franka.parts import box

_BOARD_M = (0.09, 0.11, 0.008)
_HEIGHTS_M = (0.08, 0.17)
_ON_PLATE_M = 0.05
_WOOD = (0.36, 0.24, 0.14)


class ShelfToPlate(GraspTask):
    """Move a block from a shelf 8 to 17 cm high to a plate."""

    grasped, width_m = "block", 2 * BLOCK_M[1]
    time_limit_s = 15.0
    labels: ClassVar = {"block": "block", "plate": "plate"}
    wordings = (
        "move the block from the shelf to the plate",
        "put the block on the plate",
        "take the block off the shelf and place it on the plate",
    )
    rewordings = ("transfer the block onto the plate", "fetch the block and lay it on the plate")
    other_colours: ClassVar = {"block": (0.6, 0.2, 0.7), "plate": (0.7, 0.88, 0.75)}
    other_sizes: ClassVar = {"block": (0.8, 0.85, 1.0)}
    separation_m: ClassVar[float] = 0.3

    def _add_objects(self, spec: mujoco.MjSpec) -> None:
        add_block(spec)
        # The origin is on top of the board; the sides go down through the table.
        shelf = spec.worldbody.add_body(name="shelf")
        box(shelf, "board", _BOARD_M, _WOOD, pos=[0, 0, -_BOARD_M[2]])
        for side in (-1, 1):
            place = [side * _BOARD_M[0], 0, -0.08]
            box(shelf, f"side {side}", (0.005, _BOARD_M[1], 0.1), _WOOD, pos=place)
        add_plate(spec)

    def _lay_out(self, rng: np.random.Generator) -> None:
        shelf: Floats = np.zeros(2)
        plate = shelf
        while np.linalg.norm(shelf - plate) < self.separation_m:
            shelf, plate = self._spot(rng, (0.42, 0.6), 0.25), self._spot(rng, (0.38, 0.62), 0.27)
        height_m, block = rng.uniform(*_HEIGHTS_M), shelf + rng.uniform(-0.02, 0.02, 2) * [1, 2]
        self._stand("shelf", np.append(shelf, height_m))
        self._stand("block", np.append(block, height_m + BLOCK_M[2]), rng.uniform(0, 2 * np.pi))
        self._stand("plate", np.append(plate, 0))

    def destination(self) -> Floats:
        return self.world.model.body("plate").pos + np.array([0, 0, PLATE_HEIGHT_M + BLOCK_M[2]])

    def after_grasp(self) -> AfterGrasp:
        shelf = self.world.model.body("shelf").pos
        return carrying(self.destination(), shelf[2] + BLOCK_M[2], shelf[2] + 0.09, slope=1.4)

    def is_let_go(self) -> bool:
        offset = self.grasp()[0] - self.destination()
        return math.hypot(*offset[:2]) < _ON_PLATE_M and offset[2] < 0.04

    def _is_nearly_done(self) -> bool:
        return math.dist(self.grasp()[0][:2], self.destination()[:2]) < 2 * PLATE_RADIUS_M

    def succeeded(self) -> bool:
        """The block rests within 5 cm of the plate's middle, and the gripper has let go."""
        at_rest = np.linalg.norm(self.world.data.joint("block").qvel[:3]) < 0.02
        return bool(at_rest and self.world.joints[-1] > 0.9 and self.is_let_go())
