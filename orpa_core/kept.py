"""Corrections that the operator said to keep, so that later episodes start with them."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.errors import InputError, one_line
from ragu_core.files import replacing
from ragu_core.robot.description import Robot
from ragu_core.robot.safety import without_safety
from ragu_core.schema import Record, checked


class _KeptFile(Record):
    version: Literal[1]
    robot: str
    task: str
    calibration: str
    offsets: list[tuple[float, float, float, float, float, float]]


class Kept:
    """One file for each robot, task and calibration. A change to the robot's YAML file (its
    safety section aside), its URDF or any of `files` counts as a new calibration."""

    def __init__(
        self, folder: Path, robot: Robot, calibration: str, files: Sequence[Path] = ()
    ) -> None:
        self._folder, self._robot, self._calibration = folder, robot, calibration
        description, *others = (file.read_bytes() for file in (*robot.files, *files))
        self._rig = b"".join([without_safety(description), *others, calibration.encode()])

    def load(self, task: str) -> Floats:
        """(arms, 6); zero if nothing was kept."""
        path, arms = self._path(task), len(self._robot.arms)
        if not path.exists():
            return np.zeros((arms, 6))
        origin = f"the kept corrections in {path} are damaged (say 'forget' to drop them)"
        try:
            offsets = checked(_KeptFile, json.loads(path.read_bytes()), origin).offsets
            return np.reshape(offsets, (arms, 6))
        except InputError:
            raise
        except (OSError, ValueError) as error:
            raise InputError(f"{origin}: {one_line(error)}") from error

    def save(self, task: str, offsets: Floats) -> None:
        entry = _KeptFile(
            version=1,
            robot=self._robot.name,
            task=task,
            calibration=self._calibration,
            offsets=offsets.tolist(),
        )
        with replacing(self._path(task)) as scratch:
            scratch.write_text(entry.model_dump_json(indent=2), encoding="utf-8")

    def forget(self, task: str) -> None:
        self._path(task).unlink(missing_ok=True)

    def _path(self, task: str) -> Path:
        words = " ".join(task.casefold().split())
        return self._folder / f"{hashlib.sha256(self._rig + words.encode()).hexdigest()[:16]}.json"
