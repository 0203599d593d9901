"""One arm's kinematics as a compiled kernel, fed from Pinocchio's model.

Guidance needs hundreds of Jacobians for each chunk, and a call into Pinocchio from Python costs
twenty times the arithmetic.
"""

from typing import NamedTuple

import numpy as np
import pinocchio as pin
from numba import njit

from ragu_core.arrays import Floats, Ints
from ragu_core.robot.description import Robot, joints_carrying


class Chain(NamedTuple):
    """The N moving joints from the base to a tool. Each joint frame is turned so that the joint
    moves along its z axis."""

    placements: Floats
    """(N + 1, 3, 4) each joint in the frame before it, and last the tool."""
    columns: Ints
    """(N,) each joint's place in the joint vector."""
    slides: Ints
    """(N,) 1 for a prismatic joint, 0 for a revolute one."""


class ToolPath(NamedTuple):
    positions: Floats
    """(H, 3)."""
    headings: Floats
    """(H,) the direction about the vertical of the tool's y axis, along which its fingers close."""
    jacobians: Floats
    """(H, 6, D) linear, then angular."""


def chain_of(robot: Robot, arm: int = 0) -> Chain:
    """Joints that the robot's YAML file does not list are held at zero, as in Kinematics."""
    model, data = robot.model, robot.model.createData()
    tool = model.getFrameId(robot.arms[arm].tool_frame)
    pin.computeJointJacobians(model, data, pin.neutral(model))
    previous, placements, columns, slides = pin.SE3.Identity(), [], [], []
    for joint in joints_carrying(model, robot.arms[arm].tool_frame):
        if model.names[joint] not in robot.joint_names:
            continue
        motion = pin.getJointJacobian(model, data, joint, pin.LOCAL)[:, model.joints[joint].idx_v]
        slides.append(not np.any(np.abs(motion[3:]) > 1e-9))
        axis = motion[:3] if slides[-1] else motion[3:]
        turn = pin.Quaternion.FromTwoVectors(np.array([0.0, 0.0, 1.0]), axis).matrix()
        frame = data.oMi[joint] * pin.SE3(turn, np.zeros(3))
        placements.append(previous.actInv(frame).homogeneous[:3])
        columns.append(robot.joint_names.index(model.names[joint]))
        previous = frame
    placements.append(previous.actInv(pin.updateFramePlacement(model, data, tool)).homogeneous[:3])
    return Chain(np.array(placements), np.array(columns), np.array(slides, int))


@njit(cache=True)
def tool_path(chain: Chain, rows: Floats) -> ToolPath:
    """Along joint vectors (H, D)."""
    count = len(chain.columns)
    positions, headings = np.empty((len(rows), 3)), np.empty(len(rows))
    jacobians = np.zeros((len(rows), 6, rows.shape[1]))
    pose, axes, origins = np.empty((3, 4)), np.empty((count, 3)), np.empty((count, 3))
    for row in range(len(rows)):
        pose[:] = chain.placements[0]
        for joint in range(count):
            value = rows[row, chain.columns[joint]]
            slide = value * chain.slides[joint]
            cos, sin = np.cos(value - slide), np.sin(value - slide)
            step = chain.placements[joint + 1]
            for i in range(3):
                x, y = cos * pose[i, 0] + sin * pose[i, 1], cos * pose[i, 1] - sin * pose[i, 0]
                z = axes[joint, i] = pose[i, 2]
                origins[joint, i] = pose[i, 3]
                for j in range(4):
                    pose[i, j] = x * step[0, j] + y * step[1, j] + z * step[2, j]
                pose[i, 3] += origins[joint, i] + slide * z
        headings[row] = np.arctan2(pose[1, 1], pose[0, 1])
        for i in range(3):
            positions[row, i] = pose[i, 3]
            j, k = (i + 1) % 3, (i + 2) % 3
            for joint in range(count):
                turning = axes[joint, j] * (pose[k, 3] - origins[joint, k])
                turning -= axes[joint, k] * (pose[j, 3] - origins[joint, j])
                speed = axes[joint, i] if chain.slides[joint] else turning
                jacobians[row, i, chain.columns[joint]] = speed
                jacobians[row, 3 + i, chain.columns[joint]] = axes[joint, i] * (
                    1 - chain.slides[joint]
                )
    return ToolPath(positions, headings, jacobians)
