import os
import re

import numpy as np
import pytest
from test_control import TICK, assert_within_limits, moving, play, sweep

from ragu_core.control.chunk import Chunk
from ragu_core.control.controller import Controller
from ragu_core.control.limiter import Limiter
from ragu_core.errors import InputError, RaguError
from ragu_core.robot.description import load_robot
from ragu_core.robot.kinematics import Kinematics
from ragu_core.settings import ControlSettings
from ragu_sim.configuration import configure

HOSTILE_CHUNKS = int(os.environ.get("RAGU_HOSTILE_CHUNKS", "6000"))


def hostile_chunk(robot, rng, now_ns, command):
    rows = rng.integers(1, 30)
    nominal = [
        lambda: rng.uniform(robot.lower - 1, robot.upper + 1, (rows, len(command))),
        lambda: np.where(rng.random((rows, len(command))) < 0.5, robot.lower, robot.upper),
        lambda: command + rng.normal(0, 10 ** rng.uniform(-6, 0), (rows, len(command))).cumsum(0),
        lambda: np.tile(rng.uniform(robot.lower - 0.3, robot.upper + 0.3), (rows, 1)),
    ][rng.integers(4)]()
    if rng.random() < 0.03:
        nominal.flat[rng.integers(nominal.size)] = rng.choice([np.nan, np.inf, -1e300, 40])
    observed_ns = now_ns + int(rng.choice([0, 0, 0, 0, rng.normal(0, 1e9)]))
    stamps_ns = observed_ns + np.cumsum(10 ** rng.uniform(0, 9, rows)).astype(np.int64)
    residual = rng.normal(0, 0.2, nominal.shape) * (rng.random() < 0.2)
    if rng.random() < 0.97:  # or it would only stop the arm
        nominal[:2], residual[:2] = command, 0
    return Chunk(observed_ns, stamps_ns, nominal, residual)


@pytest.mark.parametrize(
    ("name", "scale"), [("franka", 0.5), ("franka", 1.0), ("aloha", 0.1), ("aloha", 1.0)]
)
def test_no_hostile_chunk_breaks_a_limit(name, scale):
    robot, rng = load_robot(name), np.random.default_rng([len(name), int(10 * scale)])
    settings = ControlSettings(
        speed_scale=scale, acceleration_scale=scale, blend_s=0.01, resume_within_s=120
    )
    controller, now_ns, commands = Controller(robot, settings), 0, [robot.home] * 3
    controller.run(0)
    for _ in range(HOSTILE_CHUNKS // 4):
        controller.set_joints(now_ns, commands[-1])
        try:
            controller.set_chunk(hostile_chunk(robot, rng, now_ns, commands[-1]), now_ns)
        except InputError as error:
            controller.hold(now_ns, str(error))
        for _ in range(rng.choice([1, 1, 1, 1, 2, 8])):
            controller.set_joints(now_ns, commands[-1])
            command = controller.tick(now_ns)
            commands.append(commands[-1] if command is None else command)
            now_ns += robot.period_ns
        if controller.fault:
            assert "action space" in controller.fault
            controller.run(now_ns)
    assert_within_limits(robot, commands, scale)
    assert min(controller.workspace.clearances(command).min() for command in commands) >= -1e-9
    assert np.ptp(np.array(commands)[:, 0]) > 0.3


def test_the_fr3_slows_near_a_joint_limit_as_its_maker_demands(franka):
    limiter = Limiter(franka, franka.home, 1.0, 1.0, period_s=0.01)
    k, c = franka.safety.near_limit[:, :7]
    for goal in (franka.upper, franka.lower):
        for _ in range(800):
            room = np.abs(goal - limiter.towards(goal))[:7]
            assert (np.abs(limiter.motion.speed) <= np.maximum(np.sqrt(k * room) - c, 0)).all()
        assert room.max() < 0.03


def driven_to(robot, goal, **settings):
    """Follow chunks that go straight to `goal`, for eight seconds."""
    controller, commands = Controller(robot, ControlSettings(**settings)), [robot.home]
    controller.run(0)
    for now_ns in range(0, 8 * 10**9, robot.period_ns):
        controller.set_joints(now_ns, commands[-1])
        if now_ns % 500_000_000 == 0:
            rows = np.array([commands[-1], commands[-1], goal, goal])
            stamps_ns = now_ns + np.array([0, 1, 500_000_000, 1_500_000_000])
            controller.set_chunk(Chunk(now_ns, stamps_ns, rows, 0 * rows), now_ns)
        commands.append(controller.tick(now_ns))
    return controller, commands


def reaching(robot, *points):
    kinematics, joints = Kinematics(robot), robot.home
    for arm, point in enumerate(points):
        pose = kinematics.base_from_tool(joints, arm)
        for position in np.linspace(pose[:3, 3].copy(), point, 20):
            pose[:3, 3] = position
            joints = kinematics.reach(joints, pose, arm)
    return joints


@pytest.mark.parametrize(
    ("asked", "box", "reached"),
    [
        ((0.5, 0.2, -0.15), "", (0.5, 0.2, -0.005)),
        ((0.6, -0.4, 0.2), "0.2,-0.2,0, 0.7,0.2,0.6", (0.6, -0.195, 0.2)),
    ],
)
def test_the_tool_slides_along_the_table_and_the_walls(franka, asked, box, reached):
    controller, commands = driven_to(franka, reaching(franka, asked), workspace_m=box)
    np.testing.assert_allclose(Kinematics(franka).tool_position(commands[-1]), reached, atol=0.002)
    assert min(controller.workspace.clearances(command).min() for command in commands) >= 0


def test_alohas_arms_stop_short_of_each_other(aloha):
    goal = reaching(aloha, (0.12, 0.5, 0.25), (-0.12, 0.5, 0.25))
    controller, commands = driven_to(aloha, goal)
    assert controller.workspace.clearances(goal)[-1] < -0.03
    assert 0 <= min(controller.workspace.clearances(command)[-1] for command in commands) < 0.005


@pytest.mark.parametrize("box", ["1,2,3", "0,0,0,1,1,-1", "a,b,c,d,e,f", "0,0,0,1,1,nan"])
def test_a_box_that_is_not_one_is_refused(box):
    with pytest.raises(InputError, match="six numbers"):
        configure({"control.workspace_m": box})


def test_a_blocked_joint_stops_the_arm_until_it_is_run_again(franka):
    controller = moving(franka)
    for tick in range(14):
        controller.set_joints(tick * TICK, franka.home)
        controller.tick(tick * TICK)
    assert "fr3_joint1" in controller.fault
    controller.set_chunk(sweep(franka, 14 * TICK, 0.0), 14 * TICK)
    assert play(controller, franka, range(14, 17))[-1] is None


def test_too_much_force_stops_the_arm_and_a_resume_may_back_away(franka):
    controller = moving(franka)
    controller.watchdog.force_n = 40.0
    play(controller, franka, range(2))
    assert "40 N" in controller.fault
    controller.run(2 * TICK)
    for tick, force_n, stopped in ((2, 41.0, False), (3, 10.0, False), (4, 35.0, True)):
        controller.watchdog.force_n = force_n
        play(controller, franka, [tick])
        assert bool(controller.fault) == stopped


def test_the_arm_holds_on_the_tick_after_an_image_is_overdue(franka):
    controller = moving(franka)
    controller.set_chunk(sweep(franka, 1, 0.0), 1, {"/wrist": 0, "/external": 0})
    for tick in range(9):
        controller.watchdog.sensor_stamps_ns |= {
            "/wrist": tick * TICK,
            "/external": min(tick, 2) * TICK,
        }
        play(controller, franka, [tick])
        assert (controller.holding is None) == (tick <= 7)
    assert "/external" in controller.holding


def test_an_arm_that_has_stood_still_for_long_does_not_start_by_itself(franka):
    controller = moving(franka)
    play(controller, franka, range(50))
    assert controller.fault.startswith("held for 3 s: no chunk")
    controller.set_chunk(sweep(franka, 50 * TICK, 0.5), 50 * TICK)
    assert play(controller, franka, [50]) == [None]


@pytest.mark.parametrize("jump_ticks", [-36_000, -20, 20, 36_000])
def test_a_clock_jump_stops_the_arm_within_the_limits(franka, jump_ticks):
    controller = moving(franka)
    commands = play(controller, franka, [0, 1, 2, 3 + jump_ticks, 4 + jump_ticks])
    assert "clock" in controller.fault
    assert_within_limits(franka, commands)


def test_aloha_leaves_its_sleep_pose_only_by_going_slowly_home(aloha):
    controller, commands = Controller(aloha, ControlSettings()), [aloha.home.copy()]
    commands[0][[1, 2, 4, 6, 8, 9, 11, 13]] = [-2.05, 1.7, -2.0, 0.3] * 2
    controller.set_joints(0, commands[0])
    with pytest.raises(RaguError, match="home the arm first"):
        controller.check_in_range(0)
    controller.home(0)
    while controller.homing:
        controller.set_joints(len(commands) * aloha.period_ns, commands[-1])
        commands.append(controller.tick((len(commands) - 1) * aloha.period_ns))
    assert controller.fault is None
    np.testing.assert_allclose(commands[-1], np.where(aloha.is_gripper, 0.3, aloha.home), atol=1e-6)
    assert np.abs(np.diff(commands, axis=0)).max() / aloha.period_s < 0.41
    assert_within_limits(aloha, commands)


def test_a_makers_urdf_with_meshes_and_no_safety_section_still_guards_the_tool(franka, tmp_path):
    meshes = re.sub(
        "<cylinder [^>]*>", '<mesh filename="package://gone/a.stl"/>', franka.files[1].read_text()
    )
    (tmp_path / "arm.urdf").write_text(meshes)
    plain = franka.files[0].read_text().partition("safety:")[0]
    (tmp_path / "arm.yaml").write_text(plain.replace("../../urdf/fr3.urdf", "arm.urdf"))
    robot = load_robot(str(tmp_path / "arm.yaml"))
    _, commands = driven_to(robot, reaching(robot, (0.5, 0.0, -0.15)))
    assert Kinematics(robot).tool_position(commands[-1])[2] == pytest.approx(-0.005, abs=0.001)
