"""`ragu eval`: success rates of several methods on the same episodes."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from ragu_core.errors import InputError
from ragu_tools.cli.options import add_settings, between, settings_from
from ragu_tools.cli.report import Report, printable, table

_EPISODES = 50


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scene", nargs="?", metavar="TASK", help="such as franka/banana-in-bowl")
    parser.add_argument("--method", metavar="A,B", help="default: base, and ours for that task")
    parser.add_argument("--episodes", type=between(1, 10**6), metavar="N", help="default: 50")
    parser.add_argument(
        "--delay-ms", type=between(0, 10_000), metavar="MS", help="inference time; default: 50"
    )
    parser.add_argument("--jobs", type=between(1, 256), metavar="N", help="default: all cores")
    parser.add_argument(
        "--feedback",
        choices=("honest", "withheld", "shuffled"),
        help="shuffled: the operator says what they said in another episode",
    )
    parser.add_argument("--wrong-words", type=between(0, 100), metavar="PERCENT")
    parser.add_argument(
        "--ray", metavar="ADDRESS", help="spread over this Ray cluster; `local` starts one here"
    )
    parser.add_argument("--checkpoint", metavar="POLICY", help="as for policy.checkpoint")
    add_settings(parser)
    suites = parser.add_argument_group(
        "suites", "With --suite, TASK, --method and --shift pick among the suite's cells."
    )
    suites.add_argument(
        "--suite", nargs="?", const="main", metavar="NAME", help="or a YAML file; default: main"
    )
    suites.add_argument(
        "-o", "--output", type=Path, metavar="FOLDER", help="default: out/suites/NAME"
    )
    suites.add_argument(
        "--videos", type=between(0, 200), metavar="N", help="failures to film; default: 12"
    )
    suites.add_argument(
        "--reuse", action="store_true", help="count episodes run by other code or weights too"
    )
    suites.add_argument(
        "--report-only", action="store_true", help="report on the episodes run so far"
    )


def run(arguments: argparse.Namespace) -> Report:
    names = None
    if arguments.method is not None:
        names = list(dict.fromkeys(filter(None, map(str.strip, arguments.method.split(",")))))
        if not names:
            raise InputError("--method names no method")
    if arguments.suite is not None:
        from ragu_tools.eval.suites.running import run_suite

        return run_suite(arguments, names)
    if not arguments.scene:
        raise InputError("name a task, such as franka/banana-in-bowl, or give --suite")
    for option in ("output", "videos", "reuse", "report_only"):
        if getattr(arguments, option) not in (None, False):
            raise InputError(f"--{option.replace('_', '-')} needs --suite")
    return _one_task(arguments, names)


def _one_task(arguments: argparse.Namespace, names: list[str] | None) -> Report:
    from ragu_tools.eval.jobs import Conditions, Job, prepare
    from ragu_tools.eval.outcome import summary
    from ragu_tools.eval.statistics import paired_difference95
    from ragu_tools.eval.workers import spread

    ours = "ragu" if settings_from(arguments, None).guidance.enabled else "orpa"
    names = names or ["base", ours]
    methods = [settings_from(arguments, name) for name in names]
    for settings in methods:
        prepare(settings)

    from ragu_tools.eval.evaluation import evaluator

    given = {name: getattr(arguments, name) for name in vars(Conditions())}
    conditions = replace(Conditions(), **{k: v for k, v in given.items() if v is not None})
    sim = methods[0].sim
    seeds = range(sim.seed, sim.seed + (arguments.episodes or _EPISODES))
    trials = tuple((settings, conditions) for settings in methods)
    jobs = [Job(trials, seed) for seed in seeds]
    by_seed = spread(evaluator, jobs, sim.scene, arguments.jobs, arguments.ray)
    by_method = list(zip(*by_seed, strict=True))
    results = [
        {"task": sim.scene, "method": name, "shift": sim.shift, "over_previous95": None}
        | summary(list(zip(seeds, outcomes, strict=True)))
        for name, outcomes in zip(names, by_method, strict=True)
    ]
    for at in range(1, len(results)):
        this, previous = ([outcome.success for outcome in by_method[i]] for i in (at, at - 1))
        results[at]["over_previous95"] = paired_difference95(this, previous)
    for result in results:
        del result["inference_ms"]  # so that the same seeds print the same result
    return Report({"results": results}, _text(results))


def _text(results: list[dict[str, Any]]) -> str:
    headings = (
        "method",
        "shift",
        "successes",
        "rate",
        "Wilson 95%",
        "progress",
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
            f"{result['progress']:.0f}",
            result["held"],
            f"{result['mean_words']:.2f}",
            " to ".join(f"{end:+.1%}" for end in result["over_previous95"] or ()),
        )
        for result in results
    ]
    faults = [
        printable(f"{result['method']}: in {count} episodes: {fault}")
        for result in results
        for fault, count in result["faults"].items()
    ]
    stops = [
        printable(f"{result['method']}: the arm was stopped in {count} episodes: {cause}")
        for result in results
        for cause, count in result["stop_causes"].items()
    ]
    return "\n".join([table(headings, rows), *faults, *stops])
