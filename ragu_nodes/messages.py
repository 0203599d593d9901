"""Between ROS messages and the core's own types. Anything malformed raises InputError."""

import array
from dataclasses import asdict, fields

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, PoseArray
from ragu import msg
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header

from ragu_core.arrays import Floats, Pixels
from ragu_core.control.chunk import Chunk
from ragu_core.control.episode import Episode
from ragu_core.errors import InputError, unknown
from ragu_core.perception.camera import Calibration, RgbdFrame
from ragu_core.retrieval.routes import Routes
from ragu_core.robot.description import Robot

_ENCODINGS = {"rgb8": (np.uint8, 3), "32FC1": (np.float32, 1)}


def header(stamp_ns: int) -> Header:
    seconds, nanoseconds = divmod(stamp_ns, 10**9)
    return Header(stamp=Time(sec=seconds, nanosec=nanoseconds))


def stamp_of(header: Header) -> int:
    return header.stamp.sec * 10**9 + header.stamp.nanosec


def doubles(values: Floats) -> "array.array[float]":
    # Any other type is checked element by element on Humble, a thousand times slower.
    return array.array("d", np.ascontiguousarray(values, float).tobytes())


def from_joints(robot: Robot, stamp_ns: int, joints: Floats) -> JointState:
    positions = doubles(robot.to_positions(joints))
    return JointState(header=header(stamp_ns), name=robot.joint_names, position=positions)


def to_joints(robot: Robot, message: JointState) -> Floats:
    if len(message.position) != len(message.name):
        raise InputError("a joint state has not one position for each name")
    joints = robot.from_positions(message.name, message.position)
    if not np.isfinite(joints).all():
        raise InputError("a joint state holds a position that is not finite")
    return joints


def from_chunk(robot: Robot, episode: int, chunk: Chunk, candidate: int = -1) -> msg.ActionChunk:
    return msg.ActionChunk(
        episode=episode,
        observed_ns=chunk.observed_ns,
        paused_until_ns=chunk.paused_until_ns,
        joint_names=robot.joint_names,
        stamps_ns=chunk.stamps_ns.tolist(),
        nominal=doubles(chunk.nominal),
        residual=doubles(chunk.residual),
        candidate=candidate,
    )


def to_chunk(robot: Robot, message: msg.ActionChunk) -> Chunk:
    shape, columns = (
        (len(message.stamps_ns), len(message.joint_names)),
        robot.columns(message.joint_names),
    )
    nominal = _shaped(message.nominal, shape, "a chunk")[:, columns]
    residual = _shaped(message.residual, shape, "a chunk")[:, columns]
    stamps_ns = np.array(message.stamps_ns, np.int64)
    return Chunk(message.observed_ns, stamps_ns, nominal, residual, message.paused_until_ns)


def from_routes(episode: int, routes: Routes) -> msg.Paths:
    heading = [] if routes.grasp_heading_rad is None else [routes.grasp_heading_rad]
    shape, xyz = list(routes.paths.shape[:3]), doubles(routes.paths)
    return msg.Paths(episode=episode, shape=shape, xyz=xyz, grasp_heading_rad=heading)


def to_routes(message: msg.Paths) -> Routes:
    count, phases, points = message.shape.tolist()
    if count < 1 or phases != 2 or points < 2:
        raise InputError(f"a set of paths has shape {count} x {phases} x {points}")
    heading = _shaped(message.grasp_heading_rad, (len(message.grasp_heading_rad),), "a heading")
    return Routes(_shaped(message.xyz, (count, phases, points, 3), "a set of paths"), *heading)


def from_episode(episode: Episode) -> msg.Episode:
    return msg.Episode(**asdict(episode))


def to_episode(message: msg.Episode) -> Episode:
    return Episode(**{field.name: getattr(message, field.name) for field in fields(Episode)})


def from_objects(stamp_ns: int, positions: Floats) -> PoseArray:
    poses = [Pose(position=Point(x=x, y=y, z=z)) for x, y, z in positions.tolist()]
    return PoseArray(header=header(stamp_ns), poses=poses)


def to_objects(message: PoseArray) -> Floats:
    values = [getattr(pose.position, axis) for pose in message.poses for axis in "xyz"]
    return _shaped(values, (len(message.poses), 3), "an object's position")


def from_image(stamp_ns: int, pixels: Pixels | Floats) -> Image:
    return Image(
        header=header(stamp_ns),
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding="rgb8" if pixels.ndim == 3 else "32FC1",
        step=pixels[0].nbytes,
        data=array.array("B", pixels.tobytes()),
    )


def to_rgb(message: Image) -> Pixels:
    return _pixels(message, "rgb8")


def from_rgbd(stamp_ns: int, frame: RgbdFrame) -> msg.RgbdFrame:
    return msg.RgbdFrame(
        header=header(stamp_ns),
        color=from_image(stamp_ns, frame.rgb),
        depth=from_image(stamp_ns, frame.depth_m),
        intrinsics=frame.calibration.intrinsics.ravel(),
        base_from_camera=frame.calibration.base_from_camera.ravel(),
    )


def to_rgbd(message: msg.RgbdFrame) -> RgbdFrame:
    rgb, depth = to_rgb(message.color), _pixels(message.depth, "32FC1")[..., 0]
    if rgb.shape[:2] != depth.shape:
        raise InputError("the depth image is not aligned to the colour image: their sizes differ")
    intrinsics = _shaped(message.intrinsics, (3, 3), "a camera's intrinsics")
    if min(intrinsics.diagonal()) <= 0:
        raise InputError("a camera's intrinsics are not set")
    pose = _shaped(message.base_from_camera, (4, 4), "a camera's pose")
    return RgbdFrame(rgb, depth, Calibration(intrinsics, pose))


def _pixels(message: Image, encoding: str) -> np.ndarray:
    if message.encoding != encoding:
        raise unknown("image encoding", message.encoding, [encoding])
    dtype, channels = _ENCODINGS[encoding]
    row_bytes = message.width * channels * np.dtype(dtype).itemsize
    if (
        not 0 < row_bytes <= message.step
        or not 0 < len(message.data) == message.height * message.step
    ):
        raise InputError("an image's data does not match its size")
    rows = np.frombuffer(message.data, np.uint8).reshape(message.height, message.step)
    return rows[:, :row_bytes].view(dtype).reshape(message.height, message.width, channels)


def _shaped(values: object, shape: tuple[int, ...], what: str) -> Floats:
    flat = np.asarray(values, float)
    if flat.size != np.prod(shape, dtype=object):
        raise InputError(f"{what} has {flat.size} numbers, which do not fill {shape}")
    if not np.isfinite(flat).all():
        raise InputError(f"{what} holds a value that is not finite")
    return flat.reshape(shape)
