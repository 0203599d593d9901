"""A user's recorded episodes, as references for training with no simulator."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from orpa_core.learning.synthetic import Reference
from ragu_core.demos.formats.state_names import shown_space
from ragu_core.demos.formats.tables import STATE_AND_ACTION, episode_tables, states_and_actions
from ragu_core.errors import InputError
from ragu_core.policies.actions.codec import ActionCodec
from ragu_core.policies.actions.space import ActionSpace
from ragu_core.robot.description import Robot


def recorded_references(
    source: Path, robot: Robot, space: ActionSpace | None = None
) -> Iterator[Reference]:
    """With no `space`, it is the one that the data set shows, or else the robot's joint vector."""
    codec = ActionCodec(space or shown_space(source, robot) or ActionSpace(), robot)
    return (
        _reference(file, rows, codec) for file, rows in episode_tables(source, STATE_AND_ACTION)
    )


def _reference(file: Path, rows: pa.Table, codec: ActionCodec) -> Reference:
    states, actions = states_and_actions(file, rows, codec)
    joints = codec.joints_of_states(states)
    if codec.space.action.mode == "absolute":
        commands = codec.joints(actions, joints[0])
    else:  # each action was given from the state beside it
        commands = np.vstack([codec.joints(actions[[at]], joints[at]) for at in range(len(rows))])
    if np.abs([joints, commands]).max() > 4 * np.pi:
        raise InputError(
            f"{file}: the joints must be in radians, and the grippers from 0 to 1; or say what "
            "they are with --space"
        )
    return Reference(joints, commands, attention=np.ones((len(rows), len(codec.robot.arms))))
