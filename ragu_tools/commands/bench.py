"""`ragu bench`: ours beside its peer, on one core."""

import argparse
import importlib
import os
from dataclasses import asdict

from ragu_core.errors import unknown
from ragu_tools.report import Report, table

_NAMES = ("guidance", "prune", "residual", "control")


def run(arguments: argparse.Namespace) -> Report:
    if arguments.name and arguments.name not in _NAMES:
        raise unknown("benchmark", arguments.name, _NAMES)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    results = [
        result
        for name in ([arguments.name] if arguments.name else _NAMES)
        for result in importlib.import_module(f"ragu_tools.benchmarks.{name}").run()
    ]
    rows = [
        (
            result.name,
            f"{result.ours_ms:.3f}",
            result.peer,
            f"{result.peer_ms:.3f}",
            f"{result.peer_ms / result.ours_ms:.1f}x",
            "" if result.difference is None else f"{result.difference:.0e}",
        )
        for result in results
    ]
    text = table(("benchmark", "ours ms", "peer", "peer ms", "ratio", "results differ by"), rows)
    return Report({"benchmarks": [asdict(result) for result in results]}, text)
