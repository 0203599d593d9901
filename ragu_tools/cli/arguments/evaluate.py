"""The options of `ragu eval`."""

from pathlib import Path
from typing import Any

from ragu_tools.cli.arguments.common import add_settings, between, command


def add(commands: Any) -> None:
    evaluate = command(commands, "eval", "paired rollouts, with no ROS", "evaluate")
    evaluate.add_argument("scene", nargs="?", metavar="TASK", help="such as franka/banana-in-bowl")
    evaluate.add_argument("--method", metavar="A,B", help="default: base, and ours for that task")
    evaluate.add_argument("--episodes", type=between(1, 10**6), metavar="N", help="default: 50")
    evaluate.add_argument(
        "--delay-ms", type=between(0, 10_000), metavar="MS", help="inference time; default: 50"
    )
    evaluate.add_argument("--jobs", type=between(1, 256), metavar="N", help="default: all cores")
    evaluate.add_argument(
        "--feedback",
        choices=("honest", "withheld", "shuffled"),
        help="shuffled: the operator says what they said in another episode",
    )
    evaluate.add_argument("--wrong-words", type=between(0, 100), metavar="PERCENT")
    evaluate.add_argument(
        "--ray", metavar="ADDRESS", help="spread over this Ray cluster; `local` starts one here"
    )
    add_settings(evaluate)
    suites = evaluate.add_argument_group(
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
