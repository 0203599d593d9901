import json
import shutil

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import ROOT

from orpa_core.correction.estimator import Situation
from orpa_core.learning.learned import LearnedEstimator
from ragu_core.errors import InputError
from ragu_core.files import weights_path
from ragu_core.policies.interface import Observation
from ragu_core.policies.loading import load_policy
from ragu_core.settings import PolicySettings
from ragu_sim.policies.demonstrations import demonstrate


def load(path, robot):
    return load_policy(PolicySettings(checkpoint=str(path)), robot)


def test_a_trained_flow_policy_loads_and_samples(ragu, tasks, franka, aloha, tmp_path):
    output = tmp_path / "policy.safetensors"
    assert ragu("train", "policy", "--episodes", 3, "--steps", 3, "-o", output).returncode == 0
    policy, task = load(output, franka), tasks("franka/banana-in-bowl")
    task.reset(0)
    rows = policy.sample(task.observe(0, policy.cameras, ""), np.random.default_rng(0))
    assert rows.shape == (16, 8)
    assert np.abs(rows[0] - task.world.joints)[:7].max() < 0.5
    with pytest.raises(InputError, match="was trained for"):
        load(output, aloha)


def test_a_flow_policy_of_format_1_still_opens_and_acts_as_it_did(franka):
    seen = Observation(0, franka.home, {"wrist": np.full((16, 16, 3), 200, np.uint8)}, "any words")
    policy = load(ROOT / "test" / "data" / "flow-policy-1.safetensors", franka)
    then = [0.6898, 0.6152, -0.5032, -1.5002, 1.4029, 2.186, 0.8782, 2.2526]
    np.testing.assert_allclose(policy.sample(seen, np.random.default_rng(0))[-1], then, atol=1e-3)


def test_a_trained_act_is_a_lerobot_checkpoint(ragu, aloha, franka, tmp_path):
    arguments = (
        "train",
        "policy",
        "aloha/insertion",
        "--episodes",
        2,
        "--steps",
        3,
        "-o",
        tmp_path / "act",
    )
    assert ragu(*arguments).returncode == 0
    seen = Observation(0, aloha.home, {}, "", np.array([[0.15, 0.5, 0.01], [-0.15, 0.5, 0.02]]))
    assert load(tmp_path / "act", aloha).sample(seen, np.random.default_rng(0)).shape == (100, 14)
    assert "exists" in ragu(*arguments).stderr
    with pytest.raises(InputError, match="14 wide"):
        load(tmp_path / "act", franka)


@pytest.mark.parametrize("damage", ["weights", "statistics"])
def test_a_damaged_act_is_refused(aloha, tmp_path, damage):
    folder = shutil.copytree(weights_path("bundled:aloha-insertion"), tmp_path / "act")
    if damage == "weights":
        (folder / "model.safetensors").write_bytes(b"")
    else:
        pipeline = json.loads((file := folder / "policy_postprocessor.json").read_text())
        del pipeline["steps"][0]["state_file"]
        file.write_text(json.dumps(pipeline))
    with pytest.raises(InputError, match="cannot load" if damage == "weights" else "statistics"):
        load(folder, aloha)


@pytest.mark.parametrize("perturb", ["actions", "observations"])
def test_a_residual_trains_from_the_simulator(ragu, franka, aloha, tmp_path, perturb):
    arguments = ("--episodes", 1, "--steps", 3, "--perturb", perturb, "-o", tmp_path / "r")
    assert ragu("train", "orpa", "franka", *arguments).returncode == 0
    assert LearnedEstimator.load(tmp_path / "r", franka).cameras == ("wrist",)
    with pytest.raises(InputError, match="joints of franka"):
        LearnedEstimator.load(tmp_path / "r", aloha)


def test_a_residual_learns_from_recorded_episodes_alone(ragu, tasks, aloha, tmp_path):
    demo = demonstrate(tasks("aloha/transfer-cube"), 0)
    columns = {"observation.state": demo.joints.tolist(), "action": demo.commands.tolist()}
    (data := tmp_path / "data").mkdir()
    pq.write_table(pa.table({**columns, "episode_index": [0] * 400}), data / "one.parquet")
    arguments = ("--data", data, "-o", tmp_path / "r", "--json")
    assert ragu("train", "orpa", "aloha", "--steps", 200, *arguments).returncode == 0
    estimator, seen = (
        LearnedEstimator.load(tmp_path / "r", aloha),
        Observation(0, demo.joints[90], {}, ""),
    )
    for sign in (-1, 1):
        situation = Situation(1, sign * np.eye(6)[1:2], np.zeros(6), seen, demo.commands[90:150:15])
        assert 0.01 < sign * estimator.remaining(situation)[1] < 0.05
    assert "must hold 8 numbers" in ragu("train", "orpa", "franka", *arguments).stderr


def test_real_aloha_recordings_train_a_residual(ragu, real_data, tmp_path):
    arguments = (
        "--data",
        real_data / "aloha_episodes",
        "--steps",
        3,
        "-o",
        tmp_path / "r",
        "--json",
    )
    assert json.loads(ragu("train", "orpa", "aloha", *arguments).stdout)["pairs"] >= 20_000


def test_every_bundled_file_is_under_8_mb():
    assert max(file.stat().st_size for file in (ROOT / "config" / "weights").rglob("*")) < 8e6
