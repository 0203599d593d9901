"""Corrections that the operator said to keep, so that later episodes start with them."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.errors import InputError, one_line
from ragu_core.files import replacing
from ragu_core.perception.mount import Mount
from ragu_core.perception.rig import load_rig
from ragu_core.robot.description import Robot
from ragu_core.robot.kinematics import Kinematics
from ragu_core.schema import Record, checked
from ragu_core.settings import Settings


class _KeptFile(Record):
    version: Literal[1, 2]
    robot: str
    task: str
    calibration: str
    offsets: list[tuple[float, float, float, float, float, float]]


class Kept:
    """A folder with one file for each task, robot and calibration.

    A robot is its joints' names, its kinematics and where its operator stands. A calibration is
    the `label` and where `mounts` put the cameras. How their files are written does not count.
    """

    def __init__(
        self, folder: Path, robot: Robot, label: str, mounts: Sequence[Mount] = ()
    ) -> None:
        self._folder, self._robot, self._label = folder, robot, label
        self._rig = [_meaning_of(robot), label, sorted(mount.meaning for mount in mounts)]
        self._migrate([mount.file for mount in mounts])

    def load(self, task: str) -> Floats:
        """(arms, 6); zero if nothing was kept."""
        path, arms = self._path(task), len(self._robot.arms)
        if not path.exists():
            return np.zeros((arms, 6))
        entry = _read(path)
        if len(entry.offsets) != arms:
            raise InputError(f"{_damaged(path)}: they are for {len(entry.offsets)} arms")
        return np.array(entry.offsets)

    def has_others(self, task: str) -> bool:
        """Whether something was kept for this task and robot as it was once set up."""
        return any(
            path != self._path(task)
            and entry.robot == self._robot.name
            and _words(entry.task) == _words(task)
            for path, entry in self._entries()
        )

    def save(self, task: str, offsets: Floats) -> None:
        entry = _KeptFile(
            version=2,
            robot=self._robot.name,
            task=task,
            calibration=self._label,
            offsets=offsets.tolist(),
        )
        with replacing(self._path(task)) as scratch:
            scratch.write_text(entry.model_dump_json(indent=2), encoding="utf-8")

    def forget(self, task: str) -> bool:
        """False if there was nothing to forget."""
        existed = self._path(task).exists()
        self._path(task).unlink(missing_ok=True)
        return existed

    def _path(self, task: str) -> Path:
        return self._named_for(json.dumps([*self._rig, _words(task)]).encode())

    def _named_for(self, key: bytes) -> Path:
        return self._folder / f"{hashlib.sha256(key).hexdigest()[:16]}.json"

    def _entries(self) -> Iterator[tuple[Path, _KeptFile]]:
        """A damaged file is reported when its own task is loaded, and not before."""
        for path in sorted(self._folder.glob("*.json")):
            with suppress(InputError):
                yield path, _read(path)

    def _migrate(self, calibrations: Sequence[Path]) -> None:
        """Version 1 named a file for the bytes of the rig's files, less the robot's safety
        section. Those that were kept for this very rig are given their version 2 names."""
        for path, entry in self._entries():
            if entry.version != 1:
                continue
            robot_file, *others = (
                file.read_bytes() for file in (*self._robot.files, *calibrations)
            )
            robot_file = re.sub(rb"(?m)^safety:.*\n?(?:[ \t].*\n?)*", b"", robot_file)
            words = self._label + " ".join(entry.task.casefold().split())
            is_ours = path == self._named_for(b"".join([robot_file, *others, words.encode()]))
            if is_ours and not self._path(entry.task).exists():
                self.save(entry.task, np.array(entry.offsets))
                path.unlink()


def kept_for(folder: Path, robot: Robot, settings: Settings) -> Kept:
    rig = load_rig(settings.rig, robot, settings.driver.file)
    mounts = [mount for _, mount in rig.values() if mount]
    return Kept(folder, robot, settings.feedback.calibration, mounts)


def _read(path: Path) -> _KeptFile:
    try:
        data = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{_damaged(path)}: {one_line(error)}") from error
    return checked(_KeptFile, data, _damaged(path))


def _damaged(path: Path) -> str:
    return f"the kept corrections in {path} are damaged (say 'forget' to drop them)"


def _words(task: str) -> list[str]:
    return re.findall(r"[^\W_]+", task.casefold())


def _meaning_of(robot: Robot) -> list[object]:
    """The tools' poses at two unremarkable joint vectors show any change to the kinematics."""
    kinematics, count = Kinematics(robot), len(robot.home)
    poses = [
        kinematics.base_from_tool(np.linspace(first, 1, count), arm)
        for first in (-0.7, 0.3)
        for arm in range(len(robot.arms))
    ]
    numbers = np.append(poses, robot.base_from_operator)
    return [robot.joint_names, np.round(1e5 * numbers).astype(int).tolist()]
