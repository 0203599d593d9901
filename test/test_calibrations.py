"""A camera's calibration and messages put an object where it is, or are refused with the cause."""

import numpy as np
import pytest
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo
from test_cameras import write_calibration

from ragu_core.errors import InputError
from ragu_core.files import shipped
from ragu_core.perception.mount import Mount
from ragu_core.perception.rig import load_rig
from ragu_core.settings import Settings
from ragu_nodes import images
from ragu_tools.replay.bag import open_bag
from ragu_tools.replay.sensors import Sensors

TURN = Rotation.from_euler("ZYX", [0.3, -0.2, 2.9])
X, Y, Z, W = TURN.as_quat()
POSE = np.block([[TURN.as_matrix(), np.array([[0.5], [-0.1], [0.9]])], [0, 0, 0, 1]])
NAMED = (
    f"--frame-id fr3_link0 --child-frame-id front_optical --x 0.5 --y -0.1 --z 0.9 "
    f"--qx {X} --qy {Y} --qz {Z} --qw {W}"
)
FRAMES = "robot_base_frame: /fr3_link0, tracking_base_frame: front_optical"
VALUES = f"transformation: {{x: 0.5, y: -0.1, z: 0.9, qx: {X}, qy: {Y}, qz: {Z}, qw: {W}}}"
PUBLISHER = "static_transform_publisher"
FORMATS = {
    "ros1.yaml": f"parameters: {{eye_on_hand: false, {FRAMES}}}\n{VALUES}",
    "older_ros1.yaml": f"{{eye_on_hand: false, {FRAMES}, {VALUES}}}",
    "quaternion.launch": f'<launch><node type="{PUBLISHER}" args="0.5 -0.1 0.9 {X} {Y} {Z} {W} '
    'fr3_link0 front_optical"/></launch>',
    "angles.launch": f'<launch><node type="{PUBLISHER}" args="0.5 -0.1 0.9 0.3 -0.2 2.9 '
    'base front_optical 100"/></launch>',
    "pose.launch.xml": f'<launch><node exec="{PUBLISHER}" args="{NAMED}"/></launch>',
    "pose.launch.yaml": f"launch:\n  - node:\n      exec: {PUBLISHER}\n      args: {NAMED}",
    "pose.launch.py": f"exit()\nNode(executable={PUBLISHER!r}, arguments={NAMED.split()})",
}


def on_frame(file, frame, pose=POSE):
    text = write_calibration(file, pose).read_text()
    file.write_text(text.replace("fr3_link0", frame))
    return file


@pytest.mark.parametrize("name", FORMATS)
def test_every_tools_file_gives_the_same_pose(franka, tmp_path, name):
    (tmp_path / name).write_text(FORMATS[name])
    mount = Mount(tmp_path / name, franka)
    np.testing.assert_allclose(
        mount.base_from_camera("front_optical", franka.home), POSE, atol=1e-9
    )
    assert mount.meaning == Mount(write_calibration(tmp_path / "a.calib", POSE), franka).meaning


def test_a_failed_solve_is_refused(franka, tmp_path):
    for pose, kind, cause in (
        (np.eye(4), "eye_on_base", "inside fr3_link0"),
        (np.eye(4), "eye_in_hand", "inside fr3_hand"),
        (POSE, "eye_in_hand", "1.0 m from fr3_hand"),
        (POSE, "eye_on_hand", "did you mean 'eye_in_hand'"),
    ):
        with pytest.raises(InputError, match=cause):
            Mount(write_calibration(tmp_path / "a.calib", pose, kind), franka)


def test_an_alohas_frames_go_by_its_drivers_namespaces_and_world_is_refused(aloha, tmp_path):
    def position(frame, driver_file=""):
        mount = Mount(on_frame(tmp_path / "a.calib", frame), aloha, driver_file)
        return mount.base_from_camera("front_optical", aloha.home)[:3, 3]

    np.testing.assert_allclose(position("follower_left/base_link"), [0.031, 0.4, 0.9])
    np.testing.assert_allclose(position("follower_right/base_link"), [-0.031, 0.6, 0.9])
    text = shipped("config", "drivers", "aloha.yaml").read_text()
    (driver := tmp_path / "driver.yaml").write_text(text.replace("follower_left", "puppet"))
    np.testing.assert_allclose(position("puppet/base_link", str(driver)), [0.031, 0.4, 0.9])
    for frame in ("world", "leader_left/base_link"):
        with pytest.raises(InputError, match=frame):
            position(frame)


def rig_with(folder, franka, colour, depth="/cam/depth", calibrated_frame="front_optical"):
    write_calibration(folder / "a.calib", POSE, frame=calibrated_frame)
    (folder / "rig.yaml").write_text(
        f"cameras:\n front: {{color: {colour}, depth: {depth}, info: /info, calibration: a.calib}}"
    )
    return load_rig(str(folder / "rig.yaml"), franka)["front"]


def camera_messages(depth_frame="front_optical"):
    """A white square far from the centre of a lens that distorts strongly."""
    rgb = np.zeros((48, 64, 3), np.uint8)
    rgb[8:12, 50:54] = 255
    colour, depth = images.from_image(1, rgb), images.from_image(1, np.ones((48, 64), "f4"))
    info = CameraInfo(header=colour.header, height=48, width=64, distortion_model="plumb_bob")
    info.k, info.d = [44.0, 0, 30, 0, 44, 24, 0, 0, 1], [-0.36, 0.11, 0.0, 0.0, 0.0]
    info.p = [39.0, 0, 32, 0, 0, 39, 24, 0, 0, 0, 1, 0]
    colour.header.frame_id, depth.header.frame_id = "front_optical", depth_frame
    return colour, info, depth


@pytest.mark.parametrize(
    ("topic", "rectified"),
    [
        ("/cam/image_rect_color", True),
        ("/zed/rgb/color/rect/image", True),
        ("/cam/color/image_rect_raw", False),
        ("/direct/image_raw", False),
    ],
)
def test_a_rectified_image_is_not_undistorted_again(franka, tmp_path, topic, rectified):
    sent = camera_messages()
    frame = images.calibrated(*rig_with(tmp_path, franka, topic), franka.home, *sent)
    assert np.array_equal(frame.rgb, images.to_rgb(sent[0])) == rectified
    assert frame.calibration.intrinsics[0, 0] == (39 if rectified else 44)


def test_depth_that_is_not_aligned_to_the_colour_is_refused(franka, tmp_path):
    for topic, frame in (("/cam/depth", "depth_optical"), ("/depth/image_rect", "front_optical")):
        camera = rig_with(tmp_path, franka, "/cam/image_raw", topic)
        with pytest.raises(InputError, match="not aligned"):
            images.calibrated(*camera, franka.home, *camera_messages(frame))


def test_a_calibration_of_the_cameras_body_goes_through_its_static_frames(franka, tmp_path):
    from rclpy.serialization import serialize_message

    rig_with(tmp_path, franka, "/cam/image_raw", calibrated_frame="front_link")
    store = get_typestore(Stores.LATEST)
    named = {name.rpartition("/")[2]: kind for name, kind in store.types.items() if "/msg/" in name}

    def static(parent, child, shift, turn):
        header = store.types["std_msgs/msg/Header"](named["Time"](0, 0), parent)
        transform = named["Transform"](named["Vector3"](*shift), named["Quaternion"](*turn))
        return named["TransformStamped"](header, child, transform)

    frames = named["TFMessage"](
        [
            static("front_link", "front_colour", (0, 0.015, 0), (0, 0, 0, 1)),
            static("front_colour", "front_optical", (0, 0, 0), (-0.5, 0.5, -0.5, 0.5)),
        ]
    )
    with Writer(tmp_path / "bag", version=9) as bag:
        written = [
            ("/tf_static", frames.__msgtype__, store.serialize_cdr(frames, frames.__msgtype__))
        ]
        for topic, sent in zip(
            ("/cam/image_raw", "/info", "/cam/depth"), camera_messages(), strict=True
        ):
            written.append(
                (topic, f"sensor_msgs/msg/{type(sent).__name__}", serialize_message(sent))
            )
        for topic, kind, data in written:
            bag.write(bag.add_connection(topic, kind, typestore=store), 1, data)
    with open_bag(tmp_path / "bag") as bag:
        readings = Sensors(bag, franka, Settings(rig=str(tmp_path / "rig.yaml")), [])
        frame = next(value() for topic, _, value in readings if topic.endswith("rgbd"))
    body_from_optical = [[0, 0, 1, 0], [-1, 0, 0, 0.015], [0, -1, 0, 0], [0, 0, 0, 1]]
    np.testing.assert_allclose(
        frame.calibration.base_from_camera, POSE @ body_from_optical, atol=1e-9
    )
