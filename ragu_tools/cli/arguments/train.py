"""The options of `ragu train`."""

import argparse
from pathlib import Path
from typing import Any

from ragu_tools.cli.arguments.common import between, command

_FRANKA_TASKS = [
    f"franka/{name}"
    for name in ("banana-in-bowl", "shelf-to-plate", "open-drawer", "close-microwave", "wipe-table")
]


def add(commands: Any) -> None:
    train = commands.add_parser("train", help="make a weights file")
    train_commands = train.add_subparsers(required=True, metavar="WHAT")
    policy = command(train_commands, "policy", "a policy, from scripted demos", "train_policy")
    policy.add_argument("scenes", metavar="TASK", nargs="*", default=_FRANKA_TASKS)
    policy.add_argument("--kind", choices=("flow", "act"), help="default: act for ALOHA, else flow")
    for name, default, low, high in (
        ("--rows", 16, 2, 200),
        ("--denoising-steps", 10, 1, 100),
        ("--width", 384, 64, 1024),
        ("--batch", 256, 2, 16384),
    ):
        words = f"flow only; default: {default}"
        policy.add_argument(name, type=between(low, high), default=default, metavar="N", help=words)
    policy.add_argument("--cameras", metavar="A,B", help="flow only; default: all of the task's")
    policy.add_argument("--no-joint-noise", action="store_true", help="ACT only")
    _add_training(policy)

    orpa = command(
        train_commands, "orpa", "the learned residual, from perturbed demos", "train_orpa"
    )
    orpa.add_argument("target", metavar="TASK|ROBOT", help="such as aloha/insertion")
    orpa.add_argument("--data", type=Path, metavar="PATH", help="recorded episodes; no simulator")
    orpa.add_argument("--perturb", choices=("actions", "observations"), default="observations")
    _add_training(orpa)

    gain = command(train_commands, "gain", "fit policy.tracking_gain to a recording", "train_gain")
    gain.add_argument("data", type=Path, help="a LeRobot data set with DROID's columns")


def _add_training(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="PATH")
    same = "default: a few minutes' worth"
    parser.add_argument("--episodes", type=between(1, 50_000), metavar="N", help=same)
    parser.add_argument("--steps", type=between(1, 10**7), metavar="N", help=same)
    parser.add_argument("--seed", type=between(0, 10**6), default=0, metavar="S")
