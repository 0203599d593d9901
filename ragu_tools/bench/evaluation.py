"""`ragu eval` on one core, start-up included, beside the time that its episodes stand for."""

import json
import time
from collections.abc import Iterator

from ragu_tools.bench.timing import SIZES, Benchmark, ragu

_EPISODES = 2


def run() -> Iterator[Benchmark]:
    for ending, times in SIZES:
        episodes, started = times * _EPISODES, time.perf_counter()
        printed = ragu(
            *("eval", "franka/banana-in-bowl", "--method=ragu", f"--episodes={episodes}"),
            *("--jobs=1", "--set=perception.detector=simulated", "--json"),
        )
        taken_ms = 1000 * (time.perf_counter() - started)
        real_ms = 1000 * episodes * json.loads(printed)["results"][0]["duration_s"]
        yield Benchmark(f"eval-cli{ending}", taken_ms, "real time", real_ms, kind="budget")
