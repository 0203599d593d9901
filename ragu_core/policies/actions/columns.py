"""Order, signs and units: between a layout's columns and named quantities in our own units."""

from collections.abc import Sequence

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.errors import InputError, unknown
from ragu_core.policies.actions.space import (
    GRIPPER,
    POSITION,
    QUATERNION,
    UNUSED,
    ActionLayout,
    Layout,
)
from ragu_core.robot.description import Robot


class Columns:
    """A layout's W columns, matched to Q quantities: a robot's joints, or the parts of a pose.

    A quantity is `zero + factor * number`, in radians or metres, or from 0 to 1 for a gripper.
    """

    def __init__(self, layout: Layout, robot: Robot, step_share: float = 1.0) -> None:
        """`step_share` is how much of a step or a speed becomes motion in one row."""
        self.layout, self._robot = layout, robot
        if layout.is_tool:
            self.quantities: Sequence[str] = (*POSITION, *layout.rotation, GRIPPER)
            self.is_gripper = np.array([name == GRIPPER for name in self.quantities])
        else:
            self.quantities, self.is_gripper = robot.joint_names, robot.is_gripper
        names = layout.names or robot.joint_names
        self.width = len(names)
        self.quantity_of = np.array([self._place(name) for name in names])
        """(W,) or -1 for a column that is unused."""
        self.used = np.flatnonzero(self.quantity_of >= 0)
        self.column_of = np.full(len(self.quantities), -1)
        """(Q,) the first column that gives each quantity, or -1."""
        for column in self.used[::-1]:
            self.column_of[self.quantity_of[column]] = column
        self.is_given = self.column_of >= 0
        self.moves = (self.quantity_of >= 0) & ~self.is_gripper[self.quantity_of]
        """(W,) the columns that move the arm."""

        self._check_keys([name for name, moves in zip(names, self.moves, strict=True) if moves])
        self.zero, self.factor = np.zeros(self.width), np.ones(self.width)
        for column in self.used:
            self.zero[column], self.factor[column] = self._units(names[column], column)
            if layout.columns and layout.columns[column].startswith("-"):
                self.factor[column] *= -1
        if isinstance(layout, ActionLayout) and layout.mode != "absolute":
            self.zero[self.moves] = 0.0
            self.factor[self.moves] *= step_share if layout.adds_up else 1.0

    def read(self, numbers: Floats, absent: Floats) -> Floats:
        """(..., Q) from (..., W). `absent` (Q,) stands for the quantities that have no column."""
        converted = self.zero + self.factor * numbers[..., : self.width]
        return np.where(self.is_given, converted[..., self.column_of], absent)

    def write(self, quantities: Floats) -> Floats:
        """(..., W) from (..., Q). An unused column is zero."""
        numbers = (quantities[..., self.quantity_of] - self.zero) / self.factor
        return np.where(self.quantity_of >= 0, numbers, 0.0)

    def fits(self, width: int) -> bool:
        return width >= self.width if self.layout.has_more else width == self.width

    def _check_keys(self, moving: list[str]) -> None:
        layout = self.layout
        scaled = [*moving, "position", "rotation"] if layout.is_tool else moving
        for key in layout.scale if isinstance(layout.scale, dict) else ():
            if key not in scaled:
                raise unknown("column under scale:", key, scaled)
        for key in layout.offset:
            if key not in moving:
                raise unknown("column under offset:", key, moving)

    def _place(self, name: str) -> int:
        if name == UNUSED:
            return -1
        if self.layout.is_tool:
            return self.quantities.index(name)
        place = joint_named(name, self._robot)
        if place is None:
            raise unknown(f"joint of {self._robot.name}:", name, self._robot.joint_names)
        return place

    def _units(self, name: str, column: int) -> tuple[float, float]:
        layout, at = self.layout, self.quantity_of[column]
        if self.is_gripper[at]:
            travel = layout.gripper.open - layout.gripper.closed
            return -layout.gripper.closed / travel, 1 / travel
        if layout.is_tool and name in QUATERNION:
            return 0.0, 1.0
        zero, factor = layout.offset.get(name, 0.0), layout.scale
        if isinstance(factor, dict):
            factor = factor.get(name, factor.get("position" if at < 3 else "rotation", 1.0))
        if layout.units == "degrees" and self._is_angle(at):
            factor *= np.pi / 180
        elif layout.units == "percent":
            lower, upper = self._robot.lower[at], self._robot.upper[at]
            zero, factor = zero + (lower + upper) / 2, factor * (upper - lower) / 200
        return zero, factor

    def _is_angle(self, at: int) -> bool:
        name, model = self.quantities[at], self._robot.model
        if self.layout.is_tool:
            return name not in POSITION
        return not model.joints[model.getJointId(name)].shortname().startswith("JointModelP")


def joint_named(name: str, robot: Robot) -> int | None:
    """A joint's place in the joint vector. Case and LeRobot's `.pos` do not matter, and a robot's
    only gripper also answers to `gripper`."""
    plain = name.casefold().removesuffix(".pos")
    ours = [joint.casefold() for joint in robot.joint_names]
    if plain in ours:
        return ours.index(plain)
    if plain == GRIPPER and robot.is_gripper.sum() == 1:
        return robot.arms[0].gripper_index
    return None


class JointMotion:
    """Between joint columns and joint vectors. `start` is the joint vector before the first row."""

    def __init__(self, columns: Columns) -> None:
        self.columns, layout = columns, columns.layout
        self._mode = layout.mode if isinstance(layout, ActionLayout) else "absolute"
        self._adds_up = isinstance(layout, ActionLayout) and layout.adds_up
        if isinstance(layout, ActionLayout) and not columns.is_given.all():
            missing = columns.quantities[int(columns.is_given.argmin())]
            raise InputError(f"the actions have no column for {missing}")

    def decode(self, numbers: Floats, start: Floats) -> Floats:
        """(H, D) from (H, W)."""
        given = self.columns.read(numbers, start)
        if self._mode == "absolute":
            return given
        arm = start + (np.cumsum(given, axis=0) if self._adds_up else given)
        return np.where(self.columns.is_gripper, given, arm)

    def encode(self, rows: Floats, start: Floats, like: Floats | None = None) -> Floats:
        """(H, W) from (H, D). A joint can be written in only one way, so `like` is not needed."""
        if self._mode == "absolute":
            return self.columns.write(rows)
        arm = np.diff(rows, axis=0, prepend=start[None]) if self._adds_up else rows - start
        return self.columns.write(np.where(self.columns.is_gripper, rows, arm))

    def joint_scale(self, scale: Floats) -> Floats:
        """(H, D) how far each joint moves in a row, for a change of `scale` (H, W)."""
        return (self.columns.factor * scale)[:, self.columns.column_of]
