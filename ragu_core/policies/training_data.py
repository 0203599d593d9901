"""What a checkpoint's names and statistics say about the data that it was trained on.

A policy of tool poses, of degrees or of another joint order can be exactly as wide as the robot's
joint vector. What they show beyond doubt is taken as the action space. Anything else that
contradicts the settings is refused, with what was found and what to state.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.errors import InputError
from ragu_core.policies.actions.codec import ActionCodec
from ragu_core.policies.actions.columns import Columns, joint_named
from ragu_core.policies.actions.space import (
    ActionLayout,
    ActionSpace,
    GripperRange,
    Layout,
    load_space,
)
from ragu_core.robot.description import Robot
from ragu_core.settings import PolicySettings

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
_FULL_PERCENT = 100.5
_MEAN_GAP_M, _LONGEST_MEAN_STEP_M, _FURTHEST_M = 0.15, 0.05, 20.0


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


@dataclass(frozen=True)
class TrainingData:
    """What is known of the numbers that a policy learned from."""

    state: Spread | None
    actions: Spread | None
    state_width: int | None
    action_width: int
    action_names: Sequence[str] = ()
    adds_state: bool = False
    """Whether the network predicts offsets, to which its own post-processor adds the state."""


def codec_for(data: TrainingData, settings: PolicySettings, robot: Robot | None) -> ActionCodec:
    """The action space that the settings state or the data shows, once the two agree."""
    space = settings.action_space()
    if not settings.space:
        if is_libero(data.state, data.actions):
            space = settings.model_copy(update={"space": "libero"}).action_space()
        elif robot:
            space = in_shown_units(_in_shown_order(space, data, robot), data.state, robot)
        else:
            raise InputError("name its robot, or set policy.space if its actions are tool poses")
    codec = ActionCodec(space, robot, settings.rate_hz)
    for what, columns, width in (
        ("state", codec.state_columns, data.state_width),
        ("action", codec.action_columns, data.action_width),
    ):
        if width is not None and not columns.fits(width):
            expected = f"{codec.robot.name} has {columns.width} joints; set policy.space"
            if columns.layout.columns:
                expected = f"that of the action space {space.name} is {columns.width} wide"
            raise InputError(f"its {what} is {width} wide, but {expected}")
    if data.adds_state and space.action.mode != "absolute":
        raise InputError(
            f"its own post-processor gives targets, but its actions are stated to be "
            f"{space.action.mode}; set it to absolute"
        )
    # Offsets are normalised by their own statistics in some checkpoints, and not in others.
    _check_against(codec, replace(data, actions=None) if data.adds_state else data)
    return codec


def is_libero(state: Spread | None, actions: Spread | None) -> bool:
    """A hand that points down, two fingers that mirror each other, and seven actions within 1."""
    if not (state and actions and (len(state.mean), len(actions.mean)) == (8, 7)):
        return False
    first, second = state.mean[6:]
    has_fingers = 0 < first < 0.045 and abs(first + second) < 0.1 * first
    is_within_1 = np.abs([actions.low, actions.high])[:, :6].max() <= 1.001
    return bool(has_fingers and is_within_1 and abs(state.mean[3] - np.pi) < 0.6)


def _in_shown_order(space: ActionSpace, data: TrainingData, robot: Robot) -> ActionSpace:
    """A checkpoint names only its actions. That its state has their order is checked later."""
    places = [joint_named(name, robot) for name in data.action_names]
    if len(places) != len(robot.home) or {*places} != {*range(len(places))}:
        return space
    if places == [*range(len(places))] or space.action.mode != "absolute" or data.adds_state:
        return space
    order = {"columns": data.action_names}
    return space.changed({"state": order, "action": order})


def in_shown_units(space: ActionSpace, state: Spread | None, robot: Robot) -> ActionSpace:
    """Degrees, if the joints fit their limits that way and pass 100, which per cent cannot."""
    columns = Columns(space.state, robot)
    if not state or len(state.mean) != columns.width or space.action.mode != "absolute":
        return space
    reach = np.abs([state.low, state.high])[:, columns.moves].max()
    changes: dict[str, Any] = {"units": "degrees"}
    in_degrees = _in_our_units(state, space.state.model_copy(update=changes), robot)
    if reach <= _FULL_PERCENT or _outside(robot, np.array([in_degrees.low, in_degrees.high])).any():
        return space
    so101 = load_space("so101").state
    if robot.joint_names == so101.columns:
        changes["gripper"] = so101.gripper
    return space.changed({"state": changes, "action": changes})


def _check_against(codec: ActionCodec, data: TrainingData) -> None:
    robot, space, state = codec.robot, codec.space, None
    if not space.action.is_tool:
        names = list(data.action_names)
        if len(names) == codec.action_columns.width:
            names = [names[column] for column in codec.action_columns.column_of]
        check_names(robot, names, velocities=space.action.adds_up)
    if data.state and not space.state.is_tool:
        _check_stated_units(codec.state_columns, data.state, "state")
        check_state(robot, state := _in_our_units(data.state, space.state, robot))
    if data.actions and space.action.is_tool:
        _check_tool_actions(codec, data.actions, data.state)
    elif data.actions:
        actions = _in_our_units(data.actions, space.action, robot)
        check_actions(robot, actions, state, space.action.mode)


def _in_our_units(spread: Spread, layout: Layout, robot: Robot) -> Spread:
    """The same statistics in the joint vector's order and units.

    Offsets and steps keep their size, and a gripper from 1 to 0 its direction, so that the checks
    can still tell when they are something else.
    """
    changes: dict[str, Any] = {}
    if isinstance(layout, ActionLayout) and layout.mode != "absolute" and layout.clip:
        changes["scale"] = 1.0
    if layout.gripper == GripperRange(closed=1, open=0):
        changes["gripper"] = GripperRange()
    columns = Columns(layout.model_copy(update=changes), robot)
    mean, low, high = columns.read(np.array([spread.mean, spread.low, spread.high]), robot.home)
    deviation = spread.deviation
    if deviation is not None:
        deviation = np.abs(columns.factor * deviation[: columns.width])[columns.column_of]
    return Spread(mean, np.minimum(low, high), np.maximum(low, high), deviation)


def _check_stated_units(columns: Columns, spread: Spread, what: str) -> None:
    units = columns.layout.units
    reach = np.abs([spread.low, spread.high])[:, np.flatnonzero(columns.moves)].max()
    if (units != "radians" and reach < 2 * np.pi) or (units == "percent" and reach > _FULL_PERCENT):
        raise InputError(
            f"its {what} statistics reach {reach:.3g}, so they are not in {units} as the action "
            "space says"
        )
    gripper, hands = (
        columns.layout.gripper,
        np.setdiff1d(columns.used, np.flatnonzero(columns.moves)),
    )
    furthest = np.abs([spread.low, spread.high])[:, hands].max(initial=0)
    if abs(gripper.open - gripper.closed) >= 100 and 0 < furthest < np.pi:
        raise InputError(
            f"its {what} statistics have a gripper that reaches {furthest:.3g}, but the action "
            f"space has it run from {gripper.closed:g} to {gripper.open:g}"
        )


def _check_tool_actions(codec: ActionCodec, actions: Spread, state: Spread | None) -> None:
    columns, mode = codec.action_columns, codec.space.action.mode
    blank = np.zeros(len(columns.quantities))
    mean_m = columns.read(actions.mean, blank)[:3]
    if np.abs(mean_m).max() > _FURTHEST_M:
        raise InputError(
            f"its actions average {np.abs(mean_m).max():.0f} m; give the action space a scale"
        )
    if codec.space.action.adds_up and np.linalg.norm(mean_m) > _LONGEST_MEAN_STEP_M:
        raise InputError(
            f"as {mode} actions, its own would move the tool {np.linalg.norm(mean_m):.2f} m in "
            "the average row; check the action space's mode and scale"
        )
    if state and codec.space.state.is_tool and not codec.space.action.adds_up:
        theirs = codec.state_columns
        state_m = theirs.read(state.mean, np.zeros(len(theirs.quantities)))[:3]
        gap_m = np.linalg.norm((mean_m - state_m) * columns.is_given[:3])
        if gap_m > _MEAN_GAP_M if mode == "absolute" else gap_m < np.linalg.norm(mean_m) / 2:
            raise InputError(
                f"its actions average {gap_m:.2f} m from its state, so they are not {mode} poses; "
                "check the action space's mode"
            )


def check_names(robot: Robot, names: Sequence[str], velocities: bool) -> None:
    """`names` label the actions. `velocities` is whether the user said that they are such."""
    if tuple(name.removesuffix(".pos") for name in names) == robot.joint_names:
        return
    words, listing = [_words(name) for name in names], ", ".join(names)
    if {"x", "y", "z"} <= set().union(*words):
        raise InputError(f"its actions ({listing}) are a tool pose; describe them in policy.space")
    if not velocities and any("velocity" in each for each in words):
        raise InputError(f"its actions ({listing}) are velocities, and not joint targets")
    if len(names) == len(robot.joint_names) and not (_numbered_up(names) and _placed(robot, words)):
        raise InputError(
            f"it orders the joints {listing}, but {robot.name}'s order is "
            f"{', '.join(robot.joint_names)}; list its columns in policy.space"
        )


def check_state(robot: Robot, state: Spread) -> None:
    _check_joint_values(robot, state, "state")
    _check_gripper(robot, state, "state")


def check_actions(robot: Robot, actions: Spread, state: Spread | None, kind: str) -> None:
    """`kind` is the mode that they are stated to have."""
    arm = ~robot.is_gripper
    gap_rad = np.abs(actions.mean - state.mean)[arm].max() if state else None
    centred = np.abs(actions.mean[arm]).max() < _LARGEST_MEAN_OFFSET_RAD
    like_state = gap_rad is not None and gap_rad < _MEAN_GAP_RAD
    _check_radians(robot, actions, "action")
    if kind != "absolute":
        if like_state and not centred:
            raise InputError(
                f"its actions have the same mean as its state, so they are joint targets, but "
                f"they are stated to be {kind}; set it to absolute"
            )
        _check_not_pose(robot, actions, "action")
    elif centred and state and not like_state:
        raise InputError(
            "its actions centre on zero and its state does not, so they are not joint targets. If "
            "they are joint offsets or velocities, set policy.actions; if a tool's, policy.space"
        )
    else:
        _check_joint_values(robot, actions, "action")
        if state and not like_state:
            raise InputError(
                f"its actions average {gap_rad:.2f} rad from its state, so they are a tool pose, "
                "or joints in another order; describe them in policy.space"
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
        f"outside its limits of {robot.lower[at]:.2f} to {robot.upper[at]:.2f}: {cause}; "
        "describe them in policy.space"
    )


def _check_radians(robot: Robot, spread: Spread, what: str) -> None:
    reach = np.maximum(np.abs(spread.low), np.abs(spread.high)) * ~robot.is_gripper
    if reach.max() <= 2 * np.pi + np.abs([robot.lower, robot.upper]).max():
        return
    fits = not _outside(robot, np.radians(spread.mean)).any()
    units = "degrees, per cent, millimetres or motor steps"
    if fits:
        units = "degrees" if reach.max() > _FULL_PERCENT else "degrees or per cent"
    raise InputError(
        f"its {what} statistics reach {reach.max():.0f} for {robot.joint_names[reach.argmax()]}, "
        f"so they are in {units}; say which with policy.space, such as so101 or so101-percent"
    )


def _check_not_pose(robot: Robot, spread: Spread, what: str) -> None:
    """The squares of a quaternion's four values add up to 1, and so do their means."""
    if spread.deviation is None or robot.is_gripper[:7].any():
        return
    squares = spread.mean[3:7] ** 2 + spread.deviation[3:7] ** 2
    if abs(squares.sum() - 1) < 0.005:
        raise InputError(
            f"its {what} statistics are those of a position and a unit quaternion, which is a tool "
            "pose; describe it in policy.space"
        )


def _check_gripper(robot: Robot, spread: Spread, what: str) -> None:
    for arm in robot.arms:
        low, high = spread.low[arm.gripper_index], spread.high[arm.gripper_index]
        in_metres = low > -_LEAST_TRAVEL_M and low + _LEAST_TRAVEL_M < high < _WIDEST_GRIPPER_M
        if in_metres or low < _GRIPPER_RANGE[0] or high > _GRIPPER_RANGE[1]:
            cause = "a width in metres" if in_metres else "other units, or another joint order"
            raise InputError(
                f"its {what} statistics have {robot.joint_names[arm.gripper_index]} between "
                f"{low:.3g} and {high:.3g}, which suggests {cause}; a gripper must run from 0 to 1 "
                "unless policy.space gives its range"
            )
