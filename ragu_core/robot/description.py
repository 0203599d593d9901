"""A robot is a URDF and a YAML file. This reads both, and fixes the order of its joint vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pinocchio as pin
from numpy.typing import ArrayLike

from ragu_core.arrays import Floats, Mask
from ragu_core.errors import InputError, one_line, unknown
from ragu_core.files import shipped
from ragu_core.robot.robot_file import RobotFile
from ragu_core.robot.safety import Safety
from ragu_core.robot.urdf_file import read_urdf
from ragu_core.schema import checked, read_yaml

# A gripper's real stops lie a little past its URDF's limits: ALOHA's by 7% of its travel.
_GRIPPER_SLACK = 0.25


@dataclass(frozen=True)
class Arm:
    """One of a robot's arms: its tool, and its gripper's place in the joint vector."""

    name: str
    tool_frame: str
    gripper_index: int
    """Where this arm's gripper sits in the joint vector."""
    finger_indices: tuple[int, ...] = ()
    """The same for a hand's other joints, which also run from 0 closed to 1 open."""


@dataclass(frozen=True, eq=False)
class Robot:
    """A joint vector is (D,): the YAML file's joints in rad or m, with each arm's gripper, 0 closed
    to 1 open, after that arm's last joint. Every (D,) array here has that order and those units."""

    name: str
    files: tuple[Path, Path]
    """The YAML file and the URDF."""
    urdf: str
    """The URDF's text, with any xacro macros expanded."""
    model: pin.Model
    period_ns: int
    joint_names: tuple[str, ...]
    arms: tuple[Arm, ...]
    is_gripper: Mask
    home: Floats
    lower: Floats
    upper: Floats
    max_speed: Floats
    max_acceleration: Floats
    safety: Safety
    table_height_m: float
    base_from_operator: Floats
    """(3, 3) rotation. The operator's x is away from them, y to their left and z up."""
    _zero: Floats
    _span: Floats

    @property
    def period_s(self) -> float:
        return self.period_ns * 1e-9

    def to_positions(self, joints: Floats) -> Floats:
        """A joint vector in the URDF's units, as JointState messages carry it."""
        return self._zero + self._span * joints

    def from_positions(self, names: Sequence[str], positions: Sequence[float] | Floats) -> Floats:
        """The joint vector in named URDF positions, which may be in any order and hold extras."""
        return (np.asarray(positions, float)[self.columns(names)] - self._zero) / self._span

    def columns(self, names: Sequence[str]) -> list[int]:
        """Where each of our joints is among `names`."""
        missing = [name for name in self.joint_names if name not in names]
        if missing:
            raise InputError(f"joints {', '.join(missing)} of {self.name} are missing")
        return [names.index(name) for name in self.joint_names]


def joints_carrying(model: pin.Model, frame_name: str) -> list[int]:
    """The model's joints from the base out to that frame."""
    frame = model.frames[model.getFrameId(frame_name)]
    # openpi's NumPy 1 allows only Pinocchio 2, which has the older name.
    return list(
        model.supports[frame.parentJoint if hasattr(frame, "parentJoint") else frame.parent]
    )


def load_robot(name_or_path: str) -> Robot:
    """A robot from config/robots by name, or from the path of a YAML file like those."""
    path = Path(name_or_path).expanduser()
    if path.suffix.lower() not in (".yaml", ".yml"):
        known = {file.stem: file for file in sorted(shipped("config", "robots").glob("*.yaml"))}
        if name_or_path not in known:
            raise unknown("robot", name_or_path, known)
        path = known[name_or_path]
    entry = checked(RobotFile, read_yaml(path), str(path))
    urdf = (path.parent / entry.urdf).resolve()
    text = read_urdf(urdf, {key: str(value) for key, value in entry.xacro_arguments.items()})
    try:
        model = pin.buildModelFromXML(text)
    except ValueError as error:
        raise InputError(f"{path}: cannot read its URDF {urdf}: {one_line(error)}") from error

    grippers = entry.grippers
    _check_names(path, entry, model)
    _check_limits(path, entry, model)

    names = list(entry.joints)
    for arm in entry.arms:
        carrying = {model.names[joint] for joint in joints_carrying(model, arm.tool_frame)}
        last = max((at for at, name in enumerate(names) if name in carrying), default=-1)
        names[last + 1 : last + 1] = [each.joint for each in (arm.gripper, *arm.fingers)]
    if len(set(names)) < len(names):
        raise InputError(f"{path}: list a gripper's joint under its arm only, and only once")
    is_gripper = np.array([name not in entry.joints for name in names])
    gripper_columns = [names.index(gripper.joint) for gripper in grippers]

    def vector(for_joints: ArrayLike, for_grippers: ArrayLike) -> Floats:
        values = np.empty(len(names))
        values[~is_gripper], values[gripper_columns] = for_joints, for_grippers
        return values

    joints = [model.joints[model.getJointId(name)] for name in entry.joints]
    in_q, in_v = [joint.idx_q for joint in joints], [joint.idx_v for joint in joints]
    max_acceleration = vector([joint.max_acceleration for joint in entry.joints.values()], 1e6)
    return Robot(
        name=entry.name,
        files=(path, urdf),
        urdf=text,
        model=model,
        period_ns=round(1e9 / entry.rate_hz),
        joint_names=tuple(names),
        arms=tuple(
            Arm(
                arm.name,
                arm.tool_frame,
                names.index(arm.gripper.joint),
                tuple(names.index(finger.joint) for finger in arm.fingers),
            )
            for arm in entry.arms
        ),
        is_gripper=is_gripper,
        home=vector([joint.home for joint in entry.joints.values()], 1.0),
        lower=vector(model.lowerPositionLimit[in_q], 0.0),
        upper=vector(model.upperPositionLimit[in_q], 1.0),
        # A gripper's command is a goal that its own controller approaches at its own speed.
        max_speed=vector(model.velocityLimit[in_v], 1e6),
        max_acceleration=max_acceleration,
        safety=Safety.of(entry.safety, names, max_acceleration),
        table_height_m=entry.table_height_m,
        base_from_operator=pin.rpy.rpyToMatrix(0.0, 0.0, np.radians(entry.operator_yaw_deg)),
        _zero=vector(0.0, [gripper.closed for gripper in grippers]),
        _span=vector(1.0, [gripper.open - gripper.closed for gripper in grippers]),
    )


def _check_names(path: Path, entry: RobotFile, model: pin.Model) -> None:
    listed = [*entry.joints, *(gripper.joint for gripper in entry.grippers)]
    for name in listed:
        if not model.existJointName(name):
            raise unknown(f"joint in {path}:", name, list(model.names)[1:])
        if model.joints[model.getJointId(name)].nq != 1:
            raise InputError(f"{path}: {name} must be a revolute or prismatic joint, with limits")
    if len({arm.name for arm in entry.arms}) < len(entry.arms):
        raise InputError(f"{path}: two arms have the same name")
    for arm in entry.arms:
        if not model.existFrame(arm.tool_frame):
            raise unknown(f"tool frame in {path}:", arm.tool_frame, (f.name for f in model.frames))
        for joint in joints_carrying(model, arm.tool_frame)[1:]:
            if model.names[joint] not in listed:
                raise InputError(
                    f"{path}: {model.names[joint]} moves {arm.tool_frame}, but is not among the "
                    "joints; list it, or make it a fixed joint in the URDF"
                )


def _check_limits(path: Path, entry: RobotFile, model: pin.Model) -> None:
    ends = [(name, "home", joint.home, 0.0) for name, joint in entry.joints.items()]
    for gripper in entry.grippers:
        ends.append((gripper.joint, "closed", gripper.closed, _GRIPPER_SLACK))
        ends.append((gripper.joint, "open", gripper.open, _GRIPPER_SLACK))
    for name, key, value, slack in ends:
        at = model.joints[model.getJointId(name)].idx_q
        low, high = model.lowerPositionLimit[at], model.upperPositionLimit[at]
        if not low - slack * (high - low) <= value <= high + slack * (high - low):
            raise InputError(
                f"{path}: {name} has {key}: {value:g}, outside its URDF limits of {low:g} to "
                f"{high:g}; give it in radians or metres"
            )
