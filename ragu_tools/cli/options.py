"""The options that several commands share, and the settings that they stand for."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ragu_core.errors import InputError

if TYPE_CHECKING:
    from ragu_core.settings import Settings

ROBOTS = "franka, aloha or gr1; with --hardware also panda, franka-robotiq or a YAML file"
_SETTING_OF = {
    "robot": "robot",
    "task": "task",
    "checkpoint": "policy.checkpoint",
    "scene": "sim.scene",
    "seed": "sim.seed",
    "shift": "sim.shift",
    "episodes": "sim.episodes",
    "pool": "retrieval.pool",
    "hardware": "hardware",
    "record": "record",
    "rig": "rig",
    "console": "console.enabled",
    "use_sim_time": "use_sim_time",
}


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


def add_run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--task", metavar="TEXT", help="what to do, in words; or a YAML file of steps"
    )
    parser.add_argument("--method", help="a file of config/methods, such as base or ragu-paper")
    parser.add_argument("--checkpoint", metavar="POLICY", help="as for policy.checkpoint")
    parser.add_argument("--rig", metavar="FILE", help="a YAML file of real cameras")


def add_flag(parser: argparse.ArgumentParser, name: str, help: str) -> None:
    """None when absent, so that a settings file can still set it."""
    parser.add_argument(name, action="store_const", const=True, help=help)


def add_training(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="PATH")
    same = "default: a few minutes' worth"
    parser.add_argument("--episodes", type=between(1, 50_000), metavar="N", help=same)
    parser.add_argument("--steps", type=between(1, 10**7), metavar="N", help=same)
    parser.add_argument("--seed", type=between(0, 10**6), default=0, metavar="S")


def settings_from(arguments: argparse.Namespace, method: str | None) -> "Settings":
    from ragu_sim.configuration import configure

    return configure(changes_from(arguments), method=method, file=arguments.config)


def changes_from(arguments: argparse.Namespace) -> dict[str, Any]:
    """The single settings that the options name."""
    from ragu_core.configuration import shipped_names

    changes = {}
    for item in arguments.set:
        key, equals, value = item.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, got {item!r}")
        changes[key.strip()] = value.strip()
    for option, key in _SETTING_OF.items():
        if (value := getattr(arguments, option, None)) is not None:
            changes[key] = value
    # "Task" is the word for a scene in `ragu eval`, so take a scene's name for what it is.
    for scene in shipped_names("scene"):
        if changes.get("task") in (scene, scene.partition("/")[2]):
            changes["sim.scene"] = scene
            del changes["task"]
    return changes
