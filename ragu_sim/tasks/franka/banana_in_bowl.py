"""Put a banana, lying at any angle, into a bowl."""

import math
from typing import ClassVar

import mujoco
import numpy as np

from ragu_core.arrays import Floats
from ragu_sim.tasks.failures import FAILURE_SHIFTS, FailureRanges
from ragu_sim.tasks.franka.grasping import AfterGrasp, GraspTask, carrying
from ragu_sim.tasks.franka.scans import (
    BANANA_RADIUS_M,
    BOWL_HEIGHT_M,
    BOWL_RADIUS_M,
    add_banana,
    add_bowl,
    banana_yaw,
)
from ragu_sim.worlds.franka_scene import TABLE_CENTRE_M

_REACH_M = np.array([[0.38, -0.27], [0.64, 0.27]])
_SLIDE_M, _SLIDE_WHEN_WITHIN_M = 0.1, 0.2


class BananaInBowl(GraspTask):
    """Put a banana in a bowl. This task also has the failure and camera-fault shifts."""

    shifts: ClassVar[tuple[str, ...]] = (
        *GraspTask.shifts,
        *FAILURE_SHIFTS,
        "camera-blocked",
        "camera-moved",
    )
    failures = FailureRanges(moved_m=(0.01, 0.06), arm_m=(0.015, 0.04), turned_rad=(0.35, 0.75))
    graspable: ClassVar = {"banana": 0}
    grasped, width_m = "banana", 2 * BANANA_RADIUS_M
    labels: ClassVar = {"banana": "banana", "bowl": "bowl"}
    wordings = (
        "put the banana in the bowl",
        "place the banana into the bowl",
        "pick up the banana and drop it in the bowl",
    )
    rewordings = ("bring the banana over to the bowl", "grab a banana and set it inside the bowl")
    other_colours: ClassVar = {"011_banana": (0.65, 0.8, 0.2), "024_bowl": (0.2, 0.3, 0.7)}
    separation_m: ClassVar[float] = 0.24

    def _add_objects(self, spec: mujoco.MjSpec) -> None:
        add_banana(spec)
        add_bowl(spec)

    def _lay_out(self, rng: np.random.Generator) -> None:
        banana: Floats = np.zeros(2)
        bowl = banana
        while np.linalg.norm(banana - bowl) < self.separation_m:
            banana, bowl = (self._spot(rng, (*_REACH_M[:, 0],), _REACH_M[1, 1]) for _ in range(2))
        self._stand("banana", np.append(banana, BANANA_RADIUS_M), rng.uniform(0, 2 * np.pi))
        self._stand("bowl", np.append(bowl, 0))

    def _arrange(self, rng: np.random.Generator, shift: str) -> None:
        super()._arrange(rng, shift)
        world = self.world
        banana, bowl = (self._free_joint(name)[:2] for name in ("banana", "bowl"))
        if shift == "camera-blocked":
            lens = world.model.camera(rng.choice(self.depth_cameras)).pos
            world.model.body("obstacle").pos = 0.8 * lens + 0.2 * TABLE_CENTRE_M
        self._slide_to: Floats | None = None
        while shift == "camera-moved" and self._slide_to is None:
            angle = rng.uniform(0, 2 * np.pi)
            spot = banana + _SLIDE_M * np.array([np.cos(angle), np.sin(angle)])
            in_reach = ((spot > _REACH_M[0] - 0.03) & (spot < _REACH_M[1] + 0.03)).all()
            if in_reach and np.linalg.norm(spot - bowl) > self.separation_m - 0.04:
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

    def grasp(self) -> tuple[Floats, float]:
        return self.banana_position(), self.banana_yaw()

    def destination(self) -> Floats:
        return np.array([*self.bowl_position()[:2], 0.1])

    def after_grasp(self) -> AfterGrasp:
        return carrying(self.destination(), lifted_from_m=0.03, cruise_m=0.15, slope=0.6)

    def is_let_go(self) -> bool:
        return self.in_bowl() or (self._from_bowl_m() < 0.05 and self.banana_position()[2] > 0.04)

    def _is_nearly_done(self) -> bool:
        return self._from_bowl_m() < 1.5 * BOWL_RADIUS_M

    def _from_bowl_m(self) -> float:
        return math.dist(self.banana_position()[:2], self.bowl_position()[:2])

    def misses(self, nominal: Floats) -> dict[int, Floats]:
        """Judged while the empty gripper comes down on the banana. The sideways error is taken
        from the real tool, not the planned one, because the policy and perception both re-aim."""
        tool = self.world.true_tool(0).translation
        x, y, z = self.banana_position() - tool
        if self.in_hand() or np.hypot(x, y) > 0.07 or not -0.16 < z < 0.02 or self.in_bowl():
            return {}
        return {
            0: np.array([x, y, self.planned_tool(nominal, 0).translation[2] - tool[2], 0, 0, 0])
        }

    def in_bowl(self) -> bool:
        offset = self.banana_position() - self.bowl_position()
        return bool(np.linalg.norm(offset[:2]) < BOWL_RADIUS_M and offset[2] < BOWL_HEIGHT_M)

    def banana_position(self) -> Floats:
        return self.world.data.body("banana").xpos.copy()

    def banana_yaw(self) -> float:
        return banana_yaw(self.world.data)

    def bowl_position(self) -> Floats:
        return self.world.data.body("bowl").xpos.copy()
