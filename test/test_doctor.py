import json
import re
import subprocess
from dataclasses import replace

import numpy as np
import pinocchio as pin
import pytest
import tiny_models
from bench_rig import own_copy, rig_file
from conftest import RAGU
from live_graph import watching
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import String
from test_cameras import write_calibration

from ragu_core.errors import RaguError
from ragu_core.robot.description import load_robot
from ragu_nodes import images, messages
from ragu_sim.configuration import configure
from ragu_tools.doctor import Sensed
from ragu_tools.doctor.calibration import verify
from ragu_tools.doctor.install import check_install
from ragu_tools.doctor.models import check_models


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


@pytest.mark.live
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
        models = [
            f"--checkpoint={own_copy('bundled:franka', tmp_path)}",
            "--set=policy.cameras=external=front,wrist=front",
            "--set=perception.cameras=front",
            "--task=put the banana in the bowl",
        ]
        doctor = subprocess.Popen(
            [*RAGU, "doctor", "franka", "--hardware", "--rig", rig, "--json", *models],
            stdout=subprocess.PIPE,
        )
        watcher.until(lambda: doctor.poll() is not None, 300)  # it may fetch the detector
    checks = json.load(doctor.stdout)["checks"]
    problems, fine = (
        {c["subject"]: c["detail"] for c in checks if c["ok"] == ok} for ok in (False, True)
    )
    assert re.fullmatch(r"starts 0\.\d\d rad from the arm .* in \S+ s", fine["first chunk"])
    assert re.search(r"on camera front; scores: banana 0\.\d\d, bowl 0\.", fine["detector"])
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
    assert "rad from the home pose" in checked.stdout
    assert np.__version__ in checked.stdout
    assert "pinocchio" in checked.stdout


def model_problems(robot, changes, joints=None):
    findings = check_models(configure(changes), robot, Sensed(joints, {}))
    return {found.subject: found.detail for found in findings if not found.ok}


def test_doctor_fails_a_chunk_that_starts_far_from_the_arm(franka, tmp_path):
    policy = tiny_models.build("smolvla", tmp_path / "parts", None, 8)
    near_home = franka.home + np.random.default_rng(0).normal(0, 0.02, (200, 8))
    tiny_models.save(policy, tmp_path, near_home, near_home)
    changes = {"policy.checkpoint": str(tmp_path)}
    assert not model_problems(franka, changes)
    turned = franka.home + np.eye(8)[0]
    jump = model_problems(franka, changes, turned)["first chunk"]
    assert re.match(r"starts (0\.9|1\.0)\d rad from the arm \(fr3_joint1\)", jump)


def test_doctor_fails_a_camera_that_the_scene_lacks_and_a_detector_that_cannot_run(
    franka, tmp_path
):
    changes = {"policy.cameras": "external=top", "perception.detector": str(tmp_path)}
    problems = model_problems(franka, changes)
    assert "needs the camera top" in problems["checkpoint"]
    assert "cannot load the detector" in problems["detector"]


@pytest.mark.parametrize("name", ["franka", "panda", "franka-robotiq", "aloha", "gr1"])
def test_doctor_says_when_a_urdf_has_only_meshes(name):
    def shapes(robot):
        findings = check_install(configure({}), robot)
        return next(found for found in findings if found.subject == "collision shapes")

    robot, mesh = load_robot(name), '<mesh filename="package://maker/link.stl"/>'
    urdf = re.sub("<(cylinder|sphere) [^>]*>", mesh, robot.urdf)
    assert shapes(robot).ok
    bare = shapes(replace(robot, urdf=urdf))
    assert not bare.ok
    assert robot.joint_names[0] in bare.detail
