"""What a data set's names and statistics say about its state."""

import json
import re
from pathlib import Path
from typing import Any

from ragu_core.errors import InputError, reading
from ragu_core.policies.actions.space import ActionSpace, load_space
from ragu_core.policies.training_data import Spread, in_shown_units, is_libero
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
            f"{origin} holds tool poses ({', '.join(names[:3])}, ...), not joints; say how "
            "they are written with --space, such as libero"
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


def shown_space(root: Path, robot: Robot | None) -> ActionSpace | None:
    """The space of a LeRobot data set whose statistics show that it is LIBERO's, or in degrees."""
    file = root / "meta" / "stats.json"
    if not file.is_file():
        return None
    with reading(file):
        statistics = dict(json.loads(file.read_bytes()))
        state, actions = (Spread.of(statistics.get(k, {})) for k in ("observation.state", "action"))
    if is_libero(state, actions):
        return load_space("libero")
    space = in_shown_units(ActionSpace(), state, robot) if robot else ActionSpace()
    # Degrees say nothing of the gripper, unless the arm is one whose range is known.
    return space if space.state.gripper != ActionSpace().state.gripper else None
