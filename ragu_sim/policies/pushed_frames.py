"""Training frames labelled by a task's teacher, while the arm is pushed off course at random."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from ragu_core.policies.camera_encoder import shrink
from ragu_core.policies.flow_network import FlowShape
from ragu_sim.policies.demonstrations import FIRST_TRAINING_SEED
from ragu_sim.policies.flow_training import Frames
from ragu_sim.tasks.catalogue import TASKS
from ragu_sim.tasks.task import Task

_PUSH_CHANCE = 0.13
_SLIP_CHANCE = 0.015
_MAX_FRAMES = 60
_STRIDE_S = 0.1  # frames are two to four of these apart


def pushed_frames(task: Task, seed: int, shape: FlowShape) -> Frames:
    """One unshifted episode, with a frame every few ticks."""
    world, robot = task.world, task.world.robot
    rng = np.random.default_rng([seed, 1])
    task.reset(FIRST_TRAINING_SEED + seed)
    teacher, stride = task.teacher(), max(round(_STRIDE_S / robot.period_s), 1)

    def frames() -> Iterator[tuple[Any, ...]]:
        for _ in range(_MAX_FRAMES):
            chunk = teacher.chunk(shape.rows)
            images = [shrink(world.cameras.rgb(name), shape.image_px) for name in shape.cameras]
            words = shape.bag_of(str(rng.choice(task.wordings or [""])))
            yield np.stack(images), world.joints, chunk, teacher.hints(), words, teacher.is_close()
            if task.succeeded():
                return
            rows = chunk[: stride * rng.integers(2, 5)].copy()
            if rng.random() < _PUSH_CHANCE:
                rows = chunk[: 4 * stride].copy()
                rows += np.arange(1, len(rows) + 1)[:, None] / len(rows) * teacher.push(rng)
            if rng.random() < _SLIP_CHANCE:
                rows[:, robot.is_gripper] = 1 - rows[0, robot.is_gripper]
            for row in np.clip(rows, robot.lower, robot.upper):
                task.command(row)
                task.advance(robot.period_ns)

    return Frames(*(np.stack(column) for column in zip(*frames(), strict=True)))


@contextmanager
def in_turn(names: Sequence[str], shape: FlowShape) -> Iterator[Callable[[int], Frames]]:
    """Yields a function from a seed to its frames. Successive seeds take the tasks in turn."""
    with ExitStack() as stack:
        tasks = [TASKS[name]() for name in names]
        for task in tasks:
            stack.enter_context(task.world)
        yield lambda seed: pushed_frames(tasks[seed % len(tasks)], seed, shape)
