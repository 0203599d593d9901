"""The `ragu` command line. A command's module is imported only when it runs, to start quickly."""

import argparse
import contextlib
import importlib
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ragu_core.errors import RaguError
from ragu_tools.report import printable


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="ragu", description="Make a frozen robot policy work where it was not trained."
    )
    add_commands(parser)
    return execute(parser.parse_args(argv))


def execute(arguments: argparse.Namespace) -> int:
    try:
        # Standard output is for the result alone, whatever a library prints.
        with contextlib.redirect_stdout(sys.stderr):
            report = importlib.import_module(f"ragu_tools.commands.{arguments.module}").run(
                arguments
            )
    except RaguError as error:
        print(f"ragu: {printable(str(error))}", file=sys.stderr)
        if arguments.json:
            print(json.dumps({"error": str(error)}))
        return error.exit_code
    except KeyboardInterrupt:
        return 130
    print(json.dumps(report.data) if arguments.json else report.text)
    return report.exit_code


def add_commands(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    demo = _command(commands, "demo", "run the task unguided, then guided, and save a video")
    demo.add_argument("--seed", type=int, default=0)
    demo.add_argument("-o", "--output", type=Path, default=Path("out/demo.mp4"), help="MP4 or GIF")

    up = _command(commands, "up", "run the graph, in simulation")
    up.add_argument("robot", help="franka or aloha")
    up.add_argument("--scene", help="the simulated task, if not the robot's usual one")
    up.add_argument("--task", metavar="TEXT", help="what to do, in words")
    up.add_argument("--method", help="a file of config/methods, such as base or ragu-paper")
    up.add_argument(
        "--episodes", type=_between(1, 10**6), metavar="N", help="default: until Ctrl-C"
    )
    _add_settings(up)

    say = _command(commands, "say", "give the running arm one piece of feedback")
    say.add_argument("text", nargs="+", help='such as "too left" or "up 2 cm"')
    say.add_argument("--dry-run", action="store_true", help="only print what it means")

    pool = commands.add_parser("pool", help="build or inspect a pool of demonstrations")
    pool_commands = pool.add_subparsers(required=True, metavar="COMMAND")
    build = _command(pool_commands, "build", "filter a data set into a pool", "pool_build")
    build.add_argument("source", help="a data set's folder or file, or metaworld:TASK")
    build.add_argument("--category", default="pick-and-place", metavar="NAME")
    build.add_argument("-o", "--output", type=Path, required=True, metavar="FILE")
    build.add_argument("--demos", type=_between(1, 10_000), default=100, metavar="N")
    build.add_argument("--robot", help="the robot that made it, if it holds joints and not poses")
    build.add_argument("--keyword", action="append", default=[], help="another word that counts")
    build.add_argument(
        "--unlabelled", action="store_true", help="keep episodes with no instruction"
    )
    build.add_argument(
        "--reference", type=int, metavar="EPISODE", help="prune by DTW from this one"
    )
    show = _command(pool_commands, "show", "list what was kept and skipped", "pool_show")
    show.add_argument("file")
    show.add_argument("--plot", type=Path, metavar="FILE", help="also draw it as PNG, SVG or PDF")

    evaluate = _command(commands, "eval", "paired rollouts, with no ROS", "evaluate")
    evaluate.add_argument("scene", metavar="TASK", help="such as franka/banana-in-bowl")
    evaluate.add_argument("--method", metavar="A,B", help="default: base, and ours for that task")
    evaluate.add_argument("--episodes", type=_between(1, 10**6), default=50, metavar="N")
    evaluate.add_argument(
        "--delay-ms", type=_between(0, 10_000), default=50, metavar="MS", help="inference time"
    )
    evaluate.add_argument("--jobs", type=_between(1, 256), metavar="N", help="default: all cores")
    evaluate.add_argument(
        "--feedback",
        choices=("honest", "withheld", "shuffled"),
        default="honest",
        help="shuffled: the operator says what they said in another episode",
    )
    evaluate.add_argument("--wrong-words", type=_between(0, 100), default=0, metavar="PERCENT")
    _add_settings(evaluate)

    train = commands.add_parser("train", help="make a weights file")
    train_commands = train.add_subparsers(required=True, metavar="WHAT")
    policy = _command(train_commands, "policy", "a policy, from scripted demos", "train_policy")
    policy.add_argument("scene", metavar="TASK", nargs="?", default="franka/banana-in-bowl")
    policy.add_argument("--no-joint-noise", action="store_true", help="ACT only")
    _add_training(policy)

    orpa = _command(
        train_commands, "orpa", "the learned residual, from perturbed demos", "train_orpa"
    )
    orpa.add_argument("target", metavar="TASK|ROBOT", help="such as aloha/insertion")
    orpa.add_argument("--data", type=Path, metavar="PATH", help="recorded episodes; no simulator")
    orpa.add_argument("--perturb", choices=("actions", "observations"), default="observations")
    _add_training(orpa)

    gain = _command(train_commands, "gain", "fit policy.tracking_gain to a recording", "train_gain")
    gain.add_argument("data", type=Path, help="a LeRobot data set with DROID's columns")

    serve = _command(commands, "serve", "host a guided policy on a websocket, with no ROS")
    serve.add_argument("checkpoint", metavar="POLICY", help="as for policy.checkpoint")
    serve.add_argument("--robot", help="default: franka")
    serve.add_argument("--host", default="127.0.0.1", help="there is no authentication")
    serve.add_argument("--port", type=_between(0, 65535), default=8000)
    _add_configuration(serve)

    bench = _command(commands, "bench", "time ragu beside its peers")
    bench.add_argument("name", nargs="?", help="default: all")


def _command(commands: Any, name: str, help: str, module: str = "") -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=help, description=help)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(module=module or name)
    return parser


def _add_settings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, metavar="S", help="of the first episode")
    parser.add_argument("--shift", metavar="NAME", help="what differs from the policy's training")
    parser.add_argument("--pool", metavar="FILE", help="default: Meta-World's Sawyer")
    _add_configuration(parser)


def _add_configuration(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, metavar="FILE", help="a YAML file of settings")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="one setting"
    )


def _add_training(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="PATH")
    same = "default: as for the bundled weights"
    parser.add_argument("--episodes", type=_between(1, 20_000), metavar="N", help=same)
    parser.add_argument("--steps", type=_between(1, 10**7), metavar="N", help=same)
    parser.add_argument("--seed", type=_between(0, 10**6), default=0, metavar="S")


def _between(low: int, high: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not (text.isdecimal() and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {low} to {high}")
        return int(text)

    return whole_number


if __name__ == "__main__":
    sys.exit(main())
