"""What `Runtime` adds to each step of a loop, with a policy that costs next to nothing."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ragu_core.policies.own_policy import FunctionPolicy, VelocityPolicy
from ragu_runtime.runtime import Objects, Runtime
from ragu_tools.bench.timing import Benchmark, race

_STEPS, _ROWS = 96, 32
_OBJECTS = {"cube": [0.2, 0.6, 0.02], "bin": [-0.1, 0.7, 0.02]}


def run() -> Iterator[Benchmark]:
    still = FunctionPolicy(lambda _: np.zeros((_ROWS, 4)), "metaworld")
    flow = VelocityPolicy(lambda chunk, time, _: -chunk / (1 - time), "metaworld", rows=_ROWS)
    budget_ms = 1000 * still.codec.period_s / 5
    for name, policy, objects in (
        ("runtime-unguided", still, None),
        ("runtime-corrected", still, _OBJECTS),
        ("runtime-flow", flow, _OBJECTS),
    ):
        (episode_ms,) = race(partial(_episode, Runtime(policy, keeps=False), objects))
        yield Benchmark(
            name, episode_ms / _STEPS, "a fifth of a step at 80 Hz", budget_ms, kind="budget"
        )


def _episode(runtime: Runtime, objects: Objects | None) -> None:
    runtime.reset("put the cube in the bin", objects)
    state = np.array([0.0, 0.6, 0.2, 1.0])
    for _ in range(_STEPS):
        state[:3] += 0.008 * runtime.step(state)[:3]
