"""A driver file: where a real arm's own ROS driver listens and reports."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from ragu_core.errors import InputError, unknown
from ragu_core.files import shipped
from ragu_core.robot.description import Robot
from ragu_core.schema import Record, RosName, checked, read_yaml


def _has_travel(ends: tuple[float, float]) -> tuple[float, float]:
    if not ends[0] < ends[1]:
        raise ValueError("give the closed reading, then the larger open one")
    return ends


_Travel = Annotated[tuple[float, float], AfterValidator(_has_travel)]


class GripperWiring(Record):
    kind: Literal["franka-hand", "gripper-controller"]
    name: RosName
    joint_states: RosName
    force_n: float = Field(gt=0, le=235)
    speed_m_s: float = Field(default=0.1, gt=0, le=0.2)


class FrankaWiring(Record):
    robot_state: RosName
    error_recovery: RosName
    controller_manager: RosName
    hardware_component: str
    controllers: list[str] = Field(min_length=1)


class TrajectoryWiring(Record):
    version: Literal[1]
    kind: Literal["trajectory"]
    controller: RosName
    joint_states: RosName
    gripper: GripperWiring
    wrench: RosName | None = None
    franka: FrankaWiring | None = None

    @property
    def command_topics(self) -> list[str]:
        return [f"{self.controller}/joint_trajectory"]


class FollowerWiring(Record):
    namespace: RosName
    model: str
    finger_m: _Travel
    gripper_rad: _Travel


class InterbotixWiring(Record):
    version: Literal[1]
    kind: Literal["interbotix"]
    arms: dict[str, FollowerWiring]

    @property
    def command_topics(self) -> list[str]:
        return [f"{arm.namespace}/commands/joint_group" for arm in self.arms.values()]


def load_wiring(setting: str, robot: Robot) -> TrajectoryWiring | InterbotixWiring:
    path = (
        Path(setting).expanduser() if setting else shipped("config/drivers", f"{robot.name}.yaml")
    )
    if not (setting or path.exists()):
        raise InputError(f"ragu has no driver file for {robot.name}; set driver.file to yours")
    entry, arms = read_yaml(path), [arm.name for arm in robot.arms]
    kind = str(entry.get("kind", ""))
    if kind == "interbotix":
        followers = checked(InterbotixWiring, entry, str(path))
        if sorted(followers.arms) != sorted(arms):
            raise InputError(f"{path}: arms must have exactly {', '.join(arms)}")
        return followers
    if kind != "trajectory":
        raise unknown(f"kind in {path}:", kind, ("trajectory", "interbotix"))
    if len(arms) > 1:
        raise InputError(
            f"{path}: the trajectory driver runs one arm; {robot.name} has {len(arms)}"
        )
    return checked(TrajectoryWiring, entry, str(path))
