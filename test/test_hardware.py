import numpy as np
import pytest
import yaml
from bench_rig import Circling, on_the_bench, own_copy, rig_file, served
from test_cameras import write_calibration

from ragu_core.control.follower import PERIOD_NS, Follower
from ragu_core.errors import InputError
from ragu_core.files import shipped
from ragu_core.perception.rig import load_rig
from ragu_core.robot.description import load_robot
from ragu_core.robot.wiring import load_wiring
from ragu_nodes import environment, preflight
from ragu_sim.configuration import configure


@pytest.mark.live
def test_the_franka_driver_puts_the_banana_in_the_bowl(tasks, tmp_path):
    task = tasks("franka/banana-in-bowl")
    task.reset(0)
    true = task.world.cameras.true_calibration(task.depth_cameras[0], (640, 480))
    write_calibration(
        tmp_path / "scene.calib", true.base_from_camera, frame="scene_color_optical_frame"
    )
    scene = {"preset": "realsense", "prefix": "/scene/camera", "calibration": "scene.calib"}
    simulated = configure({})
    changes = {
        "task": simulated.task,
        "rig": rig_file(tmp_path, "external", "wrist", scene=scene),
        "policy": simulated.policy.model_dump()
        | {"checkpoint": own_copy("bundled:franka", tmp_path)},
        "perception": simulated.perception.model_dump() | {"cameras": "scene"},
    }
    with on_the_bench(["franka"], changes) as rig:
        watcher = rig.watcher
        assert "disarmed" in watcher.call("start")
        assert "disarmed" in watcher.call("home")
        rig.enable()
        watcher.wait(0.5)
        assert not rig.events["trajectories"]
        rig.begin()
        rig.until(lambda: rig.events["succeeded"][-1], 60)
        rig.assert_sent_within_limits()
        assert rig.events["gripper"][-2:] == [0, 1]
        assert np.diff(rig.events["gripper"]).all()


@pytest.mark.live
def test_the_aloha_driver_wakes_slowly_and_hands_over_the_cube(aloha, tmp_path):
    simulated = configure({"robot": "aloha"})
    checkpoint = own_copy(simulated.policy.checkpoint, tmp_path)
    # The bundled policy was trained on a gripper that reads from 0 to 1.
    wiring = shipped("config/drivers/aloha.yaml").read_text()
    (tmp_path / "driver.yaml").write_text(wiring.replace("0.0440, 0.0579", "0.0429, 0.0624"))
    changes = {
        "robot": "aloha",
        "guidance.enabled": False,
        "driver.file": str(tmp_path / "driver.yaml"),
        "policy": simulated.policy.model_dump() | {"checkpoint": checkpoint, "actions": "absolute"},
        "control": {"speed_scale": 1.0, "acceleration_scale": 1.0, "home_speed_rad_s": 0.8},
    }
    with on_the_bench(["aloha", "asleep"], changes) as rig:
        watcher = rig.watcher
        # They are mended one by one, so that there is no moment when it would be right to arm.
        faults = ["time profile", "no torque", "other linkage", "squeezing"]
        for mended, cause in enumerate(("time profile", "torque off", "linkage", "squeezing")):
            rig.inject(", ".join(faults[mended:]))
            watcher.until(
                lambda cause=cause: cause in (watcher.call("enable") or "armed!") or rig.armed
            )
            assert not rig.armed
        rig.inject("")
        rig.enable()
        watcher.until(lambda: "home the arm first" in watcher.call("start"), 60)
        assert not rig.events["arm 0"]
        watcher.must("home")
        rig.until(lambda: watcher.episode.homing)
        rig.until(lambda: not watcher.episode.homing)
        assert np.abs(np.diff(watcher.commands(), axis=0)).max() < 0.801 * aloha.period_s
        assert not rig.events["gripper"]
        rig.begin()
        rig.until(lambda: rig.events["succeeded"][-1], 30)
        rig.assert_sent_within_limits()
        assert rig.events["torque dropped"] == ["gripper"] * 2


@pytest.mark.live
@pytest.mark.parametrize("action", ["humble", "jazzy"])
def test_a_robotiq_is_closed_once_through_either_kind_of_action(action, tmp_path):
    class Closing(Circling):
        def sample(self, *arguments):
            return super().sample(*arguments) * ~robot.is_gripper

    robot = load_robot("franka-robotiq")
    # The stand-in starts at the plain Franka's home pose.
    with served(robot, Closing(load_robot("franka"), "wrist")) as address:
        changes = {
            "robot": robot.name,
            "rig": rig_file(tmp_path, "wrist"),
            "policy.server": address,
            "policy.actions": "absolute",
            "guidance.enabled": False,
        }
        with on_the_bench(["franka", f"robotiq-{action}"], changes) as rig:
            rig.inject("load")
            rig.begin()
            rig.until(lambda: len(rig.events["trajectories"]) > 75)
            assert rig.events["gripper"] == [0]
            rig.assert_sent_within_limits()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({}, "set policy.checkpoint"),
        ({"policy.checkpoint": "bundled:franka"}, "only ever seen the simulator"),
        ({"policy.checkpoint": str(shipped("config/weights/franka.safetensors"))}, "simulator"),
        ({"policy.checkpoint": "x", "feedback.checkpoint": "bundled:orpa-insertion"}, "simulator"),
        ({"policy.checkpoint": "x", "policy.actions": "absolute"}, "the rig has no depth camera"),
        ({"use_sim_time": True}, "use_sim_time"),
    ],
)
def test_hardware_refuses_what_belongs_to_the_simulator(changes, cause):
    with pytest.raises(InputError, match=cause):
        preflight.check(configure({"hardware": True, **changes}))


@pytest.mark.parametrize("name", ["franka", "franka-robotiq", "panda", "aloha"])
def test_each_shipped_arm_has_its_wiring_and_starts_inside_its_limits(name):
    robot = load_robot(name)
    assert load_wiring("", robot).command_topics
    assert ((robot.lower <= robot.home) & (robot.home <= robot.upper)).all()


def test_the_controllers_file_suits_jazzy_and_humble(franka):
    nodes = yaml.safe_load(shipped("config", "fr3_controllers.yaml").read_text())["/**"]
    wiring, arm = load_wiring("", franka), nodes["fr3_arm_controller"]["ros__parameters"]
    assert set(wiring.franka.controllers) <= set(nodes["controller_manager"]["ros__parameters"])
    assert arm["joints"] == list(arm["gains"]) == list(franka.joint_names[:7])
    assert arm["command_interfaces"] == ["effort"]
    assert arm["interpolate_from_desired_state"] is arm["open_loop_control"] is True


@pytest.mark.parametrize("name", ["franka", "aloha"])
def test_a_driver_moves_evenly_however_unevenly_the_commands_come(name):
    robot, rng = load_robot(name), np.random.default_rng(0)
    follower, first = Follower(robot, configure({"robot": name})), np.eye(len(robot.home))[0]
    due_ns = np.arange(0, 3 * 10**9, robot.period_ns)
    arrivals = list(zip(due_ns + rng.uniform(0, 15e6, len(due_ns)), due_ns, strict=True))
    sent = []
    for now_ns in range(7_000_000, 4 * 10**9, PERIOD_NS):
        while arrivals and arrivals[0][0] <= now_ns:
            follower.hear(robot.home + first * 0.5e-9 * arrivals.pop(0)[1], robot.home)
        if (command := follower.tick()) is not None:
            sent.append(command[0])
    np.testing.assert_allclose(np.diff(sent[50:140]), 0.01, atol=0.0015)
    assert follower.lost
    assert follower.limiter.at_rest
    assert 0 < sent[-1] - 0.5e-9 * due_ns[-1] < 0.02


def played(follower, commands, measured):
    sent = []
    for tick in range(100):
        if tick % 5 == 0 and tick // 5 < len(commands):
            follower.hear(commands[tick // 5], measured)
        sent.append(follower.tick())
    assert sent[-1] is None
    return np.array([command for command in sent if command is not None])


@pytest.mark.parametrize("resumes_from", ["the reading", "the last command"])
def test_a_restart_does_not_step_the_set_point_of_a_loaded_arm(franka, resumes_from):
    follower, home = Follower(franka, configure({})), franka.home
    played(follower, [home] * 2, home)
    pressed = home + 0.025 * np.eye(8)[1]  # 30 N at half a metre, on 600 Nm/rad
    goal = pressed if resumes_from == "the reading" else home
    sent = played(follower, [goal] * 2, pressed)
    assert np.abs(np.diff([home, *sent], axis=0)).max() < 0.15 * PERIOD_NS * 1e-9
    np.testing.assert_allclose(sent[-1], goal, atol=1e-6)
    assert not follower.lost


@pytest.mark.parametrize(("moved_rad", "recovered"), [(0.025, True), (0.5, False)])
def test_an_arm_that_was_recovered_or_moved_is_not_pulled_back(franka, moved_rad, recovered):
    follower = Follower(franka, configure({}))
    played(follower, [franka.home] * 2, franka.home)
    if recovered:
        follower.forget_set_point()
    moved = franka.home + moved_rad * np.eye(8)[1]
    assert (played(follower, [moved] * 2, moved) == moved).all()


def test_alohas_gripper_reads_as_in_interbotixs_recordings(aloha):
    left = load_wiring("", aloha).arms["left"]
    assert left.state(0.0624) == pytest.approx(1.33, abs=0.01)
    assert (left.motor_rad(0), left.motor_rad(1)) == pytest.approx((0.6197, 1.6214))
    left.check_guidable()


@pytest.mark.parametrize("finger_m", [(0.0440, 0.0579), (0.0429, 0.0624), (0.01844, 0.058)])
def test_any_policys_scaling_passes_the_gripper_check_and_another_linkage_fails(aloha, finger_m):
    left = load_wiring("", aloha).arms["left"].model_copy(update={"finger_m": finger_m})
    for reading in ((0.0429, 0.6197), (0.0607, 1.3), (0.0624, 1.6214)):
        left.check_gripper(*reading)
    with pytest.raises(InputError, match="linkage of aloha_vx300s"):
        left.check_gripper(0.0579, 1.6214)
    with pytest.raises(InputError, match="outside gripper_rad"):
        left.check_gripper(0.0109, -0.6213)


def test_guidance_is_refused_a_scaling_in_which_a_closed_gripper_reads_open(aloha):
    left = load_wiring("", aloha).arms["left"].model_copy(update={"finger_m": (0.01844, 0.058)})
    with pytest.raises(InputError, match=r"reads 0\.62"):
        left.check_guidable()


def test_the_aloha_rig_has_aloha_bringups_topics(aloha):
    rig = load_rig(str(shipped("config/rigs/aloha.yaml")), aloha)
    assert {name: entry.color for name, (entry, _) in rig.items()} == {
        name: f"/{name}/camera/color/image_rect_raw"
        for name in ("cam_high", "cam_low", "cam_left_wrist", "cam_right_wrist")
    }


@pytest.mark.parametrize("distribution", ["humble", "jazzy"])
def test_the_robotiqs_controllers_apply_in_a_namespace_and_fit_its_driver_file(distribution):
    file = shipped("config", f"robotiq_controllers_{distribution}.yaml")
    nodes, robot = yaml.safe_load(file.read_text())["/**"], load_robot("franka-robotiq")
    name = load_wiring("", robot).gripper.name.removeprefix("/robotiq/")
    assert name in nodes["controller_manager"]["ros__parameters"]
    assert nodes[name]["ros__parameters"]["joint"] == robot.joint_names[-1]
    assert nodes["joint_state_broadcaster"]["ros__parameters"]["update_rate"] == 50


@pytest.mark.parametrize(
    ("distribution", "opened", "blamed"),
    [("humble", "0", True), ("humble", "1", False), ("jazzy", "0", False)],
)
def test_a_missing_topic_names_humbles_discovery_as_a_cause(
    monkeypatch, distribution, opened, blamed
):
    monkeypatch.setattr(
        environment.os, "environ", {"ROS_DISTRO": distribution, "RAGU_OPEN_DISCOVERY": opened}
    )
    environment.prepare()
    assert ("ROS_LOCALHOST_ONLY=1" in environment.discovery_hint()) == blamed
