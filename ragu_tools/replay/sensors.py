"""A bag's sensor messages under our own topics' names, whatever the bag calls them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from rclpy.serialization import deserialize_message
from sensor_msgs import msg as sensor_msgs

from ragu_core.errors import InputError, unknown
from ragu_core.perception.rig import load_rig
from ragu_core.robot.description import Robot
from ragu_core.settings import Settings
from ragu_nodes import images, messages, topics
from ragu_nodes.drivers.pairing import pairing
from ragu_tools.replay.bag import Bag

Reading = tuple[str, int, Callable[[], Any]]
"""Our topic, the stamp, and a way to get the value, which for an image is worth putting off."""

_PLAIN = {"objects": topics.OBJECTS, "feedback": topics.FEEDBACK_TEXT, "task": topics.TASK}
_IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_JOINTS = topics.JOINT_STATES.name


class Sensors:
    """`mapping` holds `NAME=TOPIC`. NAME is a camera, `objects`, `feedback`, `task`, `joints`, or
    `joints.ARM` where the messages leave the arm's prefix off the names."""

    def __init__(self, bag: Bag, robot: Robot, settings: Settings, mapping: Sequence[str]) -> None:
        self._bag, self._robot, self._hardware = bag, robot, settings.hardware
        own = [_JOINTS, *(topic.name for topic in _PLAIN.values())]
        self._ours = {t: t for t in bag.types if t in own or topics.camera_of(t)}
        self._prefixes: dict[str, str] = {}
        recorded_by_us = topics.RUN.name in bag.types
        self._rig = {} if recorded_by_us else load_rig(settings.rig, robot)
        named = [f"{camera}={entry.color}" for camera, (entry, _) in self._rig.items()]
        pairs = dict(self._mapped(item) for item in (*named, *mapping))
        self._ours = {
            t: ours for t, ours in self._ours.items() if ours not in pairs.values()
        } | pairs

    def __iter__(self) -> Iterator[Reading]:
        positions: dict[str, float] = {}
        joints, frames = self._robot.home, list[Reading]()
        inlets: dict[str, Callable[[Any], None]] = {}

        def keep(camera: str, mount: Any, *matched: Any) -> None:
            frame = partial(images.calibrated, mount, joints, *matched)
            frames.append((topics.rgbd(camera).name, messages.stamp_of(matched[0].header), frame))

        for camera, (entry, mount) in self._rig.items():
            if mount:
                paired = pairing(len(entry.topics), partial(keep, camera, mount))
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
                if self._hardware and message.header.frame_id != topics.HARDWARE_FRAME:
                    continue
                # An arm and its gripper may report apart, so each joint keeps its last value.
                names = (self._prefixes.get(topic, "") + name for name in message.name)
                positions |= zip(names, message.position, strict=False)
                if all(name in positions for name in self._robot.joint_names):
                    joints = self._robot.from_positions([*positions], [*positions.values()])
                    yield ours, messages.stamp_in(data) or logged_ns, partial(np.array, joints)
            elif ours:
                yield ours, messages.stamp_in(data) or logged_ns, partial(self._value, topic, data)

    def _value(self, topic: str, data: bytes) -> Any:
        message = self._bag.decoded(topic, data)
        if self._ours[topic] == topics.OBJECTS.name:
            return messages.to_objects(message)
        return (images.to_rgb if self._bag.types[topic] in _IMAGES else images.to_rgbd)(message)

    def _mapped(self, item: str) -> tuple[str, str]:
        name, equals, topic = (part.strip() for part in item.partition("="))
        if not equals:
            raise InputError(f"--topic takes NAME=TOPIC, got {item[:100]!r}")
        if topic not in self._bag.types:
            raise unknown(f"topic in {self._bag.path}:", topic, self._bag.types)
        section, _, arm = name.partition(".")
        ours = (
            topics.JOINT_STATES if section == "joints" else _PLAIN.get(name) or topics.image(name)
        )
        kind = self._bag.types[topic]
        if not kind.endswith(("/" + ours.message.__name__, "/Compressed" + ours.message.__name__)):
            raise InputError(
                f"{topic} is a {kind}, but {name} needs the type {ours.message.__name__}"
            )
        if arm:
            grippers = {a.name: self._robot.joint_names[a.gripper_index] for a in self._robot.arms}
            if arm not in grippers:
                raise unknown("arm", arm, grippers)
            self._prefixes[topic] = "".join(grippers[arm].rpartition("/")[:2])
        return topic, ours.name
