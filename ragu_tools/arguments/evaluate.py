"""The options of `ragu eval`."""

from typing import Any

from ragu_tools.arguments.common import add_settings, between, command


def add(commands: Any) -> None:
    evaluate = command(commands, "eval", "paired rollouts, with no ROS", "evaluate")
    evaluate.add_argument("scene", metavar="TASK", help="such as franka/banana-in-bowl")
    evaluate.add_argument("--method", metavar="A,B", help="default: base, and ours for that task")
    evaluate.add_argument("--episodes", type=between(1, 10**6), default=50, metavar="N")
    evaluate.add_argument(
        "--delay-ms", type=between(0, 10_000), default=50, metavar="MS", help="inference time"
    )
    evaluate.add_argument("--jobs", type=between(1, 256), metavar="N", help="default: all cores")
    evaluate.add_argument(
        "--feedback",
        choices=("honest", "withheld", "shuffled"),
        default="honest",
        help="shuffled: the operator says what they said in another episode",
    )
    evaluate.add_argument("--wrong-words", type=between(0, 100), default=0, metavar="PERCENT")
    add_settings(evaluate)
