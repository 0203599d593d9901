"""Training frames from the scripted expert, which is pushed about and labels every state."""

from collections.abc import Iterator

import numpy as np

from ragu_core.policies.camera_encoder import shrink
from ragu_core.policies.flow_network import FlowShape
from ragu_core.policies.flow_training import Frames
from ragu_sim.demonstrations import FIRST_TRAINING_SEED
from ragu_sim.tasks.banana_expert import BananaExpert
from ragu_sim.tasks.banana_in_bowl import BananaInBowl

_PUSH_CHANCE = 0.13
_SLIP_CHANCE = 0.015
_MAX_FRAMES = 60


def pushed_frames(task: BananaInBowl, seed: int, shape: FlowShape) -> Frames:
    """One unshifted episode, with a frame every few ticks."""
    expert, world = BananaExpert(task), task.world
    rng = np.random.default_rng([seed, 1])
    task.reset(FIRST_TRAINING_SEED + seed)

    def frames() -> Iterator[tuple[np.ndarray, ...]]:
        for _ in range(_MAX_FRAMES):
            chunk = expert.chunk(shape.rows)
            images = [shrink(world.cameras.rgb(name), shape.image_px) for name in shape.cameras]
            yield np.stack(images), world.joints, chunk, expert.hints()
            if task.succeeded():
                return
            rows = chunk[: rng.integers(2, 5)].copy()
            if rng.random() < _PUSH_CHANCE:
                rows = chunk[:4] + np.linspace(0.25, 1, 4)[:, None] * expert.push(rng)
            if rng.random() < _SLIP_CHANCE:
                rows[:, world.robot.is_gripper] = 1 - rows[0, world.robot.is_gripper]
            for row in rows:
                world.command(np.clip(row, world.robot.lower, world.robot.upper))
                world.advance(world.robot.period_ns)

    return Frames(*(np.stack(column) for column in zip(*frames(), strict=True)))
