"""A user's recorded episodes, as references for training with no simulator."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from orpa_core.synthetic import Reference
from ragu_core.demos.tables import numbers, read_table
from ragu_core.errors import InputError
from ragu_core.robot.description import Robot

_COLUMNS = ["episode_index", "observation.state", "action"]


def recorded_references(source: Path, robot: Robot) -> Iterator[Reference]:
    """From a LeRobot data set, an Arrow or Parquet file with its columns, or a folder of those."""
    folder = source / "data" if (source / "meta").is_dir() else source
    files = sorted(p for p in folder.rglob("*") if p.suffix.lower() in (".arrow", ".parquet"))
    if not (files or source.is_file()):
        raise InputError(f"no .arrow or .parquet file at {source}")
    for file in files or [source]:
        table = read_table(file, _COLUMNS)
        for episode in pc.unique(table["episode_index"]):
            yield _reference(file, table.filter(pc.equal(table["episode_index"], episode)), robot)


def _reference(file: Path, rows: pa.Table, robot: Robot) -> Reference:
    joints, commands = (numbers(file, rows, name, len(robot.home)) for name in _COLUMNS[1:])
    if not (len(rows) and np.isfinite([joints, commands]).all()):
        raise InputError(f"{file}: a value is missing or not finite")
    if np.abs([joints, commands]).max() > 4 * np.pi:
        raise InputError(f"{file}: the joints must be in radians, and the grippers from 0 to 1")
    return Reference(joints, commands, attention=np.ones((len(rows), len(robot.arms))))
