"""Building a pool from a data set with DROID's columns, beside merely reading that data set."""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ragu_core.demos.pool import Pool, build_pool
from ragu_core.demos.sources import open_data_set
from ragu_core.tasks.skills import category_named
from ragu_tools.bench.timing import SIZES, Benchmark, peak_mb, race, ragu

_EPISODES, _FRAMES = 100, 250
_POSE, _GRIPPER = (f"observation.state.{name}_position" for name in ("cartesian", "gripper"))


def _write_data_set(root: Path, episodes: int) -> Path:
    """Each episode reaches, grasps, carries and lets go. Returns the file of frames."""
    rng, along = np.random.default_rng(0), np.linspace(0, 1, _FRAMES)
    ends = rng.uniform([0.3, -0.3, 0.2], [0.7, 0.3, 0.25], (episodes, 2, 3))
    ends[:, 1, 1] = ends[:, 0, 1] + 0.2
    carried = np.clip((along - 0.35) / 0.45, 0, 1)[:, None]
    poses = np.zeros((episodes, _FRAMES, 6))
    poses[..., :3] = ends[:, :1] + carried * (ends[:, 1:] - ends[:, :1])
    poses[..., 2] += 0.15 * np.sin(np.pi * carried[:, 0]) + np.maximum(0.3 - along, 0)
    poses[..., 3] = np.pi
    frames = {
        "episode_index": np.repeat(np.arange(episodes), _FRAMES),
        _POSE: pa.FixedSizeListArray.from_arrays(poses.ravel(), 6),
        _GRIPPER: np.tile(0.7 * ((along > 0.32) & (along < 0.83)), episodes),
    }
    listing = {
        "episode_index": np.arange(episodes),
        "tasks": [["put the cup in the bowl"]] * episodes,
    }
    listing |= {f"data/{name}_index": np.zeros(episodes, int) for name in ("chunk", "file")}
    (root / "meta" / "episodes" / "0").mkdir(parents=True)
    pq.write_table(pa.table(listing), root / "meta" / "episodes" / "0" / "0.parquet")
    pq.write_table(pa.table(frames), root / "frames.parquet")
    features: dict[str, object] = {name: {} for name in frames}
    about = {"codebase_version": "v3.0", "data_path": "frames.parquet", "features": features}
    (root / "meta" / "info.json").write_text(json.dumps(about))
    return root / "frames.parquet"


def _build(root: Path, demos: int) -> Pool:
    return build_pool(open_data_set(str(root)), category_named("pick-and-place"), "", demos)


def _read(file: Path) -> object:
    return pq.read_table(file).to_pydict()


def run() -> Iterator[Benchmark]:
    for ending, times in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            root, demos = Path(folder) / "data", times * _EPISODES
            frames, build = _write_data_set(root, demos), partial(_build, root, demos)
            output = Path(folder) / "pool"
            command = partial(ragu, "pool", "build", root, "--demos", demos, "-o", output)
            ours_ms, command_ms, read_ms = race(build, command, partial(_read, frames), least=2)
            beside = "reading its frames into Python", read_ms
            yield Benchmark(
                f"pool{ending}", ours_ms, *beside, kind="baseline", ours_mb=peak_mb(build)
            )
            yield Benchmark(f"pool-cli{ending}", command_ms, *beside, kind="baseline")
