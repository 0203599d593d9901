"""Timing functions fairly on a machine whose speed drifts."""

import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median
from typing import Literal

from ragu_core.errors import RaguError

_BUDGET_S = 1.0
_TURN_S = 0.02
SIZES = (("", 1), ("-x10", 10))
"""A name's ending, and how many times the usual size that is."""


@dataclass(frozen=True)
class Benchmark:
    """One timing of ours, beside its peer's, its baseline's or its budget."""

    name: str
    ours_ms: float
    peer: str
    peer_ms: float
    difference: float | None = None
    """The largest difference between the two results, where both compute the same thing."""
    kind: Literal["peer", "baseline", "budget"] = "peer"
    """A peer does the same job another way. A baseline does less. A budget is our own limit."""
    ours_mb: float | None = None
    """The most memory that Python and NumPy held for one call."""


def race(*functions: Callable[[], object], least: int = 3) -> list[float]:
    """Each function's median time in ms. They take short turns, after one call to warm up."""
    samples: list[list[float]] = [[] for _ in functions]
    for function in functions:
        function()
    end = time.perf_counter() + _BUDGET_S
    while time.perf_counter() < end or min(map(len, samples)) < least:
        for function, times in zip(functions, samples, strict=True):
            turn_end = time.perf_counter() + _TURN_S
            while (start := time.perf_counter()) < turn_end:
                function()
                times.append(time.perf_counter() - start)
    return [1000 * median(times) for times in samples]


def peak_mb(function: Callable[[], object]) -> float:
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


def within(name: str, function: Callable[[], object], what: str, budget_ms: float) -> Benchmark:
    (ours_ms,) = race(function)
    return Benchmark(name, ours_ms, what, budget_ms, kind="budget", ours_mb=peak_mb(function))


def ragu(*arguments: object) -> str:
    """What the command line prints."""
    command = [sys.executable, "-m", "ragu_tools.cli", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RaguError(f"`ragu {arguments[0]}` failed: {(done.stderr or done.stdout)[-300:]}")
    return done.stdout
