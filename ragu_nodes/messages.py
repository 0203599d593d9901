"""Between ROS messages and the core's own types. Anything malformed raises InputError."""

import array
import struct
from collections.abc import Mapping
from dataclasses import asdict, fields

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, PoseArray
from ragu import msg
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from ragu_core.arrays import Floats
from ragu_core.control.chunk import Chunk
from ragu_core.control.episode import Episode
from ragu_core.errors import InputError
from ragu_core.robot.description import Robot
from ragu_runtime.events import chunk_key

_MAX_SENSORS = 16


def header(stamp_ns: int, frame: str = "") -> Header:
    seconds, nanoseconds = divmod(stamp_ns, 10**9)
    return Header(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id=frame)


def stamp_of(header: Header) -> int:
    return header.stamp.sec * 10**9 + header.stamp.nanosec


def stamp_in(serialized: bytes) -> int:
    """The stamp of a message that starts with a header, without decoding the rest."""
    seconds, nanoseconds = struct.unpack_from("<iI" if serialized[1] & 1 else ">iI", serialized, 4)
    return seconds * 10**9 + nanoseconds


def checksum(message: msg.ActionChunk) -> int:
    """The key by which a recorded step names that chunk."""
    return chunk_key(
        message.observed_ns, message.paused_until_ns, message.nominal, message.residual
    )


def doubles(values: Floats) -> "array.array[float]":
    # Any other type is checked element by element on Humble, a thousand times slower.
    return array.array("d", np.ascontiguousarray(values, float).tobytes())


def from_joints(robot: Robot, stamp_ns: int, joints: Floats, frame: str = "") -> JointState:
    positions = doubles(robot.to_positions(joints))
    return JointState(header=header(stamp_ns, frame), name=robot.joint_names, position=positions)


def to_joints(robot: Robot, message: JointState) -> Floats:
    if len(message.position) != len(message.name):
        raise InputError("a joint state has not one position for each name")
    joints = robot.from_positions(message.name, message.position)
    if not np.isfinite(joints).all():
        raise InputError("a joint state holds a position that is not finite")
    return joints


def from_chunk(
    robot: Robot, episode: int, chunk: Chunk, candidate: int = -1, sensors: Mapping[str, int] = {}
) -> msg.ActionChunk:
    return msg.ActionChunk(
        episode=episode,
        observed_ns=chunk.observed_ns,
        paused_until_ns=chunk.paused_until_ns,
        joint_names=robot.joint_names,
        stamps_ns=chunk.stamps_ns.tolist(),
        nominal=doubles(chunk.nominal),
        residual=doubles(chunk.residual),
        candidate=candidate,
        sensors=list(sensors),
        sensor_stamps_ns=list(sensors.values()),
    )


def to_chunk(robot: Robot, message: msg.ActionChunk) -> Chunk:
    shape, columns = (
        (len(message.stamps_ns), len(message.joint_names)),
        robot.columns(message.joint_names),
    )
    nominal = shaped(message.nominal, shape, "a chunk")[:, columns]
    residual = shaped(message.residual, shape, "a chunk")[:, columns]
    stamps_ns = np.array(message.stamps_ns, np.int64)
    return Chunk(message.observed_ns, stamps_ns, nominal, residual, message.paused_until_ns)


def sensors_of(message: msg.ActionChunk) -> dict[str, int]:
    if not len(message.sensors) == len(message.sensor_stamps_ns) <= _MAX_SENSORS:
        raise InputError(f"a chunk needs one stamp for each sensor, of at most {_MAX_SENSORS}")
    return dict(zip(message.sensors, message.sensor_stamps_ns, strict=True))


def from_episode(episode: Episode) -> msg.Episode:
    return msg.Episode(**asdict(episode))


def to_episode(message: msg.Episode) -> Episode:
    return Episode(**{field.name: getattr(message, field.name) for field in fields(Episode)})


def from_objects(stamp_ns: int, positions: Floats) -> PoseArray:
    poses = [Pose(position=Point(x=x, y=y, z=z)) for x, y, z in positions.tolist()]
    return PoseArray(header=header(stamp_ns), poses=poses)


def to_objects(message: PoseArray) -> Floats:
    values = [getattr(pose.position, axis) for pose in message.poses for axis in "xyz"]
    return shaped(values, (len(message.poses), 3), "an object's position")


def shaped(values: object, shape: tuple[int, ...], what: str) -> Floats:
    flat = np.asarray(values, float)
    if flat.size != np.prod(shape, dtype=object):
        raise InputError(f"{what} has {flat.size} numbers, which do not fill {shape}")
    if not np.isfinite(flat).all():
        raise InputError(f"{what} holds a value that is not finite")
    return flat.reshape(shape)
