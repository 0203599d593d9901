"""Paired episodes: every method meets the same scene, the same detections and the same noise."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from ragu_core.retrieval.routes import Routes
from ragu_core.perception.search import NotFoundError
from ragu_core.settings import PerceptionSettings, RetrievalSettings, Settings
from ragu_sim.pools import open_pool
from ragu_sim.tasks.catalogue import TASKS
from ragu_tools.rollout import Outcome, Rollout


@contextmanager
def evaluator(
    methods: Sequence[Settings], delay_s: float
) -> Iterator[Callable[[int], list[Outcome]]]:
    """Yields a function from a seed to each method's outcome. The methods share one scene."""
    task = TASKS[methods[0].sim.scene]()
    rollouts = [Rollout(task, settings, delay_s) for settings in methods]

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
            return prune(perception.warped_pool(frame, task.world.joints, instruction), retrieving.top_k)

        return retrieve

    def episode(seed: int) -> list[Outcome]:
        @cache
        def candidates(retrieve: Callable[[str], Routes], shift: str, text: str) -> Routes | str:
            task.reset(seed, shift)
            try:
                return retrieve(text)
            except NotFoundError as error:
                return str(error)

        def outcome(rollout: Rollout) -> Outcome:
            settings, found = rollout.settings, None
            if settings.guidance.enabled:
                retrieve = retriever(settings.perception, settings.retrieval)
                found = candidates(retrieve, settings.sim.shift, settings.task)
            return Outcome(fault=found) if isinstance(found, str) else rollout.run(seed, found)

        return [outcome(rollout) for rollout in rollouts]

    with task.world:
        yield episode
