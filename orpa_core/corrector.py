"""Feedback in, corrected chunks out. It reads no clock."""

from collections import deque
from dataclasses import replace

import numpy as np

from orpa_core.addressing import arm_meant
from orpa_core.estimator import AHEAD_S, HISTORY_WORDS, Estimator, Situation
from orpa_core.feedback import Feedback, Kind, refusal
from orpa_core.joint_residual import JointResidual
from orpa_core.motion_phrases import STEP_M, STEP_RAD
from orpa_core.offsets import Offsets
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


class Corrector:
    """With an `estimator`, the words give each step's direction and it gives the size. Without
    one, every step has the same size: the IK rule."""

    def __init__(
        self, robot: Robot, settings: FeedbackSettings, estimator: Estimator | None = None
    ) -> None:
        self._robot, self._settings, self._estimator = robot, settings, estimator
        self._kinematics = Kinematics(robot)
        self._joint_residual = JointResidual(robot, settings.max_translation_m)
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

    def set_chunk(self, chunk: Chunk) -> None:
        if not self._nominal or chunk.observed_ns >= self._nominal.observed_ns:
            self._nominal = chunk

    def corrected(self) -> Chunk | None:
        """The latest chunk with its residual, which is exactly zero until someone speaks."""
        if not (chunk := self._nominal):
            return None
        residual = self._joint_residual.along(chunk.nominal, self.offsets.at(chunk.stamps_ns))
        for arm, opening in self._forced.items():
            # A whole unit, which the limits then clip, wins whatever the policy asks for.
            residual[:, self._robot.arms[arm].gripper_index] = 2 * opening - 1
        return replace(chunk, residual=residual, paused_until_ns=self._paused_until_ns)

    def hear(self, feedback: Feedback, now_ns: int, seen: Observation | None = None) -> Feedback:
        """Act on feedback. Returns it as it was applied: with its arm, and its size after caps."""
        kind = feedback.kind
        if kind in (Kind.CORRECT, Kind.OPEN, Kind.CLOSE):
            arm = arm_meant(self._kinematics, feedback.arm, self._nominal, now_ns, self._last_arm)
            if isinstance(arm, str):
                return refusal(arm)
            self._last_arm = arm
            named = self._robot.arms[arm].name if len(self._robot.arms) > 1 else None
            feedback = replace(feedback, arm=named)
            if kind == Kind.CORRECT:
                return self._correct(feedback, arm, now_ns, seen)
            self._forced[arm], self._paused_until_ns = float(kind == Kind.OPEN), 0
        elif kind == Kind.UNDO and self._forced:
            self._forced.popitem()
        elif kind == Kind.UNDO and not self.offsets.undo(now_ns):
            return refusal("there is nothing to undo")
        elif kind == Kind.RESET:
            self.offsets.change(np.zeros_like(self.offsets.goal), now_ns)
            self._forced.clear()
        elif kind in (Kind.WAIT, Kind.RESUME):
            self._paused_until_ns = now_ns + round(
                1e9 * self._settings.wait_s * (kind == Kind.WAIT)
            )
        if kind in (Kind.GOOD, Kind.UNDO, Kind.RESET, Kind.KEEP):
            # The operator has now chosen this very offset, so none of it is ours to withdraw.
            self._for_grasp[:] = self._withdrawn[:] = 0
        return feedback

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
            self.offsets.adjust(goal, now_ns)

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

        before = self.offsets.goal
        self.offsets.change(before + np.outer(np.arange(len(before)) == arm, step), now_ns)
        applied = self.offsets.goal[arm] - before[arm]
        if np.allclose(applied, 0, atol=1e-6):
            return refusal("the corrections have reached their cap; say 'undo' or 'reset'")
        # Words come late: one that arrives as the fingers close was still about the grasp.
        if self._is_closed(arm, now_ns) and now_ns - self._closed_ns.get(arm, 0) >= _LIFTED_NS:
            self._for_grasp[arm, signs != 0] = self._withdrawn[arm, signs != 0] = 0
        else:
            self._for_grasp[arm] += applied * ~exact
        pause_ns = round(1e9 * self._settings.pause_s)
        self._paused_until_ns = max(self._paused_until_ns, now_ns + pause_ns)
        x, y, z, roll, pitch, yaw = np.round(applied, 9).tolist()
        return replace(feedback, translation_m=(x, y, z), rotation_rad=(roll, pitch, yaw))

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
