"""A policy's numbers become the motion that they stand for, and come back unchanged."""

from dataclasses import replace

import numpy as np
import pytest
from five_joint_arm import load_arm
from scipy.spatial.transform import Rotation

from ragu_core.errors import InputError, RaguError
from ragu_core.guidance.steering import Course, Steering
from ragu_core.policies.actions.codec import ActionCodec
from ragu_core.policies.actions.space import ActionSpace, load_space
from ragu_core.policies.interface import Observation
from ragu_core.policies.own_policy import FunctionPolicy, VelocityPolicy
from ragu_core.robot import free_tool
from ragu_core.robot.chain import chain_of, tool_path
from ragu_core.robot.description import load_robot
from ragu_core.robot.kinematics import Kinematics
from ragu_core.settings import GuidanceSettings, PolicySettings
from ragu_runtime import Runtime

LIBERO_STATE = np.array([-0.15, 0.02, 0.26, 3.15, 0.03, -0.09, 0.039, -0.038])
ROTATIONS = {
    "axis-angle": ["rx", "ry", "rz"],
    "quaternion": ["qw", "qx", "qy", "qz"],
    "euler": ["roll", "pitch", "yaw"],
    "yaw": ["yaw"],
    "none": [],
}
TOOL_SPACES = [
    (form, mode, axes)
    for form in ROTATIONS
    for mode in ("absolute", "relative", "delta", "velocity")
    for axes in ("base", "tool")
    if (mode, axes) != ("absolute", "tool")
    and (form != "quaternion" or mode in ("absolute", "relative"))
]


def space(**entries):
    return ActionSpace().changed(entries)


def tool_space(form, mode, axes="base"):
    layout = {"columns": ["gripper", "x", "-y", "z", *ROTATIONS[form]]}
    tool = {"xyz_m": [0, 0, 0.1]}
    return space(state=layout, action={**layout, "mode": mode, "axes": axes}, tool=tool, rate_hz=10)


def seen_at(joints, **fields):
    return Observation(0, joints, {}, "", **fields)


def pull(robot, joints, way_m, rate_hz=10, weights=None, **settings):
    tool = Kinematics(robot).tool_position(joints)
    course = Course(np.array([[tool, tool + way_m]]), tool, 0.0, weights=weights)
    return Steering(chain_of(robot), GuidanceSettings(**settings), course, 1 / rate_hz)


def moved_m(robot, joints, rows):
    positions = tool_path(chain_of(robot), np.array([joints, rows[-1]])).positions
    return positions[1] - positions[0]


def own_rows(codec, rows, start):
    before = [start, *rows[:-1]]
    return np.array([codec.action(*pair, start) for pair in zip(rows, before, strict=True)])


def test_the_free_tools_closed_form_agrees_with_its_urdf_even_where_it_is_singular():
    robot, rng = free_tool.free_tool(), np.random.default_rng(0)
    rows = rng.uniform(-3, 3, (50, 7))
    rows[0, 4] = np.pi / 2
    poses = np.array([Kinematics(robot).base_from_tool(row) for row in rows])
    np.testing.assert_allclose(free_tool.poses_of(rows), poses, atol=1e-12)
    again = free_tool.joints_at(poses, rows[:, 6], np.zeros(7))
    np.testing.assert_allclose(free_tool.poses_of(again), poses, atol=1e-12)


def test_liberos_state_and_steps_mean_what_they_do_in_libero():
    codec = ActionCodec(load_space("libero"))
    start = codec.joints_of_state(LIBERO_STATE)
    np.testing.assert_allclose(start[[0, 1, 2, 6]], [-0.15, 0.02, 0.26, 0.975])
    np.testing.assert_allclose(codec.states(start[None])[0, :7], LIBERO_STATE[:7], atol=1e-12)
    rows = codec.joints(np.tile([2.0, 0, -0.5, 0, 0, 0.4, 1], (4, 1)), start)
    np.testing.assert_allclose(rows[-1, :3] - start[:3], [0.05, 0, -0.025], atol=1e-12)
    turned = Rotation.from_rotvec([0, 0, 0.2]) * Rotation.from_rotvec(LIBERO_STATE[3:6])
    np.testing.assert_allclose(free_tool.poses_of(rows)[-1, :3, :3], turned.as_matrix(), atol=1e-12)
    assert rows[-1, 6] == 0
    assert codec.robot.period_s == pytest.approx(0.05)


def test_the_meta_world_preset_predicts_where_its_hand_goes():
    import gymnasium
    import metaworld  # noqa: F401  registers its environments

    codec = ActionCodec(load_space("metaworld"))
    with gymnasium.make(
        "Meta-World/MT1", env_name="reach-v3", seed=0, disable_env_checker=True
    ) as env:
        state, _ = env.reset(seed=0)
        actions = np.tile([0.4, 0.2, 0.2, 1.0], (40, 1))
        predicted = codec.joints(actions, codec.joints_of_state(state))[-1]
        for action in actions:
            state, *_ = env.step(action)
    arrived = codec.joints_of_state(state)
    assert np.linalg.norm(arrived[:3] - predicted[:3]) < 0.02  # of 0.16 m
    assert arrived[6] == pytest.approx(predicted[6], abs=0.02)


def test_a_given_state_reaches_the_policy_exactly_less_any_correction():
    codec, state = ActionCodec(load_space("metaworld")), np.random.default_rng(0).random(39)
    joints, correction = codec.joints_of_state(state), 0.02 * np.eye(7)[1]
    np.testing.assert_array_equal(codec.state(seen_at(joints, state=state)), state)
    shown = codec.state(seen_at(joints - correction, state=state, correction=correction))
    np.testing.assert_allclose(state - shown, 0.02 * np.eye(39)[1], atol=1e-12)


@pytest.mark.parametrize(("form", "mode", "axes"), TOOL_SPACES)
@pytest.mark.parametrize("robot", [None, "franka"])
def test_a_tools_commands_give_back_its_actions_and_can_be_guided(form, mode, axes, robot):
    codec = ActionCodec(tool_space(form, mode, axes), robot and load_robot(robot))
    start, rng = codec.robot.home, np.random.default_rng(0)
    actions = codec.action(start, start, start) + rng.normal(
        0, 0.005, (8, codec.action_columns.width)
    )
    if form == "quaternion":
        actions[:, 4:] /= np.linalg.norm(actions[:, 4:], axis=1, keepdims=True)
    rows = codec.joints(actions, start)
    again = own_rows(codec, rows, start)
    np.testing.assert_allclose(codec.joints(again, start), rows, atol=1e-3 if robot else 1e-9)
    if mode != "absolute":  # half a turn, which is pointing down, can be written either way
        np.testing.assert_allclose(again, actions, atol=3e-4 if robot else 1e-9)

    way_m = np.array([0.05, 0.08, -0.04])
    unguided = codec.joints(actions, start, pull(codec.robot, start, way_m, weight=0))
    np.testing.assert_array_equal(unguided, rows)
    guided = codec.joints(actions, start, pull(codec.robot, start, way_m))
    np.testing.assert_allclose(moved_m(codec.robot, start, guided), way_m, atol=0.002)


@pytest.mark.parametrize(
    ("mode", "last_deg"), [("absolute", 20), ("relative", 20), ("delta", 15), ("velocity", 1.5)]
)
def test_joints_in_any_order_sign_and_units(franka, mode, last_deg):
    layout = {
        "columns": ["gripper", *(f"FR3_joint{n}.pos" for n in range(7, 1, -1)), "-fr3_joint1"],
        "units": "degrees",
        "gripper": {"closed": 255, "open": 0},
    }
    codec = ActionCodec(
        space(state=layout, action={**layout, "mode": mode}, tracking_gain=0.5), franka
    )
    state = codec.state(seen_at(franka.home))
    np.testing.assert_allclose(state, [0, *np.degrees(franka.home[6::-1])])
    actions = np.tile(state * (mode == "absolute"), (2, 1))
    actions[:, 0], actions[:, 7] = 255, [10, 20]
    rows = codec.joints(actions, franka.home)
    np.testing.assert_allclose(rows[-1], [-np.radians(last_deg), *franka.home[1:7], 0], atol=1e-12)
    np.testing.assert_allclose(own_rows(codec, rows, franka.home), actions, atol=1e-9)
    guided = codec.joints(actions, franka.home, pull(franka, franka.home, [0, 0.03, 0]))
    np.testing.assert_allclose(moved_m(franka, franka.home, guided), [0, 0.03, 0], atol=0.003)


def test_per_cent_runs_between_a_joints_limits(franka):
    codec = ActionCodec(space(action={"units": "percent"}), franka)
    rows = codec.joints(np.array([[-100.0] * 7 + [0], [100.0] * 7 + [1]]), franka.home)
    np.testing.assert_allclose(rows, [franka.lower, franka.upper])


def test_on_an_arm_the_policy_sees_its_own_frame_and_is_refused_what_is_out_of_reach(franka):
    with pytest.raises(InputError, match="extends: libero"):
        ActionCodec(load_space("libero"), franka)
    codec = ActionCodec(load_space("libero").changed({"base": {"xyz_m": [-0.6, 0, 0]}}), franka)
    tool, state = Kinematics(franka).tool_position(franka.home), codec.state(seen_at(franka.home))
    np.testing.assert_allclose(state, [*(tool - [0.6, 0, 0]), np.pi, 0, 0, 0.04, -0.04], atol=2e-3)

    onwards = np.tile([1.0, 0, 0, 0, 0, 0, -1], (80, 1))
    onwards[-1, -1] = 1
    rows = codec.joints(onwards, franka.home)
    assert 0.2 < moved_m(franka, franka.home, rows)[0] < 0.6
    np.testing.assert_array_equal(rows[-1], rows[-20])
    assert ((rows >= franka.lower) & (rows <= franka.upper)).all()
    absolute = ActionCodec(tool_space("none", "absolute"), franka)
    with pytest.raises(RaguError, match=r"franka misses by \d+ mm"):
        absolute.joints(np.array([[1.0, 2, 0, 0.3]]), franka.home)


@pytest.mark.parametrize("robot", [None, "franka"])
def test_a_tool_policy_takes_feedback_alone_and_on_an_arm(robot):
    libero = load_space("libero").changed({"base": {"xyz_m": [-0.6, 0, 0]}})
    goal = LIBERO_STATE[:3] + np.array([0.05, 0, -0.05])

    def towards_goal(seen):
        return np.tile([*(4 * (goal - seen.state[:3])), 0, 0, 0, -1], (16, 1))

    policy = FunctionPolicy(towards_goal, libero, robot)
    runtime, state = Runtime(policy, robot, {"guidance.enabled": False}), LIBERO_STATE.copy()
    runtime.reset("reach")

    def settle():
        for _ in range(100):
            state[:3] += 0.25 * 0.05 * runtime.step(state)[:3]
        return state[:3] - goal

    np.testing.assert_allclose(settle(), 0, atol=0.002)
    runtime.say("up 2 cm")
    np.testing.assert_allclose(settle(), [0, 0, 0.02], atol=0.002)


def test_your_own_flow_is_guided_within_its_clipped_actions():
    def backwards(chunk, time, _seen):
        return (np.array([-3.0, 0, 0, 0, 0, 0, -1]) - chunk) / (1 - time)

    policy = VelocityPolicy(backwards, "libero")
    robot, start = policy.codec.robot, policy.codec.joints_of_state(LIBERO_STATE)
    guide = pull(robot, start, [0.1, 0.05, 0], rate_hz=20)
    rows = policy.sample(seen_at(start, state=LIBERO_STATE), np.random.default_rng(0), guide)
    np.testing.assert_allclose(moved_m(robot, start, rows), [0.1, 0.05, 0], atol=0.002)


def test_your_own_function_gets_its_state_and_a_history_filled_with_the_oldest():
    shown = []
    policy = FunctionPolicy(lambda seen: shown.append(seen) or np.zeros(4), "metaworld", history=3)
    oldest, older, now = (seen_at(np.array([x, 0, 0, 0, 0, 0, 1.0])) for x in (1, 2, 3))
    policy.sample(replace(now, history=(oldest, older)), np.random.default_rng(0))
    assert [seen.state[0] for seen in (*shown[0].history, shown[0])] == [1, 1, 2, 3]


@pytest.mark.parametrize("step", ["gauss-newton", "gradient"])
def test_an_axis_with_no_weight_is_not_pulled(step):
    policy = FunctionPolicy(lambda _: np.zeros((80, 4)), "metaworld")
    robot = policy.codec.robot
    guide = pull(robot, robot.home, [0.05, 0, 0.05], 80, np.array([1, 1, 0, 1, 1, 1]), step=step)
    rows = policy.sample(seen_at(robot.home), np.random.default_rng(0), guide)
    along_x, _, along_z = moved_m(robot, robot.home, rows)
    assert along_x > 0.045
    assert along_z == pytest.approx(0, abs=1e-9)


def test_a_level_arm_of_five_joints_is_steered_sideways(tmp_path):
    robot = load_arm(tmp_path)
    policy = VelocityPolicy(
        lambda chunk, time, _: -chunk / (1 - time),
        ActionSpace(),
        robot,
        mean=robot.home,
        deviation=0.2,
    )

    def sideways_m(weights):
        guide = pull(robot, robot.home, [0, 0.1, 0], weights=weights)
        rows = policy.sample(seen_at(robot.home), np.random.default_rng(0), guide)
        return moved_m(robot, robot.home, rows)[1]

    assert sideways_m(None) > 0.095
    assert sideways_m(np.ones(6)) < 0.05


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("extends: libro", "did you mean 'libero'"),
        ("version: 2", "version"),
        ("action: {columns: [x, y, z, qx, qy, qz]}", "no column qw"),
        ("action: {columns: [x, y, z, rx, ry, yaw]}", "part of this tool pose: 'yaw'"),
        ("action: {columns: [x, x]}", "x appears twice"),
        ("action: {columns: [x, unused]}", "must be named"),
        ("action: {columns: [fr3_joint1]}", "no column for fr3_joint2"),
        ("action: {mode: deltas}", "action.mode"),
        ("action: {scale: {fr3_jont1: 2}}", "did you mean 'fr3_joint1'"),
        ("action: {scale: {fr3_finger_joint1: 2}}", "under scale"),
        ("action: {columns: [x, y, z], offset: {position: 2}}", "under offset"),
        ("state: {columns: [elbow]}", "unknown joint of franka: 'elbow'"),
        ("state: {gripper: {closed: 1, open: 1}}", "must differ"),
    ],
)
def test_a_wrong_description_is_refused_with_its_cause(franka, tmp_path, text, cause):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        ActionCodec(load_space(str(tmp_path / "mine.yaml")), franka)


def test_the_short_settings_agree_with_the_presets_and_may_not_contradict_them():
    short = PolicySettings(actions="droid-velocity", gripper="open-low").action_space()
    assert short.changed({"rate_hz": 15}) == PolicySettings(space="droid").action_space()
    assert PolicySettings(space="droid", tracking_gain=0.4).action_space().tracking_gain == 0.4
    assert PolicySettings(space="droid").period_s(0.1) == 1 / 15
    with pytest.raises(InputError, match="open-low gripper"):
        PolicySettings(space="droid", gripper="open-high").action_space()
