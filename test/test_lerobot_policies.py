import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import rclpy
import tiny_models
import torch
from lerobot.policies.utils import prepare_observation_for_inference
from live_graph import watching
from rclpy.executors import SingleThreadedExecutor
from safetensors.torch import load_file, save_file

from ragu_core.control.episode import Episode
from ragu_core.demos.carries import resample
from ragu_core.errors import InputError
from ragu_core.guidance.steering import Course, Steering
from ragu_core.policies.actions.codec import ActionCodec
from ragu_core.policies.interface import Observation
from ragu_core.policies.loading import load_policy
from ragu_core.retrieval.routes import Routes
from ragu_core.robot.chain import chain_of, tool_path
from ragu_core.robot.kinematics import Kinematics
from ragu_core.settings import GuidanceSettings, PolicySettings
from ragu_nodes import images, messages, route_messages, topics
from ragu_nodes.policy import PolicyNode

FLOWS = ["pi0", "pi05", "smolvla", "groot"]
TASK = "put the banana in the bowl"


@pytest.fixture(scope="module")
def saved(tmp_path_factory, franka):
    """kind -> the checkpoint's folder, and the policy and processors that LeRobot saved there."""
    made, rng = {}, np.random.default_rng(0)
    joints = np.column_stack([franka.home[:7] + rng.uniform(-0.9, 0.9, (500, 7)), rng.random(500)])
    with pytest.MonkeyPatch.context() as patch:

        def checkpoint(kind):
            if kind not in made:
                folder = tmp_path_factory.mktemp(kind)
                policy = tiny_models.build(kind, folder / "parts", patch, 8)
                processors = tiny_models.save(policy, folder / "checkpoint", joints, joints)
                made[kind] = folder / "checkpoint", policy, *processors
            return made[kind]

        yield checkpoint


@pytest.fixture
def seen(franka):
    pixels = np.random.default_rng(0).integers(0, 256, (2, 64, 64, 3), np.uint8)
    return Observation(0, franka.home, dict(zip(tiny_models.CAMERAS, pixels, strict=True)), TASK)


def load(folder, robot, **settings):
    return load_policy(PolicySettings(checkpoint=str(folder), **settings), robot)


def steering(robot, **settings):
    tool = Kinematics(robot).tool_position(robot.home)
    course = Course(
        resample(np.array([tool, tool + np.array([0.08, 0.08, -0.05])]))[None], tool, 0.0
    )
    return Steering(chain_of(robot), GuidanceSettings(speed_m_s=0.08, **settings), course, 0.1)


def path_cost(robot, rows):
    targets = steering(robot).course.targets(len(rows), 0.1, 0.08)[0]
    return ((tool_path(chain_of(robot), rows).positions - targets) ** 2).sum()


def lerobots_own(policy, before, after, joints, frames):
    """The chunk of LeRobot's own inference, with the noise that we draw from a seed of 5."""
    frames = {"observation.state": joints.astype(np.float32), **frames}
    batch = before(prepare_observation_for_inference(frames, torch.device("cpu"), TASK))
    torch.manual_seed(int(np.random.default_rng(5).integers(2**63)))
    return after(policy.eval().predict_action_chunk(batch))[0].numpy()


def keyed(frames):
    return {f"observation.images.{camera}": frame for camera, frame in frames.items()}


def random_frames(cameras, height, width):
    pixels = np.random.default_rng(0).integers(0, 256, (len(cameras), height, width, 3), np.uint8)
    return dict(zip(cameras, pixels, strict=True))


def joint_values(robot):
    """A data set's states: round the home pose, with the gripper anywhere."""
    rng, shape = np.random.default_rng(0), (500, len(robot.home))
    return np.where(robot.is_gripper, rng.random(shape), robot.home + rng.uniform(-0.4, 0.4, shape))


@pytest.mark.parametrize("kind", ["act", *FLOWS])
def test_zero_guidance_equals_lerobots_own_output(saved, franka, seen, kind):
    folder, *parts = saved(kind)
    theirs = lerobots_own(*parts, seen.joints, keyed(seen.images))
    guide = steering(franka, weight=0)
    np.testing.assert_array_equal(
        load(folder, franka).sample(seen, np.random.default_rng(5), guide), theirs
    )


@pytest.mark.parametrize(
    ("kind", "cameras", "renamed"),
    [
        *((kind, ("external", "wrist"), 2) for kind in FLOWS),
        ("smolvla", ("external",), 1),
        ("smolvla", ("external", "camera2"), 1),
        ("smolvla", ("external", "wrist", "camera3"), 2),
        ("smolvla", ("camera1", "camera2"), 0),
        ("groot", ("external", "wrist"), 0),
    ],
)
def test_a_fine_tune_with_its_base_models_features_equals_lerobots_own_output(
    franka, tmp_path, monkeypatch, kind, cameras, renamed
):
    stale = tiny_models.base_features(6 if kind == "smolvla" else 32, 8, 224)
    original = tiny_models.build(kind, tmp_path / "parts", monkeypatch, 8, stale)
    rename_map = {
        f"observation.images.{camera}": f"observation.images.camera{number}"
        for number, camera in enumerate(cameras[:renamed], 1)
    }
    values = joint_values(franka)
    processors = tiny_models.save(original, tmp_path, values, values, cameras, rename_map)
    policy = load(tmp_path, franka)
    assert sorted(policy.cameras) == sorted(cameras)
    for size in ((480, 640), (360, 640)):
        frames = random_frames(cameras, *size)
        np.testing.assert_array_equal(
            policy.sample(Observation(0, franka.home, frames, TASK), np.random.default_rng(5)),
            lerobots_own(original, *processors, franka.home, keyed(frames)),
        )


def test_a_bare_image_key_is_a_camera_that_can_be_mapped_and_equals_lerobots_own_output(
    franka, tmp_path
):
    declared = tiny_models.features(8)
    inputs = declared["input_features"]
    inputs["observation.image"] = inputs.pop("observation.images.external")
    del inputs["observation.images.wrist"]
    original, values = (
        tiny_models.build("smolvla", tmp_path, None, 8, declared),
        joint_values(franka),
    )
    processors = tiny_models.save(original, folder := tmp_path / "saved", values, values, ())
    assert load(folder, franka).cameras == ("image",)
    frames = random_frames(["wrist"], 48, 64)
    policy = load(folder, franka, cameras="observation.image=wrist")
    np.testing.assert_array_equal(
        policy.sample(Observation(0, franka.home, frames, TASK), np.random.default_rng(5)),
        lerobots_own(original, *processors, franka.home, {"observation.image": frames["wrist"]}),
    )


def test_with_no_image_statistics_the_user_settles_which_cameras_there_were(franka, tmp_path):
    policy = tiny_models.build("smolvla", tmp_path, None, 8, tiny_models.base_features(6, 8, 256))
    values, renamed = joint_values(franka), {"observation.images.top": "observation.images.camera1"}
    tiny_models.save(policy, folder := tmp_path / "saved", values, values, (), renamed)
    assert load(folder, franka).cameras == ("top", "camera2")
    assert load(folder, franka, cameras="camera2=none").cameras == ("top",)
    assert load(folder, franka, cameras="camera2=a,camera3=b").cameras == ("top", "a", "b")


def test_act_scales_a_larger_frame_and_refuses_another_shape(saved, franka, seen):
    policy, rng = load(saved("act")[0], franka), np.random.default_rng(0)
    doubled = {name: image.repeat(2, 0).repeat(2, 1) for name, image in seen.images.items()}
    larger = policy.sample(replace(seen, images=doubled), rng)
    np.testing.assert_allclose(larger, policy.sample(seen, rng), atol=1e-5)
    with pytest.raises(InputError, match=r"external is 64 x 36, but .* trained on 64 x 64"):
        policy.sample(replace(seen, images=random_frames(policy.cameras, 36, 64)), rng)
    with pytest.raises(InputError, match="leaves out wrist"):
        load(saved("act")[0], franka, cameras="wrist=none")


@pytest.mark.parametrize("kind", ["act", *FLOWS])
def test_guidance_lowers_the_path_cost_fivefold_under_inference_mode(saved, franka, seen, kind):
    policy = load(saved(kind)[0], franka)
    with torch.inference_mode():
        free, guided, free_again = (
            policy.sample(seen, np.random.default_rng(1), guide)
            for guide in (None, steering(franka), None)
        )
    assert path_cost(franka, guided) < path_cost(franka, free) / 5
    np.testing.assert_array_equal(free, free_again)


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ({"use_relative_actions": True}, {}),
        ({}, {"actions": "relative"}),
        ({}, {"actions": "droid-velocity", "tracking_gain": 0.5, "gripper": "open-low"}),
    ],
)
def test_guidance_sees_real_motion_whatever_the_actions_mean(
    franka, seen, tmp_path, monkeypatch, options, settings
):
    rng = np.random.default_rng(0)
    states, actions = franka.home + rng.normal(0, 0.3, (200, 8)), rng.normal(0, 0.15, (200, 8))
    tiny_models.save(
        tiny_models.build("pi05", tmp_path / "parts", monkeypatch, 8, **options),
        tmp_path,
        states,
        actions,
    )
    policy = load(tmp_path, franka, **settings)
    free, guided = (
        policy.sample(seen, np.random.default_rng(1), g) for g in (None, steering(franka))
    )
    assert path_cost(franka, guided) < path_cost(franka, free) / 20


def test_droid_velocities_and_gripper_become_joint_vectors(franka):
    settings = PolicySettings(actions="droid-velocity", gripper="open-low")
    space = ActionCodec(settings.action_space(), franka)
    actions = np.zeros((3, 8))
    actions[:, 0], actions[2, 1], actions[:, 7] = 1.0, 2.0, [0, 0, 1]
    moved = space.joints(actions, franka.home) - franka.home
    np.testing.assert_allclose(moved[:, [0, 1, 7]], [[0.04, 0, 0], [0.08, 0, 0], [0.12, 0.04, -1]])
    assert space.states(franka.home[None])[0, 7] == 0


@pytest.mark.parametrize("kind", ["act", *FLOWS])
@pytest.mark.live
def test_the_policy_node_runs_it(saved, franka, seen, kind):
    settings = {"policy.checkpoint": saved(kind)[0], "guidance.enabled": str(kind != "act").lower()}
    rclpy.init(
        args=["--ros-args", *(part for k, v in settings.items() for part in ("-p", f"{k}:={v}"))]
    )
    node, executor, chunks = PolicyNode("policy"), SingleThreadedExecutor(), []
    executor.add_node(node)
    with watching(franka) as watcher:
        ours = watcher.client.node
        topics.CHUNK.subscribe(ours, chunks.append)
        routes = Routes(np.stack([steering(franka).course.paths] * 2, axis=1))
        topics.CANDIDATES.publisher(ours).publish(route_messages.from_routes(1, routes))
        topics.EPISODE.publisher(ours).publish(messages.from_episode(Episode(1, TASK, active=True)))
        joints = topics.JOINT_STATES.publisher(ours)
        cameras = {name: topics.image(name).publisher(ours) for name in seen.images}

        def planned():
            joints.publish(messages.from_joints(franka, node.now_ns(), franka.home))
            for name, publisher in cameras.items():
                publisher.publish(images.from_image(node.now_ns(), seen.images[name]))
            for _ in range(10):
                executor.spin_once(0.005)
            return chunks

        try:
            watcher.until(planned, 30)
        finally:
            node.destroy_node()
            rclpy.shutdown()
    assert messages.to_chunk(franka, chunks[0]).nominal.shape == (17, 8)
    assert chunks[0].candidate == (-1 if kind == "act" else 0)


@pytest.mark.parametrize("kind", ["pi05", "smolvla", "groot"])
@pytest.mark.parametrize("damage", ["absent", "cut short", "a tensor missing", "no statistics"])
def test_a_checkpoint_that_would_run_half_loaded_is_refused(saved, franka, tmp_path, kind, damage):
    folder = shutil.copytree(saved(kind)[0], tmp_path / "checkpoint")
    weights = folder / "model.safetensors"
    if damage == "absent":
        weights.unlink()
    elif damage == "cut short":
        weights.write_bytes(weights.read_bytes()[:-1000])
    elif damage == "a tensor missing":
        tensors = load_file(weights)
        del tensors[next(name for name in tensors if "action" in name)]
        save_file(tensors, weights)
    else:
        pipeline = json.loads((file := folder / "policy_postprocessor.json").read_text())
        for step in pipeline["steps"]:
            step.pop("state_file", None)
        file.write_text(json.dumps(pipeline))
    with pytest.raises(
        InputError, match="statistics" if damage == "no statistics" else "cannot load"
    ):
        load(folder, franka)


def test_joints_and_cameras_must_match_the_robot(saved, franka, aloha):
    folder = saved("smolvla")[0]
    with pytest.raises(InputError, match="8 wide, but aloha has 14"):
        load(folder, aloha)
    with pytest.raises(InputError, match="images are external, wrist"):
        load(folder, franka, cameras="top=external")
    assert load(folder, franka, cameras="external=side").cameras == ("side", "wrist")


@pytest.mark.parametrize("kind", ["smolvla", "pi05", "groot"])
def test_statistics_in_degrees_are_recognised_whatever_the_kind(saved, franka, tmp_path, kind):
    values = joint_values(franka)
    degrees = np.where(franka.is_gripper, values, np.degrees(values))
    tiny_models.save(saved(kind)[1], tmp_path, degrees, degrees)
    assert load(tmp_path, franka).codec.space.action.units == "degrees"
    tiny_models.save(saved(kind)[1], tmp_path, np.degrees(values), np.degrees(values))
    with pytest.raises(InputError, match="gives its range"):
        load(tmp_path, franka)


@pytest.mark.parametrize(
    ("options", "settings", "cause"),
    [
        ({"action_feature_names": [*"xyz", "qx", "qy", "qz", "qw", "gripper"]}, {}, "tool pose"),
        ({"use_relative_actions": True}, {"actions": "relative"}, "set it to absolute"),
    ],
)
def test_a_config_that_contradicts_the_settings_is_refused(
    franka, tmp_path, monkeypatch, options, settings, cause
):
    policy = tiny_models.build("pi05", tmp_path / "parts", monkeypatch, 8, **options)
    tiny_models.save(policy, tmp_path, joint_values(franka), joint_values(franka))
    with pytest.raises(InputError, match=cause):
        load(tmp_path, franka, **settings)


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("config.json", {"model_type": "Gr00tN1d7"}, "NVIDIA's own layout"),
        ("config.json", {"paligemma_variant": "gemma_2b"}, "name it as openpi:CONFIG:"),
        ("config.json", {"type": "act"}, "before LeRobot had processors"),
        ("checkpoints/last/pretrained_model/config.json", {}, "did you mean .*pretrained_model"),
    ],
)
def test_a_folder_of_another_format_is_named(franka, tmp_path, file, content, cause):
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text(json.dumps(content))
    with pytest.raises(InputError, match=cause):
        load(tmp_path, franka)


def test_a_lora_adapter_is_refused_until_it_is_merged_as_the_docs_say(
    saved, franka, seen, tmp_path, monkeypatch
):
    peft = pytest.importorskip("peft")
    base, original, *processors = saved("smolvla")
    folder = shutil.copytree(base, tmp_path / "my_adapter")
    (folder / "model.safetensors").unlink()
    tuned = type(original).from_pretrained(base)
    tuned.name_or_path, tuned.config.use_peft = str(base), True
    lora = peft.LoraConfig(r=2, target_modules=["state_proj"], init_lora_weights=False)
    peft.get_peft_model(tuned, lora).save_pretrained(folder)
    tuned.config.save_pretrained(folder)
    with pytest.raises(InputError, match="LoRA"):
        load(folder, franka)

    page = (Path(__file__).parents[1] / "docs" / "policies.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(import shutil.*?)```", page, re.DOTALL)[1], {})
    np.testing.assert_allclose(
        load(tmp_path / "my_policy", franka).sample(seen, np.random.default_rng(5)),
        lerobots_own(tuned, *processors, seen.joints, keyed(seen.images)),
        atol=1e-4,
    )
