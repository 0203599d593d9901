"""Scripted ALOHA motion: key poses of the fingertips, joined smoothly, by closed-form IK."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator

from ragu_core.arrays import Floats

_SHOULDERS_M = np.array([[-0.469, 0.5, 0.12705], [0.469, 0.5, 0.12705]])
_UPPER_ARM_M, _FOREARM_M, _HAND_M = np.hypot(0.05955, 0.3), 0.3, 0.069744 + 0.145
_UPPER_ARM_LEAN = np.arctan2(0.05955, 0.3)


@dataclass(frozen=True)
class KeyPose:
    """Where one arm's fingertips and gripper should be at one time in a script."""

    time_s: float
    position_m: Floats
    pitch_rad: float
    """0 points ahead, pi / 2 straight down."""
    opening: float
    roll_rad: float | None = None
    """None keeps the fingers square to the table's edges when pointing down."""


def script(arm: int, start: Floats, keys: Sequence[KeyPose], times_s: Floats) -> Floats:
    """(T, 7) one arm's joints and gripper, from `start` (7,) through `keys`.

    Each key is solved for its joints, and the joints are interpolated without overshoot.
    """
    rows = [start, *(_joints(arm, key) for key in keys)]
    knots = [0.0, *(key.time_s for key in keys)]
    return PchipInterpolator(knots, rows)(np.minimum(times_s, knots[-1]))


def _joints(arm: int, key: KeyPose) -> Floats:
    """The forearm does not roll: its simulated servo is too weak to hold a roll."""
    x, y, z = (key.position_m - _SHOULDERS_M[arm]) * ([1, 1, 1], [-1, -1, 1])[arm]
    waist = np.arctan2(y, x)
    out = np.hypot(x, y) - _HAND_M * np.cos(key.pitch_rad)
    up = z + _HAND_M * np.sin(key.pitch_rad)
    reach = np.hypot(out, up)
    at_shoulder = np.arccos(
        (_UPPER_ARM_M**2 + reach**2 - _FOREARM_M**2) / (2 * _UPPER_ARM_M * reach)
    )
    at_elbow = np.arccos(
        (_UPPER_ARM_M**2 + _FOREARM_M**2 - reach**2) / (2 * _UPPER_ARM_M * _FOREARM_M)
    )
    shoulder = np.arctan2(out, up) - at_shoulder - _UPPER_ARM_LEAN
    elbow = np.pi / 2 - at_elbow + _UPPER_ARM_LEAN
    roll = waist if key.roll_rad is None else key.roll_rad
    return np.array(
        [waist, shoulder, elbow, 0, key.pitch_rad - shoulder - elbow, roll, key.opening]
    )
