"""A driver file: where a real arm's own ROS driver listens and reports."""

import math
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from ragu_core.errors import InputError, unknown
from ragu_core.files import shipped
from ragu_core.robot.description import Robot
from ragu_core.schema import Record, RosName, checked, read_yaml

# The lengths of the gripper's horn and arm, from which Interbotix's driver computes the finger.
_LINKAGES_M = {"aloha_vx300s": (0.0275, 0.035), "vx300s": (0.022, 0.036)}
_LINKAGE_SLACK_M = 0.001
_ALOHA_CLOSED_RAD = 0.6197
_TRAVEL_SLACK = 0.3


def _finger_m(model: str, motor_rad: float) -> float:
    horn, arm = _LINKAGES_M[model]
    return horn * math.sin(motor_rad) + math.sqrt(arm**2 - (horn * math.cos(motor_rad)) ** 2)


def _has_travel(ends: tuple[float, float]) -> tuple[float, float]:
    if not ends[0] < ends[1]:
        raise ValueError("give the closed reading, then the larger open one")
    return ends


_Travel = Annotated[tuple[float, float], AfterValidator(_has_travel)]


class GripperWiring(Record):
    """A gripper that is driven by actions."""

    kind: Literal["franka-hand", "gripper-controller"]
    name: RosName
    joint_states: RosName
    force_n: float = Field(gt=0, le=235)
    speed_m_s: float = Field(default=0.1, gt=0, le=0.2)


class FrankaWiring(Record):
    """The names by which franka_ros2 reports a reflex, and recovers from it."""

    robot_state: RosName
    error_recovery: RosName
    controller_manager: RosName
    hardware_component: str
    controllers: list[str] = Field(min_length=1)


class TrajectoryWiring(Record):
    """One arm behind a joint_trajectory_controller."""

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
    """One Interbotix arm. `finger_m` and `gripper_rad` are what 0 and 1 meant in the policy's data,
    for the state and for the action. They need not be where this gripper closes and opens."""

    namespace: RosName
    model: str
    finger_m: _Travel
    gripper_rad: _Travel

    def state(self, finger_m: float) -> float:
        return (finger_m - self.finger_m[0]) / (self.finger_m[1] - self.finger_m[0])

    def motor_rad(self, action: float) -> float:
        return self.gripper_rad[0] + action * (self.gripper_rad[1] - self.gripper_rad[0])

    def check_gripper(self, finger_m: float, motor_rad: float) -> None:
        """Raise InputError unless these readings can come from the gripper that we describe."""
        reads = f"{self.namespace}'s gripper reads {finger_m:.4f} m at {motor_rad:.3f} rad"
        if self.model in _LINKAGES_M:
            expected_m = _finger_m(self.model, motor_rad)
            if not abs(finger_m - expected_m) < _LINKAGE_SLACK_M:
                raise InputError(
                    f"{reads}, but the linkage of {self.model} gives {expected_m:.4f} m; set the "
                    "driver file's model to the one that the arm was launched with"
                )
        if not self.motor_rad(-_TRAVEL_SLACK) < motor_rad < self.motor_rad(1 + _TRAVEL_SLACK):
            raise InputError(f"{reads}, which is far outside gripper_rad in the driver file")

    def check_guidable(self) -> None:
        """Guidance tells open from closed at 0.5, which openpi's scaling never comes down to."""
        if self.model != "aloha_vx300s":
            return
        closed = self.state(_finger_m(self.model, _ALOHA_CLOSED_RAD))
        if closed > 0.5:
            raise InputError(
                f"with the driver file's finger_m, {self.namespace}'s closed gripper reads "
                f"{closed:.2f}, which guidance would take for open; set guidance.enabled to false"
            )


class InterbotixWiring(Record):
    """Interbotix arms, under the names that the robot's file gives them."""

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
