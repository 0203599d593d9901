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
from ragu_tools.statistics import paired_difference95, wilson95
from ragu_tools.workers import map_seeds


def run(arguments: argparse.Namespace) -> Report:
    usual = "base,ragu" if settings_from(arguments, None).guidance.enabled else "base,orpa"
    asked = usual if arguments.method is None else arguments.method
    names = list(dict.fromkeys(filter(None, map(str.strip, asked.split(",")))))
    if not names:
        raise InputError("--method names no method")
    methods = [settings_from(arguments, name) for name in names]
    for settings in methods:
        preflight.check(settings)
        if settings.guidance.enabled:
            open_pool(settings.retrieval.pool)  # generated once, not by every worker

    from ragu_tools.evaluation import Conditions, evaluator

    sim = methods[0].sim
    conditions = Conditions(
        arguments.delay_ms / 1000, arguments.feedback, arguments.wrong_words / 100
    )
    seeds = range(sim.seed, sim.seed + sim.episodes)
    by_seed = map_seeds(partial(evaluator, methods, conditions), seeds, sim.scene, arguments.jobs)
    by_method = list(zip(*by_seed, strict=True))
    results = [_result(*entry) for entry in zip(names, methods, by_method, strict=True)]
    for at in range(1, len(results)):
        this, previous = ([outcome.success for outcome in by_method[i]] for i in (at, at - 1))
        results[at]["over_previous95"] = paired_difference95(this, previous)
    return Report({"results": results}, _text(results))


def _result(method: str, settings: Settings, outcomes: Any) -> dict[str, Any]:
    successes, held = (sum(getattr(o, name) for o in outcomes) for name in ("success", "held"))
    return {
        "task": settings.sim.scene,
        "method": method,
        "shift": settings.sim.shift,
        "episodes": len(outcomes),
        "successes": successes,
        "wilson95": wilson95(successes, len(outcomes)),
        "held": held,
        "held_wilson95": wilson95(held, len(outcomes)),
        "mean_words": mean(len(outcome.transcript) for outcome in outcomes),
        "over_previous95": None,
        "failed_seeds": [settings.sim.seed + at for at, o in enumerate(outcomes) if not o.success],
        "faults": Counter(outcome.fault for outcome in outcomes if outcome.fault),
    }


def _text(results: list[dict[str, Any]]) -> str:
    headings = (
        "method",
        "shift",
        "successes",
        "rate",
        "Wilson 95%",
        "held",
        "words",
        "over previous",
    )
    rows = [
        (
            result["method"],
            result["shift"],
            f"{result['successes']}/{result['episodes']}",
            f"{result['successes'] / result['episodes']:.1%}",
            "{:.1%} to {:.1%}".format(*result["wilson95"]),
            result["held"],
            f"{result['mean_words']:.2f}",
            " to ".join(f"{end:+.1%}" for end in result["over_previous95"] or ()),
        )
        for result in results
    ]
    faults = [
        printable(f"{result['method']}: the arm stayed still in {count} episodes: {fault}")
        for result in results
        for fault, count in result["faults"].items()
    ]
    return "\n".join([table(headings, rows), *faults])
