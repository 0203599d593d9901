"""Any robot in MuJoCo, from nothing but its URDF and its YAML file."""

from xml.etree import ElementTree

import mujoco
import numpy as np

from ragu_core.arrays import Floats
from ragu_core.robot.description import Robot
from ragu_sim.worlds.world import World

_DENSITY_KG_M3 = 900.0
# A servo gives its joint's whole effort at this error.
_SATURATION_RAD, _FINGER_SATURATION_RAD = 0.02, 0.8
_SERVO_LAG_S = 0.04
_FULL_TRAVEL_S = 0.8
_PLAY = 0.3  # how far past its travel, as a share of it, a geared finger can be pushed
_SUBSTEPS = 5


def urdf_scene(robot: Robot) -> mujoco.MjSpec:
    """The URDF's collision capsules, with a servo on each joint of the joint vector and a site at
    each tool. The robot collides with the scene, and not with itself."""
    spec = mujoco.MjSpec.from_file(str(robot.files[1]))
    spec.compiler.fusestatic = spec.compiler.discardvisual = False
    spec.compiler.boundmass, spec.compiler.boundinertia = 0.005, 1e-6
    spec.option.timestep = 0.005
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
    for body in spec.bodies:
        body.gravcomp = 1.0
    for geom in spec.geoms:
        if geom.type == mujoco.mjtGeom.mjGEOM_CYLINDER:
            geom.type = mujoco.mjtGeom.mjGEOM_CAPSULE
        geom.density, geom.conaffinity, geom.group = _DENSITY_KG_M3, 0, 0
        geom.rgba = [0.85, 0.86, 0.88, 1] if geom.size[0] > 0.02 else [0.2, 0.2, 0.22, 1]
    for name, is_finger in zip(robot.joint_names, robot.is_gripper, strict=True):
        joint = spec.joint(name)
        stiffness = joint.actfrcrange[1] / (
            _FINGER_SATURATION_RAD if is_finger else _SATURATION_RAD
        )
        servo = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=stiffness)
        joint.damping[0] = stiffness * _SERVO_LAG_S
        joint.armature = stiffness * 1e-4
        joint.actfrclimited = mujoco.mjtLimited.mjLIMITED_FALSE
    stops = np.transpose(
        [robot.to_positions(robot.lower - _PLAY), robot.to_positions(robot.upper + _PLAY)]
    )
    for at in np.flatnonzero(robot.is_gripper):
        finger = spec.joint(robot.joint_names[at])
        finger.range, finger.solref_limit = np.clip(np.sort(stops[at]), *finger.range), [0.01, 1]
    for follower, leader, ratio, offset in _mimics(robot):
        spec.joint(follower).armature = spec.joint(leader).armature = 2e-3
        tie = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=follower, name2=leader)
        tie.data[:5], tie.solref = [offset, ratio, 0, 0, 0], [0.01, 1]
    for arm in robot.arms:
        spec.body(arm.tool_frame).add_site(name=arm.tool_frame, group=4)
    return spec


class UrdfWorld(World):
    """A robot built from its URDF. Joints move to a command over one control period. Hands only
    open or close, at a fixed speed, and their servos yield to what they grip."""

    def __init__(self, robot: Robot, spec: mujoco.MjSpec) -> None:
        super().__init__(robot, spec)
        self._mimics = _mimics(robot)
        self.reset(robot.home)

    def command(self, joints: Floats) -> None:
        is_gripper = self.robot.is_gripper
        self._goal = np.where(is_gripper, joints > 0.5, joints)
        speeds = np.abs(self._goal - self._aim) / self.robot.period_s
        self._speeds = np.where(is_gripper, 1 / _FULL_TRAVEL_S, speeds)

    def hide_offset(self, arm: int, offset_m: Floats) -> None:
        """The robot's base is not where the calibration has it."""
        self.model.body(1).pos += offset_m

    def _settle(self, joints: Floats) -> None:
        for follower, leader, ratio, offset in self._mimics:
            self.data.joint(follower).qpos = offset + ratio * self.data.joint(leader).qpos
        self._aim = joints.copy()
        self.command(joints)

    def _step(self, steps: int) -> None:
        for done in range(0, steps, _SUBSTEPS):
            count = min(_SUBSTEPS, steps - done)
            duration_s = count * self.model.opt.timestep
            most = self._speeds * duration_s
            move = np.clip(self._goal - self._aim, -most, most)
            self._aim = self._aim + move
            # Leading the aim by the servo's lag is the same as feeding the speed forward.
            lead = move * (_SERVO_LAG_S / duration_s - 0.5) * ~self.robot.is_gripper
            self.data.ctrl = self.robot.to_positions(self._aim + lead)
            super()._step(count)


def _mimics(robot: Robot) -> list[tuple[str, str, float, float]]:
    """Each joint that follows another, its leader, the ratio and the offset."""
    return [
        (
            joint.attrib["name"],
            mimic.attrib["joint"],
            float(mimic.get("multiplier", 1)),
            float(mimic.get("offset", 0)),
        )
        for joint in ElementTree.parse(robot.files[1]).iterfind("joint")
        for mimic in joint.iterfind("mimic")
    ]
