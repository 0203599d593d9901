"""Judging an episode as it goes."""

from ragu_sim.tasks.task import Task

_SETTLING_S = 1.5


class Score:
    """One episode's result so far."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self.success = False
        self.elapsed_s = self._ran_until_s = 0.0
        self.progress = 0
        """The furthest milestone so far, and 100 for success."""

    def over(self, elapsed_s: float, is_running: bool = True) -> bool:
        """Judge the present moment, and say whether the episode has ended. Once the robot is no
        longer running, things are given a moment to settle."""
        self._ran_until_s = elapsed_s if is_running else self._ran_until_s
        self.elapsed_s = elapsed_s
        failed = self._task.failed()
        self.success = self.success or (self._task.succeeded() and not failed)
        self.progress = 100 if self.success else max(self.progress, self._task.milestone())
        ended = self.success and self._task.ends_on_success
        ended |= elapsed_s - self._ran_until_s >= _SETTLING_S
        return ended or failed or elapsed_s >= self._task.time_limit_s - 1e-9

    def __str__(self) -> str:
        return f"{'success' if self.success else 'failure'} after {self.elapsed_s:.1f} s"

    @property
    def held(self) -> bool:
        return self.success and self._task.still_done()
