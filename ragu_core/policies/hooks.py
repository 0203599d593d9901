"""Reaching into other people's denoising loops, for one chunk, without restating them."""

import inspect
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor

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
    """pi0, pi0.5 and SmolVLA, in LeRobot or openpi. Their time runs from 1 (noise) to 0."""
    original, steering = model.denoise_step, _Steering(steer_for, start=1, end=0)
    signature = inspect.signature(original)

    def denoise_step(*arguments: Any, **keywords: Any) -> Tensor:
        named = signature.bind(*arguments, **keywords).arguments
        velocity = original(*arguments, **keywords)
        return steering.steered(named["x_t"], velocity, named["timestep"], named)

    model.denoise_step = denoise_step
    try:
        yield
    finally:
        del model.denoise_step


@contextmanager
def steering_groot(head: Any, steer_for: SteerFor) -> Iterator[None]:
    """GR00T's loop has no step to wrap. Its action encoder is given the chunk and the time, and
    the last rows of its action decoder's output are the velocity."""
    steering, inputs = _Steering(steer_for, start=0, end=head.num_timestep_buckets), list[Tensor]()

    def note(_: Any, arguments: tuple[Tensor, ...]) -> None:
        inputs[:] = arguments[:2]

    def alter(_: Any, _arguments: Any, output: Tensor) -> Tensor:
        chunk, bucket = inputs
        rows = chunk.shape[1]
        velocity = steering.steered(chunk, output[:, -rows:], bucket.float(), {})
        return torch.cat([output[:, :-rows], velocity], 1)

    with (
        head.action_encoder.register_forward_pre_hook(note),
        head.action_decoder.register_forward_hook(alter),
    ):
        yield


class _Steering:
    def __init__(self, steer_for: SteerFor, start: float, end: float) -> None:
        """The model's clock runs from `start` (noise) to `end`. If that is backwards, its velocity
        points at the noise."""
        self._steer_for, self._start, self._span = steer_for, start, end - start
        self._made: tuple[Steer, tuple[int, int]] | None = None

    def steered(
        self, chunk: Tensor, velocity: Tensor, clock: Tensor, named: dict[str, Any]
    ) -> Tensor:
        """The padded velocity (1, H, W), guided. Each call to a GPU costs about as much as the
        guiding, so there are three: one to gather, one copy to the host and one back."""
        self._made = self._made or self._steer_for(tuple(chunk.shape[1:]), named)
        steer, (rows, width) = self._made
        gathered = torch.cat([chunk.ravel(), velocity.ravel(), clock.ravel()]).cpu()
        values = gathered.double().numpy()
        both = values[: 2 * chunk.numel()].reshape(2, *chunk.shape)
        real_chunk, real_velocity = both[:, 0, :rows, :width]
        sign, time = math.copysign(1, self._span), (values[both.size] - self._start) / self._span
        real_velocity += sign * steer(real_chunk, sign * real_velocity, float(time))
        return torch.from_numpy(both[1]).to(velocity.dtype).to(velocity.device)
