"""`ragu up`: the graph, without `ros2 launch`."""

import argparse
import signal
import sys
from typing import Any

from ragu_tools.cli.options import ROBOTS, add_flag, add_run, add_settings, between, settings_from
from ragu_tools.cli.report import Report, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("robot", help=ROBOTS)
    parser.add_argument("--scene", help="the simulated task, if not the robot's usual one")
    parser.add_argument(
        "--episodes", type=between(1, 10**6), metavar="N", help="default: until Ctrl-C"
    )
    parser.add_argument("--record", metavar="BAG", help="write a rosbag2 to this new folder")
    add_flag(parser, "--console", "serve the operator's console on 127.0.0.1")
    add_flag(
        parser, "--use-sim-time", "run no driver, and follow a bag that is played with a clock"
    )
    add_flag(parser, "--hardware", "drive a real arm, after `ragu call enable`")
    add_run(parser)
    add_settings(parser)


def run(arguments: argparse.Namespace) -> Report:
    from ragu_tools.eval.statistics import wilson95
    from ragu_tools.live import run_graph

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
