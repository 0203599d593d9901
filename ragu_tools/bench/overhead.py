"""What guidance over 1,000 candidates adds to a network's denoising loop, on a GPU if any.

The difference between two whole inferences would be lost in their noise, so the time between the
network's own steps is measured, with and without guidance. It includes the copies to the host.
"""

import time
from collections.abc import Iterator
from contextlib import nullcontext
from statistics import median
from typing import Any

import torch
from torch import Tensor, nn

from ragu_core.policies.hooks import steering_denoise_step
from ragu_tools.bench.guidance import LONG_ROWS, ROWS, GuidanceProblem
from ragu_tools.bench.timing import Benchmark

_PADDED, _STEPS, _CANDIDATES = 32, 10, 1000
_BUDGET_S, _CHUNK_BUDGET_MS = 3.0, 1.0


def _layers(count: int, width: int, heads: int, hidden: int) -> nn.Module:
    layer = nn.TransformerEncoderLayer(width, heads, hidden, 0.0, batch_first=True, norm_first=True)
    return nn.TransformerEncoder(layer, count, enable_nested_tensor=False)


class _Network(nn.Module):
    """SmolVLA's depths, widths and token counts for one camera, with random weights. Its few large
    kernels make it quicker than the real one, which counts against us."""

    def __init__(self) -> None:
        super().__init__()
        self.vision, self.connector = _layers(12, 768, 12, 3072), nn.Linear(16 * 768, 960)
        self.language, self.expert = _layers(16, 960, 15, 3840), _layers(16, 720, 12, 3072)
        self.into, self.out = nn.Linear(_PADDED, 720), nn.Linear(720, _PADDED)
        self.cue = nn.Linear(960, 720)

    def look(self, like: Tensor) -> None:
        seen = self.connector(self.vision(like.new_ones(1, 1024, 768)).reshape(1, 64, -1))
        self._cue = self.cue(self.language(torch.cat([seen, like.new_ones(1, 49, 960)], 1)).mean(1))

    def forward(self, chunk: Tensor) -> Tensor:
        return self.out(self.expert(self.into(chunk) + self._cue))


class _Loop:
    """Ten steps of a flow to a fixed chunk, as a trained network's is, with or without the cost
    of a network."""

    def __init__(self, rows: int, network: _Network | None, device: str) -> None:
        self._network, (self._noise, self._intent) = (
            network,
            torch.randn(2, 1, rows, _PADDED).to(device),
        )

    def sample(self) -> tuple[float, float]:
        """The seconds in all, and those outside the network."""
        started, chunk = _clock(), self._noise
        if self._network:
            self._network.look(chunk)
        self._network_s = _clock() - started
        for step in range(_STEPS):
            chunk = chunk - self.denoise_step(chunk, chunk.new_tensor([1 - step / _STEPS])) / _STEPS
        total_s = _clock() - started
        return total_s, total_s - self._network_s

    def denoise_step(self, x_t: Tensor, timestep: Tensor) -> Tensor:
        started = _clock()
        velocity = (x_t - self._intent / 2) / timestep
        if self._network:
            velocity += 1e-3 * self._network(x_t)
        self._network_s += _clock() - started
        return velocity


def _clock() -> float:
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()


def _added_ms(rows: int, network: _Network | None, device: str) -> tuple[float, float]:
    """What guidance adds, and the inference without it."""
    loop, problem = _Loop(rows, network, device), GuidanceProblem(_CANDIDATES, rows=rows)

    def hook_for(*_: Any) -> Any:
        return problem.hook(), problem.shape

    problem.ours()  # loads the kernels
    samples: dict[bool, list[tuple[float, float]]] = {False: [], True: []}
    end = time.perf_counter() + _BUDGET_S
    while not samples[True] or time.perf_counter() < end:
        for guided, taken in samples.items():
            with steering_denoise_step(loop, hook_for) if guided else nullcontext():
                taken.append(loop.sample())
    (total_s, plain_s), (_, guided_s) = (
        map(median, zip(*s, strict=True)) for s in samples.values()
    )
    return 1000 * (guided_s - plain_s), 1000 * total_s


@torch.inference_mode()
def run() -> Iterator[Benchmark]:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    with torch.device(device):
        network = _Network().eval()
    added_ms, total_ms = _added_ms(LONG_ROWS, network, device)
    share = f"2% of a SmolVLA-sized inference on {device}"
    yield Benchmark("overhead", added_ms, share, total_ms / 50, kind="budget")
    for name, rows in (("overhead-bare", ROWS), ("overhead-bare-long", LONG_ROWS)):
        added_ms, _ = _added_ms(rows, None, device)
        yield Benchmark(name, added_ms, f"a chunk on {device}", _CHUNK_BUDGET_MS, kind="budget")
