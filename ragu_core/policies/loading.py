"""The policy that the settings name."""

import re
from pathlib import Path

from ragu_core.errors import InputError, one_line
from ragu_core.files import weights_path
from ragu_core.policies.flow_policy import FlowPolicy
from ragu_core.policies.interface import Policy
from ragu_core.policies.lerobot_policy import LeRobotPolicy
from ragu_core.policies.openpi_policy import OpenpiPolicy
from ragu_core.robot.description import Robot
from ragu_core.settings import PolicySettings


def load_policy(settings: PolicySettings, robot: Robot | None = None) -> Policy:
    """A file is one of ragu's flow policies; a folder or a hub name is a LeRobot checkpoint.

    A policy of tool poses needs no robot.
    """
    name = settings.checkpoint
    if match := re.fullmatch(r"openpi:([^:]+):(.+)", name):
        return OpenpiPolicy.load(match[1], Path(match[2]).expanduser(), settings, robot)
    path = weights_path(name)
    if (
        not path.exists()
        and re.fullmatch(r"[\w-]+/[\w.-]+", name)
        and path.suffix != ".safetensors"
    ):
        path = _download(name)
    if not name or not path.exists():
        raise InputError(f"no policy at {name!r}; set policy.checkpoint")
    if path.is_dir():
        return LeRobotPolicy.load(path, settings, robot)
    if not robot:
        raise InputError(f"{name} moves a robot's joints; name the robot")
    return FlowPolicy.load(path, robot, settings)


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        # No pattern for a pickle or for code.
        return Path(snapshot_download(name, allow_patterns=["*.json", "*.safetensors"]))
    except Exception as error:  # the hub's client and its transport each raise their own
        raise InputError(f"{name} is no folder here, nor on the hub: {one_line(error)}") from error
