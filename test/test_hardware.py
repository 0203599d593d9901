import numpy as np
import pytest
import yaml
from bench_rig import Circling, on_the_bench, own_copy, rig_file, served
from test_cameras import write_calibration

from ragu_core.configuration import configure
from ragu_core.control.follower import PERIOD_NS, Follower
from ragu_core.errors import InputError
from ragu_core.files import shipped
from ragu_core.robot.description import load_robot
from ragu_core.robot.wiring import load_wiring
from ragu_nodes import preflight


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
        "control": {"resume_within_s": 30, "node_timeout_s": 30},
    }
    with on_the_bench(["franka"], changes) as rig:
        watcher = rig.watcher
        assert "disarmed" in watcher.call("start")
        assert "disarmed" in watcher.call("home")
        watcher.insist("enable")
        watcher.wait(0.5)
        assert not rig.events["trajectories"]
        watcher.insist("enable", "resume", "start")
        watcher.until(lambda: rig.events["succeeded"][-1] or watcher.episode.stopped, 60)
        assert watcher.episode.fault == ""
        rig.assert_sent_within_limits()
        assert rig.events["gripper"][-2:] == [0, 1]
        assert np.diff(rig.events["gripper"]).all()


def test_the_aloha_driver_wakes_slowly_and_hands_over_the_cube(aloha, tmp_path):
    simulated = configure({"robot": "aloha"})
    checkpoint = own_copy(simulated.policy.checkpoint, tmp_path)
    changes = {
        "robot": "aloha",
        "guidance.enabled": False,
        "policy": simulated.policy.model_dump() | {"checkpoint": checkpoint},
        "control": simulated.control.model_dump()
        | {"state_timeout_s": 0.3, "home_speed_rad_s": 0.8},
    }
    with on_the_bench(["aloha", "asleep"], changes) as rig:
        watcher = rig.watcher
        # They are mended one by one, so that there is no moment when it would be right to arm.
        faults = ["time profile", "no torque", "other linkage"]
        for mended, cause in enumerate(("time profile", "torque off", "finger_m")):
            rig.inject(left := ", ".join(faults[mended:]))
            watcher.until(lambda left=left: left in rig.events["faults"])
            watcher.until(
                lambda cause=cause: cause in (watcher.call("enable") or "armed!") or rig.armed
            )
            assert not rig.armed
        rig.inject("")
        watcher.insist("enable")
        watcher.until(lambda: "home the arm first" in watcher.call("start"), 60)
        assert not rig.events["arm 0"]
        watcher.insist("home")
        watcher.until(lambda: watcher.episode.homing)
        watcher.until(lambda: not watcher.episode.homing)
        steps = np.abs(np.diff(watcher.commands(), axis=0)).max(axis=1)
        assert np.percentile(steps, 80) < 0.81 * aloha.period_s  # a missed tick is made up for
        watcher.insist("start")
        watcher.until(lambda: rig.events["succeeded"][-1] or watcher.episode.stopped, 30)
        assert watcher.episode.fault == ""
        rig.assert_sent_within_limits()
        assert rig.events["torque dropped"] == ["gripper"] * 2


@pytest.mark.parametrize("action", ["humble", "jazzy"])
def test_a_robotiq_is_closed_once_through_either_kind_of_action(action, tmp_path):
    class Closing(Circling):
        def sample(self, *arguments):
            return super().sample(*arguments) * ~robot.is_gripper

    robot = load_robot("franka-robotiq")
    with served(robot, Closing(robot, "wrist")) as address:
        changes = {
            "robot": robot.name,
            "rig": rig_file(tmp_path, "wrist"),
            "policy.server": address,
            "guidance.enabled": False,
        }
        with on_the_bench(["franka", f"robotiq-{action}"], changes) as rig:
            rig.watcher.insist("enable", "resume", "start")
            rig.watcher.until(lambda: len(rig.events["trajectories"]) > 50)
            assert rig.events["gripper"] == [0]
            rig.assert_sent_within_limits()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({}, "set policy.checkpoint"),
        ({"policy.checkpoint": "bundled:franka"}, "only ever seen the simulator"),
        ({"policy.checkpoint": str(shipped("config/weights/franka.safetensors"))}, "simulator"),
        ({"policy.checkpoint": "x", "feedback.checkpoint": "bundled:orpa-insertion"}, "simulator"),
        ({"policy.checkpoint": "x"}, "the rig has no depth camera"),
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
