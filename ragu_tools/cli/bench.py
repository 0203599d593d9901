"""`ragu bench`: ours beside its peer, on one core."""

import argparse
import importlib
import os
from dataclasses import asdict

import ragu_sim  # noqa: F401  (it picks the renderer, before one of our peers imports MuJoCo)
from ragu_core.errors import RaguError, not_installed, unknown
from ragu_core.startup import ONE_THREAD
from ragu_tools.cli.report import Report, printable, table
from ragu_tools.ros import has_ros

_NAMES = (
    *("guidance", "overhead", "prune", "candidates", "residual", "control", "language"),
    *("pool", "rlds", "runtime", "serve", "record", "evaluation", "live"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="default: all")


def run(arguments: argparse.Namespace) -> Report:
    if arguments.name and arguments.name not in _NAMES:
        raise unknown("benchmark", arguments.name, _NAMES)
    os.environ.update(ONE_THREAD)
    everything = [name for name in _NAMES if name != "live" or has_ros()]
    results, failed = [], {}
    for name in [arguments.name] if arguments.name else everything:
        try:
            results += importlib.import_module(f"ragu_tools.bench.{name}").run()
        except ModuleNotFoundError as error:
            failed[name] = str(not_installed(error))
        except RaguError as error:
            failed[name] = str(error)
    rows = [
        (
            result.name,
            f"{result.ours_ms:.3f}",
            "" if result.ours_mb is None else f"{result.ours_mb:.2f}",
            f"{result.kind}: {result.peer}",
            f"{result.peer_ms:.3f}",
            f"{result.peer_ms / result.ours_ms:.1f}x",
            "" if result.difference is None else f"{result.difference:.0e}",
        )
        for result in results
    ]
    text = table(
        ("benchmark", "ours ms", "MB", "beside", "its ms", "ratio", "results differ by"), rows
    )
    text += "".join(f"\n{name} did not run: {printable(why)}" for name, why in failed.items())
    data = {"benchmarks": [asdict(result) for result in results], "failed": failed}
    return Report(data, text, exit_code=int(bool(failed)))
