"""Paired episodes: every method meets the same scene, the same detections and the same noise."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from ragu_core.settings import PerceptionSettings, RetrievalSettings, Settings
from ragu_sim.operator import Operator
from ragu_sim.tasks.catalogue import TASKS
from ragu_tools.rollout import Outcome, Rollout

_OTHER_EPISODE = 1_000_003


@dataclass(frozen=True)
class Conditions:
    delay_s: float
    feedback: str = "honest"
    wrong_share: float = 0.0


@contextmanager
def evaluator(
    methods: Sequence[Settings], conditions: Conditions
) -> Iterator[Callable[[int], list[Outcome]]]:
    """Yields a function from a seed to each method's outcome. The methods share one scene."""
    task = TASKS[methods[0].sim.scene]()
    rollouts = [Rollout(task, settings, conditions.delay_s) for settings in methods]

    @cache
    def perception(perceiving: PerceptionSettings, retrieving: RetrievalSettings) -> Any:
        # Imported late: a run with no guidance is spared seconds.
        from ragu_tools.simulated_perception import SimulatedPerception

        return SimulatedPerception(task, perceiving, retrieving)

    def outcome(rollout: Rollout, seed: int, feedback: str) -> Outcome:
        settings, operator = rollout.settings, None
        if settings.sim.operator and feedback != "withheld":
            operator = Operator(task, seed, conditions.wrong_share)
            if feedback == "shuffled":
                script = outcome(rollout, seed + _OTHER_EPISODE, "honest").transcript
                operator = Operator(task, seed, script=script)
        eyes = (
            perception(settings.perception, settings.retrieval)
            if settings.guidance.enabled
            else None
        )
        return rollout.run(seed, eyes, operator)

    def episode(seed: int) -> list[Outcome]:
        return [outcome(rollout, seed, conditions.feedback) for rollout in rollouts]

    with task.world:
        yield episode
