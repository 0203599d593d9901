"""Tasks that begin with a grasp, and the expert who makes it."""

import math
from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar

import numpy as np

from ragu_core.arrays import Floats
from ragu_sim.tasks.franka.expert import Expert, Move, Rule, funnel, yaw_across
from ragu_sim.tasks.franka.task import FrankaTask

_FULL_WIDTH_M = 0.08
_REACHED_M = 0.06

AfterGrasp = Callable[[Floats], tuple[Floats, bool]]
"""What the expert does with what it holds: from the tool's place, a goal and whether to hold on."""


class GraspTask(FrankaTask):
    """A task whose expert grasps one body, and then moves it as `after_grasp` says."""

    grasped: ClassVar[str]
    """A body whose origin is the place to grasp it."""
    width_m: ClassVar[float]
    fixed: ClassVar[bool] = False
    """Whether that body is part of the furniture."""

    @abstractmethod
    def after_grasp(self) -> AfterGrasp: ...

    @abstractmethod
    def destination(self) -> Floats:
        """Where the expert takes it next."""

    @abstractmethod
    def _is_nearly_done(self) -> bool:
        """Whether the last milestone before success, which scores 75, is reached."""

    def is_let_go(self) -> bool:
        """Whether it has been released where it belongs."""
        return False

    def grasp(self) -> tuple[Floats, float]:
        """The place, and the direction of the body's length there."""
        body = self.world.data.body(self.grasped)
        return body.xpos.copy(), math.atan2(body.xmat[3], body.xmat[0])

    def first_waypoint(self) -> Floats:
        return self.grasp()[0]

    @property
    def grasped_opening(self) -> float:
        return self.width_m / _FULL_WIDTH_M + 0.06

    def in_hand(self) -> bool:
        return self._gap_m() < 0.035 and 0.15 < self.world.joints[-1] < self.grasped_opening

    def milestone(self) -> int:
        if self._is_nearly_done():
            return 75
        return 50 if self.in_hand() else 25 * (self._gap_m() < _REACHED_M)

    def teacher(self) -> Expert:
        return _GraspExpert(self)

    def _gap_m(self) -> float:
        return math.dist(self.world.true_tool(0).translation, self.grasp()[0])


class _GraspExpert(Expert):
    def __init__(self, task: GraspTask) -> None:
        super().__init__(task.world)
        self._task = task

    def _in_contact(self) -> bool:
        return self._task.fixed and self._task.in_hand()

    def _target(self) -> tuple[Floats, float | None]:
        task = self._task
        return (task.destination(), None) if task.in_hand() or task.is_let_go() else task.grasp()

    def _rule(self) -> Rule:
        task, (place, length_yaw) = self._task, self._task.grasp()
        grasp_yaw, after_grasp = yaw_across(self._tool()[1], length_yaw, place), task.after_grasp()
        held, above_m = task.in_hand(), task.destination()[2] + 0.08
        done = not held and task.is_let_go()

        def rule(tool: Floats, yaw: float, opening: float) -> Move:
            nonlocal held, done
            if done:
                return Move(
                    np.array([*tool[:2], above_m if opening > 0.7 else tool[2]]), yaw, False
                )
            if held:
                goal, close = after_grasp(tool)
                done = not close
                return Move(goal, yaw, close)
            miss_m = math.dist(tool[:2], place[:2]) + 0.04 * abs(grasp_yaw - yaw)
            aside_m, high_m = (0.025, 0.02) if 0.15 < opening < 0.9 else (0.014, 0.01)
            if miss_m < aside_m and tool[2] - place[2] < high_m:
                held = opening < task.grasped_opening
                return Move(place, grasp_yaw, True)
            return Move(funnel(tool, place, miss_m, 0.05 * (opening < 0.85)), grasp_yaw, False)

        return rule


def carrying(release_m: Floats, lifted_from_m: float, cruise_m: float, slope: float) -> AfterGrasp:
    """Up, across and down a `slope`; open over the middle of the destination."""

    def after_grasp(tool: Floats) -> tuple[Floats, bool]:
        miss_m = math.dist(tool[:2], release_m[:2])
        goal = np.array([*release_m[:2], min(cruise_m, release_m[2] + slope * miss_m)])
        needed_m = min(0.8 * (cruise_m - lifted_from_m), 0.08)
        clear = min(max((tool[2] - lifted_from_m) / needed_m, 0), 1) if miss_m > 0.06 else 1.0
        if tool[2] < goal[2]:
            goal[:2] = tool[:2] + clear**2 * (goal[:2] - tool[:2])
        return goal, not (miss_m < 0.025 and tool[2] < release_m[2] + 0.025)

    return after_grasp
