"""Tasks where the route matters: something stands between the object and its destination, and
touching it is failure. The policy was trained on none of them."""

from abc import abstractmethod
from typing import ClassVar

import mujoco
import numpy as np

from ragu_core.arrays import Floats
from ragu_sim.tasks.franka.banana_in_bowl import BananaInBowl
from ragu_sim.tasks.franka.grasping import AfterGrasp, GraspTask, carrying
from ragu_sim.tasks.franka.parts import box, disc
from ragu_sim.tasks.franka.shelf_to_plate import ShelfToPlate

_HALF_HEIGHT_M = 0.15  # the rest of an obstacle is under the table
_GREY = (0.45, 0.45, 0.5)
_BOTTLES = 4


class _Obstructed(GraspTask):
    shifts: ClassVar[tuple[str, ...]] = ("none", "camera")
    obstacles: ClassVar[tuple[str, ...]]

    @abstractmethod
    def _obstruct(self, rng: np.random.Generator, start: Floats, way: Floats) -> None:
        """Raise the obstacles, given where the carry starts (3,) and the way (2,) it goes."""

    def _arrange(self, rng: np.random.Generator, shift: str) -> None:
        super()._arrange(rng, shift)
        self.world.refresh()
        self._touched, self.top_m, self._start = False, 0.0, self.grasp()[0]
        self._geoms = [self.world.model.geom(name).id for name in self.obstacles]
        self._obstruct(rng, self._start, (self.destination() - self._start)[:2])

    def _raise(self, name: str, place_m: Floats, top_m: float, way: Floats) -> None:
        self._stand(name, np.append(place_m, top_m - _HALF_HEIGHT_M), np.arctan2(way[1], way[0]))
        self.top_m = max(self.top_m, top_m)

    def advance(self, duration_ns: int) -> None:
        super().advance(duration_ns)
        self._touched |= bool(np.isin(self.world.data.contact.geom, self._geoms).any())

    def failed(self) -> bool:
        return self._touched

    def after_grasp(self) -> AfterGrasp:
        return carrying(self.destination(), self.top_m, self.top_m + 0.08, slope=5.0)


class Wall(_Obstructed, BananaInBowl):
    """Carry the banana over a wall 10 to 22 cm high to the bowl."""

    obstacles, separation_m = ("wall",), 0.4

    def _add_objects(self, spec: mujoco.MjSpec) -> None:
        super()._add_objects(spec)
        box(spec.worldbody.add_body(name="wall"), "wall", (0.01, 0.13, _HALF_HEIGHT_M), _GREY)

    def _obstruct(self, rng: np.random.Generator, start: Floats, way: Floats) -> None:
        self._raise("wall", start[:2] + way / 2, rng.uniform(0.1, 0.22), way)


class Clutter(_Obstructed, BananaInBowl):
    """Carry the banana past four bottles to the bowl."""

    obstacles, separation_m = tuple(f"bottle {at}" for at in range(_BOTTLES)), 0.42

    def _add_objects(self, spec: mujoco.MjSpec) -> None:
        super()._add_objects(spec)
        for at, name in enumerate(self.obstacles):
            colour = (0.2, 0.3 + 0.1 * at, 0.6 - 0.1 * at)
            disc(spec.worldbody.add_body(name=name), name, (0.022, _HALF_HEIGHT_M), colour)

    def _obstruct(self, rng: np.random.Generator, start: Floats, way: Floats) -> None:
        across = np.array([-way[1], way[0]]) / np.linalg.norm(way)
        for name in self.obstacles:
            place = start[:2] + rng.uniform(0.44, 0.56) * way + rng.uniform(-0.15, 0.15) * across
            self._raise(name, place, rng.uniform(0.08, 0.22), way)


class ShelfEdge(_Obstructed, ShelfToPlate):
    """Lift the block over a raised edge beside the shelf, and put it on the plate."""

    obstacles, separation_m = ("edge",), 0.38

    def _add_objects(self, spec: mujoco.MjSpec) -> None:
        super()._add_objects(spec)
        box(spec.worldbody.add_body(name="edge"), "edge", (0.006, 0.1, _HALF_HEIGHT_M), _GREY)

    def _obstruct(self, rng: np.random.Generator, start: Floats, way: Floats) -> None:
        place = start[:2] + 0.16 * way / np.linalg.norm(way)
        self._raise("edge", place, start[2] + rng.uniform(0.02, 0.1), way)
