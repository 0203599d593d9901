import json
import re
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import ROOT
from safetensors.numpy import save_file

from ragu_core.demos.pool import Pool
from ragu_core.robot.kinematics import Kinematics
from ragu_core.tasks.skills import categories

POSE, GRIPPER = "observation.state.cartesian_position", "observation.state.gripper_position"


def episode(closures):
    """A flange that points down and travels 1 cm in y a frame."""
    pose = [[0.5, 0.01 * frame, 0.3, np.pi, 0, 0] for frame in range(len(closures))]
    return {POSE: pose, GRIPPER: [float(value) for value in closures]}


def grasp(depth, frames=20):
    return [0] * 10 + [depth] * frames + [0] * 5


def write_data_set(root, episodes):
    """`episodes` is (instruction, succeeded, columns) for each."""
    rows = [
        pa.table({**columns, "episode_index": [at] * n, "is_episode_successful": [succeeded] * n})
        for at, (_, succeeded, columns) in enumerate(episodes)
        for n in [len(next(iter(columns.values())))]
    ]
    listing = {
        "episode_index": list(range(len(episodes))),
        "tasks": [[instruction] for instruction, _, _ in episodes],
        "data/chunk_index": [0] * len(episodes),
        "data/file_index": [0] * len(episodes),
    }
    for folder, table in (("data", pa.concat_tables(rows)), ("meta/episodes", pa.table(listing))):
        (root / folder / "chunk-000").mkdir(parents=True)
        pq.write_table(table, root / folder / "chunk-000" / "file-000.parquet")
    info = {
        "codebase_version": "v3.0",
        "data_path": "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet",
        "features": {name: {} for name in rows[0].column_names},
    }
    (root / "meta" / "info.json").write_text(json.dumps(info))
    return root


@pytest.fixture
def data_set(tmp_path):
    episodes = [
        ("Put the cup in the sink", True, episode(grasp(0.9))),
        ("PLACE the box on the shelf \x1b[31m", True, episode(grasp(0.13))),
        ("put both pens away", True, episode(grasp(0.8) + grasp(0.5))),
        ("move the lid", True, episode([0] * 10 + [0.6] * 10 + [0.4] * 3 + [0.9] * 10)),
        ("", True, episode(grasp(0.9))),
        ("put the cup down", False, episode(grasp(0.9))),
        ("close the drawer", True, episode(grasp(0.9))),
        ("move the tap", True, episode(grasp(0.9, frames=2))),
        ("put it back", True, episode([*grasp(0.9), np.nan])),
    ]
    return write_data_set(tmp_path / "set", episodes)


def test_untidy_episodes_are_kept_split_or_skipped_with_a_reason(ragu, data_set, tmp_path):
    file = tmp_path / "new folder" / "my.pool"
    assert (
        ragu("pool", "build", data_set, "--category", "pick-and-place", "-o", file).returncode == 0
    )
    shown = json.loads(ragu("pool", "show", file, "--json").stdout)
    assert [demo["episode"] for demo in shown["demos"]] == [0, 1, 2, 2, 3]
    assert shown["demos"][0]["waypoints"] == [[0.5, 0.1, 0.14], [0.5, 0.29, 0.14]]
    assert {entry["episode"]: entry["reason"] for entry in shown["skipped"]} == {
        4: "no instruction",
        5: "the episode failed",
        6: "the instruction is not about pick-and-place",
        7: "no grasp carries an object 5 cm or more",
        8: "a value is missing or not finite",
    }
    assert "\x1b" not in ragu("pool", "show", file).stdout


def test_joint_recordings_are_read_through_the_robots_kinematics(ragu, franka, tmp_path):
    joints = np.tile(franka.home, (35, 1))
    joints[:, 0], joints[:, -1] = np.linspace(0, 1, 35), 1 - np.array(grasp(0.6))
    root = write_data_set(
        tmp_path / "set", [("put it", True, {"observation.state": joints.tolist()})]
    )
    assert "add --robot" in ragu("pool", "build", root, "-o", tmp_path / "p").stderr
    assert ragu("pool", "build", root, "--robot", "franka", "-o", tmp_path / "p").returncode == 0
    expected = Kinematics(franka).tool_position(joints[10])
    np.testing.assert_allclose(Pool.load(tmp_path / "p").waypoints[0, 0], expected)


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("data/chunk-000/file-000.parquet", b"PAR1", "file-000.parquet"),
        ("meta/info.json", b"{", "info.json"),
        (
            "meta/info.json",
            b'{"codebase_version": "v1.6", "data_path": "", "features": {}}',
            "v1.6",
        ),
    ],
)
def test_a_damaged_data_set_names_the_cause_and_spares_the_old_pool(
    ragu, data_set, tmp_path, file, content, cause
):
    (data_set / file).write_bytes(content)
    (output := tmp_path / "old.pool").write_bytes(b"precious")
    result = ragu("pool", "build", data_set, "-o", output)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert cause in result.stderr
    assert output.read_bytes() == b"precious"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["old.pool", "set"]


def test_a_data_set_with_nothing_to_keep_says_why(ragu, tmp_path):
    root = write_data_set(tmp_path / "set", [("wave", True, episode(grasp(0.9)))])
    result = ragu("pool", "build", root, "-o", tmp_path / "p")
    assert result.returncode == 2
    assert "not about pick-and-place (1)" in result.stderr


@pytest.mark.parametrize("command", [("pool", "show"), ("up", "franka", "--pool")])
def test_a_bad_pool_file_gives_a_one_line_cause(ragu, pool, tmp_path, command):
    pool.save(good := tmp_path / "good")
    (tmp_path / "blank").touch()
    (tmp_path / "cut").write_bytes(good.read_bytes()[:-100])
    Pool(pool.index.model_copy(update={"demos": ()}), pool.paths[:0]).save(tmp_path / "empty")
    Pool(pool.index, pool.paths * np.nan).save(tmp_path / "nan")
    Pool(pool.index, pool.paths[:5]).save(tmp_path / "short")
    newer = json.dumps({"kind": "pool", "version": 99, "header": {}})
    save_file({}, tmp_path / "newer", {"ragu": newer})
    causes = {
        "absent": "no pool file",
        "blank": "damaged",
        "cut": "damaged",
        "empty": "empty pool",
        "nan": "not finite",
        "short": "shape",
        "newer": "version 99",
    }
    for name, cause in causes.items():
        result = ragu(*command, tmp_path / name)
        assert (result.returncode, result.stderr.count("\n")) == (2, 1)
        assert cause in result.stderr
        assert str(tmp_path / name) in result.stderr


def test_every_default_pool_opens_with_no_simulator_and_no_cache(tmp_path, monkeypatch):
    texts = [file.read_text() for file in (ROOT / "config").rglob("*.yaml")]
    names = {
        *re.findall(r"metaworld:\S+", "\n".join(texts)),
        *(c.shipped for c in categories().values()),
    }
    assert len(names) >= 5
    program = (
        "import sys; sys.modules.update(mujoco=None, metaworld=None, ragu_sim=None)\n"
        "from ragu_core.demos.named_pools import open_pool\n"
        "assert all(len(open_pool(name).paths) == 100 for name in sys.argv[1:])"
    )
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    subprocess.run([sys.executable, "-c", program, *names, "metaworld:door-close"], check=True)


def test_a_misspelt_meta_world_task_is_named(ragu):
    result = ragu("pool", "show", "metaworld:basketbal")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "did you mean 'basketball-v3'" in result.stderr


def test_the_shipped_pool_is_what_meta_world_gives(ragu, pool, tmp_path):
    assert len(np.unique(pool.waypoints[:, 0], axis=0)) == 100
    ragu("pool", "build", "metaworld:bin-picking-v3", "--demos", 3, "-o", tmp_path / "p")
    np.testing.assert_allclose(Pool.load(tmp_path / "p").paths, pool.paths[:3], atol=1e-6)


def test_real_droid_episodes_become_a_pool(ragu, real_data, tmp_path):
    result = ragu("pool", "build", real_data / "droid_sample", "-o", tmp_path / "p", "--json")
    built = json.loads(result.stdout)
    kept, skipped = ({entry["episode"] for entry in built[part]} for part in ("demos", "skipped"))
    assert {0, 1, 2, 8, 42} <= kept
    assert {15, 16, 39, 53} <= skipped
    assert sorted([*kept, *skipped]) == list(range(70))
