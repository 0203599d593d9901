"""A user's recorded episodes, as references for training with no simulator."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from orpa_core.learning.synthetic import Reference
from ragu_core.demos.formats.tables import episode_tables, numbers
from ragu_core.errors import InputError
from ragu_core.robot.description import Robot

_COLUMNS = ["observation.state", "action"]


def recorded_references(source: Path, robot: Robot) -> Iterator[Reference]:
    return (_reference(file, rows, robot) for file, rows in episode_tables(source, _COLUMNS))


def _reference(file: Path, rows: pa.Table, robot: Robot) -> Reference:
    joints, commands = (numbers(file, rows, name, len(robot.home)) for name in _COLUMNS)
    if not (len(rows) and np.isfinite([joints, commands]).all()):
        raise InputError(f"{file}: a value is missing or not finite")
    if np.abs([joints, commands]).max() > 4 * np.pi:
        raise InputError(f"{file}: the joints must be in radians, and the grippers from 0 to 1")
    return Reference(joints, commands, attention=np.ones((len(rows), len(robot.arms))))
