"""Options that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any


def command(commands: Any, name: str, help: str, module: str = "") -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=help, description=help)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(module=module or name)
    return parser


def add_settings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, metavar="S", help="of the first episode")
    parser.add_argument("--shift", metavar="NAME", help="what differs from the policy's training")
    parser.add_argument("--pool", metavar="FILE", help="default: Meta-World's Sawyer")
    add_configuration(parser)


def add_configuration(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, metavar="FILE", help="a YAML file of settings")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="one setting"
    )


def between(low: int, high: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not (text.isdecimal() and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {low} to {high}")
        return int(text)

    return whole_number
