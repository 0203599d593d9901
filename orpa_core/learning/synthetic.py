"""Training pairs from successful demonstrations: put an arm off its demo, imagine what an
operator has said so far, and ask for the rest of the way back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pinocchio as pin

from orpa_core.correction.estimator import AHEAD_S, HISTORY_WORDS, Situation
from ragu_core.arrays import Floats, Pixels
from ragu_core.policies.interface import Observation
from ragu_core.robot.kinematics import Kinematics

_ERROR_M = (0.004, 0.065)
_TURN_RAD = 0.8
_TURNED_SHARE = 0.4
_WRONG_WORD_SHARE = 0.1
_NOTICED = np.repeat([0.006, 0.09], 3)
_JOINT_NOISE_RAD = 0.004
_ELSEWHERE_M = 0.04

View = Callable[[int, int, Floats, np.random.Generator], Mapping[str, Pixels]]
"""(frame, arm, offset, rng) -> that frame's images, with the arm needing that offset (6,)."""


@dataclass(frozen=True)
class Reference:
    """One successful episode of T frames."""

    joints: Floats
    """(T, D)."""
    commands: Floats
    """(T, D)."""
    attention: Floats
    """(T, arms) how likely an operator is to speak about that arm then, in any unit."""
    view: View | None = None


def perturbed(
    reference: Reference, kinematics: Kinematics, rng: np.random.Generator, observations: bool
) -> tuple[Situation, Floats]:
    """A situation, and the offset (6,) that it still needs.

    With `observations`, the arm is off its demo already, by an amount that its joints do not show.
    Without, it is on its demo, and the chunk alone veers off.
    """
    robot, attention = kinematics.robot, reference.attention
    pick = rng.choice(attention.size, p=attention.ravel() / attention.sum())
    frame, arm = (int(index) for index in np.unravel_index(pick, attention.shape))
    ahead = np.minimum(
        frame + np.round(np.array(AHEAD_S) / robot.period_s).astype(int), len(attention) - 1
    )
    joints, nominal = reference.joints[frame], reference.commands[ahead]
    holding = nominal[0, robot.arms[arm].gripper_index] < 0.5
    words, offset, remaining = _history(rng, holding)

    moved = partial(offset_joints, kinematics, arm)
    if not observations:
        shares = np.array(AHEAD_S) / AHEAD_S[-1]
        nominal = np.array(
            [moved(row, -share * remaining) for row, share in zip(nominal, shares, strict=True)]
        )
    if not reference.view:
        # With no image to go by, a few demos' own joints would give the answer away.
        elsewhere = moved(joints, np.append(rng.normal(0, _ELSEWHERE_M, 3), np.zeros(3))) - joints
        joints, nominal = joints + elsewhere, nominal + elsewhere
    noise = rng.normal(0, _JOINT_NOISE_RAD, (len(nominal) + 1, len(joints)))
    images = reference.view(frame, arm, remaining * observations, rng) if reference.view else {}
    seen = Observation(0, moved(joints, offset) + noise[0], images, "")
    return Situation(arm, words, offset, seen, nominal + noise[1:]), remaining


def offset_joints(kinematics: Kinematics, arm: int, joints: Floats, offset: Floats) -> Floats:
    """The joints that move an arm's tool by `offset` (6,), in the operator's frame."""
    translation, rotation = offset.reshape(2, 3) @ kinematics.robot.base_from_operator.T
    goal = kinematics.base_from_tool(joints, arm)
    goal[:3, :3], goal[:3, 3] = pin.exp3(rotation) @ goal[:3, :3], goal[:3, 3] + translation
    return kinematics.reach(joints, goal, arm)


def _history(rng: np.random.Generator, holding: bool) -> tuple[Floats, Floats, Floats]:
    """The words so far, the offset that the earlier ones have brought, and what is still needed."""
    direction = rng.standard_normal(3) * [1, 1, rng.random() < 0.6]
    turn = rng.uniform(-_TURN_RAD, _TURN_RAD) * (rng.random() < _TURNED_SHARE)
    error = np.array(
        [*(rng.uniform(*_ERROR_M) * direction / np.linalg.norm(direction)), 0, 0, turn]
    )
    words, offset = [], np.zeros(6)

    def word() -> Floats:
        axis = np.abs((error - offset) / _NOTICED).argmax()
        signs = np.sign(error - offset) * (np.arange(6) == axis)
        if rng.random() < _WRONG_WORD_SHARE:
            signs = rng.choice([-1, 1]) * np.eye(6)[rng.integers(3)]
        words.append(signs)
        return signs

    for _ in range(rng.integers(1, 4) if holding else rng.choice(4, p=[0.4, 0.3, 0.2, 0.1])):
        signs = word()
        offset += signs * np.maximum(signs * (error - offset) * rng.uniform(0.5, 1.3), _NOTICED)
    if holding and rng.random() < 0.5:
        # It was the object that had moved, so now that it is in hand the offset is the error.
        error = np.append(rng.normal(0, 0.003, 3), np.zeros(3))
    if not holding or rng.random() < 0.3:
        word()
    return np.array(words[-HISTORY_WORDS:]), offset, error - offset
