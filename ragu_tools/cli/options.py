"""From command-line options to settings."""

import argparse
from typing import Any

from ragu_core.configuration import shipped_names
from ragu_core.errors import InputError
from ragu_core.settings import Settings
from ragu_sim.configuration import configure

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


def settings_from(arguments: argparse.Namespace, method: str | None) -> Settings:
    return configure(changes_from(arguments), method=method, file=arguments.config)


def changes_from(arguments: argparse.Namespace) -> dict[str, Any]:
    """The single settings that the options name."""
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
