"""The `ragu` command line. A command's module is imported only when it runs, to start quickly."""

import argparse
import contextlib
import importlib
import json
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any

from ragu_core.errors import RaguError, not_installed
from ragu_core.files import NO_ROOM
from ragu_tools.cli.overwriting import refuse_overwriting
from ragu_tools.cli.report import Report, printable

_COMMANDS = {
    "demo": ("demo", "run the task unguided, then guided, and save a video"),
    "up": ("up", "run the graph; simulated unless --hardware"),
    "call": ("call", "call one of the running graph's services"),
    "doctor": ("doctor", "check the install, topics, calibration and checkpoint"),
    "look": ("look", "show what ragu makes of a task; nothing moves"),
    "replay": ("replay", "recompute the commands from a bag"),
    "export": ("export", "turn a recorded run into a LeRobot data set"),
    "say": ("say", "give the running arm one piece of feedback"),
    "pool": ("", "build or inspect a pool of demonstrations"),
    "pool build": ("pool_build", "filter a data set into a pool"),
    "pool show": ("pool_show", "list what was kept and skipped"),
    "eval": ("evaluate", "paired rollouts, with no ROS"),
    "train": ("", "make a weights file"),
    "train policy": ("train_policy", "a policy, from scripted demos"),
    "train orpa": ("train_orpa", "the learned residual, from perturbed demos"),
    "train gain": ("train_gain", "fit policy.tracking_gain to a recording"),
    "serve": ("serve", "host a guided policy on a websocket, with no ROS"),
    "bench": ("bench", "time ragu beside its peers"),
}
"""Each command's module in this folder, which has `add_arguments` and `run`, and its help.
One with no module only groups others."""


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="ragu", description="Make a frozen robot policy work where it was not trained."
    )
    add_commands(parser)
    try:
        arguments = parser.parse_args(argv)
    except KeyboardInterrupt:  # while the command's module was being imported
        return 130
    return execute(arguments)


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
        return importlib.import_module(arguments.module).run(arguments)
    except ModuleNotFoundError as error:
        raise not_installed(error) from error
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise RaguError(f"cannot write {error.filename or 'a file'}: {error.strerror}") from error


def add_commands(parser: argparse.ArgumentParser) -> None:
    top = parser.add_subparsers(required=True, metavar="COMMAND", parser_class=_CommandParser)
    groups = {"": top}
    for name, (module, help) in _COMMANDS.items():
        group, _, word = name.rpartition(" ")
        command = groups[group].add_parser(word, help=help, description=help)
        if module:
            command.add_argument("--json", action="store_true", help="print one JSON object")
            command.set_defaults(module=f"ragu_tools.cli.{module}")
        else:
            groups[name] = command.add_subparsers(required=True, metavar="COMMAND")


class _CommandParser(argparse.ArgumentParser):
    """Asks a command's module for its arguments only once that command has been chosen."""

    _has_arguments = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if (name := self.get_default("module")) and not self._has_arguments:
            try:
                with contextlib.redirect_stdout(sys.stderr):
                    module = importlib.import_module(name)
            except ModuleNotFoundError:
                # Running the command says what to install, whatever its arguments were.
                return super().parse_known_args(args, namespace)[0], []
            module.add_arguments(self)
            self._has_arguments = True
        return super().parse_known_args(args, namespace)
