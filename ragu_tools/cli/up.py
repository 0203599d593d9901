"""`ragu up`: the graph, without `ros2 launch`."""

import argparse
import signal
import sys
from typing import Any

from ragu_tools.cli.options import settings_from
from ragu_tools.cli.report import Report, printable
from ragu_tools.eval.statistics import wilson95
from ragu_tools.live import run_graph


def run(arguments: argparse.Namespace) -> Report:
    # A shell starts background jobs with SIGINT ignored; they must still end when told to.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    settings = settings_from(arguments, arguments.method)
    if settings.hardware:
        print("The arm is disarmed. Next: `ragu call enable`, `home` and `start`.", file=sys.stderr)
    live = run_graph(settings)
    episodes, successes = len(live.outcomes), sum(outcome.success for outcome in live.outcomes)
    data: dict[str, Any] = {
        "episodes": episodes,
        "successes": successes,
        "wilson95": wilson95(successes, episodes),
        "held": sum(outcome.held for outcome in live.outcomes),
        "tick_hz": float(live.figures.get("tick_hz", 0)),
        "ticks": int(live.figures.get("ticks", 0)),
        "missed_ticks": int(live.figures.get("missed_ticks", 0)),
        "commands": int(live.figures.get("commands", 0)),
    }
    text = (
        "{successes} of {episodes} episodes succeeded; control ran at {tick_hz:.1f} Hz and missed "
        "{missed_ticks} of {ticks} ticks"
    ).format(**data)
    if episodes and not data["commands"]:
        error = f"the arm never moved: {live.problem or 'no chunk reached control'}"
        print(f"ragu: {printable(error)}", file=sys.stderr)
        return Report({**data, "error": error}, text, exit_code=1)
    return Report(data, text)
