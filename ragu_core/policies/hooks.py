"""Reaching into other people's denoising loops, for one chunk, without restating them."""

import inspect
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ragu_core.arrays import Floats
from ragu_core.policies.interface import ActionMap, Hook

HookFor = Callable[[tuple[int, ...], dict[str, Any]], tuple[Hook, tuple[int, int]]]
"""From the model's padded chunk shape and its step's arguments: the Hook, and the rows and columns
of the chunk that are real."""

# With less signal than this, a diffusion model's clean estimate is mostly its own error, magnified.
_LEAST_SIGNAL = 0.1


def probed(unnormalise: Callable[[Floats], Floats], shape: tuple[int, ...]) -> ActionMap:
    """A model's own post-processing as an ActionMap, found by running it on constants.

    That serves mean and deviation, quantiles, extremes and relative actions alike, with no need
    to know where each keeps its statistics.
    """
    offset = unnormalise(np.zeros(shape))
    half, double = (unnormalise(np.full(shape, value)) - offset for value in (0.5, 2.0))
    is_linear = np.allclose(double, 4 * half, rtol=1e-3, atol=1e-4)
    return ActionMap(offset, 2 * half, math.inf if is_linear else 1.0)


@contextmanager
def seeded(rng: np.random.Generator) -> Iterator[None]:
    """These models draw their own noise; make it follow from ours."""
    with torch.random.fork_rng():
        torch.manual_seed(int(rng.integers(2**63)))
        yield


@contextmanager
def steering_denoise_step(model: Any, hook_for: HookFor) -> Iterator[None]:
    """pi0, pi0.5 and SmolVLA, in LeRobot or openpi. Their time runs from 1 (noise) to 0."""
    original, steering = model.denoise_step, _Steering(hook_for, start=1, end=0)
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
def steering_groot(head: Any, hook_for: HookFor) -> Iterator[None]:
    """GR00T's loop has no step to wrap. Its action encoder is given the chunk and the time, and
    the last rows of its action decoder's output are the velocity."""
    steering, inputs = _Steering(hook_for, start=0, end=head.num_timestep_buckets), list[Tensor]()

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


@contextmanager
def steering_scheduler(scheduler: Any, hook: Hook, rows: slice) -> Iterator[None]:
    """A DDPM or DDIM scheduler of diffusers, whose model predicts the noise or the clean chunk.
    Only `rows` of its chunk are played."""
    original = scheduler.step

    def step(output: Tensor, timestep: Tensor, sample: Tensor, **keywords: Any) -> Any:
        signal = float(scheduler.alphas_cumprod[int(timestep)])
        if signal >= _LEAST_SIGNAL or timestep == scheduler.timesteps[-1]:
            predicted, noisy = torch.cat([output, sample])[:, rows].cpu().double().numpy()
            progress = 1 - (int(timestep) + 1) / len(scheduler.alphas_cumprod)
            if scheduler.config.prediction_type == "sample":
                change = hook(predicted, progress)
            else:
                clean = (noisy - math.sqrt(1 - signal) * predicted) / math.sqrt(signal)
                change = -math.sqrt(signal / (1 - signal)) * hook(clean, progress)
            output = output.clone()
            output[0, rows] += torch.from_numpy(change).to(output)
        return original(output, timestep, sample, **keywords)

    scheduler.step = step
    try:
        yield
    finally:
        del scheduler.step


class _Steering:
    def __init__(self, hook_for: HookFor, start: float, end: float) -> None:
        """The model's clock runs from `start` (noise) to `end`. If that is backwards, its velocity
        points at the noise."""
        self._hook_for, self._start, self._span = hook_for, start, end - start
        self._made: tuple[Hook, tuple[int, int]] | None = None

    def steered(
        self, chunk: Tensor, velocity: Tensor, clock: Tensor, named: dict[str, Any]
    ) -> Tensor:
        """The padded velocity (1, H, W), guided. Each call to a GPU costs about as much as the
        guiding, so there are three: one to gather, one copy to the host and one back."""
        self._made = self._made or self._hook_for(tuple(chunk.shape[1:]), named)
        hook, (rows, width) = self._made
        gathered = torch.cat([chunk.ravel(), velocity.ravel(), clock.ravel()]).cpu()
        values = gathered.double().numpy()
        both = values[: 2 * chunk.numel()].reshape(2, *chunk.shape)
        real_chunk, real_velocity = both[:, 0, :rows, :width]
        sign, time = math.copysign(1, self._span), (values[both.size] - self._start) / self._span
        left = sign * (1 - float(time))
        real_velocity += hook(real_chunk + left * real_velocity, float(time)) / left
        return torch.from_numpy(both[1]).to(velocity.dtype).to(velocity.device)
