"""Whole episodes by the scripted experts, for training."""

from dataclasses import dataclass

import numpy as np

from ragu_core.arrays import Floats
from ragu_sim.tasks.score import Score
from ragu_sim.tasks.task import Task

FIRST_TRAINING_SEED = 1_000_000_000
"""Evaluation cannot reach seeds from here up, so no reported episode was trained on."""


@dataclass(frozen=True)
class Demonstration:
    """One successful episode by a scripted expert."""

    seed: int
    joints: Floats
    """(T, D) as measured before each command."""
    commands: Floats
    """(T, D)."""
    objects: Floats
    """(N, 3) as perceived."""
    qpos: Floats
    """(T, any) the simulator's state, from which a frame can be drawn again."""


def demonstrate(task: Task, number: int) -> Demonstration | None:
    """One unshifted episode; None if the expert failed."""
    seed, world, score = FIRST_TRAINING_SEED + number, task.world, Score(task)
    task.reset(seed)
    frames = []
    for command in task.expert():
        frames.append((world.joints, command, world.data.qpos.copy()))
        task.command(command)
        task.advance(world.robot.period_ns)
        if score.over(len(frames) * world.robot.period_s):
            break
    joints, commands, qpos = (np.array(column) for column in zip(*frames, strict=True))
    return (
        Demonstration(seed, joints, commands, task.perceived_objects, qpos) if score.held else None
    )
