"""How hard to steer. This is the one place that decides it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.guidance.progress import StageTracker
from ragu_core.guidance.steering import SHORT_CHUNK_S
from ragu_core.retrieval.routes import USUAL_SIGMA_M
from ragu_core.settings import GuidanceSettings
from ragu_core.tasks.plan import Gripper, Until, Work

_NEAR_M = 0.07
_STRICT_S = 2.0
_SURE_PACE = 0.25  # a policy that is at work uses up its turn this much more slowly
_WATCHED_WITHIN = 1.5  # handover radii
_SAME_SPOT_M = 0.02
_SETTLING_S, _LOOK_AHEAD_S = 0.2, 0.4
_TOUCHDOWN_M = 0.01
_ON_GOAL_M, _HELD_OFF_M = 0.008, 0.035
_LEAST_SLACK, _MOST_SLACK = 0.5, 3.0


@dataclass(frozen=True)
class Decision:
    """How one chunk is to be steered."""

    tube_m: float = 0.0
    is_strict: bool = False
    """Whether guidance takes the tool onto the goal, and works the gripper itself."""
    is_left_alone: bool = False
    yields_to: Callable[[Floats, Floats], bool] | None = None
    """Given the policy's own plan, as fingertips (H, 3) and gripper (H,): whether to leave it."""


class Authority:
    """Shares each stage out between the policy and the goal, since either may be wrong.

    On the way, the policy is steered to within a tube round the path. Near the goal they take
    turns: first the policy, then guidance with no slack. In its turn, a policy that names the same
    spot in plan after plan, as one that sees the work does, is not steered at all. One that is
    confused hovers, wanders, or names a new spot each time.
    """

    def __init__(self, settings: GuidanceSettings, tracker: StageTracker, period_s: float) -> None:
        self._settings, self._tracker, self._period_s = settings, tracker, period_s
        self._running_s = 0.0
        self._policy_grasped = self._policy_missed = self._policy_is_gripping = False
        self._index = tracker.index
        self.restart()

    def restart(self) -> None:
        """For a new stage, or new paths."""
        self.has_yielded = False
        """Whether the last chunk was the policy's own, unsteered."""
        self._is_sure = False
        self._spot_m: Floats | None = None
        self._near_for_s: float | None = None
        self._held_back_since_s: float | None = None

    def update(self, running_s: float, tool_m: Floats) -> None:
        """Call this after the tracker's own update."""
        tracker, elapsed_s, self._running_s = self._tracker, running_s - self._running_s, running_s
        self._policy_is_gripping = self.has_yielded and tracker.fingers_are_busy
        if tracker.index != self._index:
            if tracker.index < self._index:
                self._policy_missed = self._policy_grasped
            self._index, self._policy_grasped = tracker.index, self.has_yielded
            self.restart()
        if self._near_for_s is not None:
            self._near_for_s += elapsed_s * (_SURE_PACE if self._is_sure else 1.0)
            return
        work_m = tracker.goal_m[None] if tracker.stage.in_contact else tracker.work_m()
        if self._is_sure or _is_within(tool_m, work_m, _NEAR_M):
            self._near_for_s = 0.0

    def decide(self, tool_m: Floats, corrected: bool, offset_m: Floats | None) -> Decision:
        """While an operator's correction is in effect the policy gets no slack: it would see the
        correction through its cameras as an error, and steer it out again. `offset_m` (3,) is how
        far the correction has moved the tool."""
        tracker, stage = self._tracker, self._tracker.stage
        awaits_spot = corrected and self._count_from_policy(offset_m)
        if self._is_sure and stage.work is not Work.GRIP:
            corrected = False  # a stroke has no one spot to take over from the policy
        is_strict = self._is_our_turn or (corrected and self._settings.patience_s > 0)
        has_one_way = stage.work is None and stage.until is Until.RELEASED
        if self._policy_is_gripping and not (is_strict or has_one_way):
            # A policy that has begun to close or open its fingers knows best when to move off.
            return Decision(is_left_alone=True)
        has_slack = not (is_strict or stage.in_contact or tracker.dwell_s)
        tube_m = self._settings.tube_m * self._slack if has_slack else 0.0
        if (is_strict and not awaits_spot) or not self._may_yield(tool_m):
            self._is_sure = False
            return Decision(tube_m, is_strict)
        return Decision(tube_m, is_strict, yields_to=partial(self._judge, not is_strict))

    @property
    def may_end(self) -> bool:
        """Whether the stage may be finished now. A policy that can take a stroke over has two
        turns to finish it first, since it may see that the work goes further."""
        stage, patience_s = self._tracker.stage, self._settings.patience_s
        if stage.work is None:
            return self._is_our_turn or not patience_s
        has_had_two_turns = (self._near_for_s or 0) >= patience_s + _STRICT_S
        return not stage.in_contact or (self._is_our_turn and has_had_two_turns)

    def work_gripper(self, openings: Floats, positions_m: Floats, is_strict: bool) -> None:
        """In place: keep a steered chunk's gripper (H,) from changing in the wrong place, and
        change it in the right one if guidance is strict. `positions_m` is (H, 3)."""
        settings, tracker, stage = self._settings, self._tracker, self._tracker.stage
        on_the_way, slack = stage.gripper.opening, max(self._slack, 1)
        offsets_m = positions_m - tracker.goal_m
        distances_m = np.linalg.norm(offsets_m, axis=1)
        if stage.gripper is Gripper.GRASP:
            # Perception knows an object's height far better than its place on the table.
            distances_m[offsets_m[:, 2] > settings.grasp_height_m * slack] = np.inf
            may_change = not (tracker.is_reopening or tracker.plan.routes.searching)
        else:
            may_change = stage.gripper is Gripper.RELEASE
        nearest_m = np.minimum.accumulate(distances_m)
        if not (may_change and self.may_end):
            openings[:] = on_the_way
        elif is_strict:
            is_held_off = self._is_held_off(positions_m)
            is_there = (nearest_m < _ON_GOAL_M) | (tracker.is_at_end_stop or is_held_off)
            openings[:] = np.where(is_there, 1 - on_the_way, on_the_way)
        else:
            too_far = nearest_m > settings.gripper_radius_m * slack
            if not self._has_asked_long_enough(too_far[0] and abs(openings[0] - on_the_way) > 0.5):
                openings[too_far] = on_the_way

    def _has_asked_long_enough(self, is_held_back: bool) -> bool:
        """A wrong goal would block the gripper for ever, so a policy that keeps asking wins."""
        if not is_held_back:
            self._held_back_since_s = None
            return False
        if self._held_back_since_s is None:
            self._held_back_since_s = self._running_s
        return self._running_s - self._held_back_since_s > self._settings.gripper_timeout_s

    @property
    def _slack(self) -> float:
        """What the goal's uncertainty multiplies each tolerance by."""
        share = self._tracker.stage.goal.sigma_m / USUAL_SIGMA_M
        return float(np.clip(share, _LEAST_SLACK, _MOST_SLACK))

    @property
    def _is_our_turn(self) -> bool:
        stage, patience_s = self._tracker.stage, self._settings.patience_s
        if not patience_s or self._near_for_s is None:
            return False
        if stage.work is None and stage.until is not Until.CLEAR:
            return True  # there is nothing that the policy may take over
        return self._near_for_s % (patience_s + _STRICT_S) >= patience_s

    def _is_held_off(self, positions_m: Floats) -> bool:
        """Whether something, such as the table, has kept the tool just short of the goal through
        half of our turn. A short chunk would then never even plan to get there, and its tool
        may dither rather than rest."""
        patience_s = self._settings.patience_s
        into_turn_s = (self._near_for_s or 0) % (patience_s + _STRICT_S) - patience_s
        is_short = len(positions_m) * self._period_s < SHORT_CHUNK_S
        dithers = is_short and _is_within(self._tracker.goal_m, positions_m[:1], _HELD_OFF_M)
        return into_turn_s > _STRICT_S / 2 and (dithers or self._tracker.rests_near_goal)

    def _may_yield(self, tool_m: Floats) -> bool:
        """After the policy has missed a grasp of its own, the next try is guidance's."""
        tracker = self._tracker
        if tracker.stage.work is None or self._policy_missed or tracker.is_reopening:
            return False
        if tracker.index == 0 and tracker.plan.routes.searching:
            return False
        return _is_within(tool_m, tracker.work_m(), _WATCHED_WITHIN * self._settings.handover_m)

    def _judge(self, may_take_over: bool, positions_m: Floats, openings: Floats) -> bool:
        before, spot = self._spot_m, self._spot_of(positions_m, openings)
        self._spot_m = spot
        work_m, radius_m = self._tracker.work_m(), self._settings.handover_m
        if self._is_sure:
            if spot is None or self._tracker.stage.work is not Work.GRIP:
                spot = self._row_at(positions_m, round(_LOOK_AHEAD_S / self._period_s))
            self._is_sure = _is_within(spot, work_m, radius_m)
        elif spot is not None and before is not None:
            is_steady = bool(np.linalg.norm(spot - before) < _SAME_SPOT_M)
            self._is_sure = is_steady and _is_within(spot, work_m, radius_m)
        return self._is_sure and may_take_over

    def _spot_of(self, positions_m: Floats, openings: Floats) -> Floats | None:
        """Where a plan does the stage's work, or None if it does not."""
        stage = self._tracker.stage
        if stage.work is Work.STROKE:
            return positions_m[-1]
        if stage.work is Work.PUSH:
            heights_m = positions_m[:, 2]
            return positions_m[np.argmax(heights_m < heights_m.min() + _TOUCHDOWN_M)]
        changed = np.flatnonzero(np.abs(openings - stage.gripper.opening) > 0.5)
        if not len(changed):
            return None
        return self._row_at(positions_m, changed[0] + round(_SETTLING_S / self._period_s))

    @staticmethod
    def _row_at(positions_m: Floats, row: int) -> Floats:
        return positions_m[min(row, len(positions_m) - 1)]

    def _count_from_policy(self, offset_m: Floats | None) -> bool:
        """A correction is meant from where the policy was going, so once the policy is sure of a
        spot, the goal moves there. Returns whether that is still to come."""
        tracker = self._tracker
        is_settled = tracker.goal_was_moved or not self._settings.correct_from_policy
        if is_settled or tracker.stage.work is not Work.GRIP:
            return False
        if not self._is_sure or self._spot_m is None:
            return True
        moved_by_m = self._spot_m - tracker.goal_m
        if offset_m is not None and not self.has_yielded:
            # A policy that has seen the correction may have aimed off by any share of it.
            share = -(moved_by_m @ offset_m) / max(float(offset_m @ offset_m), 1e-12)
            moved_by_m = moved_by_m + np.clip(share, 0, 1) * offset_m
        tracker.move_goal(moved_by_m)
        return False


def _is_within(point_m: Floats, places_m: Floats, radius_m: float) -> bool:
    return bool(np.linalg.norm(places_m - point_m, axis=1).min() < radius_m)
