"""How far an arm has got with a plan, judged from its tool and its gripper alone."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.settings import GuidanceSettings
from ragu_core.tasks.plan import Plan, Stage, Until

_OPEN_SHARE = 0.9
_MOVING_PER_S = 0.2
_FULL_TRAVEL_S = 0.8
_COMMITTED_NS = 1_300_000_000
_RELEASED_WITHIN_M = 0.12
_ARRIVED_M, _PUSHED_HOME_M = 0.015, 0.004
_CLEAR_M, _CLEAR_WITHIN_S = 0.04, 5.0
_REOPEN_ABOVE_M = np.array([0.0, 0.0, 0.06])
_STILL_M, _STILL_OPENING, _STILL_S = 0.004, 0.05, 2.0
_BEGUN_M = 0.03


@dataclass(frozen=True)
class Progress:
    """What guidance reports of its step."""

    step: int
    attempt: int
    stage: str
    is_done: bool = False
    """Whether the last stage is over."""
    work_is_over: bool = False
    """Whether the tool has let go, or stopped pushing, so that the objects are where they stay."""


class Fingers:
    """What a gripper is doing, from what it was told and what it reads. 0 is closed, 1 open."""

    def __init__(self) -> None:
        self.opening, self.told, self.is_open = 1.0, 1.0, True
        self.rate = 0.0
        """Of the opening, per second."""
        self._then_ns: int | None = None
        self._last_open: tuple[int, float] | None = None

    def update(self, stamp_ns: int, opening: float, told: float | None) -> None:
        """With no command yet, the gripper is taken to be doing as it was told."""
        if self._then_ns is not None:
            self.rate = (opening - self.opening) / max((stamp_ns - self._then_ns) * 1e-9, 1e-3)
        self._then_ns, self.opening = stamp_ns, opening
        self.told = opening if told is None else told
        if self.told > 0.5:
            self._last_open = stamp_ns, opening
            self.is_open = opening >= _OPEN_SHARE * min(self.told, 1)
            return
        # Told to close, they are open until they move, or until it is clear that a wide object is
        # stopping them.
        self._last_open = self._last_open or (stamp_ns, 1.0)
        open_ns, was = self._last_open
        self.is_open = opening >= _OPEN_SHARE * was and stamp_ns - open_ns <= _COMMITTED_NS

    @property
    def is_closing(self) -> bool:
        return self.rate < -_MOVING_PER_S

    @property
    def is_moving(self) -> bool:
        return abs(self.rate) > _MOVING_PER_S

    @property
    def is_letting_go(self) -> bool:
        return self.rate > _MOVING_PER_S or self.is_open


class StageTracker:
    """Runs each stage's test for being done, and moves its paths to where things really were.

    A carry starts as the fingers close, since a chunk planned then plays after they have.
    """

    def __init__(self, plan: Plan, settings: GuidanceSettings, anchors: bool) -> None:
        """If it `anchors`, the stage after a grasp starts from where the fingers closed."""
        self.plan, self._empty_opening, self._anchors = plan, settings.empty_opening, anchors
        self.fingers = Fingers()
        self.index, self.is_done = 0, False
        self.misses = 0
        """Grasps that held nothing, or lost what they held."""
        self._goal_shifts: dict[int, Floats] = {}
        self._grasped_at: Floats | None = None
        self._empty_handed_ns = 0
        self._entered_s = 0.0
        self._first: Floats | None = None
        self._recent: deque[tuple[float, Floats, float]] = deque()
        self._has_begun = False

    @property
    def stage(self) -> Stage:
        return self.plan.stages[self.index]

    @property
    def progress(self) -> Progress:
        routes, is_over = self.plan.routes, self.stage.until is Until.CLEAR
        return Progress(routes.step, routes.attempt, self.stage.name, self.is_done, is_over)

    def replan(self, plan: Plan) -> None:
        """Carry on in the same stage, along new paths."""
        self.plan, self._goal_shifts = plan, {}

    def update(
        self,
        stamp_ns: int,
        running_s: float,
        tool_m: Floats,
        gripper: tuple[float, float | None],
        may_end: bool,
    ) -> None:
        """`running_s` leaves out time spent stopped. `gripper` is its reading and its command.
        Unless it `may_end`, a push goes on even when the tool is on its goal."""
        was_reopening, is_first, before = self.is_reopening, self._first is None, self.index
        self.fingers.update(stamp_ns, *gripper)
        self._remember(running_s, tool_m)
        if self.stage.until is Until.GRASPED:
            self._empty_handed_ns = stamp_ns
        if self._has_ended(stamp_ns, running_s, tool_m, may_end):
            self.is_done = self.index + 1 == len(self.plan.stages)
            self.index += not self.is_done
        elif self.stage.until is Until.RELEASED and not self._is_holding(stamp_ns):
            self.index -= 1
            self._goal_shifts, self._grasped_at = {}, None
        if self.index != before:
            self._entered_s = running_s
            self._recent.clear()
        is_closing_on_it = self.index > before or self.dwell_s > 0
        if self._anchors and self.stage.until is Until.RELEASED and is_closing_on_it:
            self._grasped_at = tool_m
        if self.is_reopening and not (was_reopening or is_first):
            self.misses += 1

    def _has_ended(self, stamp_ns: int, running_s: float, tool_m: Floats, may_end: bool) -> bool:
        fingers, until = self.fingers, self.stage.until
        if self.is_done:
            return True
        if until is Until.AT_REST:
            return self._has_begun and self._is_still()
        if until is Until.GRASPED:
            has_met_something = fingers.opening > self._empty_opening
            return fingers.told <= 0.5 and not fingers.is_letting_go and has_met_something
        distance_m = float(np.linalg.norm(tool_m - self.goal_m))
        if until is Until.RELEASED:
            return self._has_let_go(stamp_ns) and distance_m < _RELEASED_WITHIN_M
        if until is Until.ARRIVED:
            is_ours_alone = self.stage.in_contact and self.stage.work is None
            within_m = _PUSHED_HOME_M if is_ours_alone else _ARRIVED_M
            return may_end and (distance_m < within_m or self.is_at_end_stop)
        is_there = distance_m < _CLEAR_M and not fingers.is_moving
        return is_there or running_s - self._entered_s > _CLEAR_WITHIN_S

    def _has_let_go(self, stamp_ns: int) -> bool:
        # Chunks planned before the grasp are still playing, and may open the fingers for a moment.
        return self.fingers.is_letting_go and stamp_ns - self._empty_handed_ns >= _COMMITTED_NS

    def _is_holding(self, stamp_ns: int) -> bool:
        return not self._has_let_go(stamp_ns) and self.fingers.opening > self._empty_opening

    def _remember(self, running_s: float, tool_m: Floats) -> None:
        if self._first is None:
            self._first, self._entered_s = tool_m, running_s
        self._has_begun |= bool(np.linalg.norm(tool_m - self._first) > _BEGUN_M)
        self._has_begun |= self.fingers.is_moving
        self._recent.append((running_s, tool_m, self.fingers.opening))
        if len(self._recent) > 1 and self._recent[-2][0] == running_s:
            del self._recent[-2]
        while len(self._recent) > 1 and running_s - self._recent[1][0] >= _STILL_S:
            self._recent.popleft()

    def _is_still(self) -> bool:
        if not self._recent or self._recent[-1][0] - self._recent[0][0] < _STILL_S:
            return False
        _, tools_m, openings = zip(*self._recent, strict=True)
        moved_m = np.linalg.norm(np.ptp(tools_m, axis=0))
        return bool(moved_m < 2 * _STILL_M and np.ptp(openings) < _STILL_OPENING)

    @property
    def is_at_end_stop(self) -> bool:
        """Whether a stroke has come to rest in its second half, as a drawer does when it is fully
        in or out sooner than was expected."""
        if not (self.stage.in_contact and self._is_still()):
            return False
        to_start_m, to_end_m = np.linalg.norm(
            self.paths()[0, [0, -1]] - self._recent[-1][1], axis=1
        )
        return bool(to_end_m < min(to_start_m, _RELEASED_WITHIN_M))

    @property
    def rests_near_goal(self) -> bool:
        return self._is_still() and bool(
            np.linalg.norm(self._recent[-1][1] - self.goal_m) < _CLEAR_M
        )

    @property
    def is_reopening(self) -> bool:
        """After a miss the fingers open above the object, or they would shove it about."""
        return self.stage.until is Until.GRASPED and not self.fingers.is_open

    @property
    def dwell_s(self) -> float:
        """How long the fingers may still need before the arm moves off with the object."""
        if self.stage.until is Until.RELEASED and self.fingers.is_moving:
            return _FULL_TRAVEL_S * self.fingers.opening
        return 0.0

    @property
    def fingers_are_busy(self) -> bool:
        """Whether they are still closing on the object, or letting it go."""
        if self.stage.until is Until.RELEASED:
            return self.fingers.is_closing
        has_released = self.index > 0 and self.plan.stages[self.index - 1].until is Until.RELEASED
        return has_released and not self.fingers.is_open

    @property
    def goal_m(self) -> Floats:
        return self.paths()[0, -1]

    @property
    def goal_was_moved(self) -> bool:
        return self.index in self._goal_shifts

    def move_goal(self, by_m: Floats) -> None:
        self._goal_shifts[self.index] = by_m

    def paths(self) -> Floats:
        """(K, P, 3) the present stage's."""
        paths = self._paths(self.index)
        return paths + _REOPEN_ABOVE_M if self.is_reopening else paths

    def work_m(self) -> Floats:
        """(N, 3) where the present stage's work is done."""
        if self.stage.work_m is None:
            return self.goal_m[None]
        assert self.stage.paths is not None
        return self.stage.work_m + self.goal_m - self.stage.paths[0, -1]

    def _paths(self, index: int) -> Floats:
        stage = self.plan.stages[index]
        paths = stage.paths
        assert paths is not None
        along = np.linspace(0, 1, paths.shape[1])[:, None]
        if index in self._goal_shifts:
            # Most of the move comes early, since the tool is already near the end of the path.
            paths = paths + np.minimum(2 * along, 1) * self._goal_shifts[index]
        if index == 0:
            return paths
        is_after_grasp = self.plan.stages[index - 1].until is Until.GRASPED
        start_m = self._grasped_at if is_after_grasp else self._paths(index - 1)[0, -1]
        if start_m is None:
            return paths
        shares = 1 - along * (1 - np.array(stage.follows_start))
        return paths + shares * (start_m - paths[0, 0])
