"""The words "keep" and "forget", and what each episode starts with."""

from orpa_core.correction.corrector import Corrector
from orpa_core.correction.kept import Kept
from orpa_core.feedback import Feedback, Kind, describe, refusal
from ragu_core.arrays import Floats
from ragu_core.robot.description import Robot


class Keeper:
    """Saves a corrector's offsets when the operator asks.

    People watch a correction work and then keep it, by when the next episode may have begun. So
    until they correct the new one, "keep" means the one before.
    """

    def __init__(self, kept: Kept, corrector: Corrector, robot: Robot, task: str) -> None:
        self._kept, self._corrector, self._robot, self._task = kept, corrector, robot, task
        self._previous: tuple[str, Floats] | None = None

    def next_episode(self, task: str) -> tuple[Floats, Feedback | None]:
        """The offsets to start the corrector with, and what the operator should know of them."""
        self._previous, self._task = self._present(), task
        offsets = self._kept.load(task)
        if offsets.any():
            applied = f"kept corrections apply: {self._describe(offsets)}"
            return offsets, Feedback(Kind.KEEP, reason=applied)
        if self._kept.has_others(task):
            return offsets, refusal(
                "the corrections kept for this task do not apply, since the robot or its "
                "calibration has changed"
            )
        return offsets, None

    def keep(self) -> Feedback:
        present = self._present()
        task, offsets = present or self._previous or ("", None)
        if offsets is None or not self._describe(offsets):
            return refusal("there is no correction to keep; 'forget' drops those that were kept")
        self._kept.save(task, offsets)
        when = "from now on" if present else "from the last episode, for those after this one"
        return Feedback(Kind.KEEP, reason=f"{self._describe(offsets)}, {when}")

    def forget(self) -> Feedback:
        if not self._kept.forget(self._task):
            return refusal("nothing is kept for this task")
        return Feedback(Kind.FORGET, reason="from the next episode; 'reset' clears this one")

    def _present(self) -> tuple[str, Floats] | None:
        return (self._task, self._corrector.spoken) if self._corrector.was_corrected else None

    def _describe(self, offsets: Floats) -> str:
        arms = self._robot.arms
        return "; ".join(
            f"{arm.name} arm {words}" if len(arms) > 1 else words
            for arm, offset in zip(arms, offsets, strict=True)
            if (words := describe(offset.tolist()))
        )
