"""From a frame and its detections to candidates: mask, lift, warp, check and prune."""

from collections.abc import Iterator
from functools import partial

from ragu_core.demos.named_pools import Pools
from ragu_core.demos.pool import Pool
from ragu_core.perception.detector import SIMULATED
from ragu_core.perception.locating import camera_locator
from ragu_core.perception.scene import Perception
from ragu_core.retrieval.retriever import Retriever
from ragu_core.tasks.reading import read_task
from ragu_sim.configuration import configure
from ragu_sim.tasks.catalogue import TASKS
from ragu_tools.bench.timing import SIZES, Benchmark, within

CANDIDATES_BUDGET_MS = 100.0


def enlarged(pool: Pool, times: int) -> Pool:
    index = pool.index.model_copy(update={"demos": pool.index.demos * times})
    return Pool(index, pool.paths.repeat(times, axis=0))


def run() -> Iterator[Benchmark]:
    settings = configure({"perception.detector": SIMULATED})
    task, steps = TASKS[settings.sim.scene](), read_task(settings.task)
    with task.world as world:
        task.reset(0, settings.sim.shift)
        joints = world.joints
        views = {
            camera: (task.rgbd(camera), joints) for camera in settings.perception.camera_names()
        }
    locator = camera_locator(settings.perception, world.robot)
    perception = Perception(world.robot, locator, settings.perception)
    retriever = Retriever(world.robot, settings.retrieval, settings.perception)

    def candidates(pool: Pool) -> object:
        waypoints = perception.look(steps, views, joints).waypoints
        return retriever.pruned(retriever.warped(waypoints, pool))

    for ending, times in SIZES:
        work = partial(candidates, enlarged(Pools(settings.retrieval).of(steps[0].skill), times))
        yield within(f"candidates{ending}", work, "a new task's budget", CANDIDATES_BUDGET_MS)
