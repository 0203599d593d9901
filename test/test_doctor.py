import json
import subprocess
from dataclasses import replace

import numpy as np
import pinocchio as pin
import pytest
from bench_rig import rig_file
from conftest import RAGU
from live_graph import watching
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import String
from test_cameras import write_calibration

from ragu_core.errors import RaguError
from ragu_nodes import images, messages
from ragu_tools.doctor.calibration import verify


@pytest.fixture(scope="module")
def view(tasks):
    task = tasks("franka/banana-in-bowl")
    task.reset(0)
    return task.rgbd(task.depth_cameras[0]), task.world.joints


def moved(frame, *twist):
    pose = frame.calibration.base_from_camera.copy()
    pose[:3, :3] = pin.exp3(np.array(twist[3:])) @ pose[:3, :3]
    pose[:3, 3] += twist[:3]
    return replace(frame, calibration=replace(frame.calibration, base_from_camera=pose))


def test_a_good_calibration_passes(view, franka):
    assert "the robot are where" in verify(view[0], franka, view[1])


@pytest.mark.parametrize(
    ("twist", "cause"),
    [
        ((0, 0, 0.04, 0, 0, 0), "table"),
        ((0, 0, 0, 0.1, 0, 0), "table"),
        ((0, 0.15, 0, 0, 0, 0), "robot"),
    ],
)
def test_a_camera_that_is_not_where_its_file_says_is_found_out(view, franka, twist, cause):
    with pytest.raises(RaguError, match=cause):
        verify(moved(view[0], *map(float, twist)), franka, view[1])


def test_doctor_names_a_missing_topic_a_qos_mismatch_a_slow_rate_and_a_bad_calibration(
    view, franka, tmp_path
):
    frame, joints = view
    wrong = moved(frame, 0, 0, 0.1, 0.0, 0.0, 0.0).calibration.base_from_camera
    write_calibration(tmp_path / "front.calib", wrong, frame="front")
    rig = rig_file(tmp_path, front={"preset": "zed", "calibration": "front.calib"})
    sent = {
        "/franka/joint_states": messages.from_joints(franka, 0, joints),
        "/zed/zed_node/rgb/color/rect/image": images.from_image(0, frame.rgb),
        "/zed/zed_node/depth/depth_registered": images.from_image(0, frame.depth_m),
        "/zed/zed_node/rgb/color/rect/camera_info": CameraInfo(
            height=480, width=640, k=frame.calibration.intrinsics.ravel()
        ),
    }
    with watching(franka) as watcher:
        node = watcher.client.node
        outlets = {name: node.create_publisher(type(m), name, 1) for name, m in sent.items()}
        node.create_publisher(String, "/task", qos_profile_sensor_data)

        def stream():
            for name, message in sent.items():
                message.header = messages.header(node.get_clock().now().nanoseconds, "front")
                outlets[name].publish(message)

        node.create_timer(0.25, stream)
        doctor = subprocess.Popen(
            [*RAGU, "doctor", "franka", "--hardware", "--rig", rig, "--json"],
            stdout=subprocess.PIPE,
        )
        watcher.until(lambda: doctor.poll() is not None, 60)
    problems = {
        c["subject"]: c["detail"] for c in json.load(doctor.stdout)["checks"] if not c["ok"]
    }
    assert doctor.returncode == 1
    assert problems["/franka_gripper/joint_states"].startswith("missing")
    assert problems["/fr3_arm_controller/joint_trajectory"].startswith("missing")
    assert problems["/task"].startswith("QoS mismatch")
    assert problems["/franka/joint_states"].startswith("too slow")
    assert problems["calibration of front"].startswith("bad calibration")
    assert "/zed/zed_node/depth/depth_registered" not in problems


def test_doctor_finds_nothing_wrong_with_a_fresh_install(ragu):
    checked = ragu("doctor")
    assert (checked.returncode, "bundled:franka loads" in checked.stdout) == (0, True)
