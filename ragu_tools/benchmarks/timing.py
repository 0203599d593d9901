"""Timing two functions fairly on a machine whose speed drifts."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

_BUDGET_S = 1.0
_TURN_S = 0.02


@dataclass(frozen=True)
class Benchmark:
    name: str
    ours_ms: float
    peer: str
    peer_ms: float
    difference: float | None = None
    """The largest difference between the two results, where both compute the same thing."""


def race(*functions: Callable[[], object]) -> list[float]:
    """Each function's median time in ms. They take short turns, after one call to warm up."""
    samples: list[list[float]] = [[] for _ in functions]
    for function in functions:
        function()
    end = time.perf_counter() + _BUDGET_S
    while time.perf_counter() < end or min(map(len, samples)) < 3:
        for function, times in zip(functions, samples, strict=True):
            turn_end = time.perf_counter() + _TURN_S
            while (start := time.perf_counter()) < turn_end:
                function()
                times.append(time.perf_counter() - start)
    return [1000 * median(times) for times in samples]
