"""What a checkpoint's names and statistics say about the data that it was trained on.

A policy of tool poses, of degrees or of another joint order can be exactly as wide as the robot's
joint vector. Each check here raises an InputError that names which of those it found.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.robot.description import Robot

_GRIPPER_WORDS = {"gripper", "finger", "jaw"}
_SIDES = {"left", "right"}
_SYNONYMS = {"l": "left", "r": "right", "dx": "x", "dy": "y", "dz": "z", "vel": "velocity"}
_FILLERS = {"joint", "pos", "position", "motor", "arm", "action"}

# A leader arm can be pushed a little past its follower's limits.
_PAST_LIMIT_RAD = 0.1
# Targets lead the joints, but over a whole data set the two have nearly the same mean.
_MEAN_GAP_RAD = 0.3
_LARGEST_MEAN_OFFSET_RAD = 0.5
# ALOHA's open gripper reads 1.33, and some data sets close theirs at -1.
_GRIPPER_RANGE = (-1.5, 2.5)
_WIDEST_GRIPPER_M, _LEAST_TRAVEL_M = 0.11, 0.01


@dataclass(frozen=True)
class Spread:
    """Where a data set's values lie. Each array is (D,)."""

    mean: Floats
    low: Floats
    high: Floats
    deviation: Floats | None

    @classmethod
    def of(cls, statistics: Mapping[str, Any]) -> "Spread | None":
        """From LeRobot's statistics of one feature. None if they give no range."""
        found = {name: np.atleast_2d(np.asarray(v, float))[0] for name, v in statistics.items()}
        if {"mean", "std"} <= found.keys():
            found["mean-std"] = found["mean"] - found["std"]
            found["mean+std"] = found["mean"] + found["std"]
        for low, high in (("q01", "q99"), ("min", "max"), ("q10", "q90"), ("mean-std", "mean+std")):
            if low in found and high in found:
                mean = found.get("mean", (found[low] + found[high]) / 2)
                deviation = found.get("std") if "mean" in found else None
                return cls(mean, found[low], found[high], deviation)
        return None


def check_names(robot: Robot, names: Sequence[str], velocities: bool) -> None:
    """`names` label the actions. `velocities` is whether the user said that they are such."""
    if tuple(name.removesuffix(".pos") for name in names) == robot.joint_names:
        return
    words, listing = [_words(name) for name in names], ", ".join(names)
    if {"x", "y", "z"} <= set().union(*words):
        raise InputError(f"its actions ({listing}) are a tool pose; ragu runs only joint actions")
    if not velocities and any("velocity" in each for each in words):
        raise InputError(f"its actions ({listing}) are velocities, and not joint targets")
    if len(names) == len(robot.joint_names) and not (_numbered_up(names) and _placed(robot, words)):
        raise InputError(
            f"it orders the joints {listing}, but {robot.name}'s order is "
            f"{', '.join(robot.joint_names)}"
        )


def check_state(robot: Robot, state: Spread) -> None:
    _check_joint_values(robot, state, "state")
    _check_gripper(robot, state, "state")


def check_actions(robot: Robot, actions: Spread, state: Spread | None, kind: str) -> None:
    """`kind` is what `policy.actions` says that they are."""
    arm = ~robot.is_gripper
    gap_rad = np.abs(actions.mean - state.mean)[arm].max() if state else None
    centred = np.abs(actions.mean[arm]).max() < _LARGEST_MEAN_OFFSET_RAD
    like_state = gap_rad is not None and gap_rad < _MEAN_GAP_RAD
    _check_radians(robot, actions, "action")
    if kind != "absolute":
        if like_state and not centred:
            raise InputError(
                f"its actions have the same mean as its state, so they are joint targets, but "
                f"policy.actions is {kind}; set it to absolute"
            )
        _check_not_pose(robot, actions, "action")
    elif centred and state and not like_state:
        raise InputError(
            "its actions centre on zero and its state does not, so they are not joint targets. If "
            "they are joint offsets or velocities, set policy.actions; tool motions cannot be run"
        )
    else:
        _check_joint_values(robot, actions, "action")
        if state and not like_state:
            raise InputError(
                f"its actions average {gap_rad:.2f} rad from its state, so they are a tool pose, "
                "or joints in another order"
            )
    _check_gripper(robot, actions, "action")


def _words(name: str) -> set[str]:
    return {_SYNONYMS.get(word, word) for word in re.findall("[a-z]+", name.lower())} - _FILLERS


def _numbered_up(names: Sequence[str]) -> bool:
    """Whether names that differ only in their last number, as joint1 and joint2 do, count up."""
    latest: dict[str, int] = {}
    for name in names:
        if match := re.fullmatch(r"(.*?)(\d+)\D*", name):
            stem, number = match[1], int(match[2])
            if number < latest.get(stem, 0):
                return False
            latest[stem] = number
    return True


def _placed(robot: Robot, words: list[set[str]]) -> bool:
    """Whether each name that fits some of our joints stands where one of them does."""
    ours = [
        _words(name) | (_GRIPPER_WORDS if is_gripper else set())
        for name, is_gripper in zip(robot.joint_names, robot.is_gripper, strict=True)
    ]
    for place, named in enumerate(words):
        if len(robot.arms) == 1:
            named = named - _SIDES
        for clue in (named, named & _SIDES, named & _GRIPPER_WORDS):
            fitting = [at for at, joint in enumerate(ours) if clue <= joint]
            if fitting and place not in fitting:
                return False
    return True


def _outside(robot: Robot, joints: Floats) -> Floats:
    """How far each joint is outside its limits, less the allowance. Grippers never are."""
    past = np.maximum(robot.lower - joints, joints - robot.upper) - _PAST_LIMIT_RAD
    return np.where(robot.is_gripper, 0.0, np.maximum(past, 0))


def _check_joint_values(robot: Robot, spread: Spread, what: str) -> None:
    _check_radians(robot, spread, what)
    _check_not_pose(robot, spread, what)
    outside = _outside(robot, spread.mean)
    if not outside.any():
        return
    at, gripper_last = int(outside.argmax()), np.roll(spread.mean, -1)
    cause = "they are a tool pose, joints in another order, or another robot's"
    if 0 <= spread.mean[0] <= 1 and not _outside(robot, gripper_last).any():
        cause = "they fit with the gripper first, which is another joint order"
    raise InputError(
        f"its {what} statistics put {robot.joint_names[at]} at {spread.mean[at]:.2f} on average, "
        f"outside its limits of {robot.lower[at]:.2f} to {robot.upper[at]:.2f}: {cause}"
    )


def _check_radians(robot: Robot, spread: Spread, what: str) -> None:
    reach = np.maximum(np.abs(spread.low), np.abs(spread.high)) * ~robot.is_gripper
    if reach.max() <= 2 * np.pi + np.abs([robot.lower, robot.upper]).max():
        return
    fits = not _outside(robot, np.radians(spread.mean)).any()
    units = "degrees" if fits else "degrees, per cent, millimetres or motor steps"
    raise InputError(
        f"its {what} statistics reach {reach.max():.0f} for {robot.joint_names[reach.argmax()]}, "
        f"so they are in {units}; ragu runs only radians"
    )


def _check_not_pose(robot: Robot, spread: Spread, what: str) -> None:
    """The squares of a quaternion's four values add up to 1, and so do their means."""
    if spread.deviation is None or robot.is_gripper[:7].any():
        return
    squares = spread.mean[3:7] ** 2 + spread.deviation[3:7] ** 2
    if abs(squares.sum() - 1) < 0.005:
        raise InputError(
            f"its {what} statistics are those of a position and a unit quaternion, which is a tool "
            "pose; ragu runs only joints"
        )


def _check_gripper(robot: Robot, spread: Spread, what: str) -> None:
    for arm in robot.arms:
        low, high = spread.low[arm.gripper_index], spread.high[arm.gripper_index]
        in_metres = low > -_LEAST_TRAVEL_M and low + _LEAST_TRAVEL_M < high < _WIDEST_GRIPPER_M
        if in_metres or low < _GRIPPER_RANGE[0] or high > _GRIPPER_RANGE[1]:
            cause = "a width in metres" if in_metres else "other units, or another joint order"
            raise InputError(
                f"its {what} statistics have {robot.joint_names[arm.gripper_index]} between "
                f"{low:.3g} and {high:.3g}, which suggests {cause}; a gripper must run from 0 to 1"
            )
