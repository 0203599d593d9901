"""Paired episodes: every method meets the same scene, the same detections and the same noise."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache

from ragu_core.perception.search import NotFoundError
from ragu_core.retrieval.routes import Routes
from ragu_core.settings import PerceptionSettings, RetrievalSettings, Settings
from ragu_sim.operator import Operator
from ragu_sim.pools import open_pool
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
    def retriever(
        perceiving: PerceptionSettings, retrieving: RetrievalSettings
    ) -> Callable[[str], Routes]:
        # Imported late: a run with no guidance is spared seconds.
        from ragu_core.perception.scene import Perception
        from ragu_core.retrieval.prune import prune

        perception = Perception(task.world.robot, open_pool(retrieving.pool), perceiving)

        def retrieve(instruction: str) -> Routes:
            frame = task.rgbd(perceiving.camera)
            return prune(
                perception.warped_pool(frame, task.world.joints, instruction), retrieving.top_k
            )

        return retrieve

    @lru_cache(maxsize=8)
    def candidates(
        retrieve: Callable[[str], Routes], seed: int, shift: str, text: str
    ) -> Routes | str:
        task.reset(seed, shift)
        try:
            return retrieve(text)
        except NotFoundError as error:
            return str(error)

    def outcome(rollout: Rollout, seed: int, feedback: str) -> Outcome:
        settings, found, operator = rollout.settings, None, None
        if settings.guidance.enabled:
            retrieve = retriever(settings.perception, settings.retrieval)
            found = candidates(retrieve, seed, settings.sim.shift, settings.task)
        if isinstance(found, str):
            return Outcome(fault=found)
        if settings.sim.operator and feedback != "withheld":
            operator = Operator(task, seed, conditions.wrong_share)
            if feedback == "shuffled":
                script = outcome(rollout, seed + _OTHER_EPISODE, "honest").transcript
                operator = Operator(task, seed, script=script)
        return rollout.run(seed, found, operator)

    def episode(seed: int) -> list[Outcome]:
        return [outcome(rollout, seed, conditions.feedback) for rollout in rollouts]

    with task.world:
        yield episode
