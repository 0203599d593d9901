"""Feedback in, corrected chunks out. It reads no clock."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from orpa_core.correction.addressing import arm_meant
from orpa_core.correction.estimator import AHEAD_S, HISTORY_WORDS, Estimator, Situation
from orpa_core.correction.joint_residual import JointResidual
from orpa_core.correction.offsets import Offsets
from orpa_core.feedback import Feedback, Kind, refusal
from orpa_core.language.motion_phrases import STEP_M, STEP_RAD
from ragu_core.arrays import Floats
from ragu_core.control.chunk import Chunk
from ragu_core.policies.interface import Observation
from ragu_core.robot.description import Robot
from ragu_core.robot.kinematics import Kinematics
from ragu_core.settings import FeedbackSettings

_USUAL_STEP = np.repeat([STEP_M, STEP_RAD], 3)
# The operator is obeyed even where the cameras disagree, and they never multiply a word by much.
_LEAST_STEPS = 0.5
_LARGEST_STEP = np.repeat([0.06, 0.7], 3)
_LIFTED_NS = 900_000_000  # after the gripper closes
_REVIEW_EVERY_NS = 200_000_000
_UNDO_DEPTH = 100
# A step that comes out this near what was asked is reported as asked.
# One that comes out under the least share is refused.
_WHOLE_SHARE, _LEAST_SHARE = 0.9, 0.2


class _Act(NamedTuple):
    """Something that `undo` can take back."""

    kind: Kind
    arms: tuple[int, ...]
    goal_before: Floats


class Corrector:
    """Keeps the operator's corrections over an episode, and adds them to each chunk.

    With an `estimator`, the words give each step's direction and it gives the size. Without one,
    every step has the same size: the IK rule. `box` (2, 3) narrows the robot's workspace.
    """

    def __init__(
        self,
        robot: Robot,
        settings: FeedbackSettings,
        estimator: Estimator | None = None,
        box: Floats | None = None,
    ) -> None:
        self._robot, self._settings, self._estimator = robot, settings, estimator
        self._kinematics = Kinematics(robot)
        box = robot.safety.workspace_m if box is None else box
        self._joint_residual = JointResidual(robot, settings, box)
        self._step = np.repeat([settings.step_m, settings.step_rad], 3)
        self.start()

    @property
    def cameras(self) -> tuple[str, ...]:
        """The images that an observation must hold."""
        return self._estimator.cameras if self._estimator else ()

    def start(self, offsets: Floats | None = None) -> None:
        """A new episode, with no corrections but `offsets` (arms, 6)."""
        arms = len(self._robot.arms)
        self.offsets = Offsets(self._settings, np.zeros((arms, 6)) if offsets is None else offsets)
        self._nominal: Chunk | None = None
        self._words: list[deque[Floats]] = [deque(maxlen=HISTORY_WORDS) for _ in range(arms)]
        # The part of each offset that came from bare directions while the gripper was open.
        self._for_grasp = np.zeros((arms, 6))
        self._withdrawn = np.zeros((arms, 6))
        self._closed_ns: dict[int, int] = {}
        self._forced: dict[int, float] = {}
        self._paused_until_ns = self._reviewed_ns = 0
        self._last_arm: int | None = 0 if arms == 1 else None
        self._acts: deque[_Act] = deque(maxlen=_UNDO_DEPTH)
        self._stopped_ns = 0
        self.was_corrected = False
        """Whether the operator has changed the offsets in this episode."""

    @property
    def spoken(self) -> Floats:
        """(arms, 6) the corrections, with any that were withdrawn after the grasp."""
        return self.offsets.capped(self.offsets.goal + self._withdrawn)

    def stop(self, now_ns: int) -> None:
        """The arm has stopped. Corrections wait for the first chunk that is planned after that."""
        self.offsets.hold(now_ns)
        self._stopped_ns = now_ns

    def set_chunk(self, chunk: Chunk, now_ns: int | None = None) -> None:
        if not self._nominal or chunk.observed_ns >= self._nominal.observed_ns:
            self._nominal = chunk
            if self.offsets.is_held and chunk.observed_ns >= self._stopped_ns:
                self.offsets.release(chunk.observed_ns if now_ns is None else now_ns)

    def corrected(self) -> Chunk | None:
        """The latest chunk with its residual, which is exactly zero until someone speaks."""
        if not (chunk := self._nominal):
            return None
        nominal = chunk.nominal.copy()
        residual = self._joint_residual.along(nominal, self.offsets.at(chunk.stamps_ns))
        for arm, opening in self._forced.items():
            hand = [self._robot.arms[arm].gripper_index, *self._robot.arms[arm].finger_indices]
            # A whole unit, which the limits then clip, wins whatever the policy asks for.
            nominal[:, hand], residual[:, hand] = nominal[:, hand].clip(0, 1), 2 * opening - 1
        until_ns = self._paused_until_ns
        return replace(chunk, nominal=nominal, residual=residual, paused_until_ns=until_ns)

    def hear(self, feedback: Feedback, now_ns: int, seen: Observation | None = None) -> Feedback:
        """Act on feedback. Returns it as it was applied: with its arm, and with its real size."""
        kind, arms = feedback.kind, tuple(range(len(self._robot.arms)))
        if kind in (Kind.CORRECT, Kind.OPEN, Kind.CLOSE) or feedback.arm:
            arm = arm_meant(self._kinematics, feedback.arm, self._nominal, now_ns, self._last_arm)
            if isinstance(arm, str):
                return refusal(arm)
            self._last_arm, arms = arm, (arm,)
            feedback = self._naming(feedback, arm)
        if kind == Kind.CORRECT:
            return self._correct(feedback, arms[0], now_ns, seen)
        if kind in (Kind.OPEN, Kind.CLOSE):
            self._forced[arms[0]], self._paused_until_ns = float(kind == Kind.OPEN), 0
            self._acts.append(_Act(kind, arms, self.offsets.goal))
        elif kind == Kind.UNDO:
            feedback = self._undo(feedback, arms, now_ns)
        elif kind == Kind.RESET:
            self._change(arms, np.zeros_like(self.offsets.goal), now_ns)
            # A gripper that was told to close stays closed, since it may hold something by now.
            self._forced = {a: to for a, to in self._forced.items() if a not in arms or to == 0}
        elif kind == Kind.WAIT:
            self._paused_until_ns = now_ns + round(1e9 * self._settings.wait_s)
            feedback = replace(feedback, reason=f"for {self._settings.wait_s:g} s")
        elif kind == Kind.RESUME:
            self._paused_until_ns = 0
        if feedback.kind in (Kind.GOOD, Kind.UNDO, Kind.RESET, Kind.KEEP):
            # The operator has now chosen this very offset, so none of it is ours to withdraw.
            self._for_grasp[list(arms)] = 0
        if feedback.kind in (Kind.UNDO, Kind.RESET):
            self._withdrawn[list(arms)] = 0
        return feedback

    def _naming(self, feedback: Feedback, arm: int) -> Feedback:
        arms = self._robot.arms
        return replace(feedback, arm=arms[arm].name if len(arms) > 1 else None)

    def _change(self, arms: tuple[int, ...], goal: Floats, now_ns: int) -> None:
        """Head for those arms' rows of `goal`, as one act."""
        before = self.offsets.goal
        self._head_for(arms, goal, now_ns)
        if not np.allclose(before, self.offsets.goal):
            self._acts.append(_Act(Kind.CORRECT, arms, before))

    def _head_for(self, arms: tuple[int, ...], goal: Floats, now_ns: int) -> None:
        changed = self.offsets.goal.copy()
        changed[list(arms)] = goal[list(arms)]
        self.offsets.head_for(changed, now_ns)
        self.was_corrected = True

    def _undo(self, feedback: Feedback, arms: tuple[int, ...], now_ns: int) -> Feedback:
        """Take back the last act on any of `arms` that is still in force."""
        for at in reversed(range(len(self._acts))):
            act = self._acts[at]
            if not (own := tuple(arm for arm in act.arms if arm in arms)):
                continue
            if act.kind != Kind.CORRECT and self._forced.get(own[0]) != (act.kind == Kind.OPEN):
                continue  # the policy has come round, or the operator has said the opposite
            if act.kind == Kind.CLOSE:
                return refusal("'undo' never opens a gripper, which may hold something; say 'open'")
            self._acts[at] = act._replace(arms=tuple(a for a in act.arms if a not in own))
            feedback = self._naming(feedback, own[0]) if len(own) == 1 else feedback
            if act.kind == Kind.OPEN:
                del self._forced[own[0]]
                return replace(feedback, reason="the policy has the gripper again")
            before = self.offsets.goal
            self._head_for(own, act.goal_before, now_ns)
            change = self.offsets.goal - before
            return feedback.moving(change[own[0]].tolist()) if len(own) == 1 else feedback
        return refusal("there is nothing to undo")

    def wants_review(self, now_ns: int) -> bool:
        waiting = bool(self._for_grasp.any() or self._forced)
        return waiting and abs(now_ns - self._reviewed_ns) >= _REVIEW_EVERY_NS

    def review(self, now_ns: int, seen: Observation | None) -> None:
        """Between words, corrections can only be withdrawn.

        One that found a moved object is wrong once the object is in hand; one that made up for a
        bent arm is still right. The estimator tells them apart; the rule keeps a fixed share.
        """
        self._reviewed_ns = now_ns
        for arm in range(len(self._robot.arms)):
            closed = self._is_closed(arm, now_ns)
            if self._forced.get(arm) == float(not closed):
                del self._forced[arm]  # the policy has come round
            if not closed:
                self._closed_ns.pop(arm, None)
            elif now_ns - self._closed_ns.setdefault(arm, now_ns) >= _LIFTED_NS:
                self._withdraw(arm, now_ns, seen)

    def _withdraw(self, arm: int, now_ns: int, seen: Observation | None) -> None:
        spoken, before = self._for_grasp[arm], self._withdrawn[arm]
        if not spoken.any():
            return
        remaining = self._remaining(arm, seen)
        if remaining is None:
            after = (1 - self._settings.keep_after_grasp) * spoken
        else:
            after = np.clip(before - remaining, np.minimum(spoken, 0), np.maximum(spoken, 0))
        if not np.allclose(before, after):
            goal = self.offsets.goal.copy()
            goal[arm] -= after - before
            self._withdrawn[arm] = after
            self.offsets.head_for(goal, now_ns)

    def _correct(
        self, feedback: Feedback, arm: int, now_ns: int, seen: Observation | None
    ) -> Feedback:
        asked = np.array([*feedback.translation_m, *feedback.rotation_rad])
        exact, signs = np.array(feedback.exact), np.sign(asked)
        self._words[arm].append(signs)
        step = np.where(exact, asked, asked * self._step / _USUAL_STEP)
        unsized = ~exact & np.isclose(np.abs(asked), _USUAL_STEP)
        if unsized.any() and (remaining := self._remaining(arm, seen)) is not None:
            sizes = np.clip(signs * remaining, _LEAST_STEPS * self._step, _LARGEST_STEP)
            step = np.where(unsized, signs * sizes, step)

        before = self._reachable(arm, self.offsets.goal[arm], step, now_ns)
        within_caps = self.offsets.capped(before + step)
        if np.allclose(within_caps, before, atol=1e-6):
            return refusal("the corrections have reached their cap; say 'undo' or 'reset'")
        made = self._reached(arm, within_caps, now_ns) - self._reached(arm, before, now_ns)
        # What cannot be reached is not stored, or the tool would go there once it could.
        applied = _part_made(within_caps - before, made)
        if not applied.any():
            return refusal(
                "the arm cannot go that way from here: it is at the table, the workspace's wall "
                "or the end of its reach, or has no joint for it"
            )
        if not np.allclose(applied, step):
            limit = "the cap" if np.allclose(applied, within_caps - before) else "the arm's reach"
            feedback = replace(feedback, reason=f"cut short by {limit}")
        self._change((arm,), np.tile(before + applied, (len(self._robot.arms), 1)), now_ns)
        # Words come late: one that arrives as the fingers close was still about the grasp.
        if self._is_closed(arm, now_ns) and now_ns - self._closed_ns.get(arm, 0) >= _LIFTED_NS:
            self._for_grasp[arm, signs != 0] = self._withdrawn[arm, signs != 0] = 0
        else:
            self._for_grasp[arm] += applied * ~exact
        pause_ns = round(1e9 * self._settings.pause_s)
        self._paused_until_ns = max(self._paused_until_ns, now_ns + pause_ns)
        return feedback.moving(applied.tolist())

    def _reached(self, arm: int, offset: Floats, now_ns: int) -> Floats:
        """(6,) how much of `offset` the tool can make where the policy has it now."""
        if not (self._nominal and offset.any()):
            return offset
        return self._joint_residual.reached(self._nominal.nominal_at(now_ns), arm, offset)

    def _reachable(self, arm: int, offset: Floats, step: Floats, now_ns: int) -> Floats:
        """(6,) where `step` starts from. One that goes back on an offset that has since gone out
        of reach starts where the tool really is, or it would not move it."""
        goes_back = offset * step < 0
        if not goes_back.any():
            return offset
        return np.where(goes_back, _part_made(offset, self._reached(arm, offset, now_ns)), offset)

    def _remaining(self, arm: int, seen: Observation | None) -> Floats | None:
        """(6,) the estimated error, less the corrections that were still on their way in."""
        if not (self._estimator and seen and self._nominal):
            return None
        offset = self.offsets.at(seen.stamp_ns)[arm]
        ahead_ns = seen.stamp_ns + (1e9 * np.array(AHEAD_S)).astype(np.int64)
        words = np.reshape(self._words[arm], (-1, 6))
        situation = Situation(arm, words, offset, seen, self._nominal.nominal_at(ahead_ns))
        remaining = self._estimator.remaining(situation) - (self.offsets.goal[arm] - offset)
        return remaining if np.isfinite(remaining).all() else None

    def _is_closed(self, arm: int, now_ns: int) -> bool:
        gripper = self._robot.arms[arm].gripper_index
        return bool(self._nominal and self._nominal.nominal_at(now_ns)[gripper] < 0.5)


def _part_made(asked: Floats, made: Floats) -> Floats:
    """(6,) as much of `asked` as `made` shows on each axis."""
    shares = np.divide(made, asked, out=np.ones(6), where=np.abs(asked) > 1e-4)
    shares[shares >= _WHOLE_SHARE] = 1
    shares[shares < _LEAST_SHARE] = 0
    return shares * asked
