"""What a reader gives the pool builder, whatever the source's format."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from ragu_core.arrays import Floats
from ragu_core.robot.description import Robot
from ragu_core.robot.kinematics import Kinematics

_DROID_FLANGE_TO_FINGERTIPS_M = 0.16


@dataclass(frozen=True)
class Track:
    """One arm through one episode."""

    fingertips_m: Floats
    """(T, 3) in the source robot's base frame."""
    opening: Floats
    """(T,) 0 closed to 1 open."""
    succeeded: bool = True


@dataclass(frozen=True)
class Recording:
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


def joint_tracks(robot: Robot, joints: Floats, succeeded: bool = True) -> list[Track]:
    """From joint vectors (T, D): a track for each arm."""
    position = Kinematics(robot).tool_position
    return [
        Track(
            np.reshape([position(row, at) for row in joints], (-1, 3)),
            joints[:, arm.gripper_index],
            succeeded,
        )
        for at, arm in enumerate(robot.arms)
    ]
