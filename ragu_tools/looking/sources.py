"""One moment's frames, from a folder, a bag or live cameras."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from ragu_core.arrays import Floats, Pixels
from ragu_core.configuration import configure
from ragu_core.errors import InputError, RaguError, reading
from ragu_core.perception.camera import Calibration, RgbdFrame
from ragu_core.perception.locator import Views
from ragu_core.robot.description import Robot, load_robot
from ragu_core.settings import Settings
from ragu_tools.ros import require_ros, ros_client

LIVE = "live"
_COLOUR_FILES = ("color.jpg", "color.png", "color.jpeg")
_LIVE_S = 5.0


@dataclass(frozen=True)
class Moment:
    """What the cameras saw, and the settings under which to look at it."""

    views: Views
    joints: Floats | None
    robot: Robot
    settings: Settings


def hardware_settings(changes: Mapping[str, Any], file: Path | None) -> Settings:
    return configure({"hardware": True, **changes}, file=file)


def moment_from(source: str, changes: Mapping[str, Any], file: Path | None) -> Moment:
    """`source` is a frame folder, a bag, a rig file, or `live` for a graph that is running."""
    path = Path(source).expanduser()
    if source == LIVE and not path.exists():
        return _from_graph(hardware_settings(changes, file))
    if not path.exists():
        raise InputError(f"there is no {source}; give a frame folder, a bag, a rig file or `live`")
    if path.is_dir() and any((path / name).exists() for name in ("frame.json", *_COLOUR_FILES)):
        return from_folder(path, hardware_settings(changes, file))
    if path.suffix.lower() in (".yaml", ".yml") and path.name != "metadata.yaml":
        return _from_rig(hardware_settings({**changes, "rig": source}, file))
    return _from_bag(path, changes, file)


def read_picture(path: Path) -> Pixels:
    with reading(path), Image.open(path) as image:
        return np.array(ImageOps.exif_transpose(image).convert("RGB"))


def from_folder(folder: Path, settings: Settings) -> Moment:
    robot, depth_m, joints = load_robot(settings.robot), None, None
    with reading(folder / "frame.json") as path:
        entry = json.loads(path.read_bytes())
        intrinsics = _numbers(entry, "K", (3, 3), path)
        pose = _numbers(entry, "base_from_camera", (4, 4), path)
        if "joints" in entry:
            joints = _numbers(entry, "joints", robot.home.shape, path)
        if "table_height_m" in entry:
            table_m = float(_numbers(entry, "table_height_m", (), path))
            robot = replace(robot, table_height_m=table_m)
    if not np.allclose(pose[:3, :3] @ pose[:3, :3].T, np.eye(3), atol=0.01):
        raise InputError(f"{path}: base_from_camera is not a rotation and a shift")
    colour = next((name for name in _COLOUR_FILES if (folder / name).exists()), _COLOUR_FILES[0])
    if (folder / "depth.png").exists():
        with reading(folder / "depth.png") as path, Image.open(path) as image:
            if not image.mode.startswith("I"):
                raise InputError(f"{path} is not a 16-bit grey image of millimetres")
            depth_m = np.array(image, np.float32) / 1000
    frame = RgbdFrame(read_picture(folder / colour), depth_m, Calibration(intrinsics, pose))
    return Moment({settings.perception.camera_names()[0]: (frame, joints)}, joints, robot, settings)


def _numbers(entry: Any, key: str, shape: tuple[int, ...], path: Path) -> Floats:
    numbers = np.array(entry[key], float)
    if numbers.size != np.prod(shape) or not np.isfinite(numbers).all():
        raise InputError(f"{path}: {key} must be {int(np.prod(shape))} finite numbers")
    return numbers.reshape(shape)


def _from_bag(path: Path, changes: Mapping[str, Any], file: Path | None) -> Moment:
    """Its first frame from each camera. A bag of ragu's own brings its settings."""
    require_ros()
    from ragu_nodes import topics
    from ragu_tools.replay.bag import open_bag
    from ragu_tools.replay.sensors import Sensors

    with open_bag(path) as bag:
        run = bag.run()
        settings = hardware_settings(changes, file)
        if run:
            settings = configure(changes, file=file, over=run.settings)
        robot, joints = load_robot(settings.robot), None
        views: dict[str, tuple[RgbdFrame, Floats | None]] = {}
        cameras = {topics.rgbd(name).name: name for name in settings.perception.camera_names()}
        for topic, _, value in Sensors(bag, robot, settings, ()):
            if topic == topics.JOINT_STATES.name:
                joints = value()
            elif topic in cameras and views.get(cameras[topic], (None, None))[1] is None:
                views[cameras[topic]] = value(), joints
            if len(views) == len(cameras) and all(each[1] is not None for each in views.values()):
                break
    if not views:
        names = ", ".join(cameras.values())
        raise InputError(f"{path} has no calibrated frame from camera {names}; give its --rig")
    return Moment(views, joints, robot, settings)


def _from_rig(settings: Settings) -> Moment:
    robot = load_robot(settings.robot)
    with ros_client("look") as client:
        from ragu_tools.doctor.calibration import calibrated_frames
        from ragu_tools.doctor.traffic import listen

        streams = listen(client, settings, robot)
    frames, joints = calibrated_frames(streams, settings, robot)
    views = {}
    for camera in settings.perception.camera_names():
        if isinstance(frame := frames.get(camera), RaguError):
            raise frame
        if frame:
            views[camera] = frame, joints
    return Moment(_some(views, settings), joints, robot, settings)


def _from_graph(settings: Settings) -> Moment:
    robot, latest = load_robot(settings.robot), dict[str, Any]()
    with ros_client("look") as client:
        from ragu_nodes import images, messages, topics

        wanted = {camera: topics.rgbd(camera) for camera in settings.perception.camera_names()}
        for name, topic in (*wanted.items(), ("", topics.JOINT_STATES)):
            topic.subscribe(client.node, partial(latest.__setitem__, name))
        client.spin_until(lambda: len(latest) > len(wanted), _LIVE_S)
    joints = messages.to_joints(robot, latest.pop("")) if "" in latest else None
    views = {camera: (images.to_rgbd(message), joints) for camera, message in latest.items()}
    return Moment(_some(views, settings), joints, robot, settings)


def _some(views: Views, settings: Settings) -> Views:
    if not views:
        names = ", ".join(settings.perception.camera_names())
        raise RaguError(f"no calibrated frame came from camera {names}; ragu doctor says why")
    return views
