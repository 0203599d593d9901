"""Pools, the residual's training, the tracking gain and export read one action space."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from five_joint_arm import load_arm

from orpa_core.learning.recorded import recorded_references
from ragu_core.demos.sources import open_data_set
from ragu_core.demos.tracking_gain import fit_gain
from ragu_core.errors import InputError
from ragu_core.policies.actions.space import load_space
from ragu_core.robot.description import load_robot
from ragu_core.robot.kinematics import Kinematics


def write_data_set(root, states, actions, names=None):
    """One episode in LeRobot's v2.0 layout."""
    (root / "meta").mkdir(parents=True)
    (root / "data").mkdir()
    columns = {"observation.state": states, "action": actions}
    table = {name: values.tolist() for name, values in columns.items()}
    pq.write_table(pa.table({**table, "episode_index": [0] * len(states)}), root / "data/0.parquet")
    info = {
        "codebase_version": "v2.0",
        "data_path": "data/{episode_index}.parquet",
        "features": {name: {"shape": [v.shape[1]], "names": names} for name, v in columns.items()},
    }
    statistics = {
        name: {how: getattr(values, how)(axis=0).tolist() for how in ("mean", "std", "min", "max")}
        for name, values in columns.items()
    }
    (root / "meta/info.json").write_text(json.dumps(info))
    (root / "meta/stats.json").write_text(json.dumps(statistics))
    (root / "meta/episodes.jsonl").write_text('{"episode_index": 0, "tasks": ["put it down"]}')
    return root


def only_track(*arguments, **keywords):
    (recording,) = open_data_set(*arguments, **keywords)
    (track,) = recording.read()
    return track


@pytest.fixture
def libero(tmp_path):
    """The folder and the states of an arm that makes 0.22 of each step."""
    actions = np.random.default_rng(0).uniform(-1, 1, (100, 7)) * [1, 1, 1, 0, 0, 0, 1]
    states = np.tile([-0.1, 0, 0.25, 3.14, 0, -0.09, 0.03, -0.03], (100, 1))
    states[1:, :3] += 0.22 * 0.05 * np.cumsum(actions[:-1, :3], axis=0)
    return write_data_set(tmp_path / "libero", states, actions), states


def test_a_libero_data_set_is_recognised_and_gives_its_gain(libero):
    root, states = libero
    track = only_track(str(root))
    np.testing.assert_allclose(track.fingertips_m, states[:, :3], atol=1e-12)
    np.testing.assert_allclose(track.opening, 0.75)
    space = load_space("libero")
    assert fit_gain(root, space) == pytest.approx((0.22, 1.0, 100))
    fitted = space.changed({"tracking_gain": 0.22})
    (reference,) = recorded_references(root, load_robot("tool"), fitted)
    np.testing.assert_allclose(reference.commands[:-1, :3], states[1:, :3], atol=1e-12)
    with pytest.raises(InputError, match="only delta and velocity"):
        fit_gain(root, load_space("aloha"))


@pytest.mark.parametrize("form", ["lerobot", "lerobot, reversed", "csv"])
def test_so101_degrees_give_the_true_fingertips(tmp_path, form):
    robot, space = load_arm(tmp_path), load_space("so101")
    joints = np.linspace([0.3, -1.8, 1.5, 1, 0, 0.4], [-0.4, 0.2, 0.1, 0.8, 1, 0.05], 40)
    values = np.column_stack([np.degrees(joints[:, :5]), 100 * joints[:, 5]])
    names = [f"{name}.pos" for name in robot.joint_names]
    if form == "csv":
        source = tmp_path / "run.csv"
        np.savetxt(source, values, delimiter=",", header=",".join(robot.joint_names), comments="")
        with pytest.raises(InputError, match=r"degrees.*--space"):
            only_track(str(source), robot)
    elif form == "lerobot":
        source, space = write_data_set(tmp_path / "set", values, values, names), None
        (reference,) = recorded_references(source, robot)
        np.testing.assert_allclose(reference.commands, joints, atol=1e-12)
    else:
        source = write_data_set(tmp_path / "set", values[:, ::-1], values[:, ::-1], names[::-1])
    track = only_track(str(source), robot, space=space)
    true_m = [Kinematics(robot).tool_position(row) for row in joints]
    np.testing.assert_allclose(track.fingertips_m, true_m, atol=1e-9)
    np.testing.assert_allclose(track.opening, joints[:, 5])


def test_a_run_exported_as_tool_steps_reads_back_as_the_same_path(franka, tmp_path):
    from ragu_tools.replay.export import export

    space = load_space("libero").changed({"base": {"xyz_m": [-0.6, 0, 0]}})
    bag = Path(__file__).parent / "bags" / "franka"
    export(bag, tmp_path / "joints")
    export(bag, tmp_path / "steps", space)
    true_m = only_track(str(tmp_path / "joints"), franka).fingertips_m
    in_world_m = only_track(str(tmp_path / "steps"), space=space).fingertips_m
    np.testing.assert_allclose(in_world_m, true_m - [0.6, 0, 0], atol=1e-6)
    commands = next(recorded_references(tmp_path / "joints", franka)).commands
    (table,) = (pq.read_table(file) for file in (tmp_path / "steps/data").rglob("*.parquet"))
    stepped_m = true_m[0] + 0.25 * 0.05 * np.sum(table["action"].to_pylist(), axis=0)[:3]
    np.testing.assert_allclose(stepped_m, Kinematics(franka).tool_position(commands[-1]), atol=1e-5)
