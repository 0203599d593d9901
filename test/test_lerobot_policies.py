import json
import shutil

import numpy as np
import pytest
import rclpy
import tiny_models
import torch
from live_graph import watching
from rclpy.executors import SingleThreadedExecutor
from safetensors.torch import load_file, save_file

from ragu_core.control.episode import Episode
from ragu_core.demos.carries import resample
from ragu_core.errors import InputError
from ragu_core.guidance.steering import Course, Steering
from ragu_core.policies.action_space import ActionSpace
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


@pytest.mark.parametrize("kind", ["act", *FLOWS])
def test_zero_guidance_equals_lerobots_own_output(saved, franka, seen, kind):
    folder, original, before, after = saved(kind)
    batch = {
        f"observation.images.{c}": torch.tensor(i).permute(2, 0, 1) / 255
        for c, i in seen.images.items()
    }
    batch |= {"observation.state": torch.tensor(seen.joints, dtype=torch.float32), "task": TASK}
    batch = before(batch)
    torch.manual_seed(int(np.random.default_rng(5).integers(2**63)))
    theirs = after(original.predict_action_chunk(batch))[0].numpy()
    guide = None if kind == "act" else steering(franka, weight=0)
    np.testing.assert_array_equal(
        load(folder, franka).sample(seen, np.random.default_rng(5), guide), theirs
    )


@pytest.mark.parametrize("kind", FLOWS)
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
    space = ActionSpace(franka, PolicySettings(actions="droid-velocity", gripper="open-low"))
    actions = np.zeros((3, 8))
    actions[:, 0], actions[2, 1], actions[:, 7] = 1.0, 2.0, [0, 0, 1]
    moved = space.joints(actions, franka.home) - franka.home
    np.testing.assert_allclose(moved[:, [0, 1, 7]], [[0.04, 0, 0], [0.08, 0, 0], [0.1, 0.04, -1]])
    assert space.state(franka.home)[7] == 0


@pytest.mark.parametrize("kind", ["act", *FLOWS])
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
