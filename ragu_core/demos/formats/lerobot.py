"""Reading LeRobot v2.1 and v3.0 data sets: only the few columns needed, and never the video."""

import json
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ragu_core.demos.formats.state_names import (
    joint_columns,
    listed_names,
    refuse_poses,
    shown_space,
)
from ragu_core.demos.formats.tables import Episodes, column_names, numbers, read_table
from ragu_core.demos.recording import (
    Recording,
    Track,
    droid_tracks,
    joint_tracks,
    state_codec,
    state_tracks,
    unusable,
)
from ragu_core.errors import InputError, reading, unknown
from ragu_core.policies.actions.space import ActionSpace
from ragu_core.robot.description import Robot

_DROID_POSE = "observation.state.cartesian_position"
_DROID_GRIPPER = "observation.state.gripper_position"
_STATE = "observation.state"
_SUCCESS = "is_episode_successful"


class LeRobotSource:
    """Reads `observation.state` in `space`. With none it reads DROID's columns where there are
    any, and otherwise the state as its statistics show it, or as `robot`'s joint vector."""

    def __init__(
        self, root: Path, robot: Robot | None = None, space: ActionSpace | None = None
    ) -> None:
        self._root, self._robot = root, robot
        with reading(root / "meta" / "info.json") as file:
            self._info = json.loads(file.read_bytes())
            version, features = self._info["codebase_version"], set(self._info["features"])
            self._names = listed_names(self._info["features"].get(_STATE, {}).get("names"))
            self._width = int(np.prod(self._info["features"].get(_STATE, {}).get("shape", 0)))
        self._listings = {
            "v2.0": self._listing_v2,
            "v2.1": self._listing_v2,
            "v3.0": self._listing_v3,
        }
        if str(version) not in self._listings:
            raise unknown(f"LeRobot version in {root}:", str(version), self._listings)
        needed, self._order = [_DROID_POSE, _DROID_GRIPPER], None
        self._codec = None
        if features.issuperset(needed) and not space:
            self._robot = None  # DROID's state has 1 for a closed gripper, and no column says so
        elif _STATE not in features:
            raise InputError(f"{root} has neither {_STATE} nor DROID's {_DROID_POSE}")
        elif space := space or shown_space(root, robot):
            needed, self._codec = [_STATE], state_codec(space, robot)
            columns, origin = self._codec.state_columns, f"{_STATE} in {root}"
            if not space.state.is_tool and len(columns.used) == columns.width:
                # Where the data set names the robot's joints, its order holds.
                named = joint_columns(self._names, self._codec.robot, origin)
                self._order = [named[at] for at in columns.quantity_of] if named else None
        else:
            refuse_poses(self._names, f"{_STATE} in {root}")
            if not robot:
                raise InputError(
                    f"{root} has no column {_DROID_POSE}; to read {_STATE} as a robot's joints, "
                    "add --robot"
                )
            needed, self._order = [_STATE], joint_columns(self._names, robot, f"{_STATE} in {root}")
        self._unsearched = iter(sorted(root.glob("data/**/*.parquet")))
        self._located: dict[int, tuple[Path, int | None]] = {}
        self._columns = [*needed, *({_SUCCESS} & features)]
        self._open: Episodes | None = None

    def __iter__(self) -> Iterator[Recording]:
        for episode, tasks, place in self._listings[self._info["codebase_version"]]():
            instruction = next((task for task in tasks or () if task and task.strip()), "")
            yield Recording(episode, instruction, partial(self._tracks, episode, place))

    def _listing_v2(self) -> Iterator[tuple[int, list[str], dict[str, Any]]]:
        with reading(self._root / "meta" / "episodes.jsonl") as file:
            entries = [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]
            listed = [(int(entry["episode_index"]), list(entry["tasks"])) for entry in entries]
        for episode, tasks in listed:
            chunk = episode // self._info.get("chunks_size", 1000)
            yield episode, tasks, {"episode_chunk": chunk, "episode_index": episode}

    def _listing_v3(self) -> Iterator[tuple[int, list[str], dict[str, Any]]]:
        files = sorted(self._root.glob("meta/episodes/*/*.parquet"))
        if not files:
            raise InputError(f"{self._root} has no episode list under meta/episodes")
        for file in files:
            has_tasks = "tasks" in column_names(file)
            columns = ["episode_index", "data/chunk_index", "data/file_index"]
            for row in read_table(file, [*columns, "tasks"] if has_tasks else columns).to_pylist():
                episode, chunk, number = (row[name] for name in columns)
                tasks = row["tasks"] if has_tasks else self._tasks_by_index(episode)
                yield episode, tasks, {"chunk_index": chunk, "file_index": number}

    def _tasks_by_index(self, episode: int) -> list[str]:
        """Some v3.0 sets name an episode's task only by the `task_index` of its frames."""
        _, index = self._locate(episode) or (None, None)
        return [self._task_texts[index]] if index in self._task_texts else []

    @cached_property
    def _task_texts(self) -> dict[int | None, str]:
        file = self._root / "meta" / "tasks.parquet"
        text = "task" if "task" in column_names(file) else "__index_level_0__"
        table = read_table(file, ["task_index", text])
        return dict(zip(*table.to_pydict().values(), strict=True))

    def _locate(self, episode: int) -> tuple[Path, int | None] | None:
        """The data file that really holds the episode, and its first frame's `task_index`."""
        while episode not in self._located and (file := next(self._unsearched, None)):
            has_tasks = "task_index" in column_names(file)
            table = read_table(file, ["episode_index", *(["task_index"] if has_tasks else [])])
            indices = numbers(file, table, "episode_index", 1)[:, 0]
            for found, first in zip(*np.unique(indices, return_index=True), strict=True):
                task = table["task_index"][first].as_py() if has_tasks else None
                self._located.setdefault(int(found), (file, task))
        return self._located.get(episode)

    def _rows(self, file: Path, episode: int) -> pa.Table:
        if not self._open or self._open.file != file:
            self._open = None  # so that two files are never in memory together
            self._open = Episodes(file, self._columns)
        return self._open.rows(episode)

    def _tracks(self, episode: int, place: dict[str, Any]) -> list[Track]:
        with reading(self._root / "meta" / "info.json"):
            file = self._root / self._info["data_path"].format(**place)
        # LeRobot's converter from v2.1 has left episodes pointing at the wrong file.
        if not (file.exists() and len(self._rows(file, episode))):
            file, _ = self._locate(episode) or (file, None)
        if not len(rows := self._rows(file, episode)):
            return unusable("no data file has its rows")
        column = partial(numbers, file, rows)
        succeeded = _SUCCESS not in self._columns or bool(column(_SUCCESS, 1).all())
        if self._codec:
            columns = self._codec.state_columns
            is_wider = self._order or columns.layout.has_more
            states = column(_STATE, max(self._width, columns.width) if is_wider else columns.width)
            return state_tracks(self._codec, states[:, self._order or slice(None)], succeeded)
        if not self._robot:
            return droid_tracks(column(_DROID_POSE, 6), column(_DROID_GRIPPER, 1)[:, 0], succeeded)
        if self._order:
            joints = column(_STATE, len(self._names))[:, self._order]
        else:
            joints = column(_STATE, len(self._robot.home))
        return joint_tracks(self._robot, joints, succeeded)
