"""The joints and images that doctor heard, as a policy would get them."""

import contextlib

from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState

from ragu_core.errors import RaguError
from ragu_core.perception.rig import load_rig
from ragu_core.robot.description import Robot
from ragu_core.settings import Settings
from ragu_nodes import images, topics
from ragu_tools.doctor import Finding, Sensed
from ragu_tools.doctor.traffic import Stream


def sense(
    streams: dict[str, Stream], settings: Settings, robot: Robot
) -> tuple[Sensed, list[Finding]]:
    """The latest of each, and a finding for every image that cannot be read."""
    rig = load_rig(settings.rig, robot, settings.driver.file)
    camera_on = {entry.color: camera for camera, (entry, _) in rig.items()}
    positions: dict[str, float] = {}
    frames, findings, joints = {}, [], None
    for name, stream in streams.items():
        if not stream.latest:
            continue
        message = deserialize_message(stream.latest, stream.topic.message)
        if isinstance(message, JointState):
            positions.update(zip(message.name, message.position, strict=False))
        elif camera := camera_on.get(name) or topics.camera_of(name):
            try:
                frames[camera] = images.to_rgb(message)
            except RaguError as error:
                findings.append(Finding(f"image of {camera}", False, str(error)))
    with contextlib.suppress(RaguError):  # a missing stream has a finding of its own
        joints = robot.from_positions([*positions], [*positions.values()])
    return Sensed(joints, frames), findings
