"""What a robot's YAML file may hold."""

from pydantic import Field, PositiveFloat, model_validator

from ragu_core.robot.safety import SafetyEntry
from ragu_core.schema import Record


class _JointEntry(Record):
    home: float
    max_acceleration: PositiveFloat


class _GripperEntry(Record):
    joint: str
    closed: float
    open: float

    @model_validator(mode="after")
    def _has_travel(self) -> "_GripperEntry":
        if self.open == self.closed:
            raise ValueError("open and closed must differ")
        return self


class _ArmEntry(Record):
    name: str
    tool_frame: str
    gripper: _GripperEntry
    fingers: tuple[_GripperEntry, ...] = ()


class RobotFile(Record):
    """A robot's YAML file, as it is written."""

    name: str
    urdf: str
    xacro_arguments: dict[str, str | bool | int | float] = Field(default_factory=dict)
    rate_hz: float = Field(ge=1, le=200)
    joints: dict[str, _JointEntry] = Field(min_length=1)
    arms: list[_ArmEntry] = Field(min_length=1)
    table_height_m: float
    operator_yaw_deg: float
    safety: SafetyEntry = SafetyEntry()

    @property
    def grippers(self) -> list[_GripperEntry]:
        """Every arm's gripper and fingers."""
        return [gripper for arm in self.arms for gripper in (arm.gripper, *arm.fingers)]
