import numpy as np
import pinocchio as pin
import pytest

from ragu_core.errors import InputError
from ragu_core.robot.chain import chain_of, tool_path
from ragu_core.robot.description import load_robot
from ragu_core.robot.kinematics import Kinematics

ARMS = [("franka", 0), ("aloha", 0), ("aloha", 1)]


def random_joints(robot, count=5):
    return np.random.default_rng(0).uniform(robot.lower, robot.upper, (count, len(robot.home)))


@pytest.mark.parametrize(("name", "arm"), ARMS)
def test_jacobians_match_finite_differences(name, arm):
    robot = load_robot(name)
    kinematics = Kinematics(robot)
    for joints in random_joints(robot):
        columns = []
        for nudge in 1e-6 * np.eye(len(joints)):
            after, before = (kinematics.base_from_tool(joints + s * nudge, arm) for s in (1, -1))
            turn = pin.log3(after[:3, :3] @ before[:3, :3].T)
            columns.append(np.append(after[:3, 3] - before[:3, 3], turn) / 2e-6)
        numeric = np.transpose(columns)
        np.testing.assert_allclose(kinematics.jacobian(joints, arm), numeric, atol=1e-6)
        compiled = tool_path(chain_of(robot, arm), joints[None]).jacobians[0]
        np.testing.assert_allclose(compiled, numeric, atol=1e-6)


@pytest.mark.parametrize(("name", "arm"), ARMS)
def test_the_compiled_kernel_agrees_with_pinocchio(name, arm):
    robot = load_robot(name)
    rows = random_joints(robot, 50)
    poses = np.array([Kinematics(robot).base_from_tool(row, arm) for row in rows])
    path = tool_path(chain_of(robot, arm), rows)
    np.testing.assert_allclose(path.positions, poses[:, :3, 3], atol=1e-12)
    np.testing.assert_allclose(path.headings, np.arctan2(poses[:, 1, 1], poses[:, 0, 1]), atol=1e-9)


@pytest.mark.parametrize("scene", ["franka/banana-in-bowl", "aloha/insertion"])
def test_our_urdfs_agree_with_the_simulators_own_models(tasks, scene):
    task = tasks(scene)
    task.reset(0)
    robot = task.world.robot
    for joints in random_joints(robot):
        task.world.place(joints)
        for arm in range(len(robot.arms)):
            ours = Kinematics(robot).base_from_tool(joints, arm)
            np.testing.assert_allclose(task.world.true_tool(arm).homogeneous, ours, atol=1e-4)


def test_a_new_arm_with_a_slide_and_a_slanted_axis_needs_no_python(tmp_path):
    def joint(name, kind, parent, axis):
        return (
            f'<link name="{name}_link"/><joint name="{name}" type="{kind}">'
            f'<parent link="{parent}"/><child link="{name}_link"/><origin xyz="0.1 0 0.2"/>'
            f'<axis xyz="{axis}"/><limit lower="-1" upper="1" velocity="1" effort="1"/></joint>'
        )

    (tmp_path / "arm.urdf").write_text(
        '<robot name="arm"><link name="base"/>'
        + joint("rail", "prismatic", "base", "0 1 0")
        + joint("swing", "revolute", "rail_link", "0 0.6 -0.8")
        + joint("tip", "revolute", "swing_link", "0 0 -1")
        + joint("finger", "prismatic", "tip_link", "0 1 0")
        + "</robot>"
    )
    joints = "".join(f"  {n}: {{home: 0, max_acceleration: 1}}\n" for n in ("rail", "swing", "tip"))
    (tmp_path / "arm.yaml").write_text(
        f"name: arm\nurdf: arm.urdf\nrate_hz: 20\njoints:\n{joints}table_height_m: 0\n"
        "operator_yaw_deg: 0\narms:\n"
        "- {name: a, tool_frame: tip_link, gripper: {joint: finger, closed: 1, open: 0}}\n"
    )
    robot = load_robot(str(tmp_path / "arm.yaml"))
    row = np.array([0.3, -0.7, 0.4, 1.0])
    path = tool_path(chain_of(robot), row[None])
    np.testing.assert_allclose(path.positions[0], Kinematics(robot).tool_position(row), atol=1e-12)
    np.testing.assert_allclose(path.jacobians[0], Kinematics(robot).jacobian(row), atol=1e-12)
    assert robot.to_positions(row)[-1] == 0


def test_joints_match_by_name_and_each_gripper_follows_its_arm(aloha):
    assert np.flatnonzero(aloha.is_gripper).tolist() == [6, 13]
    names, positions = (
        [*aloha.joint_names[::-1], "extra"],
        [*aloha.to_positions(aloha.home)[::-1], 9],
    )
    np.testing.assert_allclose(aloha.from_positions(names, positions), aloha.home)
    with pytest.raises(InputError, match="vx300s_right/left_finger"):
        aloha.from_positions(names[1:], positions[1:])
