"""The description of a policy's state and actions, and the files that hold one."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, PositiveFloat, model_validator

from ragu_core.errors import InputError, unknown
from ragu_core.files import shipped
from ragu_core.schema import Record, checked, read_yaml

POSITION = ("x", "y", "z")
AXIS_ANGLE, QUATERNION, EULER = (
    ("rx", "ry", "rz"),
    ("qx", "qy", "qz", "qw"),
    ("roll", "pitch", "yaw"),
)
GRIPPER, UNUSED, MORE = "gripper", "unused", "..."

Mode = Literal["absolute", "relative", "delta", "velocity"]
Triple = tuple[float, float, float]


class GripperRange(Record):
    """The numbers that stand for a gripper that is fully closed and fully open."""

    closed: float = 0.0
    open: float = 1.0

    @model_validator(mode="after")
    def _has_travel(self) -> "GripperRange":
        if self.open == self.closed:
            raise ValueError("open and closed must differ")
        return self


class Placement(Record):
    """One frame in another: a translation, and turns about the fixed x, y and z in that order."""

    xyz_m: Triple = (0.0, 0.0, 0.0)
    rpy_deg: Triple = (0.0, 0.0, 0.0)


class Layout(Record):
    """What each number in a state vector is."""

    columns: tuple[str, ...] = ()
    """Joints by name, or parts of the tool's pose; `-NAME` flips a sign. Empty is the robot's own
    joint vector."""
    units: Literal["radians", "degrees", "percent"] = "radians"
    """Of the angles. `percent` runs from -100 to 100 between a joint's limits."""
    scale: PositiveFloat | dict[str, PositiveFloat] = 1.0
    """A further factor: on all but the gripper, or by column, `position` or `rotation`."""
    offset: dict[str, float] = Field(default_factory=dict)
    """By column, the radians or metres at which it reads zero."""
    gripper: GripperRange = GripperRange()
    near: tuple[float, ...] = ()
    """A rotation can be written in several ways. The way nearest these numbers is used."""

    @property
    def names(self) -> tuple[str, ...]:
        """The columns without their signs, and without a last `...`."""
        return tuple(name.removeprefix("-") for name in self.columns if name != MORE)

    @property
    def has_more(self) -> bool:
        """Whether any number of unused columns may follow."""
        return self.columns[-1:] == (MORE,)

    @property
    def is_tool(self) -> bool:
        return any(name in POSITION for name in self.names)

    @property
    def rotation(self) -> tuple[str, ...]:
        """AXIS_ANGLE, QUATERNION or EULER; empty for joints, or for a position alone."""
        forms = (form for form in (AXIS_ANGLE, QUATERNION, EULER) if {*form} & {*self.names})
        return next(forms, ()) if self.is_tool else ()

    @model_validator(mode="after")
    def _check_columns(self) -> "Layout":
        if MORE in self.columns[:-1]:
            raise ValueError("... can only be the last column")
        for name in self.names:
            if self.names.count(name) > 1 and name not in (GRIPPER, UNUSED):
                raise ValueError(f"the column {name} appears twice")
        if self.is_tool:
            self._check_pose()
        if len(self.near) not in (0, len(self.rotation)):
            raise ValueError(f"near must have {len(self.rotation)} numbers, as the rotation has")
        return self

    def _check_pose(self) -> None:
        allowed = (*POSITION, *(self.rotation or (*AXIS_ANGLE, *QUATERNION, *EULER)))
        for name in self.names:
            if name not in (*allowed, GRIPPER, UNUSED):
                raise unknown("part of this tool pose:", name, (*allowed, GRIPPER, UNUSED))
        missing = [name for name in self.rotation if name not in self.names]
        if missing and self.rotation != EULER:
            raise ValueError(f"the rotation has no column {missing[0]}")
        if self.units == "percent":
            raise ValueError("percent is for joints; give a tool's columns a scale")


class ActionLayout(Layout):
    """What each number in a row of actions is. A gripper's is always absolute."""

    mode: Mode = "absolute"
    """A target; an offset from the chunk's start; a step from the row before; or a speed."""
    axes: Literal["base", "tool"] = "base"
    """Those along which a tool's offsets, steps and speeds are given."""
    clip: PositiveFloat | None = None
    """Every number but the gripper's is first clipped to this, either way."""

    @property
    def adds_up(self) -> bool:
        """Whether a row's position depends on every row before it."""
        return self.mode in ("delta", "velocity")

    @model_validator(mode="after")
    def _check_actions(self) -> "ActionLayout":
        if self.has_more or UNUSED in self.names:
            raise ValueError("every column of an action must be named")
        if self.axes == "tool" and (self.mode == "absolute" or not self.is_tool):
            raise ValueError("axes: tool is for a tool's offsets, steps or speeds")
        if self.rotation == QUATERNION and self.adds_up:
            raise ValueError("steps and speeds turn by rx, ry, rz or by roll, pitch, yaw")
        return self


class ActionSpace(Record):
    """What a policy's or a data set's numbers mean. The default is the robot's joint vector."""

    version: Literal[1] = 1
    name: str = "joints"
    state: Layout = Layout()
    action: ActionLayout = ActionLayout()
    rate_hz: float | None = Field(default=None, ge=1, le=200)
    """Of the rows. None is the robot's."""
    tracking_gain: float = Field(default=1.0, ge=0.001, le=2)
    """The share of a step or a speed that the arm really makes."""
    tool: Placement = Placement()
    """Where the fingertips are, in the frame whose pose the numbers give."""
    base: Placement | Literal["unknown"] = Placement()
    """Where a real arm's base is, in the frame that the poses are given in."""
    table_height_m: float | None = None
    operator_yaw_deg: float = 180.0
    """These two stand in for a robot's file when there is none."""

    @property
    def needs_arm(self) -> bool:
        """Whether any of its numbers are joints."""
        return not (self.state.is_tool and self.action.is_tool)

    def changed(self, changes: dict[str, Any], origin: str = "") -> "ActionSpace":
        """A copy with `changes`. Those under `state` and `action` leave their other keys alone."""
        values = self.model_dump()
        for key, value in changes.items():
            is_layout = key in ("state", "action") and isinstance(value, dict)
            values[key] = values[key] | value if is_layout else value
        return checked(ActionSpace, values, origin)


def load_space(name_or_path: str) -> ActionSpace:
    """A preset from config/spaces by name, or the path of a YAML file like those."""
    path = Path(name_or_path).expanduser()
    if path.suffix.lower() not in (".yaml", ".yml"):
        path = _preset(name_or_path)
    entries = read_yaml(path)
    if not entries:
        raise InputError(f"{path} is empty; docs/policies.md shows how to describe an action space")
    preset = entries.pop("extends", None)
    start = load_space(str(_preset(str(preset)))) if preset else ActionSpace()
    return start.changed({"name": path.stem, **entries}, str(path))


def _preset(name: str) -> Path:
    presets = {file.stem: file for file in sorted(shipped("config", "spaces").glob("*.yaml"))}
    if name not in presets:
        raise unknown("action space", name, presets)
    return presets[name]
