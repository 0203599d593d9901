"""Reading a hand-eye calibration, as easy_handeye2, easy_handeye or MoveIt saves it."""

import ast
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pinocchio as pin

from ragu_core.arrays import Floats
from ragu_core.errors import InputError, reading, unknown
from ragu_core.schema import read_yaml

_ROBOT_FRAME_KEYS = {"eye_in_hand": "robot_effector_frame", "eye_on_base": "robot_base_frame"}
_PUBLISHER = "static_transform_publisher"
_SHIFT, _QUATERNION, _ANGLES = ("x", "y", "z"), ("qx", "qy", "qz", "qw"), ("yaw", "pitch", "roll")
_FRAMES = ("frame-id", "child-frame-id")


@dataclass(frozen=True)
class HandEye:
    """A camera's pose in one of the robot's frames. The frames have their TF names."""

    robot_frame: str
    camera_frame: str
    robot_from_camera: Floats
    """(4, 4)."""


def read_calibration(file: Path) -> HandEye:
    """A launch file is only parsed, and never run."""
    with reading(file):
        if file.suffix.lower() == ".py":
            return _from_publisher(file, _python_arguments(file))
        if file.suffix.lower() in (".launch", ".xml"):
            nodes = [node.attrib for node in ElementTree.parse(file).iter("node")]
            return _from_publisher(file, _node_arguments(nodes))
        entry = read_yaml(file)
        if "transform" in entry:
            return _from_easy_handeye2(file, entry)
        if "transformation" in entry:
            return _from_easy_handeye(file, entry)
        if "launch" in entry:
            nodes = [item["node"] for item in entry["launch"] if "node" in item]
            return _from_publisher(file, _node_arguments(nodes))
    raise InputError(
        f"{file}: it has no transform; expected a hand-eye calibration saved by easy_handeye2, "
        "easy_handeye or MoveIt"
    )


def _from_easy_handeye2(file: Path, entry: dict[str, Any]) -> HandEye:
    names, transform = entry["parameters"], entry["transform"]
    if (kind := str(names["calibration_type"])) not in _ROBOT_FRAME_KEYS:
        raise unknown(f"calibration_type in {file}:", kind, _ROBOT_FRAME_KEYS)
    shift = [transform["translation"][axis] for axis in "xyz"]
    turn = [transform["rotation"][axis] for axis in "xyzw"]
    frames = names[_ROBOT_FRAME_KEYS[kind]], names["tracking_base_frame"]
    return _hand_eye(file, frames, shift, turn)


def _from_easy_handeye(file: Path, entry: dict[str, Any]) -> HandEye:
    names, values = entry.get("parameters", entry), entry["transformation"]
    if not isinstance(names["eye_on_hand"], bool):
        raise InputError(f"{file}: eye_on_hand must be true or false")
    key = _ROBOT_FRAME_KEYS["eye_in_hand" if names["eye_on_hand"] else "eye_on_base"]
    shift, turn = [values[name] for name in _SHIFT], [values[name] for name in _QUATERNION]
    return _hand_eye(file, (names[key], names["tracking_base_frame"]), shift, turn)


def _node_arguments(nodes: list[dict[str, str]]) -> list[list[str]]:
    return [node["args"].split() for node in nodes if _PUBLISHER in node.values()]


def _python_arguments(file: Path) -> list[list[str]]:
    found = []
    for call in ast.walk(ast.parse(file.read_bytes())):
        keywords = {each.arg: each.value for each in getattr(call, "keywords", ())}
        if getattr(keywords.get("executable"), "value", None) != _PUBLISHER:
            continue
        try:
            found.append([str(word) for word in ast.literal_eval(keywords["arguments"])])
        except ValueError:
            raise InputError(f"{file}: write the {_PUBLISHER}'s arguments as plain text") from None
    return found


def _from_publisher(file: Path, publishers: list[list[str]]) -> HandEye:
    if len(publishers) != 1:
        raise InputError(f"{file} starts {len(publishers)} of {_PUBLISHER}; expected exactly one")
    values = _by_name(file, publishers[0])
    turn: Any
    if any(name in values for name in _QUATERNION):
        turn = [values[name] for name in _QUATERNION]
    else:
        yaw, pitch, roll = (float(values.get(name, 0)) for name in _ANGLES)
        turn = pin.Quaternion(pin.rpy.rpyToMatrix(roll, pitch, yaw)).coeffs().tolist()
    frames = values["frame-id"], values["child-frame-id"]
    return _hand_eye(file, frames, [values.get(name, 0) for name in _SHIFT], turn)


def _by_name(file: Path, words: list[str]) -> dict[str, str]:
    """The publisher's arguments, which come as `--x 0.1 ...` or, in its older form, by position."""
    if words[0].startswith("--"):
        values = dict(zip((word[2:] for word in words[::2]), words[1::2], strict=True))
        known = (*_SHIFT, *_QUATERNION, *_ANGLES, *_FRAMES)
        if strange := [name for name in values if name not in known]:
            raise unknown(f"argument in {file}:", strange[0], known)
        return values
    if words[-1].replace(".", "").isdecimal():
        words = words[:-1]  # ROS 1's period
    for turn in (_QUATERNION, _ANGLES):
        if len(words) == len(names := (*_SHIFT, *turn, *_FRAMES)):
            return dict(zip(names, words, strict=True))
    raise InputError(f"{file}: expected x y z, a quaternion or yaw pitch roll, and two frames")


def _hand_eye(file: Path, frames: tuple[Any, Any], shift: list[Any], turn: list[Any]) -> HandEye:
    shift_m, quaternion = np.array(shift, float), np.array(turn, float)
    if not abs(np.linalg.norm(quaternion) - 1) < 0.01:
        raise InputError(f"{file}: the rotation must be a unit quaternion")
    if not np.linalg.norm(shift_m) < 10:
        raise InputError(f"{file}: the shift must be in metres, and under 10")
    pose = pin.XYZQUATToSE3(np.append(shift_m, quaternion / np.linalg.norm(quaternion)))
    robot_frame, camera_frame = (str(name).lstrip("/") for name in frames)
    return HandEye(robot_frame, camera_frame, pose.homogeneous)
