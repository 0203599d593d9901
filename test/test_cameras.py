import array

import cv2
import numpy as np
import pinocchio as pin
import pytest
import yaml
from live_graph import START_S, watching
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from ragu_core.errors import InputError
from ragu_core.perception.mount import Mount
from ragu_core.robot.kinematics import Kinematics
from ragu_nodes import images, messages, route_messages, topics
from ragu_nodes.topics import Topic
from ragu_sim.configuration import configure
from ragu_tools.processes import node_processes

RGB = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
MILLIMETRES = np.array([[0, 500, 1234]], np.uint16)


def raw(pixels, encoding, padding=0):
    rows = np.pad(pixels.reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding)))
    size = {"height": pixels.shape[0], "width": pixels.shape[1], "step": rows.shape[1]}
    return Image(encoding=encoding, data=array.array("B", rows.tobytes()), **size)


def compressed(pixels, kind, before=b""):
    return CompressedImage(
        format=kind, data=array.array("B", before + cv2.imencode(".png", pixels)[1].tobytes())
    )


def write_calibration(file, pose, kind="eye_on_base", frame="front_optical"):
    x, y, z, *turn = map(float, pin.SE3ToXYZQUAT(pin.SE3(pose)))
    names = {
        "robot_base_frame": "fr3_link0",
        "robot_effector_frame": "fr3_hand",
        "tracking_base_frame": frame,
    }
    transform = {
        "translation": {"x": x, "y": y, "z": z},
        "rotation": dict(zip("xyzw", turn, strict=True)),
    }
    file.write_text(
        yaml.safe_dump({"parameters": {"calibration_type": kind, **names}, "transform": transform})
    )
    return file


def test_every_colour_encoding_reads_as_rgb():
    bgr = np.ascontiguousarray(RGB[..., ::-1])
    bgra = np.dstack([bgr, np.full((6, 8), 255, np.uint8)])
    for message in (
        raw(RGB, "rgb8", 3),
        raw(bgr, "bgr8"),
        raw(bgra, "bgra8"),
        compressed(bgr, "bgr8; png"),
    ):
        np.testing.assert_array_equal(images.to_rgb(message), RGB)
    with pytest.raises(InputError, match="nv21"):
        images.to_rgb(raw(RGB, "nv21"))


def test_a_mosaic_or_yuv_image_keeps_its_colour_and_a_grey_one_is_refused():
    colour = dict(zip("rgb", (200, 90, 30), strict=True))
    sent = []
    for pattern in ("rggb", "bggr", "gbrg", "grbg"):
        mosaic = np.tile(np.array([colour[c] for c in pattern], np.uint8).reshape(2, 2), (4, 4))
        encoding = f"bayer_{pattern}8"
        sent += [raw(mosaic, encoding), compressed(mosaic, f"{encoding}; png compressed ")]
    for encoding, pair in (("yuv422_yuy2", (116, 85, 116, 181)), ("yuv422", (85, 116, 181, 116))):
        sent.append(raw(np.tile(np.array(pair, np.uint8).reshape(2, 2), (8, 4, 1)), encoding))
    for message in sent:
        np.testing.assert_allclose(images.to_rgb(message)[4, 4], [200, 90, 30], atol=3)
    grey = RGB[..., 0].copy()
    for message in (raw(grey, "mono8"), compressed(grey, "yuv422_yuy2; jpeg compressed mono8")):
        with pytest.raises(InputError, match="is grey"):
            images.to_rgb(message)


def test_every_depth_encoding_reads_as_metres_with_zero_for_a_hole():
    for message in (
        raw(MILLIMETRES, "16UC1"),
        raw(MILLIMETRES, "mono16", 2),
        raw(np.array([[np.nan, 0.5, 1.234]], "f4"), "32FC1"),
        raw(np.array([[np.inf, 0.5, 1.234]], "f4"), "32FC1"),
        compressed(MILLIMETRES, "16UC1; compressedDepth png", bytes(12)),
    ):
        np.testing.assert_allclose(images.to_depth(message), [[0, 0.5, 1.234]], atol=1e-6)


def test_a_wrist_calibration_moves_with_the_arm_and_must_be_for_the_images_frame(franka, tmp_path):
    pose = pin.exp6(np.array([0.05, 0, 0.03, 0.1, 0.2, 1.5])).homogeneous
    mount = Mount(write_calibration(tmp_path / "wrist.calib", pose, "eye_in_hand"), franka)
    expected = Kinematics(franka).base_from("fr3_hand", franka.home) @ pose
    np.testing.assert_allclose(
        mount.base_from_camera("front_optical", franka.home), expected, atol=1e-9
    )
    with pytest.raises(InputError, match="images are in camera_link"):
        mount.base_from_camera("camera_link", franka.home)
    (tmp_path / "cut.calib").write_text("parameters: {}")
    with pytest.raises(InputError, match=r"cut\.calib: it has no"):
        Mount(tmp_path / "cut.calib", franka)


@pytest.mark.live
def test_a_camera_named_in_a_rig_file_locates_the_banana_through_its_distorting_lens(
    tasks, franka, tmp_path
):
    task = tasks("franka/banana-in-bowl")
    task.reset(0, "camera")
    frame, true = task.rgbd("side"), task.world.cameras.true_calibration("side", (640, 480))
    write_calibration(tmp_path / "front.calib", true.base_from_camera)
    (tmp_path / "rig.yaml").write_text(
        "cameras:\n  front:\n    color: /front/color/compressed\n    depth: /front/depth\n"
        "    info: /front/info\n    calibration: front.calib\n"
    )
    lens = np.array([-0.35, 0.1, 0, 0, 0])
    maps = cv2.initInverseRectificationMap(
        true.intrinsics, lens, np.eye(3), true.intrinsics, (640, 480), cv2.CV_32FC1
    )
    depth = (
        (1000 * cv2.remap(frame.depth_m, *maps, cv2.INTER_NEAREST)).clip(0, 65535).astype(np.uint16)
    )
    sent = {
        "/front/color/compressed": compressed(
            cv2.remap(frame.rgb[..., ::-1], *maps, cv2.INTER_LINEAR), "png"
        ),
        "/front/depth": raw(depth, "16UC1"),
        "/front/info": CameraInfo(
            height=480,
            width=640,
            k=true.intrinsics.ravel(),
            d=lens.tolist(),
            distortion_model="plumb_bob",
        ),
    }
    settings = configure({"rig": str(tmp_path / "rig.yaml"), "perception.cameras": "front"})
    with watching(franka) as watcher, node_processes(settings) as processes:
        node, warped = watcher.client.node, []
        topics.WAYPOINTS.subscribe(node, warped.append)
        publishers = {
            name: Topic(name, type(message)).publisher(node) for name, message in sent.items()
        }
        joints, episode = topics.JOINT_STATES.publisher(node), topics.EPISODE.publisher(node)
        episode.publish(topics.EPISODE.message(id=1, task=settings.task, active=True))

        def stream():
            now_ns = node.get_clock().now().nanoseconds
            joints.publish(messages.from_joints(franka, now_ns, task.world.joints))
            for name, message in sent.items():
                message.header = messages.header(now_ns)
                message.header.frame_id = "front_optical"
                publishers[name].publish(message)

        node.create_timer(0.2, stream)
        for name in ("cameras", "perception"):
            processes.start_node(name)
        watcher.until(lambda: warped, START_S)
    grasp = route_messages.to_waypoints(franka, warped[0]).points_m[0]
    np.testing.assert_allclose(grasp, task.banana_position(), atol=0.008)
