"""Run `lerobot-eval` on two Meta-World environments at once: a checkpoint alone, then with ragu.

The checkpoint is a tiny ACT with no training, made here, so alone it only drifts. The environment
reports where its objects are, under `objects.NAME`, which is how ragu learns of them.
"""

import json
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import gymnasium
import numpy as np
import torch
from gymnasium.spaces import Box, Dict
from lerobot.configs.types import FeatureType, PolicyFeature
from lerobot.envs import EnvConfig
from lerobot.policies.factory import get_policy_class, make_policy_config, make_pre_post_processors
from lerobot.scripts.lerobot_eval import main as lerobot_eval
from own_loop import make_env

STATE, SCENE = "observation.state", "observation.environment_state"
PARTS = {"agent_pos": np.s_[:4], "environment_state": np.s_[4:7]}
PARTS |= {"objects.puck": np.s_[4:7], "objects.goal": np.s_[-3:]}
ACTION = {"action": PolicyFeature(FeatureType.ACTION, (4,))}


class PickPlace(gymnasium.Env):
    """Meta-World's pick-place with no cameras, so that it is quick with no GPU."""

    task = task_description = "put the puck on the goal"
    metadata, _max_episode_steps = {"render_fps": 80}, 500

    def __init__(self):
        self.action_space = Box(-1, 1, (4,))
        sizes = {key: len(np.zeros(39)[part]) for key, part in PARTS.items()}
        self.observation_space = Dict({k: Box(-9, 9, (n,), float) for k, n in sizes.items()})

    def reset(self, seed=None, options=None):
        self.env = make_env(seed or 0)
        return self.split(self.env.reset()[0]), {}

    def step(self, action):
        observation, reward, _, truncated, info = self.env.step(action)
        success = bool(info["success"])
        return self.split(observation), reward, success, truncated, {"is_success": success}

    def split(self, observation):
        return {key: observation[part] for key, part in PARTS.items()}

    def render(self):
        return np.zeros((16, 16, 3), np.uint8)


@EnvConfig.register_subclass("pick_place")
@dataclass
class PickPlaceConfig(EnvConfig):
    """Makes it `--env.type=pick_place`."""

    features: dict[str, PolicyFeature] = field(default_factory=ACTION.copy)
    features_map: dict[str, str] = field(default_factory=lambda: {"action": "action"})
    gym_kwargs = None

    def create_envs(self, n_envs, use_async_envs=False):
        return {"pick_place": {0: gymnasium.vector.SyncVectorEnv([PickPlace] * n_envs)}}


def save_untrained_act(folder):
    torch.manual_seed(0)
    inputs = {STATE: PolicyFeature(FeatureType.STATE, (4,))}
    inputs |= {SCENE: PolicyFeature(FeatureType.ENV, (3,))}
    sizes = {"dim_model": 16, "dim_feedforward": 16, "n_encoder_layers": 1, "use_vae": False}
    sizes |= {"chunk_size": 32, "n_action_steps": 32, "device": "cpu"}
    config = make_policy_config("act", input_features=inputs, output_features=ACTION, **sizes)
    spreads = {STATE: ([0, 0.7, 0.15, 0.7], 0.1), "action": ([0.0, 0.0, 0.0, 0.0], 0.1)}
    stats = {
        k: {"mean": torch.tensor(m), "std": torch.full((4,), s)} for k, (m, s) in spreads.items()
    }
    for part in (
        get_policy_class("act")(config),
        *make_pre_post_processors(config, dataset_stats=stats),
    ):
        part.save_pretrained(folder)


def evaluate(folder, *arguments):
    """The same as typing `lerobot-eval` with these arguments. Returns the share of successes."""
    sys.argv = ["lerobot-eval", "--env.type=pick_place", f"--output_dir={folder}", *arguments]
    sys.argv += ["--eval.batch_size=2", "--eval.n_episodes=2", "--policy.device=cpu"]
    lerobot_eval()
    return json.loads(Path(folder, "eval_info.json").read_text())["overall"]["pc_success"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        save_untrained_act(f"{folder}/act")
        alone = evaluate(f"{folder}/alone", f"--policy.path={folder}/act")
        guided = evaluate(
            f"{folder}/guided",
            "--policy.discover_packages_path=ragu_runtime.lerobot",
            "--policy.type=ragu",
            f"--policy.checkpoint={folder}/act",
            "--policy.settings={policy.space: metaworld}",
            "--policy.feedback={20: too left, 60: undo}",
        )
    print(f"success alone: {alone:.0f}%\nsuccess with ragu: {guided:.0f}%")
