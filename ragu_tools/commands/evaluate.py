"""`ragu eval`: success rates of several methods on the same episodes."""

import argparse
from collections import Counter
from functools import partial
from statistics import mean
from typing import Any

from ragu_core.errors import InputError
from ragu_core.settings import Settings
from ragu_nodes import preflight
from ragu_sim.pools import open_pool
from ragu_tools.options import settings_from
from ragu_tools.report import Report, printable, table
from ragu_tools.statistics import wilson95
from ragu_tools.workers import map_seeds


def run(arguments: argparse.Namespace) -> Report:
    names = list(dict.fromkeys(filter(None, map(str.strip, arguments.method.split(",")))))
    if not names:
        raise InputError("--method names no method")
    methods = [settings_from(arguments, name) for name in names]
    for settings in methods:
        preflight.check(settings)
        if settings.guidance.enabled:
            open_pool(settings.retrieval.pool)  # generated once, not by every worker

    from ragu_tools.evaluation import evaluator

    sim = methods[0].sim
    make_worker = partial(evaluator, methods, arguments.delay_ms / 1000)
    seeds = range(sim.seed, sim.seed + sim.episodes)
    by_method = zip(*map_seeds(make_worker, seeds, sim.scene, arguments.jobs), strict=True)
    results = [_result(*entry) for entry in zip(names, methods, by_method, strict=True)]
    rows = [
        (
            result["method"],
            result["shift"],
            f"{result['successes']}/{result['episodes']}",
            f"{result['successes'] / result['episodes']:.1%}",
            "{:.1%} to {:.1%}".format(*result["wilson95"]),
        )
        for result in results
    ]
    lines = [table(("method", "shift", "successes", "rate", "Wilson 95%"), rows)]
    lines += [
        printable(f"{result['method']}: the arm stayed still in {count} episodes: {fault}")
        for result in results
        for fault, count in result["faults"].items()
    ]
    return Report({"results": results}, "\n".join(lines))


def _result(method: str, settings: Settings, outcomes: Any) -> dict[str, Any]:
    durations = [outcome.duration_s for outcome in outcomes if outcome.success]
    return {
        "task": settings.sim.scene,
        "method": method,
        "shift": settings.sim.shift,
        "episodes": len(outcomes),
        "successes": len(durations),
        "wilson95": wilson95(len(durations), len(outcomes)),
        "mean_success_s": mean(durations) if durations else None,
        "failed_seeds": [settings.sim.seed + at for at, o in enumerate(outcomes) if not o.success],
        "faults": Counter(outcome.fault for outcome in outcomes if outcome.fault),
    }
