"""Kinematics through Pinocchio, on a robot's joint vector. Everything is in the base frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pinocchio as pin

from ragu_core.arrays import Floats
from ragu_core.robot.description import Robot, joints_carrying
from ragu_core.robot.shapes import collision_shapes

_DAMPING = 1e-4 * np.eye(6)
# A waist also swings the other arm, and may swing it into the table.
_SHARED_MOBILITY = 0.05
YIELDING_TURN = 0.05
"""The weight on a tool's orientation when the arm has no joints to spare for it."""


def usual_weights(joints: int) -> Floats:
    """(6,) how firmly an arm of that many joints holds its tool's position and its orientation.

    With fewer than six it cannot hold both, and it is the orientation that gives way.
    """
    return np.repeat([1.0, 1.0 if joints >= 6 else YIELDING_TURN], 3)


@dataclass(frozen=True)
class Capsules:
    """The robot's body as N capsules, in metres."""

    starts: Floats  # (N, 3)
    ends: Floats  # (N, 3)
    radii: Floats  # (N,)


class Kinematics:
    """Not thread-safe: each user makes its own. `arm` is an index into `robot.arms`."""

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        self._model = robot.model
        self._data = robot.model.createData()
        joints = [self._model.joints[self._model.getJointId(n)] for n in robot.joint_names]
        self._in_q = np.array([joint.idx_q for joint in joints])
        self._in_v = np.array([joint.idx_v for joint in joints])
        self._q = pin.neutral(self._model)
        self._tools = [self._model.getFrameId(arm.tool_frame) for arm in robot.arms]
        chains = [joints_carrying(self._model, arm.tool_frame) for arm in robot.arms]
        carried = np.array([sum(joint.id in chain for chain in chains) for joint in joints])
        self._mobility = np.where(carried > 1, _SHARED_MOBILITY, 1.0)
        self._weights = [usual_weights(len(chain) - 1) for chain in chains]  # less the base

    def base_from_tool(self, joints: Floats, arm: int = 0) -> Floats:
        """(4, 4) pose of the point between the fingertips."""
        return self._pose(self._tools[arm], joints)

    def base_from(self, frame: str, joints: Floats) -> Floats:
        """(4, 4) pose of any link of the URDF."""
        return self._pose(self._model.getFrameId(frame), joints)

    def tool_position(self, joints: Floats, arm: int = 0) -> Floats:
        """(3,) in metres."""
        return self.base_from_tool(joints, arm)[:3, 3]

    def jacobian(self, joints: Floats, arm: int = 0) -> Floats:
        """(6, D): the tool's linear, then angular, velocity for each joint's unit speed."""
        q, tool = self._configuration(joints), self._tools[arm]
        full = pin.computeFrameJacobian(self._model, self._data, q, tool, pin.LOCAL_WORLD_ALIGNED)
        return full[:, self._in_v]

    def reach(self, joints: Floats, base_from_goal: Floats, arm: int = 0, steps: int = 3) -> Floats:
        """The joints near `joints` that put the tool at a nearby pose, by damped least squares."""
        for _ in range(steps):
            pose = self.base_from_tool(joints, arm)
            error = np.concatenate(
                [
                    base_from_goal[:3, 3] - pose[:3, 3],
                    pin.log3(base_from_goal[:3, :3] @ pose[:3, :3].T),
                ]
            )
            joints = self.step(joints, error, arm)
        return joints

    def step(self, joints: Floats, move: Floats, arm: int = 0) -> Floats:
        """`joints` after one weighted step towards a small translation and turn (6,) of the tool.

        It is the step of `ik.ik_step`, for code that must not wait for numba.
        """
        weights = self._weights[arm]
        jacobian = weights[:, None] * self.jacobian(joints, arm)
        across = self._mobility[:, None] * jacobian.T
        return joints + across @ np.linalg.solve(jacobian @ across + _DAMPING, weights * move)

    def capsules(self, joints: Floats) -> Capsules:
        """A capsule round each collision cylinder and sphere of the URDF."""
        pin.forwardKinematics(self._model, self._data, self._configuration(joints))
        starts, ends, radii = [], [], []
        for shape in self._shapes:
            pose = self._data.oMi[shape.parentJoint] * shape.placement
            half = pose.rotation[:, 2] * getattr(shape.geometry, "halfLength", 0.0)
            starts.append(pose.translation - half)
            ends.append(pose.translation + half)
            radii.append(shape.geometry.radius)
        return Capsules(np.reshape(starts, (-1, 3)), np.reshape(ends, (-1, 3)), np.array(radii))

    @cached_property
    def _shapes(self) -> list[pin.GeometryObject]:
        return collision_shapes(self.robot)

    def _pose(self, frame: int, joints: Floats) -> Floats:
        pin.forwardKinematics(self._model, self._data, self._configuration(joints))
        return pin.updateFramePlacement(self._model, self._data, frame).homogeneous

    def _configuration(self, joints: Floats) -> Floats:
        self._q[self._in_q] = self.robot.to_positions(joints)
        return self._q
