"""Telling a data set's format from its files. Each reader is imported only when it is needed."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ragu_core.demos.recording import Recording
from ragu_core.errors import InputError
from ragu_core.policies.actions.space import ActionSpace
from ragu_core.robot.description import Robot, load_robot


def open_data_set(
    source: str,
    robot: Robot | None = None,
    topics: Sequence[str] = (),
    space: ActionSpace | None = None,
) -> Iterable[Recording]:
    """`robot` is the one that made the recordings, for formats that hold joints and not poses.

    `topics` holds `NAME=TOPIC`, for bags. `space` says what the states mean, in LeRobot's
    format, ACT's or CSV; the other formats say that themselves.
    """
    path = Path(source).expanduser()
    if not path.exists():
        raise InputError(f"no file or folder at {path}")
    if (path / "meta" / "info.json").is_file():
        from ragu_core.demos.formats.lerobot import LeRobotSource

        return LeRobotSource(path, robot, space)
    everything = sorted(path.rglob("*")) if path.is_dir() else [path]

    def named(*patterns: str) -> list[Path]:
        visible = (file for file in everything if not file.name.startswith("."))
        return [file for file in visible if any(map(Path(file.name.lower()).match, patterns))]

    if space and named("trajectory.h5", "*.tfrecord*", "*.mcap", "*.db3", "*.bag"):
        raise InputError(f"the format of {path} says what its numbers mean; leave out --space")
    if files := named("trajectory.h5"):
        from ragu_core.demos.formats.hdf5 import raw_droid_recordings

        return raw_droid_recordings(path if path.is_dir() else path.parent, files)
    if files := named("*.tfrecord*"):
        from ragu_core.demos.formats.rlds import rlds_recordings

        return rlds_recordings(files)
    if files := named("*.hdf5", "*.h5"):
        from ragu_core.demos.formats.hdf5 import act_recordings

        return act_recordings(files, robot or load_robot("aloha"), space)
    if named("*.mcap", "*.db3", "*.zstd", "*.bag", "metadata.yaml"):
        from ragu_core.bag import find_bags
        from ragu_core.demos.formats.bags import bag_recordings

        if bags := find_bags(path):
            if not robot:
                raise InputError(f"{path} holds bags; name the robot that made them with --robot")
            return bag_recordings(bags, robot, topics)
    if files := named("*.csv", "*.tsv"):
        from ragu_core.demos.formats.csv_files import csv_recordings

        return csv_recordings(files, robot, space)
    raise InputError(
        f"{path} is not a data set that ragu reads: LeRobot (meta/info.json), raw DROID "
        "(trajectory.h5), RLDS (.tfrecord), ACT (.hdf5), rosbag2 (.mcap, .db3) or .csv"
    )
