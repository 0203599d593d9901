"""From a frame and its detections to candidates: mask, lift, warp, check and prune."""

from collections.abc import Iterator
from functools import partial

from ragu_core.demos.named_pools import pool_for
from ragu_core.demos.pool import Pool
from ragu_core.perception.detector import SIMULATED, Detector
from ragu_core.perception.scene import Perception, Views
from ragu_core.retrieval.prune import prune
from ragu_core.settings import Settings
from ragu_sim.configuration import configure
from ragu_sim.tasks.catalogue import TASKS
from ragu_tools.bench.timing import SIZES, Benchmark, within

CANDIDATES_BUDGET_MS = 100.0


def enlarged(pool: Pool, times: int) -> Pool:
    index = pool.index.model_copy(update={"demos": pool.index.demos * times})
    return Pool(index, pool.paths.repeat(times, axis=0))


def _candidates(perception: Perception, views: Views, settings: Settings) -> object:
    return prune(perception.look(views, settings.task).warped_pool, settings.retrieval.top_k)


def run() -> Iterator[Benchmark]:
    settings = configure({"perception.detector": SIMULATED})
    task, pool = TASKS[settings.sim.scene](), pool_for(settings.retrieval)
    with task.world as world:
        task.reset(0, settings.sim.shift)
        views = {c: (task.rgbd(c), world.joints) for c in settings.perception.camera_names()}
    for ending, times in SIZES:
        perception = Perception(
            world.robot, enlarged(pool, times), Detector(settings.perception), settings.perception
        )
        work = partial(_candidates, perception, views, settings)
        yield within(f"candidates{ending}", work, "a new task's budget", CANDIDATES_BUDGET_MS)
