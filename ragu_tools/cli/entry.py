"""The `ragu` command line. A command's module is imported only when it runs, to start quickly."""

import argparse
import contextlib
import importlib
import json
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from ragu_core.errors import RaguError, not_installed
from ragu_core.files import NO_ROOM
from ragu_tools.cli.arguments import evaluate, graph, train
from ragu_tools.cli.arguments.common import add_configuration, between, command
from ragu_tools.cli.overwriting import refuse_overwriting
from ragu_tools.cli.report import Report, printable


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="ragu", description="Make a frozen robot policy work where it was not trained."
    )
    add_commands(parser)
    return execute(parser.parse_args(argv))


def execute(arguments: argparse.Namespace) -> int:
    # Unwinding as for Ctrl-C removes scratch files and ends child processes.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        # Standard output is for the result alone, whatever a library prints.
        with contextlib.redirect_stdout(sys.stderr):
            report = _run(arguments)
    except RaguError as error:
        print(f"ragu: {printable(str(error))}", file=sys.stderr)
        if arguments.json:
            print(json.dumps({"error": str(error)}))
        return error.exit_code
    except KeyboardInterrupt:
        return 130
    finally:
        signal.signal(signal.SIGTERM, before or signal.SIG_DFL)
    try:
        print(json.dumps(report.data) if arguments.json else report.text, flush=True)
    except BrokenPipeError:  # as after `| head`; Python would flush again on its way out
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return report.exit_code


def _run(arguments: argparse.Namespace) -> Report:
    refuse_overwriting(arguments)
    try:
        return importlib.import_module(f"ragu_tools.cli.{arguments.module}").run(arguments)
    except ModuleNotFoundError as error:
        raise not_installed(error) from error
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise RaguError(f"cannot write {error.filename or 'a file'}: {error.strerror}") from error


def add_commands(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    demo = command(commands, "demo", "run the task unguided, then guided, and save a video")
    demo.add_argument("--seed", type=int, default=0)
    demo.add_argument("-o", "--output", type=Path, default=Path("out/demo.mp4"), help="MP4 or GIF")

    graph.add(commands)

    say = command(commands, "say", "give the running arm one piece of feedback")
    say.add_argument("text", nargs="+", help='such as "too left" or "up 2 cm"')
    say.add_argument("--dry-run", action="store_true", help="only print what it means")

    pool = commands.add_parser("pool", help="build or inspect a pool of demonstrations")
    pool_commands = pool.add_subparsers(required=True, metavar="COMMAND")
    build = command(pool_commands, "build", "filter a data set into a pool", "pool_build")
    build.add_argument("source", help="a data set's folder or file, or metaworld:TASK")
    build.add_argument("--category", default="pick-and-place", metavar="NAME")
    build.add_argument("-o", "--output", type=Path, required=True, metavar="FILE")
    build.add_argument("--demos", type=between(1, 10_000), default=100, metavar="N")
    build.add_argument("--robot", help="the robot that made it, if it holds joints and not poses")
    build.add_argument(
        "--topic", action="append", default=[], metavar="NAME=TOPIC", help="such as joints=/arm/q"
    )
    build.add_argument(
        "--gripper", choices=("open-high", "open-low"), help="open-low: the data has 1 for closed"
    )
    build.add_argument("--keyword", action="append", default=[], help="another word that counts")
    build.add_argument(
        "--unlabelled", action="store_true", help="keep episodes with no instruction"
    )
    build.add_argument(
        "--reference", type=int, metavar="EPISODE", help="prune by DTW from this one"
    )
    show = command(pool_commands, "show", "list what was kept and skipped", "pool_show")
    show.add_argument("file")
    show.add_argument("--plot", type=Path, metavar="FILE", help="also draw it as PNG, SVG or PDF")

    evaluate.add(commands)
    train.add(commands)

    serve = command(commands, "serve", "host a guided policy on a websocket, with no ROS")
    serve.add_argument("checkpoint", metavar="POLICY", help="as for policy.checkpoint")
    serve.add_argument("--robot", help="default: franka")
    serve.add_argument("--host", default="127.0.0.1", help="there is no authentication")
    serve.add_argument("--port", type=between(0, 65535), default=8000)
    add_configuration(serve)

    bench = command(commands, "bench", "time ragu beside its peers")
    bench.add_argument("name", nargs="?", help="default: all")
