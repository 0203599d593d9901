"""What every skill provides, and what it is told of the scene."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.demos.categories import Category
from ragu_core.perception.choosing import Viewpoint
from ragu_core.perception.locator import Findings
from ragu_core.perception.references import Reference
from ragu_core.retrieval.routes import Routes
from ragu_core.settings import PerceptionSettings
from ragu_core.tasks.plan import Stage
from ragu_core.tasks.step import Step, Wording
from ragu_core.tasks.waypoints import Waypoints


@dataclass(frozen=True)
class Layout:
    """The scene as a step finds it."""

    found: Findings
    """The step's objects, and all else that stands on the table."""
    settings: PerceptionSettings
    viewpoint: Viewpoint
    table_height_m: float
    hands: Mapping[int, tuple[Floats, float]]
    """The position (3,) and heading of each arm that may do the step. Empty with no robot."""

    def heading_near(self, point_m: Floats) -> float:
        """The heading of the hand that is nearest a point."""
        if not self.hands:
            return np.pi / 2
        return min(self.hands.values(), key=lambda hand: np.linalg.norm(hand[0] - point_m))[1]


class Skill(ABC):
    """One kind of step. Each is a file in `skills/` that defines `SKILL`."""

    name: str
    wording: Wording | None = None
    """The words that ask for it."""
    demos: Category | None = None
    """Which demos serve it, and how they are cut. None if it follows no demos."""
    needs_clear_view = False
    """Whether the arm has to get out of the way before `left_undone` can tell."""

    @abstractmethod
    def references(self, step: Step) -> tuple[Reference, ...]:
        """The objects to locate."""

    @abstractmethod
    def waypoints(self, step: Step, layout: Layout) -> Waypoints:
        """Raises `NotFoundError` if the layout does not show enough."""

    @abstractmethod
    def stages(self, routes: Routes) -> tuple[Stage, ...]:
        """The stages, along demos that have been warped through those waypoints."""

    def followed(self, step: Step, hand_is_open: bool) -> tuple[Reference, ...]:
        """The objects that should stay put just now. One that moves is located again."""
        return ()

    def left_undone(self, step: Step, aimed: Waypoints, before: Layout, now: Layout) -> bool:
        """Whether a look after the last stage shows plainly that the step has not been done.
        If an object cannot be seen, it may raise `NotFoundError`, which counts as no."""
        return False
