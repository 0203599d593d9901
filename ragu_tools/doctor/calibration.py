"""Whether a depth camera sees the table and the robot where its calibration says they are."""

from collections.abc import Iterator

import numpy as np
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState

from ragu_core.arrays import Floats
from ragu_core.errors import RaguError
from ragu_core.perception.camera import RgbdFrame
from ragu_core.perception.mount import Mount
from ragu_core.perception.rig import load_rig
from ragu_core.robot.description import Robot
from ragu_core.robot.kinematics import Kinematics
from ragu_core.settings import Settings
from ragu_nodes import images
from ragu_nodes.static_frames import follow_static_frames
from ragu_tools.doctor import Finding
from ragu_tools.doctor.traffic import Stream
from ragu_tools.ros import ros_client

_ON_TABLE_M, _LEAST_TABLE_SHARE, _MOST_TILT_DEG = 0.015, 0.1, 2.0
_BEHIND_M, _MOST_SEEN_THROUGH = 0.03, 0.25
_STATIC_FRAMES_S = 3.0


def check_calibrations(
    streams: dict[str, Stream], settings: Settings, robot: Robot
) -> Iterator[Finding]:
    frames, joints = calibrated_frames(streams, settings, robot)
    for camera, frame in frames.items():
        try:
            if isinstance(frame, RaguError):
                raise frame
            yield Finding(f"calibration of {camera}", True, verify(frame, robot, joints))
        except RaguError as error:
            yield Finding(f"calibration of {camera}", False, f"bad calibration: {error}")


def calibrated_frames(
    streams: dict[str, Stream], settings: Settings, robot: Robot
) -> tuple[dict[str, RgbdFrame | RaguError], Floats | None]:
    """The latest frame of each calibrated camera that was heard, or its fault; and the joints."""
    frames: dict[str, RgbdFrame | RaguError] = {}
    latest = {
        n: deserialize_message(s.latest, s.topic.message) for n, s in streams.items() if s.latest
    }
    positions = {
        name: position
        for message in latest.values()
        if isinstance(message, JointState)
        for name, position in zip(message.name, message.position, strict=False)
    }
    known = all(name in positions for name in robot.joint_names)
    joints = robot.from_positions([*positions], [*positions.values()]) if known else None
    for camera, (entry, mount) in load_rig(settings.rig, robot, settings.driver.file).items():
        if not (mount and all(name in latest for name in entry.topics)):
            continue
        try:
            if mount.moves and joints is None:
                raise RaguError("it moves with the arm, and there are no joint states")
            pose = robot.home if joints is None else joints
            _hear_static_frames(mount, latest[entry.color].header.frame_id)
            heard = (latest[name] for name in entry.topics)
            frames[camera] = images.calibrated(entry, mount, pose, *heard)
        except RaguError as error:
            frames[camera] = error
    return frames, joints


def _hear_static_frames(mount: Mount, image_frame: str) -> None:
    """A calibration for the camera's body needs the camera's own transform to its images."""
    if mount.knows(image_frame):
        return
    with ros_client("doctor_frames") as client:
        follow_static_frames(client.node, [mount])
        client.spin_until(lambda: mount.knows(image_frame), _STATIC_FRAMES_S)


def verify(frame: RgbdFrame, robot: Robot, joints: Floats | None) -> str:
    """Raises RaguError. A shift along the table shows only if the robot is in view."""
    if frame.depth_m is None:
        return "the file fits the images; with no depth, the pose is not checked"
    points: Floats = frame.calibration.unproject(frame.depth_m)[::8, ::8].reshape(-1, 3)
    points = points[np.isfinite(points).all(axis=1)]
    table = points[np.abs(points[:, 2] - robot.table_height_m) < _ON_TABLE_M]
    if len(table) <= max(_LEAST_TABLE_SHARE * len(points), 3):
        raise RaguError(
            f"only {len(table) / max(len(points), 1):.0%} of what the camera sees is within "
            f"{100 * _ON_TABLE_M:g} cm of the table's height"
        )
    normal = np.linalg.svd(table - table.mean(axis=0), full_matrices=False)[2][-1]
    if (tilt_deg := np.degrees(np.arccos(min(abs(normal[2]), 1)))) > _MOST_TILT_DEG:
        raise RaguError(f"the table looks tilted by {tilt_deg:.0f} degrees")
    through = (
        _seen_through(frame, frame.depth_m, robot, joints) if joints is not None else np.empty(0)
    )
    if len(through) and np.mean(through) > _MOST_SEEN_THROUGH:
        raise RaguError(f"the camera sees past {np.mean(through):.0%} of where the robot should be")
    seen = (
        "and the robot are where they should be" if len(through) else "is; the robot is not in view"
    )
    return f"the table {seen}"


def _seen_through(frame: RgbdFrame, depth_m: Floats, robot: Robot, joints: Floats) -> Floats:
    """For points along the robot's links that are in view, whether the depth lies behind them."""
    body, pose = Kinematics(robot).capsules(joints), frame.calibration.base_from_camera
    points = np.linspace(body.starts, body.ends, 5).reshape(-1, 3)
    distances = (points - pose[:3, 3]) @ pose[:3, 2]
    pixels = frame.calibration.project(points).round().astype(int)
    in_view = (distances > 0.1) & ((pixels >= 0) & (pixels < depth_m.shape[::-1])).all(axis=1)
    # A capsule is only roughly where its link is, so anything within half its radius will do.
    reaches = frame.calibration.intrinsics[0, 0] * np.tile(body.radii, 5) / 2 / distances
    through = []
    for (x, y), reach, distance in zip(
        pixels[in_view], reaches[in_view].astype(int), distances[in_view], strict=True
    ):
        patch = depth_m[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1]
        if (patch > 0).any():
            through.append(patch[patch > 0].min() > distance + _BEHIND_M)
    return np.array(through)
