from dataclasses import replace

import numpy as np
import pytest

from ragu_core.errors import InputError
from ragu_core.perception.instruction import Goal, parse_task
from ragu_core.perception.masking import robot_mask
from ragu_core.perception.scene import Perception
from ragu_core.perception.search import NotFoundError
from ragu_core.robot.kinematics import Kinematics
from ragu_core.settings import PerceptionSettings

TASK = "put the banana in the bowl"


@pytest.fixture(scope="module")
def perception(franka, pool):
    return Perception(franka, pool, PerceptionSettings())


@pytest.fixture
def task(tasks):
    return tasks("franka/banana-in-bowl")


@pytest.mark.parametrize(
    ("seed", "shift"), [(0, "none"), (1, "camera"), (2, "camera"), (3, "camera")]
)
def test_the_real_detector_finds_the_grasp_and_the_release(perception, task, seed, shift):
    task.reset(seed, shift)
    (grasp, release), heading = perception.waypoints(task.rgbd("external"), task.world.joints, TASK)
    assert np.linalg.norm(grasp - task.banana_position()) < 0.025
    assert np.linalg.norm((release - task.bowl_position())[:2]) < 0.025
    assert abs(np.cos(heading - task.banana_yaw())) < 0.3


def test_the_mask_covers_the_robot_and_nothing_else(task, franka):
    task.reset(0, "camera")
    frame = task.rgbd("external")
    points = frame.calibration.unproject(frame.depth_m)
    mask = robot_mask(points, Kinematics(franka).capsules(task.world.joints))
    assert mask[(points[..., 2] > 0.1) & (np.abs(points[..., :2]).max(-1) < 1)].mean() > 0.999
    assert not mask[np.linalg.norm(points - task.banana_position(), axis=-1) < 0.05].any()


def test_what_is_not_there_is_not_found(perception, task):
    task.reset(0, "camera")
    frame, joints = task.rgbd("external"), task.world.joints
    with pytest.raises(NotFoundError, match="no cup found"):
        perception.waypoints(frame, joints, "put the banana in the cup")
    with pytest.raises(NotFoundError, match="depth image shows nothing"):
        perception.waypoints(replace(frame, depth_m=0 * frame.depth_m), joints, TASK)
    with pytest.raises(InputError, match="did you mean 'banana'"):
        perception.waypoints(frame, joints, "put the bananna in the bowl")


@pytest.mark.parametrize(
    "text",
    [
        "Put the banana in the bowl.",
        "place a banana into the bowl, please",
        "pick up the banana and put it in the bowl",
        "PICK THE BANANA UP AND PLACE IT INSIDE THE BOWL",
    ],
)
def test_a_task_names_its_objects(text):
    assert parse_task(text) == Goal("banana", "bowl")


@pytest.mark.parametrize("text", ["", "dance", "put " * 10**5])
def test_a_task_that_names_none_is_refused(text):
    with pytest.raises(InputError, match=r"say it like|longer than"):
        parse_task(text)
