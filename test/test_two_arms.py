import json
from importlib.metadata import distribution

import numpy as np
import pinocchio as pin
import pytest

from ragu_core.robot.description import load_robot
from ragu_core.robot.kinematics import Kinematics
from ragu_sim.configuration import configure


@pytest.fixture(scope="module")
def gr1():
    return load_robot("gr1")


def test_gr1_has_29_joints_and_its_waist_moves_both_hands(gr1):
    assert len(gr1.joint_names) == 29 and gr1.is_gripper.sum() == 12
    for arm in (0, 1):
        moving = np.abs(Kinematics(gr1).jacobian(gr1.home, arm)).sum(axis=0) > 0
        assert moving[:3].all() and moving.sum() == 10
    assert configure({"robot": "gr1"}).sim.scene == "gr1/plate-to-bowl"


def test_our_gr1_agrees_with_the_one_that_fourier_publishes(gr1):
    file = "fourier_robot_descriptions/assets/urdf/gr1t2_fourier_hand_6dof.urdf"
    theirs = pin.buildModelFromUrdf(
        str(distribution("fourier-robot-descriptions").locate_file(file))
    )
    rng, ours = np.random.default_rng(0), gr1.model
    names = list(ours.names)[1:]
    columns = [theirs.joints[theirs.getJointId(name)].idx_q for name in names]
    for limit in ("lowerPositionLimit", "upperPositionLimit"):
        np.testing.assert_allclose(getattr(ours, limit), getattr(theirs, limit)[columns], atol=2e-3)
    our_data, their_data, q = ours.createData(), theirs.createData(), pin.neutral(theirs)
    for _ in range(10):
        q[columns] = rng.uniform(ours.lowerPositionLimit, ours.upperPositionLimit)
        pin.forwardKinematics(ours, our_data, q[columns])
        pin.forwardKinematics(theirs, their_data, q)
        for name in names:
            np.testing.assert_allclose(
                our_data.oMi[ours.getJointId(name)].translation,
                their_data.oMi[theirs.getJointId(name)].translation,
                atol=1e-3,
            )


def test_a_hand_that_closes_on_nothing_reads_closed(tasks, gr1):
    task = tasks("gr1/plate-to-bowl")
    task.reset(0)
    task.command(np.where(gr1.is_gripper, 0.0, gr1.home))
    task.advance(1_200_000_000)
    np.testing.assert_allclose(task.world.joints, ~gr1.is_gripper * gr1.home, atol=0.02)
    for arm in (0, 1):
        planned = Kinematics(gr1).base_from_tool(task.world.joints, arm)
        np.testing.assert_allclose(task.world.true_tool(arm).homogeneous, planned, atol=1e-3)


@pytest.mark.parametrize("scene", ["gr1/plate-to-bowl", "aloha/cube-to-bowl"])
def test_one_arms_demos_guide_either_arm_of_two(ragu, tasks, scene):
    sides = set()
    for seed in range(500_001, 500_004):
        tasks(scene).reset(seed)
        sides.add(tasks(scene).arm)
    assert sides == {0, 1}
    arguments = (
        "--method",
        "ragu",
        "--shift",
        "camera",
        "--episodes",
        3,
        "--seed",
        500_001,
        "--json",
    )
    (result,) = json.loads(ragu("eval", scene, *arguments).stdout)["results"]
    assert result["successes"] >= 2 and result["progress"] > 80
