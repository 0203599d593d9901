"""Reading rosbag2 recordings, one episode a bag."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ragu_core.bag import BagReader
from ragu_core.demos.recording import Recording, Track, joint_tracks
from ragu_core.errors import InputError, unknown
from ragu_core.robot.description import Robot
from ragu_core.robot.joint_topics import JointTopics

_TEXT = "std_msgs/msg/String"
_MIN_STEP_NS = 20_000_000  # a Franka reports a thousand times a second


def bag_recordings(
    bags: list[list[Path]], robot: Robot, mapping: Sequence[str] = ()
) -> Iterator[Recording]:
    """The instruction is the first message on /task, if there is one."""
    for episode, parts in enumerate(bags):
        with BagReader(parts[0], parts) as bag:
            joints, tasks = _topics(bag, mapping)
            said = (bag.decoded(topic, data).data for topic, _, data in bag.serialized(tasks))
            instruction = next(said, None)
        yield Recording(episode, instruction, partial(_tracks, parts, robot, joints))


def _topics(bag: BagReader, mapping: Sequence[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """The joints' mapping, and the topics that hold the instruction."""
    joints, tasks = [], []
    for name, topic in map(bag.mapped, mapping):
        if name.partition(".")[0] == "joints":
            joints.append((name, topic))
        elif name == "task":
            bag.require_type(name, topic, "String")
            tasks.append(topic)
        else:
            raise unknown("--topic name", name, ("joints", "joints.ARM", "task"))
    usual = [topic for topic, kind in bag.types.items() if kind == _TEXT]
    return joints, tasks or [topic for topic in usual if topic.endswith("/task")]


def _tracks(parts: list[Path], robot: Robot, mapping: list[tuple[str, str]]) -> list[Track]:
    rows, next_ns = [], 0
    with BagReader(parts[0], parts) as bag:
        states = JointTopics(bag, robot, mapping)
        for topic, logged_ns, data in bag.serialized(states.names):
            joints = states.heard(topic, bag.decoded(topic, data))
            if joints is not None and logged_ns >= next_ns:
                rows.append(joints)
                next_ns = logged_ns + _MIN_STEP_NS
    if not rows:
        there = [topic for topic, kind in bag.types.items() if kind.endswith("/JointState")]
        option = "joints.ARM" if len(robot.arms) > 1 else "joints"
        raise InputError(
            f"{parts[0]}: no topic of the robot's own reports {states.missing[0]}; name the ones "
            f"that do with --topic {option}=TOPIC (its joint states: {', '.join(there) or 'none'})"
        )
    return joint_tracks(robot, np.array(rows), direction_known=True)
