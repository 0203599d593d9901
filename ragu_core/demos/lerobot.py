"""Reading LeRobot v3.0 data sets: only the few columns needed, and never the video."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.spatial.transform import Rotation

from ragu_core.demos.recording import Recording, Track
from ragu_core.demos.tables import numbers, read_table
from ragu_core.errors import InputError, one_line
from ragu_core.robot.description import Robot
from ragu_core.robot.kinematics import Kinematics

_DROID_POSE = "observation.state.cartesian_position"
_DROID_GRIPPER = "observation.state.gripper_position"
_DROID_FLANGE_TO_FINGERTIPS_M = 0.16
_STATE = "observation.state"
_SUCCESS = "is_episode_successful"


class LeRobotSource:
    """DROID's columns, or `observation.state` as the joint vector of `robot`."""

    def __init__(self, root: Path, robot: Robot | None = None) -> None:
        self._root = root
        self._kinematics = Kinematics(robot) if robot else None
        info = _read_info(root)
        self._data_path: str = info["data_path"]
        needed = [_STATE] if robot else [_DROID_POSE, _DROID_GRIPPER]
        if missing := [name for name in needed if name not in info["features"]]:
            hint = "" if robot else f"; to read {_STATE} as a robot's joints, add --robot"
            raise InputError(f"{root} has no column {missing[0]}{hint}")
        self._columns = ["episode_index", *needed, *({_SUCCESS} & set(info["features"]))]
        self._open: tuple[Path, pa.Table] | None = None

    def __iter__(self) -> Iterator[Recording]:
        files = sorted(self._root.glob("meta/episodes/*/*.parquet"))
        if not files:
            raise InputError(f"{self._root} has no episode list under meta/episodes")
        for file in files:
            table = read_table(
                file, ["episode_index", "tasks", "data/chunk_index", "data/file_index"]
            )
            for episode, tasks, chunk, number in zip(*table.to_pydict().values(), strict=True):
                instruction = next((task for task in tasks or () if task and task.strip()), "")
                yield Recording(episode, instruction, partial(self._track, episode, chunk, number))

    def _track(self, episode: int, chunk: int, number: int) -> Track:
        try:
            file = self._root / self._data_path.format(chunk_index=chunk, file_index=number)
        except (LookupError, ValueError, TypeError, AttributeError) as error:
            raise InputError(f"{self._root}/meta/info.json: data_path is not usable") from error
        if not self._open or self._open[0] != file:
            self._open = file, read_table(file, self._columns)
        table = self._open[1]
        rows = table.filter(pc.equal(table["episode_index"], episode))
        column = partial(numbers, file, rows)
        succeeded = _SUCCESS not in self._columns or bool(column(_SUCCESS, 1).all())
        if self._kinematics:
            robot = self._kinematics.robot
            joints = column(_STATE, len(robot.joint_names))
            tips = np.reshape([self._kinematics.tool_position(row) for row in joints], (-1, 3))
            return Track(tips, joints[:, robot.arms[0].gripper_index], succeeded)
        flange = column(_DROID_POSE, 6)
        forward = Rotation.from_euler("xyz", np.nan_to_num(flange[:, 3:])).as_matrix()[:, :, 2]
        forward[~np.isfinite(flange).all(axis=1)] = np.nan
        tips = flange[:, :3] + _DROID_FLANGE_TO_FINGERTIPS_M * forward
        return Track(tips, 1 - column(_DROID_GRIPPER, 1)[:, 0], succeeded)


def _read_info(root: Path) -> dict[str, Any]:
    file = root / "meta" / "info.json"
    if not file.is_file():
        cause = "it has no meta/info.json" if root.is_dir() else "it is not a folder"
        raise InputError(f"{root} is not a LeRobot data set: {cause}")
    try:
        info = json.loads(file.read_bytes())
        version, _, _ = info["codebase_version"], info["data_path"], info["features"].keys()
    except KeyError as error:
        raise InputError(f"{file} has no key {error}") from error
    except (OSError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"cannot read {file}: {one_line(error)}") from error
    if version != "v3.0":
        raise InputError(f"{root} is LeRobot {version}; ragu reads v3.0, which LeRobot converts to")
    return info
