"""Paired episodes: every method meets the same scene, the same detections and the same noise."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache, partial

from ragu_sim.operator import Operator
from ragu_sim.tasks.catalogue import TASKS
from ragu_sim.tasks.task import Task
from ragu_tools.eval.jobs import Job, Trial
from ragu_tools.eval.outcome import Outcome
from ragu_tools.eval.rollout import Rollout

_OTHER_EPISODE = 1_000_003
_KEPT = 64


class Stage:
    """Plays episodes. It keeps one scene built, with the policies and detectors used in it."""

    task: Task

    def __init__(self) -> None:
        self._scene = ""

    def close(self) -> None:
        if self._scene:
            self.task.world.cameras.close()
        self._scene = ""

    def set_up(self, scene: str) -> None:
        if scene != self._scene:
            self.close()
            self.task, self._scene = TASKS[scene](), scene
            self._rollout = lru_cache(_KEPT)(partial(Rollout, self.task))

    def play(
        self, trial: Trial, seed: int, watch: Callable[[Rollout], None] | None = None
    ) -> Outcome:
        settings, conditions = trial
        self.set_up(settings.sim.scene)
        rollout = self._rollout(settings, conditions.delay_ms / 1000)
        operator = None
        if settings.sim.operator and conditions.feedback != "withheld":
            speaking = partial(Operator, self.task, wrong_share=conditions.wrong_words / 100)
            operator = speaking(seed)
            if conditions.feedback == "shuffled":
                other = seed + _OTHER_EPISODE
                script = rollout.run(other, speaking(other)).transcript
                operator = Operator(self.task, seed, script=script)
        return rollout.run(seed, operator, watch)


@contextmanager
def evaluator() -> Iterator[Callable[[Job], list[Outcome]]]:
    """Yields a function from a job to each of its trials' outcomes."""
    with closing(Stage()) as stage:
        yield lambda job: [stage.play(trial, job.seed) for trial in job.trials]
