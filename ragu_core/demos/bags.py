"""Reading rosbag2 recordings, MCAP or SQLite, one episode a bag. It needs no ROS."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from ragu_core.demos.recording import Recording, Track, joint_tracks
from ragu_core.errors import InputError, reading
from ragu_core.robot.description import Robot

_JOINTS, _TASK = "sensor_msgs/msg/JointState", "std_msgs/msg/String"
_MIN_STEP_NS = 20_000_000  # a Franka reports a thousand times a second


def bag_recordings(folders: list[Path], robot: Robot) -> Iterator[Recording]:
    """The instruction is the first message on /task, if there is one."""
    for episode, folder in enumerate(folders):
        tasks = [message.data for _, message in _messages(folder, "/task", _TASK)]
        yield Recording(episode, next(iter(tasks), None), partial(_tracks, folder, robot))


def _tracks(folder: Path, robot: Robot) -> list[Track]:
    """An arm and its gripper may report separately, so each joint keeps its last value."""
    latest: dict[str, float] = {}
    rows, next_ns = [], 0
    for stamp_ns, message in _messages(folder, "joint_states", _JOINTS):
        latest |= zip(message.name, message.position, strict=False)
        if stamp_ns >= next_ns and all(name in latest for name in robot.joint_names):
            rows.append(robot.from_positions(list(latest), list(latest.values())))
            next_ns = stamp_ns + _MIN_STEP_NS
    if not rows:
        missing = ", ".join(name for name in robot.joint_names if name not in latest)
        raise InputError(f"{folder}: no joint_states topic reports {missing}")
    return joint_tracks(robot, np.array(rows))


def _messages(folder: Path, topic_end: str, kind: str) -> Iterator[tuple[int, Any]]:
    with (
        reading(folder),
        AnyReader([folder], default_typestore=get_typestore(Stores.LATEST)) as bag,
    ):
        wanted = [c for c in bag.connections if c.topic.endswith(topic_end) and c.msgtype == kind]
        for _, stamp_ns, data in bag.messages(wanted) if wanted else ():
            yield stamp_ns, bag.deserialize(data, kind)
