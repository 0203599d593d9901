"""Reaching into other people's denoising loops, for one chunk, without restating them."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ragu_core.arrays import Floats
from ragu_core.policies.action_space import Steer

SteerFor = Callable[[tuple[int, ...], dict[str, Any]], tuple[Steer, tuple[int, int]]]
"""From the model's padded chunk shape and its step's arguments: the Steer, and the rows and
columns of the chunk that are real."""


@contextmanager
def seeded(rng: np.random.Generator) -> Iterator[None]:
    """These models draw their own noise; make it follow from ours."""
    with torch.random.fork_rng():
        torch.manual_seed(int(rng.integers(2**63)))
        yield


@contextmanager
def steering_denoise_step(model: Any, steer_for: SteerFor) -> Iterator[None]:
    """pi0, pi0.5 and SmolVLA, in LeRobot or openpi. Their time runs from 1 (noise) to 0, and
    their velocity points at the noise, so both are turned round here."""
    original, steering = model.denoise_step, _Steering(steer_for)
    signature = inspect.signature(original)

    def denoise_step(*arguments: Any, **keywords: Any) -> Tensor:
        named = signature.bind(*arguments, **keywords).arguments
        velocity = original(*arguments, **keywords)
        time = 1 - float(named["timestep"].flatten()[0])
        return velocity - steering.change(named["x_t"], -velocity, time, named)

    model.denoise_step = denoise_step
    try:
        yield
    finally:
        del model.denoise_step


@contextmanager
def steering_groot(head: Any, steer_for: SteerFor) -> Iterator[None]:
    """GR00T's loop has no step to wrap. Its action encoder is given the chunk and the time, and
    the last rows of its action decoder's output are the velocity."""
    steering, inputs = _Steering(steer_for), list[Tensor]()

    def note(_: Any, arguments: tuple[Tensor, ...]) -> None:
        inputs[:] = arguments[:2]

    def alter(_: Any, _arguments: Any, output: Tensor) -> Tensor:
        chunk, bucket = inputs
        rows, time = chunk.shape[1], float(bucket[0]) / head.num_timestep_buckets
        velocity = output[:, -rows:]
        return torch.cat(
            [output[:, :-rows], velocity + steering.change(chunk, velocity, time, {})], 1
        )

    with (
        head.action_encoder.register_forward_pre_hook(note),
        head.action_decoder.register_forward_hook(alter),
    ):
        yield


class _Steering:
    def __init__(self, steer_for: SteerFor) -> None:
        self._steer_for = steer_for
        self._made: tuple[Steer, tuple[int, int]] | None = None

    def change(self, chunk: Tensor, velocity: Tensor, time: float, named: dict[str, Any]) -> Tensor:
        """What to add to the padded velocity (1, H, W), on its own device."""
        self._made = self._made or self._steer_for(tuple(chunk.shape[1:]), named)
        steer, (rows, width) = self._made
        real = torch.stack([chunk[0, :rows, :width].double(), velocity[0, :rows, :width].double()])
        on_host: Floats = real.cpu().numpy()
        change = torch.zeros_like(velocity)
        change[0, :rows, :width] = torch.from_numpy(steer(on_host[0], on_host[1], time))
        return change
