"""The simulated tasks by name. Each also has its settings in config/scenes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from ragu_sim.tasks.aloha_cube_to_bowl import CubeToBowl
from ragu_sim.tasks.aloha_tasks import Insertion, TransferCube
from ragu_sim.tasks.franka.catalogue import FRANKA_TASKS
from ragu_sim.tasks.gr1_tasks import CanToPlate, PlateToBowl
from ragu_sim.tasks.task import Task

T = TypeVar("T")

TASKS: dict[str, type[Task]] = {
    **FRANKA_TASKS,
    "aloha/transfer-cube": TransferCube,
    "aloha/insertion": Insertion,
    "aloha/cube-to-bowl": CubeToBowl,
    "gr1/plate-to-bowl": PlateToBowl,
    "gr1/can-to-plate": CanToPlate,
}


@contextmanager
def on_task(name: str, work: Callable[[Any, int], T]) -> Iterator[Callable[[int], T]]:
    """`work` as a function of the seed alone, on a task that is built once."""
    task = TASKS[name]()
    with task.world:
        yield partial(work, task)
