"""Understanding an operator's words, from Python and from the command line."""

from collections.abc import Iterator
from functools import partial

from orpa_core.language import understand
from ragu_tools.bench.timing import SIZES, Benchmark, race, ragu, within

_ANSWER_MS = 300.0


def run() -> Iterator[Benchmark]:
    for ending, times in SIZES:
        words = "a bit " * 2 * (times - 1) + "too far left"
        yield within(
            f"language{ending}", partial(understand, words), "a tenth of a 50 Hz tick", 2.0
        )
    ours_ms = race(
        partial(ragu, "--help"),
        partial(ragu, "say", "too left", "--dry-run"),
    )
    for name, time_ms in zip(("help-cli", "language-cli"), ours_ms, strict=True):
        yield Benchmark(name, time_ms, "a prompt answer", _ANSWER_MS, kind="budget")
