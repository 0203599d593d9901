"""Fitting an action space's tracking gain: how much of each step the arm really made."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.demos.formats.tables import (
    STATE_AND_ACTION,
    episode_tables,
    numbers,
    states_and_actions,
)
from ragu_core.errors import InputError
from ragu_core.policies.actions.codec import ActionCodec
from ragu_core.policies.actions.space import ActionSpace, load_space
from ragu_core.robot.description import Robot

_DROID_COLUMNS = ["observation.state.joint_position", "action.joint_velocity"]
_MAX_FRAMES = 200_000

Steps = Iterator[tuple[Floats, Floats]]
"""For each episode, the steps that were asked for and those that were made, in the same units."""


class GainFit(NamedTuple):
    """A least-squares gain, and how well it explains the motion."""

    tracking_gain: float
    correlation: float
    frames: int


def fit_gain(source: Path, space: ActionSpace | None = None, robot: Robot | None = None) -> GainFit:
    """From a LeRobot data set's state and action in `space`, or with none, from DROID's columns."""
    asked, made, frames = [], [], 0
    for steps, moves in _steps(source, space, robot) if space else _droid_steps(source):
        asked.append(steps.ravel())
        made.append(moves.ravel())
        frames += len(steps) + 1
        if frames > _MAX_FRAMES:
            break
    x, y = np.concatenate([[], *asked]), np.concatenate([[], *made])
    if not (np.isfinite([x, y]).all() and x.any() and y.any()):
        raise InputError(f"{source} holds no motion, or a value that is not finite")
    return GainFit(float(x @ y / (x @ x)), float(np.corrcoef(x, y)[0, 1]), frames)


def _steps(source: Path, space: ActionSpace, robot: Robot | None) -> Steps:
    if not space.action.adds_up:
        raise InputError(
            f"the actions of {space.name} are {space.action.mode}; only delta and velocity actions "
            "have a tracking gain"
        )
    codec = ActionCodec(space.changed({"tracking_gain": 1}), robot if space.needs_arm else None)
    columns, clip = codec.action_columns, space.action.clip or np.inf
    # Metres and radians do not mix in one fit, and it is a tool's position that guidance steers.
    fitted = columns.quantity_of < 3 if space.action.is_tool else columns.moves
    for file, rows in episode_tables(source, STATE_AND_ACTION):
        states, actions = states_and_actions(file, rows, codec)
        if len(states) > 1:
            joints = codec.joints_of_states(states)
            asked, made = np.clip(actions[:-1], -clip, clip), codec.actions(joints[1:], joints[0])
            yield (columns.factor * asked)[:, fitted], (columns.factor * made)[:, fitted]


def _droid_steps(source: Path) -> Steps:
    step_rad = np.asarray(load_space("droid").action.scale)
    for file, rows in episode_tables(source, _DROID_COLUMNS):
        joints, actions = (numbers(file, rows, name, 7) for name in _DROID_COLUMNS)
        # DROID's own controller shrinks the whole vector when one joint's action passes 1.
        actions = actions / np.maximum(np.abs(actions).max(axis=1, keepdims=True), 1)
        yield step_rad * actions[:-1], np.diff(joints, axis=0)
