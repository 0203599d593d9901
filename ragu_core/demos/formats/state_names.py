"""What the names that a data set gives its state say about it."""

import re
from typing import Any

from ragu_core.errors import InputError
from ragu_core.robot.description import Robot


def listed_names(names: Any) -> list[str]:
    """LeRobot has written them as a list, as `{"motors": [...]}` and as `{name: index}`."""
    if isinstance(names, dict) and all(isinstance(at, int) for at in names.values()):
        return sorted(names, key=lambda name: names[name])
    if isinstance(names, dict):
        return listed_names(list(names.values()))
    if isinstance(names, list):
        return [name for inner in names for name in listed_names(inner)]
    return [names] if isinstance(names, str) else []


def refuse_poses(names: list[str], origin: str) -> None:
    axes = {word for name in names[:3] for word in re.findall(r"[a-z]+", name.lower())}
    if axes >= {"x", "y", "z"}:
        raise InputError(
            f"{origin} holds tool poses ({', '.join(names[:3])}, ...), not joints; write the "
            "fingertips' x, y, z and a gripper from 0 to 1 as CSV, and build from that"
        )


def joint_columns(names: list[str], robot: Robot, origin: str) -> list[int] | None:
    """Where each of the robot's joints is, if the names are its own. Otherwise its order holds."""
    plain = [name.casefold().removesuffix(".pos") for name in names]
    columns = []
    for at, joint in enumerate(robot.joint_names):
        name = joint.casefold()
        if name not in plain and robot.is_gripper[at] and robot.is_gripper.sum() == 1:
            name = "gripper"
        if name in plain:
            columns.append(plain.index(name))
    if len(columns) == len(robot.joint_names):
        return columns
    if len(plain) == len(robot.joint_names):
        for at, name in enumerate(plain):
            if "gripper" in name and not robot.is_gripper[at]:
                raise InputError(
                    f"{origin} has {names[at]} where {robot.name} has {robot.joint_names[at]}; "
                    "put the columns in the robot's order, or name them as its URDF does"
                )
    return None
