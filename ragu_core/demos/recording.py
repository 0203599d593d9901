"""What a reader gives the pool builder, whatever the source's format."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.policies.actions.codec import ActionCodec
from ragu_core.policies.actions.space import ActionSpace
from ragu_core.robot.description import Robot
from ragu_core.robot.kinematics import Kinematics

_DROID_FLANGE_TO_FINGERTIPS_M = 0.16
# Wide enough for a Panda's recording to be read as an FR3's, whose sixth joint stops sooner.
_PAST_LIMIT_RAD = 0.6


@dataclass(frozen=True)
class Track:
    """One arm through one episode."""

    fingertips_m: Floats
    """(T, 3) in the source robot's base frame."""
    opening: Floats
    """(T,) 0 closed to 1 open."""
    succeeded: bool = True
    direction_known: bool = True
    """False where the format does not say whether its gripper's 1 is open or closed."""
    problem: str = ""
    """Why the episode cannot be used, if its reader found a reason."""


@dataclass(frozen=True)
class Recording:
    """One episode of a data set."""

    episode: int
    instruction: str | None
    """None where the source has no instructions at all, and so cannot be filtered by them."""
    read: Callable[[], list[Track]]
    """Called only if the instruction is wanted, so most of a large data set is never read."""


def droid_tracks(flange: Floats, closure: Floats, succeeded: bool) -> list[Track]:
    """From DROID's flange poses (T, 6), in extrinsic xyz angles, and its gripper (T,), 1 closed."""
    forward = np.full((len(flange), 3), np.nan)
    if (finite := np.isfinite(flange).all(axis=1)).any():
        forward[finite] = Rotation.from_euler("xyz", flange[finite, 3:]).as_matrix()[:, :, 2]
    return [Track(flange[:, :3] + _DROID_FLANGE_TO_FINGERTIPS_M * forward, 1 - closure, succeeded)]


def unusable(problem: str) -> list[Track]:
    """What a reader returns for an episode that is to be skipped."""
    return [Track(np.empty((0, 3)), np.empty(0), problem=problem)]


def joint_tracks(
    robot: Robot, joints: Floats, succeeded: bool = True, direction_known: bool = False
) -> list[Track]:
    """From joint vectors (T, D): a track for each arm."""
    past = np.maximum(joints - robot.upper, robot.lower - joints) * ~robot.is_gripper
    if (turns_past := (past > 2 * np.pi).sum(axis=0) > len(joints) / 2).any():
        at = int(turns_past.argmax())
        raise InputError(
            f"{robot.joint_names[at]} reaches {np.nanmax(np.abs(joints[:, at])):.0f} in the data, "
            "which looks like degrees or a motor's own units; convert the joints to radians, "
            "or say what they are with --space, such as so101"
        )
    if (outside := (past > _PAST_LIMIT_RAD).any(axis=0)).any():
        at = int(outside.argmax())
        return unusable(
            f"{robot.joint_names[at]} is far outside its limits, so these are not {robot.name}'s "
            "joints in its order, or are tool poses"
        )
    position = Kinematics(robot).tool_position
    return [
        Track(
            np.reshape([position(row, at) for row in joints], (-1, 3)),
            joints[:, arm.gripper_index],
            succeeded,
            direction_known,
        )
        for at, arm in enumerate(robot.arms)
    ]


def state_codec(space: ActionSpace, robot: Robot | None) -> ActionCodec:
    """For reading a data set's states. Tool poses are read as they are, whichever arm made them."""
    if not (space.state.is_tool or robot):
        raise InputError(f"the state of {space.name} holds joints; name the robot with --robot")
    # The actions are not read, so they need not suit this robot.
    action = {"columns": ["x"]} if space.state.is_tool else {}
    only_state = ActionSpace(name=space.name, state=space.state, tool=space.tool)
    return ActionCodec(only_state.changed({"action": action}), None if action else robot)


def state_tracks(codec: ActionCodec, states: Floats, succeeded: bool = True) -> list[Track]:
    """From state vectors (T, W) in the codec's action space: a track for each arm."""
    joints = np.full((len(states), len(codec.robot.home)), np.nan)
    if (finite := np.isfinite(states[:, codec.state_columns.used]).all(axis=1)).any():
        joints[finite] = codec.joints_of_states(states[finite])
    return joint_tracks(codec.robot, joints, succeeded, direction_known=True)
