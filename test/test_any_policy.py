"""Checkpoints that LeRobot saved in other action spaces, or as a Diffusion Policy, load by name,
give LeRobot's own actions, and are guided."""

from dataclasses import replace

import numpy as np
import pytest
import tiny_models
import torch
from five_joint_arm import load_arm
from lerobot.policies.utils import prepare_observation_for_inference

from ragu_core.errors import InputError
from ragu_core.guidance.steering import Course, Steering
from ragu_core.policies.actions.codec import ActionCodec
from ragu_core.policies.interface import Observation
from ragu_core.policies.lerobot_policy import LeRobotPolicy
from ragu_core.policies.loading import load_policy
from ragu_core.policies.openpi_policy import OpenpiPolicy
from ragu_core.robot.chain import chain_of, tool_path
from ragu_core.robot.kinematics import Kinematics
from ragu_core.settings import GuidanceSettings, PolicySettings

TASK, SEED = "put the banana in the bowl", 5


def save(folder, kind, states, actions, patch=None, **options):
    declared = tiny_models.features(states.shape[1], actions.shape[1])
    policy = tiny_models.build(kind, folder / "parts", patch, 0, declared, **options)
    return policy.eval(), *tiny_models.save(policy, folder, states, actions)


def load(folder, robot=None, **settings):
    return load_policy(PolicySettings(checkpoint=str(folder), **settings), robot)


def observation(joints, state=None, seed=0):
    pixels = np.random.default_rng(seed).integers(0, 256, (2, 64, 64, 3), np.uint8)
    images = dict(zip(tiny_models.CAMERAS, pixels, strict=True))
    return Observation(0, joints, images, TASK, state=state)


def lerobots_own(policy, before, after, *steps):
    """What `select_action` plays from the last of `steps`, which are (state, images)."""
    policy.reset()
    for state, images in steps:
        frame = {f"observation.images.{camera}": image for camera, image in images.items()}
        frame["observation.state"] = state.astype(np.float32)
        batch = before(prepare_observation_for_inference(frame, torch.device("cpu"), TASK))
        if policy.name == "diffusion":
            policy._queues["action"].clear()  # so that it plans at this step
        torch.manual_seed(int(np.random.default_rng(SEED).integers(2**63)))
        first = policy.select_action(batch)
    rest = [policy.select_action(batch) for _ in range(tiny_models.ROWS - 1)]
    return np.vstack([after(action).numpy() for action in (first, *rest)])


def steering(codec, joints, **settings):
    tool = Kinematics(codec.robot).tool_position(joints)
    course = Course(np.array([[tool, tool + np.array([-0.02, 0.08, -0.04])]]), tool, 0.0)
    guidance = GuidanceSettings(speed_m_s=0.1, **settings)
    return Steering(chain_of(codec.robot), guidance, course, codec.period_s)


def assert_equal_unguided_and_fivefold_guided(policy, seen, theirs, atol=1e-9):
    codec, guide = policy.codec, steering(policy.codec, seen.joints)
    unguided, guided = (
        policy.sample(seen, np.random.default_rng(SEED), each)
        for each in (steering(codec, seen.joints, weight=0), guide)
    )
    clip = np.where(codec.action_columns.moves, codec.space.action.clip or np.inf, np.inf)
    ours = codec.actions(unguided, seen.joints)
    np.testing.assert_allclose(ours, np.clip(theirs, -clip, clip), atol=atol, rtol=0)
    targets = guide.course.targets(len(guided), codec.period_s, 0.1)[0]
    before, after = (
        ((tool_path(chain_of(codec.robot), rows).positions - targets) ** 2).sum()
        for rows in (unguided, guided)
    )
    assert after < before / 5


def in_degrees(robot, spread_rad=(0.8, 1.5, 1.2, 1.0, 1.0)):
    rng = np.random.default_rng(0)
    arm = robot.home[:5] + rng.uniform(-1, 1, (500, 5)) * spread_rad
    return np.column_stack([np.degrees(arm), rng.uniform(0, 45, 500)])


@pytest.mark.parametrize("kind", ["smolvla", "act", "diffusion"])
def test_a_checkpoint_in_liberos_layout_needs_no_robot_and_no_setting(tmp_path, kind):
    states, actions = tiny_models.libero_values()
    options = {"num_inference_steps": 10} if kind == "diffusion" else {}
    parts = save(tmp_path, kind, states, actions, **options)
    for policy in (load(tmp_path), LeRobotPolicy.wrap(*parts)):
        seen = observation(policy.codec.joints_of_state(states[0]), states[0])
        theirs = lerobots_own(*parts, (states[0], seen.images))
        assert_equal_unguided_and_fivefold_guided(policy, seen, theirs)


def test_a_checkpoint_in_liberos_layout_drives_an_arm_once_its_base_is_given(franka, tmp_path):
    parts = save(tmp_path, "smolvla", *tiny_models.libero_values())
    with pytest.raises(InputError, match="say where franka's base stands"):
        load(tmp_path, franka)
    (tmp_path / "rig.yaml").write_text("extends: libero\nbase: {xyz_m: [-0.6, 0, 0]}")
    policy, seen = (
        load(tmp_path, franka, space=str(tmp_path / "rig.yaml")),
        observation(franka.home),
    )
    theirs = lerobots_own(*parts, (policy.codec.state(seen), seen.images))
    assert_equal_unguided_and_fivefold_guided(policy, seen, theirs, atol=0.002)


@pytest.mark.parametrize("kind", ["smolvla", "act"])
def test_a_checkpoint_in_so101_degrees_is_recognised(tmp_path, kind):
    robot = load_arm(tmp_path)
    parts, seen = (
        save(tmp_path, kind, in_degrees(robot), in_degrees(robot)),
        observation(robot.home),
    )
    state = np.array([*np.degrees(robot.home[:5]), 100])
    theirs = lerobots_own(*parts, (state, seen.images))
    assert_equal_unguided_and_fivefold_guided(load(tmp_path, robot), seen, theirs)


def test_values_that_could_be_degrees_or_per_cent_must_be_stated(tmp_path):
    robot = load_arm(tmp_path)
    values = in_degrees(robot, 0.8)
    save(tmp_path, "act", values, values)
    with pytest.raises(InputError, match=r"degrees or per cent; say which with policy\.space"):
        load(tmp_path, robot)
    ends = np.full((1, 6), 100.0)
    for name, expected in (("so101", np.radians(100)), ("so101-percent", robot.upper[:5])):
        rows = load(tmp_path, robot, space=name).codec.joints(ends, robot.home)
        np.testing.assert_allclose(rows[0, :5], expected)
    with pytest.raises(InputError, match="6 wide, but that of the action space libero is 8"):
        load(tmp_path, space="libero")
    save(tmp_path, "act", values / [1, 1, 1, 1, 1, 100], values)
    with pytest.raises(InputError, match="has it run from 0 to 100"):
        load(tmp_path, robot, space="so101")


def test_joints_that_a_checkpoint_names_in_another_order_are_put_in_ours(
    franka, tmp_path, monkeypatch
):
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.random(500), franka.home[6::-1] + rng.normal(0, 0.2, (500, 7))])
    names = [f"{name}.pos" for name in franka.joint_names[::-1]]
    parts = save(tmp_path, "pi05", values, values, monkeypatch, action_feature_names=names)
    policy, seen = load(tmp_path, franka), observation(franka.home)
    theirs = lerobots_own(*parts, (franka.home[::-1], seen.images))
    np.testing.assert_array_equal(policy.sample(seen, np.random.default_rng(SEED)), theirs[:, ::-1])
    assert_equal_unguided_and_fivefold_guided(policy, seen, theirs)


@pytest.mark.parametrize(
    ("scheduler", "steps", "predicts"),
    [("DDPM", None, "epsilon"), ("DDIM", 10, "epsilon"), ("DDIM", 5, "sample")],
)
def test_a_diffusion_policy_gets_its_history(franka, tmp_path, scheduler, steps, predicts):
    rng = np.random.default_rng(0)
    values = np.column_stack([franka.home[:7] + rng.uniform(-0.5, 0.5, (500, 7)), rng.random(500)])
    options = {"noise_scheduler_type": scheduler, "prediction_type": predicts}
    parts = save(tmp_path, "diffusion", values, values, num_inference_steps=steps, **options)
    policy, earlier = load(tmp_path, franka), observation(values[0], seed=1)
    seen = replace(observation(franka.home), history=(earlier,))
    theirs = lerobots_own(*parts, (earlier.joints, earlier.images), (seen.joints, seen.images))
    assert policy.history == 1
    assert_equal_unguided_and_fivefold_guided(policy, seen, theirs)
    forgetful = policy.sample(replace(seen, history=()), np.random.default_rng(SEED))
    assert np.abs(forgetful - theirs).max() > 1e-4


class OpenpiStandIn:
    """The parts of openpi's Policy that ragu touches, round a padded flow to a fixed chunk."""

    def __init__(self):
        self._model = self

    def denoise_step(self, state, x_t, timestep):
        return (x_t - 0.5) / timestep

    def _output_transform(self, outputs):
        return {"actions": 0.4 * outputs["actions"][:, :7]}

    def infer(self, request):
        self.request, chunk = request, torch.randn(1, 10, 32)
        for step in range(10):
            clock = torch.tensor([1 - step / 10])
            chunk = chunk - self.denoise_step(torch.zeros(1, 32), chunk, clock) / 10
        return self._output_transform({"actions": chunk[0].numpy()})


def test_an_openpi_model_for_libero_gets_liberos_keys_and_is_guided():
    settings, theirs, state = (
        PolicySettings(space="libero"),
        OpenpiStandIn(),
        tiny_models.libero_values()[0][0],
    )
    policy = OpenpiPolicy(theirs, ActionCodec(settings.action_space()), settings)
    seen = observation(policy.codec.joints_of_state(state), state)
    assert_equal_unguided_and_fivefold_guided(policy, seen, np.full((10, 7), 0.2), atol=1e-5)
    np.testing.assert_array_equal(theirs.request["observation/state"], state)
    assert {"observation/image", "observation/wrist_image", "prompt"} < theirs.request.keys()
