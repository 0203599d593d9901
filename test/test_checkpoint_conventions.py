"""A checkpoint whose numbers are not the robot's joints is refused, with the true cause."""

import json

import numpy as np
import pytest

from ragu_core.demos.formats.state_names import listed_names
from ragu_core.errors import InputError
from ragu_core.files import shipped
from ragu_core.policies.interface import Observation
from ragu_core.policies.loading import load_policy
from ragu_core.policies.training_data import Spread, check_actions, check_names, check_state
from ragu_core.robot.description import load_robot
from ragu_core.robot.wiring import load_wiring
from ragu_core.settings import PolicySettings
from ragu_sim.configuration import configure

FR3 = [f"fr3_joint{number}" for number in range(1, 8)]
VIPER = ["waist", "shoulder", "elbow", "forearm_roll", "wrist_angle", "wrist_rotate", "gripper"]
LEFT, RIGHT = ([f"{side}_{joint}" for joint in VIPER] for side in ("left", "right"))
RNG = np.random.default_rng(0)
GRIPPER = RNG.random((500, 1))
ARM = np.array([0, -0.45, 0, -2.55, 0, 2.1, 0.785]) + RNG.normal(0, 0.2, (500, 7))
JOINTS = np.hstack([ARM, GRIPPER])
OFFSETS = np.hstack([RNG.normal(0, 0.05, (500, 7)), GRIPPER])
TURNS = np.array([1, 0, 0, 0]) + RNG.normal(0, 0.2, (500, 4))
POSES = np.hstack(
    [RNG.normal(0.3, 0.1, (500, 3)), TURNS / np.linalg.norm(TURNS, axis=1)[:, None], GRIPPER]
)


def check(robot, states, actions, kind):
    state, action = (Spread.of({"mean": v.mean(0), "std": v.std(0)}) for v in (states, actions))
    check_state(robot, state)
    check_actions(robot, action, state, kind)


@pytest.mark.parametrize(
    ("robot", "names"),
    [
        ("franka", [f"{name}.pos" for name in (*FR3, "fr3_finger_joint1")]),
        ("franka", [*(f"joint_{number}" for number in range(7)), "gripper"]),
        ("franka", [f"motor_{number}" for number in range(8)]),
        ("franka", ["motors"]),
        ("franka-robotiq", [*(f"left_joint{number}.pos" for number in range(7)), "left_gripper"]),
        ("aloha", LEFT + RIGHT),
        ("aloha", [f"{side}_joint_{n}.pos" for side in ("left", "right") for n in range(7)]),
    ],
)
def test_the_usual_names_for_the_right_joints_pass(robot, names):
    assert check_names(load_robot(robot), names, velocities=False) is None


@pytest.mark.parametrize(
    ("robot", "names", "cause"),
    [
        ("franka", [f"{name}.pos" for name in ("fr3_finger_joint1", *FR3)], "orders the joints"),
        ("franka", [*FR3[::-1], "fr3_finger_joint1"], "orders the joints"),
        ("franka", ["gripper.pos", *(f"joint{n}.pos" for n in range(7))], "orders the joints"),
        ("aloha", RIGHT + LEFT, "orders the joints"),
        ("aloha", sorted(LEFT) + sorted(RIGHT), "orders the joints"),
        ("franka", ["ee.x", "ee.y", "ee.z", "ee.wx", "ee.wy", "ee.wz", "ee.gripper_pos"], "pose"),
        ("franka", ["delta_x", "delta_y", "delta_z", "a", "b", "c", "d", "gripper"], "pose"),
        ("franka", [*(f"{name}.vel" for name in FR3), "gripper.pos"], "velocities"),
    ],
)
def test_names_that_show_something_else_are_refused(robot, names, cause):
    with pytest.raises(InputError, match=cause):
        check_names(load_robot(robot), names, velocities=False)


@pytest.mark.parametrize(
    ("actions", "kind"), [(JOINTS, "absolute"), (OFFSETS, "relative"), (OFFSETS, "droid-velocity")]
)
def test_statistics_that_fit_the_stated_actions_pass(franka, actions, kind):
    assert check(franka, JOINTS, actions, kind) is None


@pytest.mark.parametrize(
    ("states", "actions", "kind", "cause"),
    [
        (np.degrees(JOINTS), JOINTS, "absolute", "state statistics .* in degrees;"),
        (JOINTS, np.degrees(JOINTS), "absolute", "action statistics .* in degrees;"),
        (POSES, POSES, "absolute", "state statistics .* quaternion"),
        (JOINTS, POSES, "absolute", "action statistics .* quaternion"),
        (JOINTS, POSES, "relative", "action statistics .* quaternion"),
        (np.roll(JOINTS, 1, axis=1), JOINTS, "absolute", "gripper first"),
        (JOINTS, JOINTS[:, [1, 0, *range(2, 8)]], "absolute", "another order"),
        (JOINTS, OFFSETS, "absolute", "set policy.actions"),
        (JOINTS, JOINTS, "relative", "set it to absolute"),
        (JOINTS, JOINTS, "droid-velocity", "set it to absolute"),
        (np.hstack([ARM, 0.08 * GRIPPER]), JOINTS, "absolute", "width in metres"),
        (JOINTS, np.hstack([ARM, 100 * GRIPPER]), "absolute", "gripper must run from 0 to 1"),
    ],
)
def test_statistics_that_show_something_else_are_refused(franka, states, actions, kind, cause):
    with pytest.raises(InputError, match=cause):
        check(franka, states, actions, kind)


def test_real_droid_statistics_and_names_pass(franka, real_data):
    meta = real_data / "droid_sample" / "meta"
    statistics, info = (json.loads((meta / f).read_text()) for f in ("stats.json", "info.json"))
    state = Spread.of(statistics["observation.state"])
    names = listed_names(info["features"]["observation.state"]["names"])
    check_names(franka, names, velocities=False)
    check_state(franka, state)
    check_actions(franka, state, state, "absolute")
    pose = statistics["observation.state.cartesian_position"]
    padded = Spread.of({name: [*pose[name], 0, 1] for name in ("mean", "std")})
    with pytest.raises(InputError, match="tool pose"):
        check_state(franka, padded)


@pytest.mark.parametrize("source", [{"checkpoint": "lab/pi05"}, {"server": "ws://127.0.0.1:1"}])
def test_a_real_arm_needs_the_actions_stated_unless_the_file_states_them(source):
    with pytest.raises(InputError, match=r"set policy\.actions"):
        PolicySettings(**source).require_actions()
    PolicySettings(**source, actions="absolute").require_actions()
    PolicySettings(checkpoint="mine.safetensors").require_actions()


def test_a_flow_policy_takes_the_camera_map_and_refuses_other_conventions(franka):
    def load(**settings):
        return load_policy(PolicySettings(checkpoint="bundled:franka", **settings), franka)

    def sample(policy):
        seen = Observation(0, franka.home, dict(zip(policy.cameras, frames, strict=True)), "")
        return policy.sample(seen, np.random.default_rng(0))

    frames = np.random.default_rng(0).integers(0, 256, (2, 64, 64, 3), np.uint8)
    mapped = load(cameras="external=side", actions="absolute")
    assert mapped.cameras == ("side", "wrist")
    np.testing.assert_array_equal(sample(mapped), sample(load()))
    for settings in ({"actions": "relative"}, {"gripper": "open-low"}):
        with pytest.raises(InputError, match="gives absolute actions and an open-high gripper"):
            load(**settings)


def test_an_openpi_droid_config_needs_its_statistics_and_droids_settings(franka, tmp_path):
    settings = PolicySettings(checkpoint=f"openpi:pi05_droid:{tmp_path}")
    (tmp_path / "model.safetensors").touch()
    with pytest.raises(InputError, match="no statistics under assets/"):
        load_policy(settings, franka)
    (tmp_path / "assets" / "droid").mkdir(parents=True)
    (tmp_path / "assets" / "droid" / "norm_stats.json").touch()
    with pytest.raises(InputError, match=r"needs policy\.actions: droid-velocity"):
        load_policy(settings, franka)


def test_the_openpi_examples_are_settings_for_a_real_arm(monkeypatch):
    monkeypatch.chdir(shipped())
    for name, open_at in (("pi05_droid", 0), ("pi0_aloha", 1)):
        changes = {"hardware": True, "policy.server": "ws://127.0.0.1:1"}
        settings = configure(changes, file=shipped("config", "examples", f"{name}.yaml"))
        settings.policy.require_actions()
        assert settings.policy.action_space().action.gripper.open == open_at
        assert load_wiring(settings.driver.file, load_robot(settings.robot)).command_topics
