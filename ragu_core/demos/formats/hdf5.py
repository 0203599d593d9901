"""Reading raw DROID (trajectory.h5, with its annotation file) and ACT's HDF5 episodes."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from ragu_core.arrays import Floats
from ragu_core.demos.recording import (
    Recording,
    Track,
    droid_tracks,
    joint_tracks,
    state_codec,
    state_tracks,
)
from ragu_core.errors import InputError, reading
from ragu_core.policies.actions.space import ActionSpace
from ragu_core.robot.description import Robot

_DROID_STATE = "observation/robot_state"


def raw_droid_recordings(root: Path, files: list[Path]) -> Iterator[Recording]:
    """Episodes are numbered in the order of their paths."""
    annotations: dict[str, dict[str, str]] = {}
    for path in sorted(root.glob("*annotations*.json")):
        with reading(path):
            annotations |= json.loads(path.read_bytes())
    for episode, file in enumerate(files):
        metadata = next(file.parent.glob("metadata_*.json"), None)
        labels = annotations.get(metadata.stem.removeprefix("metadata_"), {}) if metadata else {}
        instruction = str(labels.get("language_instruction1") or "") if annotations else None
        failed = "failure" in file.relative_to(root).parts
        yield Recording(episode, instruction, partial(_droid_tracks, file, not failed))


def act_recordings(
    files: list[Path], robot: Robot, space: ActionSpace | None = None
) -> Iterator[Recording]:
    """Episodes are numbered by their names, as in episode_12.hdf5."""
    codec = state_codec(space, robot) if space else None

    def tracks(file: Path) -> list[Track]:
        if codec:
            return state_tracks(codec, _array(file, "observations/qpos", codec.state_columns.width))
        return joint_tracks(robot, _array(file, "observations/qpos", len(robot.home)))

    numbers = [re.findall(r"\d+", file.stem) for file in files]
    episodes = [int(found[-1]) if found else at for at, found in enumerate(numbers)]
    for episode, file in sorted(zip(episodes, files, strict=True)):
        yield Recording(episode, None, partial(tracks, file))


def _droid_tracks(file: Path, succeeded: bool) -> list[Track]:
    flange = _array(file, f"{_DROID_STATE}/cartesian_position", 6)
    closure = _array(file, f"{_DROID_STATE}/gripper_position", 1)[:, 0]
    if len(flange) != len(closure):
        raise InputError(f"{file}: the pose and the gripper have different lengths")
    return droid_tracks(flange, closure, succeeded)


def _array(file: Path, key: str, width: int) -> Floats:
    with reading(file), h5py.File(file) as opened:
        if key not in opened:
            raise InputError(f"{file} has no data set {key}")
        values = np.asarray(opened[key], float)
    if values.size != len(values) * width:
        raise InputError(f"{file}: {key} must hold {width} numbers in every row")
    return values.reshape(len(values), width)
