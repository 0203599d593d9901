"""Where a real camera is: its calibration, fitted to the robot's URDF and the camera's frames."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pinocchio as pin

from ragu_core.arrays import Floats
from ragu_core.errors import InputError, unknown
from ragu_core.perception.calibration_file import read_calibration
from ragu_core.robot.description import Robot, joints_carrying
from ragu_core.robot.joint_topics import namespace_prefixes
from ragu_core.robot.kinematics import Kinematics

_NO_SHIFT_M = 0.001
_FURTHEST_FROM_HAND_M = 1.0
_DEEPEST_FRAME = 16


class Mount:
    """A camera's pose on the robot or beside it. `driver_file` says what TF calls each arm."""

    def __init__(self, file: Path, robot: Robot, driver_file: str = "") -> None:
        self.file, self._kinematics = file, Kinematics(robot)
        self._hand_eye = read_calibration(file)
        self._link = _link_for(file, self._hand_eye.robot_frame, robot, driver_file)
        self._static: dict[str, tuple[str, Floats]] = {}
        self.moves = len(joints_carrying(robot.model, self._link)) > 1
        distance_m = np.linalg.norm(self._hand_eye.robot_from_camera[:3, 3])
        # A URDF may hold the camera's own frame, and then no shift is right.
        is_camera = "cam" in self._link or "optical" in self._link
        if distance_m < _NO_SHIFT_M and not is_camera:
            raise InputError(
                f"{file} puts the camera inside {self._link}, as a failed solve does; "
                "calibrate again"
            )
        if self.moves and distance_m > _FURTHEST_FROM_HAND_M:
            raise InputError(
                f"{file} puts the camera {distance_m:.1f} m from {self._link}, which carries it; "
                "the solve failed, or the shift is not in metres"
            )

    @property
    def meaning(self) -> str:
        """The robot's link and the camera's pose in it, the same whatever the file's format."""
        pose = self._hand_eye.robot_from_camera[:3].round(6) + 0.0  # adding drops a zero's sign
        return f"{self._link} {pose.ravel().tolist()}"

    def add_static(self, transforms: Iterable[Any]) -> None:
        """Take in the TransformStamped messages of /tf_static, where a camera lists its frames."""
        for each in transforms:
            shift, turn = each.transform.translation, each.transform.rotation
            pose = np.array([shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w])
            parent, child = each.header.frame_id.lstrip("/"), each.child_frame_id.lstrip("/")
            self._static[child] = parent, pin.XYZQUATToSE3(pose).homogeneous

    def knows(self, image_frame: str) -> bool:
        """Whether that is the calibrated frame, or hangs from it by static transforms."""
        return self._calibrated_from(image_frame) is not None

    def base_from_camera(self, image_frame: str, joints: Floats) -> Floats:
        """(4, 4) pose of the images' own frame, which is a quarter turn from a camera's body."""
        if (calibrated_from_image := self._calibrated_from(image_frame)) is None:
            raise InputError(
                f"{self.file} is for the frame {self._hand_eye.camera_frame}, but the images are "
                f"in {image_frame or 'no frame'}, and /tf_static does not join the two; calibrate "
                "with the images' frame as the tracking base frame"
            )
        base_from_link = self._kinematics.base_from(self._link, joints)
        return base_from_link @ self._hand_eye.robot_from_camera @ calibrated_from_image

    def _calibrated_from(self, image_frame: str) -> Floats | None:
        frame, pose = image_frame.lstrip("/"), np.eye(4)
        for _ in range(_DEEPEST_FRAME):
            if frame == self._hand_eye.camera_frame:
                return pose
            if frame not in self._static:
                break
            frame, parent_from_frame = self._static[frame]
            pose = parent_from_frame @ pose
        return None


def _link_for(file: Path, frame: str, robot: Robot, driver_file: str) -> str:
    """The URDF's name for a frame of the robot's own driver."""
    links = [each.name for each in robot.model.frames if each.type == pin.FrameType.BODY]
    # Each driver places its arms in a `world` of its own, which need not be the URDF's.
    if frame == "world" and (len(robot.arms) > 1 or frame not in links):
        base = next(link for link in links if link != frame)
        raise InputError(
            f"{file} is relative to `world`, which the robot's driver and its URDF may place "
            f"differently; calibrate relative to a link of the arm, such as {base}"
        )
    if robot.model.existFrame(frame):
        return frame
    if frame == "base" and links[0].endswith("_link0"):
        return links[0]  # franka_ros2 roots its tree in `base`, at the arm's first link
    namespace, _, name = frame.rpartition("/")
    if prefix := namespace and namespace_prefixes(robot, driver_file).get(f"/{namespace}"):
        own = [link.removeprefix(prefix) for link in links if link.startswith(prefix)]
        if name in own:
            return prefix + name
        links = [f"{namespace}/{link}" for link in own]
    raise unknown(f"frame in {file}:", frame, links)
