"""`ragu train gain`: how much of a DROID velocity action the arm really covers in one tick."""

import argparse
from pathlib import Path

import numpy as np

from ragu_core.demos.formats.tables import episode_tables, numbers
from ragu_core.errors import InputError
from ragu_tools.cli.report import Report

_JOINTS, _ACTIONS = "observation.state.joint_position", "action.joint_velocity"
_MAX_FRAMES = 200_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="a LeRobot data set with DROID's columns")


def run(arguments: argparse.Namespace) -> Report:
    asked, moved, frames = [], [], 0
    for file, rows in episode_tables(arguments.data, [_JOINTS, _ACTIONS]):
        joints, actions = (numbers(file, rows, name, 7) for name in (_JOINTS, _ACTIONS))
        actions = actions / np.maximum(np.abs(actions).max(axis=1, keepdims=True), 1)
        asked.append(0.2 * actions[:-1].ravel())
        moved.append(np.diff(joints, axis=0).ravel())
        if (frames := frames + len(rows)) > _MAX_FRAMES:
            break
    x, y = np.concatenate([[], *asked]), np.concatenate([[], *moved])
    if not (np.isfinite([x, y]).all() and x.any() and y.any()):
        raise InputError(f"{arguments.data} holds no motion, or a value that is not finite")
    gain, correlation = float(x @ y / (x @ x)), float(np.corrcoef(x, y)[0, 1])
    text = f"policy.tracking_gain: {gain:.3f}  # {frames} frames, correlation {correlation:.2f}"
    return Report({"tracking_gain": gain, "correlation": correlation, "frames": frames}, text)
