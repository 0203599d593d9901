"""Reading LeRobot v2.1 and v3.0 data sets: only the few columns needed, and never the video."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ragu_core.demos.recording import Recording, Track, droid_tracks, joint_tracks
from ragu_core.demos.tables import Episodes, numbers, read_table
from ragu_core.errors import InputError, reading, unknown
from ragu_core.robot.description import Robot

_DROID_POSE = "observation.state.cartesian_position"
_DROID_GRIPPER = "observation.state.gripper_position"
_STATE = "observation.state"
_SUCCESS = "is_episode_successful"


class LeRobotSource:
    """DROID's columns, or `observation.state` as the joint vector of `robot`."""

    def __init__(self, root: Path, robot: Robot | None = None) -> None:
        self._root, self._robot = root, robot
        with reading(root / "meta" / "info.json") as file:
            self._info = json.loads(file.read_bytes())
            version, features = self._info["codebase_version"], set(self._info["features"])
        self._listings = {
            "v2.0": self._listing_v2,
            "v2.1": self._listing_v2,
            "v3.0": self._listing_v3,
        }
        if str(version) not in self._listings:
            raise unknown(f"LeRobot version in {root}:", str(version), self._listings)
        needed = [_STATE] if robot else [_DROID_POSE, _DROID_GRIPPER]
        if missing := [name for name in needed if name not in features]:
            hint = "" if robot else f"; to read {_STATE} as a robot's joints, add --robot"
            raise InputError(f"{root} has no column {missing[0]}{hint}")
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
            table = read_table(
                file, ["episode_index", "tasks", "data/chunk_index", "data/file_index"]
            )
            for episode, tasks, chunk, number in zip(*table.to_pydict().values(), strict=True):
                yield episode, tasks, {"chunk_index": chunk, "file_index": number}

    def _tracks(self, episode: int, place: dict[str, Any]) -> list[Track]:
        with reading(self._root / "meta" / "info.json"):
            file = self._root / self._info["data_path"].format(**place)
        if not self._open or self._open.file != file:
            self._open = None  # so that two files are never in memory together
            self._open = Episodes(file, self._columns)
        column = partial(numbers, file, self._open.rows(episode))
        succeeded = _SUCCESS not in self._columns or bool(column(_SUCCESS, 1).all())
        if self._robot:
            return joint_tracks(self._robot, column(_STATE, len(self._robot.home)), succeeded)
        return droid_tracks(column(_DROID_POSE, 6), column(_DROID_GRIPPER, 1)[:, 0], succeeded)
