"""What a user's own loop, `lerobot-eval` and a client of `ragu serve` can give the runtime."""

import sys
from dataclasses import dataclass, field

import gymnasium
import numpy as np
import pytest
import tiny_models
from gymnasium.spaces import Box, Dict
from lerobot.configs.types import FeatureType, PolicyFeature
from lerobot.envs import EnvConfig
from lerobot.scripts.lerobot_eval import eval_main
from openpi_client.websocket_client_policy import WebsocketClientPolicy
from test_serving import in_thread

from ragu_core.errors import InputError
from ragu_core.policies.actions.space import ActionSpace
from ragu_core.policies.own_policy import FunctionPolicy
from ragu_runtime import Runtime
from ragu_runtime.gym import GuidedEnv
from ragu_runtime.server import PolicyServer

TASK = "put the cube in the bin"
OBJECTS = {"cube": [0.2, 0.6, 0.02], "bin": [-0.1, 0.7, 0.02]}
START = np.array([0.0, 0.6, 0.2, 1.0])
ROW = np.array([-0.1, 0.0, 0.0, -1.0])
ROWS = 32
METRES = 0.008  # for an action of 1, in Meta-World


def drifting(**options):
    """Away from the cube, with the hand open."""
    return FunctionPolicy(lambda _: np.tile(ROW, (ROWS, 1)), "metaworld", **options)


def moved(state, action):
    """A hand that follows exactly, and closes on something."""
    return np.append(state[:3] + METRES * action[:3], 0.55 if action[3] > 0 else 1.0)


def drive(runtime, steps, state=START, **more):
    actions = []
    for _ in range(steps):
        actions.append(runtime.step({"state": state, **more}))
        state = moved(state, actions[-1])
    return np.array(actions), state


@pytest.fixture(scope="module")
def runtime():
    return Runtime(drifting(), keeps=False)


def test_with_nothing_given_the_policy_runs_alone_until_objects_come(runtime):
    runtime.reset(TASK, OBJECTS)
    drive(runtime, 1)
    runtime.reset(TASK)
    actions, state = drive(runtime, 200)
    np.testing.assert_allclose(actions, np.tile(ROW, (200, 1)), atol=1e-9)
    assert "runs unguided: it has been given no objects" in runtime.problem
    _, later = drive(runtime, 80, state, objects=OBJECTS)
    assert later[0] > state[0] + 0.05
    assert not runtime.problem


def test_objects_by_other_names_leave_the_policy_running_and_say_so(runtime):
    runtime.reset(TASK, {"mug": OBJECTS["cube"]})
    for steps in (2, 250):
        actions, _ = drive(runtime, steps)
        np.testing.assert_allclose(actions, np.tile(ROW, (steps, 1)), atol=1e-9)
        assert runtime.problem.startswith("the policy runs unguided: no cube found")


def test_poses_that_are_only_repeated_do_not_undo_a_finished_task(runtime):
    runtime.reset(TASK)
    actions, state = drive(runtime, 1000, objects=OBJECTS)
    assert runtime.episode.outcome == "succeeded"
    assert np.count_nonzero(np.diff(actions[:, 3] > 0)) == 2
    np.testing.assert_allclose(state[:2], OBJECTS["bin"][:2], atol=0.03)


def test_frames_guide_an_arm_and_need_a_detector(tasks):
    task, words = tasks("franka/banana-in-bowl"), "put the banana in the bowl"
    task.reset(0)
    seen = {"state": task.world.joints, "rgbd": {"external": task.rgbd("external")}}
    still = FunctionPolicy(lambda seen: np.tile(seen.state, (16, 1)), ActionSpace(), "franka")
    runtime = Runtime(still, settings={"perception.detector": "simulated"})
    runtime.reset(words)
    actions = [runtime.step(seen), runtime.step(seen["state"])]
    assert not runtime.problem
    assert np.abs(actions[-1] - seen["state"]).max() > 0.005
    runtime = Runtime(still)
    runtime.reset(words)
    with pytest.raises(InputError, match=r"set perception\.detector"):
        runtime.step(seen)


def test_a_stop_before_the_first_step_holds_until_a_resume(runtime):
    runtime.reset(TASK)
    runtime.say("stop")
    assert not drive(runtime, 3)[0][:, :3].any()
    runtime.say("resume")
    np.testing.assert_allclose(drive(runtime, 1)[0], [ROW], atol=1e-9)


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"objects": [1, 2, 3]}, "objects must map each name to its pose"),
        ({"objects": {"cube": "here"}}, "the pose of cube must be numbers"),
        ({"objects": {"cube": [200, 600, 20]}}, "in metres"),
        ({"objects": {"cube": {"pose": [0, 0, 0], "size": 1}}}, "the object cube is wrong"),
        ({"candidates": np.zeros((4, 3))}, r"expected \(K, 2, P, 3\)"),
        ({"rgbd": {"top": np.zeros((4, 4))}}, "to an RgbdFrame"),
    ],
)
def test_wrong_objects_candidates_and_frames_are_named(runtime, more, cause):
    runtime.reset(TASK)
    with pytest.raises(InputError, match=cause):
        drive(runtime, 1, **more)


class Hand(gymnasium.Env):
    """An ideal hand, which starts where its seed says and keeps its actions in `taken`."""

    task = task_description = TASK
    metadata, _max_episode_steps, taken = {"render_fps": 80}, 40, {}
    action_space = Box(-1, 1, (4,))
    observation_space = Dict(agent_pos=Box(-9, 9, (4,)), pixels=Box(0, 255, (32, 32, 3), np.uint8))

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.state = START + np.append(self.np_random.normal(0, 0.02, 3), 0)
        self.actions = self.taken[seed] = []
        return self.seen(), {}

    def step(self, action):
        self.actions.append(action)
        self.state = moved(self.state, action)
        return self.seen(), 0.0, False, False, {"is_success": False}

    def seen(self):
        pixels = self.np_random.integers(0, 256, (32, 32, 3), np.uint8)
        return {"agent_pos": self.state.astype(np.float32), "pixels": pixels}

    def render(self):
        return np.zeros((16, 16, 3), np.uint8)


def test_words_count_at_a_guided_environments_first_step(runtime):
    env = GuidedEnv(Hand(), runtime, TASK, observe=lambda seen: seen["agent_pos"])
    env.reset(seed=0)
    assert str(env.step("too low")[-1]["ragu"]["reply"]) == "2 cm up"
    rises = [env.step("")[-1]["ragu"]["action"][2] for _ in range(80)]
    assert METRES * sum(rises) == pytest.approx(0.02, abs=1e-3)
    with pytest.raises(InputError, match="action is words"):
        env.step(ROW)


FEATURES = {
    "observation.state": PolicyFeature(FeatureType.STATE, (4,)),
    "observation.image": PolicyFeature(FeatureType.VISUAL, (3, 32, 32)),
}
ACTION = {"action": PolicyFeature(FeatureType.ACTION, (4,))}


@EnvConfig.register_subclass("hand")
@dataclass
class HandConfig(EnvConfig):
    features: dict[str, PolicyFeature] = field(
        default_factory=lambda: ACTION | {"pixels": PolicyFeature(FeatureType.VISUAL, (32, 32, 3))}
    )
    features_map: dict[str, str] = field(
        default_factory=lambda: {"action": "action", "pixels": "observation.image"}
    )
    gym_kwargs = None

    def create_envs(self, n_envs, use_async_envs=False):
        return {"hand": {0: gymnasium.vector.SyncVectorEnv([Hand] * n_envs)}}


@pytest.fixture
def lerobot_eval(tmp_path, monkeypatch):
    """Saves a tiny ACT. Returns a function that gives the actions (episode, step, 4) of a run."""
    rng, folder = np.random.default_rng(0), tmp_path / "act"
    declared = {"input_features": FEATURES, "output_features": ACTION}
    policy = tiny_models.build("act", tmp_path, None, 4, declared)
    policy.config.n_action_steps = 10
    stats = {
        "observation.state": tiny_models.statistics(rng.normal([0, 0.6, 0.2, 0.7], 0.1, (99, 4))),
        "action": tiny_models.statistics(rng.normal(0, 0.1, (99, 4))),
        "observation.image": tiny_models.statistics(rng.random((99, 3, 1, 1))),
    }
    for part in (policy, *tiny_models.make_pre_post_processors(policy.config, dataset_stats=stats)):
        part.save_pretrained(folder)

    def run(*ours):
        plugin = ("--policy.discover_packages_path=ragu_runtime.lerobot", "--policy.type=ragu")
        policy = (*plugin, f"--policy.checkpoint={folder}", *ours)
        command = ["lerobot-eval", "--env.type=hand", f"--output_dir={tmp_path}", "--seed=0"]
        command += ["--eval.batch_size=2", "--eval.n_episodes=4", "--policy.device=cpu"]
        command += policy if ours else [f"--policy.path={folder}"]
        monkeypatch.setattr(sys, "argv", command)
        eval_main()
        return np.array([Hand.taken[seed] for seed in range(4)])

    return run


def coach(observation, index, step):
    assert observation["observation.image"].shape == (32, 32, 3)
    return {"feedback": "stop"} if (index, step) == (1, 20) else None


def test_lerobot_eval_gets_the_policys_own_actions_with_guidance_off(lerobot_eval):
    own = lerobot_eval()
    off = "--policy.settings={policy.space: metaworld, guidance.enabled: false}"
    np.testing.assert_allclose(lerobot_eval(off), own, atol=1e-5)
    assert np.ptp(own, axis=0).max() > 1e-3


def test_lerobot_eval_guides_each_environment_and_speaks_to_one(lerobot_eval):
    actions = lerobot_eval(
        "--policy.settings={policy.space: metaworld}",
        f"--policy.objects={OBJECTS}",
        "--policy.observe=test_wrappers:coach",
    )
    assert (METRES * actions[::2, :, 0].sum(axis=1) > 0.04).all()
    assert actions[1::2, :20, :3].all()
    assert not actions[1::2, 20:, :3].any()


@pytest.fixture(scope="module")
def address():
    policy = drifting()
    server = PolicyServer(policy.codec.robot, policy, policy.codec.period_s)
    with in_thread(server.listen("127.0.0.1", 0)) as listening:
        yield listening


class Client:
    """openpi's own, with a hand that plays the first rows of each chunk."""

    def __init__(self, address):
        self.policy, self.state = WebsocketClientPolicy(address), START

    def ask(self, rows=ROWS, **keys):
        answer = self.policy.infer({"observation/state": self.state, "prompt": TASK, **keys})
        for action in answer["actions"][:rows]:
            self.state = moved(self.state, action)
        return answer


@pytest.mark.parametrize("rows", [1, 8, ROWS])
def test_a_served_correction_is_made_once_however_much_of_each_chunk_is_played(address, rows):
    client, plain = Client(address), Client(address).ask()
    np.testing.assert_allclose(plain["actions"], np.tile(ROW, (ROWS, 1)), atol=1e-9)
    answer = client.ask(rows, feedback="too left")
    assert (answer["reply"]["text"], answer["reply"]["kind"]) == ("2 cm right", "correct")
    assert "runs unguided" in answer["problem"]
    for _ in range(96 // rows - 1):
        answer = client.ask(rows, **({"played": rows} if rows < ROWS else {}))
    assert answer["actions"].shape == (ROWS, 4)
    expected = START[:3] + 96 * METRES * ROW[:3] + [-0.02, 0, 0]
    np.testing.assert_allclose(client.state[:3], expected, atol=1e-4)


def test_a_served_client_is_guided_through_a_task_by_objects(address):
    client = Client(address)
    answer = client.ask(16, reset=True, objects=OBJECTS)
    for _ in range(60):
        answer = client.ask(16, played=16)
    assert answer["outcome"] == "succeeded"
    np.testing.assert_allclose(client.state[:2], OBJECTS["bin"][:2], atol=0.03)


def test_a_served_client_is_guided_along_its_own_candidates_and_no_other_client_is(address):
    client, other = Client(address), Client(address)
    paths = np.linspace(START[:3], START[:3] + np.array([0, 0.6, 0]), 64).reshape(1, 2, 32, 3)
    assert client.ask(candidates=paths)["progress"]["stage"] == "reach"
    other.ask(reset=True)
    assert client.state[1] > START[1] + 0.05
    assert other.state[1] == pytest.approx(START[1])


def test_a_served_stop_holds_the_arm_where_it_is_through_a_reset_until_a_resume(franka):
    away = np.linspace(0, 0.3, 16)[:, None] * ~franka.is_gripper
    policy = FunctionPolicy(lambda seen: seen.state + away, ActionSpace(), franka)
    request = {"observation/joint_position": franka.home[:7], "observation/gripper_position": 1}
    with in_thread(PolicyServer(franka, policy, franka.period_s).listen("127.0.0.1", 0)) as address:
        client = WebsocketClientPolicy(address)
        own = client.infer(request | {"reset": True})["actions"]
        np.testing.assert_allclose(own, franka.home + away, atol=1e-9)
        # It has not played that chunk, and does not say so.
        for keys in ({"feedback": "stop"}, {}, {"reset": True}, {"prompt": "wave"}):
            answer = client.infer(request | keys)
            assert answer["stopped"]
            np.testing.assert_allclose(answer["actions"], np.tile(franka.home, (16, 1)))
        answer = client.infer(request | {"prompt": "wave", "feedback": "resume"})
        np.testing.assert_allclose(answer["actions"], own, atol=1e-9)


def test_a_served_droid_policy_takes_and_gives_droids_own_numbers(franka):
    row, shown = np.array([0.5, 0, 0, 0, 0, 0, -0.2, 1.0]), []

    def act(seen):
        shown.append(seen)
        return np.tile(row, (15, 1))

    policy = FunctionPolicy(act, "droid", franka, cameras=["external", "wrist"])
    image = np.ones((8, 8, 3), np.uint8)
    request = {"joint_position": franka.home[:7], "gripper_position": np.array([0.25])}
    request |= {"exterior_image_1_left": image, "wrist_image_left": 2 * image}
    request = {f"observation/{key}": value for key, value in request.items()}
    with in_thread(PolicyServer(franka, policy, 1 / 15).listen("127.0.0.1", 0)) as address:
        client = WebsocketClientPolicy(address)
        for _ in range(3):
            actions = client.infer(request | {"played": 8})["actions"]
            np.testing.assert_allclose(actions, np.tile(row, (15, 1)), atol=1e-6)
    np.testing.assert_allclose(shown[-1].state, [*franka.home[:7], 0.25])
    assert shown[-1].images["wrist"].max() == 2


def test_a_served_policy_is_shown_the_history_that_the_client_sends():
    shown = []

    def act(seen):
        shown.append([each.state[-1] for each in (*seen.history, seen)])
        return np.tile(ROW, (ROWS, 1))

    policy = FunctionPolicy(act, "metaworld", history=2)
    *history, request = ({"observation/state": np.append(START, step)} for step in range(3))
    server = PolicyServer(policy.codec.robot, policy, policy.codec.period_s)
    with in_thread(server.listen("127.0.0.1", 0)) as address:
        WebsocketClientPolicy(address).infer(request | {"history": history, "reset": True})
    assert shown[-1] == [0, 1, 2]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"feedback": 3}, "feedback is int; expected str"),
        ({"played": 99}, "the last chunk had 32 rows"),
        ({"objects": "cube"}, "objects must map"),
        ({"candidates": {"path": 1}}, "the candidates are wrong"),
        ({"history": [1]}, "must be a map"),
    ],
)
def test_a_served_clients_mistakes_are_named(address, keys, cause):
    client = Client(address)
    client.ask(reset=True)
    with pytest.raises(RuntimeError, match=cause):
        client.ask(**keys)
