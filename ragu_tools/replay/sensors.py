"""A bag's sensor messages under our own topics' names, whatever the bag calls them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from rclpy.serialization import deserialize_message
from sensor_msgs import msg as sensor_msgs

from ragu_core.errors import unknown
from ragu_core.perception.mount import Mount
from ragu_core.perception.rig import CameraEntry, load_rig
from ragu_core.robot.description import Robot
from ragu_core.robot.joint_topics import JointTopics
from ragu_core.settings import Settings
from ragu_nodes import images, messages, topics
from ragu_nodes.drivers.pairing import pairing
from ragu_nodes.readings import value_of
from ragu_nodes.static_frames import STATIC_FRAMES
from ragu_tools.replay.bag import Bag

Reading = tuple[str, int, Callable[[], Any]]
"""Our topic, the stamp, and a way to get the value, which for an image is worth putting off."""

_PLAIN = {
    "objects": topics.OBJECTS,
    "object_poses": topics.OBJECT_POSES,
    "feedback": topics.FEEDBACK_TEXT,
    "task": topics.TASK,
}
_JOINTS = topics.JOINT_STATES.name


class Sensors:
    """`mapping` holds `NAME=TOPIC`. NAME is a camera, `objects`, `feedback`, `task`, `joints`, or
    `joints.ARM` where the messages leave the arm's prefix off the names."""

    def __init__(self, bag: Bag, robot: Robot, settings: Settings, mapping: Sequence[str]) -> None:
        self._bag, self._robot = bag, robot
        recorded_by_us = topics.RUN.name in bag.types
        # On hardware our driver shares /joint_states with the arm's own, and only ours was used.
        self._only_our_joints = recorded_by_us and settings.hardware
        self._rig = {} if recorded_by_us else load_rig(settings.rig, robot, settings.driver.file)
        named = [f"{camera}={entry.color}" for camera, (entry, _) in self._rig.items()]
        mapped = [bag.mapped(item) for item in (*named, *mapping)]
        joints = [pair for pair in mapped if pair[0].partition(".")[0] == "joints"]
        self._states = JointTopics(bag, robot, joints, settings.driver.file)
        pairs = {pair[1]: self._our_topic(*pair) for pair in mapped if pair not in joints}
        own = {topic.name for topic in _PLAIN.values()}
        unmapped = [t for t in bag.types if t in own or topics.camera_of(t)]
        self._ours = {topic: topic for topic in unmapped if topic not in pairs.values()}
        self._ours |= pairs | dict.fromkeys(self._states.names, _JOINTS)
        for entry, mount in self._rig.values():
            if mount:
                self._prepare(entry, mount)

    def __iter__(self) -> Iterator[Reading]:
        states = self._states.fresh()
        joints, frames = self._robot.home, list[Reading]()
        inlets: dict[str, Callable[[Any], None]] = {}

        def keep(camera: str, entry: CameraEntry, mount: Mount, *matched: Any) -> None:
            frame = partial(images.calibrated, entry, mount, joints, *matched)
            frames.append((topics.rgbd(camera).name, messages.stamp_of(matched[0].header), frame))

        for camera, (entry, mount) in self._rig.items():
            if mount:
                paired = pairing(len(entry.topics), partial(keep, camera, entry, mount))
                inlets |= dict(zip(entry.topics, paired, strict=True))
        for topic, logged_ns, data in self._bag.serialized({*self._ours, *inlets}):
            if topic in inlets:
                kind = getattr(sensor_msgs, self._bag.types[topic].rpartition("/")[2])
                inlets[topic](deserialize_message(bytes(data), kind))
                yield from frames
                frames.clear()
            ours = self._ours.get(topic)
            if ours in (topics.FEEDBACK_TEXT.name, topics.TASK.name):
                yield ours, logged_ns, partial(str, self._bag.decoded(topic, data).data)
            elif ours == _JOINTS:
                message = self._bag.decoded(topic, data)
                if self._only_our_joints and message.header.frame_id != topics.HARDWARE_FRAME:
                    continue
                if (heard := states.heard(topic, message)) is not None:
                    joints = heard
                    yield ours, messages.stamp_in(data) or logged_ns, partial(np.array, joints)
            elif ours:
                yield ours, messages.stamp_in(data) or logged_ns, partial(self._value, topic, data)

    def _value(self, topic: str, data: bytes) -> Any:
        return value_of(self._bag.decoded(topic, data))

    def _our_topic(self, name: str, topic: str) -> str:
        ours = _PLAIN.get(name) or topics.image(name)
        self._bag.require_type(name, topic, ours.message.__name__)
        return ours.name

    def _prepare(self, entry: CameraEntry, mount: Mount) -> None:
        """Check that a calibrated camera's topics are there, and give it its static frames."""
        for topic in entry.topics:
            if topic not in self._bag.types:
                raise unknown(f"topic in {self._bag.path}:", topic, self._bag.types)
        for topic, _, data in self._bag.serialized([STATIC_FRAMES]):
            mount.add_static(self._bag.decoded(topic, data).transforms)
