"""One arm's kinematics as a compiled kernel, fed from Pinocchio's model.

Guidance needs hundreds of Jacobians for each chunk, and a call into Pinocchio from Python costs
twenty times the arithmetic.
"""

from typing import NamedTuple

import numpy as np
import pinocchio as pin

from ragu_core.arrays import Floats, Ints
from ragu_core.compiling import kernel, plain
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
    lower: Floats
    upper: Floats
    """(N,) the joints' limits."""


class ToolPath(NamedTuple):
    """Where the tool is along a chunk of H rows, and how each of D joints would move it."""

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
    limits = robot.lower[columns], robot.upper[columns]
    return Chain(np.array(placements), np.array(columns), np.array(slides, int), *limits)


def tool_path(chain: Chain, rows: Floats) -> ToolPath:
    """Along joint vectors (H, D)."""
    return _tool_path(chain, plain(rows))


def tool_poses(chain: Chain, rows: Floats) -> Floats:
    """(H, 3, 4) along joint vectors (H, D)."""
    return sweep(chain, in_chain(chain, plain(rows)))[0].transpose(2, 0, 1)


@kernel
def between(before: Floats, after: Floats) -> Floats:
    """(6, H) the translation and the rotation vector between poses (3, 4, H), in the base frame."""
    rows = before.shape[2]
    moves, turns = np.empty((6, rows)), np.zeros((3, 3, rows))
    for i in range(3):
        for row in range(rows):
            moves[i, row] = after[i, 3, row] - before[i, 3, row]
        for j in range(3):
            for k in range(3):
                for row in range(rows):
                    turns[i, j, row] += after[i, k, row] * before[j, k, row]
    for row in range(rows):
        x = (turns[2, 1, row] - turns[1, 2, row]) / 2
        y = (turns[0, 2, row] - turns[2, 0, row]) / 2
        z = (turns[1, 0, row] - turns[0, 1, row]) / 2
        sine = np.sqrt(x * x + y * y + z * z)
        cosine = (turns[0, 0, row] + turns[1, 1, row] + turns[2, 2, row] - 1) / 2
        factor = np.arctan2(sine, cosine) / max(sine, 1e-12)
        moves[3, row], moves[4, row], moves[5, row] = factor * x, factor * y, factor * z
    return moves


@kernel
def _tool_path(chain: Chain, rows: Floats) -> ToolPath:
    poses, by_joint = sweep(chain, in_chain(chain, rows))
    positions, headings = np.empty((len(rows), 3)), np.empty(len(rows))
    jacobians = np.zeros((len(rows), 6, rows.shape[1]))
    for row in range(len(rows)):
        headings[row] = heading_of(poses, row)
        for i in range(3):
            positions[row, i] = poses[i, 3, row]
        for n, column in enumerate(chain.columns):
            for i in range(6):
                jacobians[row, i, column] = by_joint[n, i, row]
    return ToolPath(positions, headings, jacobians)


@kernel
def in_chain(chain: Chain, rows: Floats) -> Floats:
    """(N, H) the chain's own columns of (H, D)."""
    values = np.empty((len(chain.columns), len(rows)))
    for n, column in enumerate(chain.columns):
        for row in range(len(rows)):
            values[n, row] = rows[row, column]
    return values


@kernel
def heading_of(poses: Floats, row: int) -> float:
    return np.arctan2(poses[1, 1, row], poses[0, 1, row])


@kernel
def sweep(chain: Chain, values: Floats) -> tuple[Floats, Floats]:
    """The tool's poses (3, 4, H) and Jacobians (N, 6, H) for the joints' values (N, H). With rows
    as the last axis, several share one instruction."""
    joints, rows = values.shape
    poses, jacobians = np.empty((3, 4, rows)), np.empty((joints, 6, rows))
    cos, sin = np.empty(rows), np.empty(rows)
    for i, j in np.ndindex(3, 4):
        poses[i, j, :] = chain.placements[0, i, j]
    for n in range(joints):
        for row in range(rows):
            angle = 0.0 if chain.slides[n] else values[n, row]
            cos[row], sin[row] = np.cos(angle), np.sin(angle)
        step = chain.placements[n + 1]
        (xx, xy, xz, xo), (yx, yy, yz, yo), (zx, zy, zz, zo) = step[0], step[1], step[2]
        for i in range(3):
            # Until the tool is found, a Jacobian holds the joint's origin and its axis.
            for row in range(rows):
                jacobians[n, i, row], jacobians[n, 3 + i, row] = poses[i, 3, row], poses[i, 2, row]
            for row in range(rows if chain.slides[n] else 0):
                poses[i, 3, row] += values[n, row] * poses[i, 2, row]
            for row in range(rows):
                x = cos[row] * poses[i, 0, row] + sin[row] * poses[i, 1, row]
                y = cos[row] * poses[i, 1, row] - sin[row] * poses[i, 0, row]
                z = poses[i, 2, row]
                poses[i, 0, row] = x * xx + y * yx + z * zx
                poses[i, 1, row] = x * xy + y * yy + z * zy
                poses[i, 2, row] = x * xz + y * yz + z * zz
                poses[i, 3, row] += x * xo + y * yo + z * zo
    for n in range(joints):
        for row in range(rows):
            a, b, c = jacobians[n, 3, row], jacobians[n, 4, row], jacobians[n, 5, row]
            x = poses[0, 3, row] - jacobians[n, 0, row]
            y = poses[1, 3, row] - jacobians[n, 1, row]
            z = poses[2, 3, row] - jacobians[n, 2, row]
            jacobians[n, 0, row] = b * z - c * y
            jacobians[n, 1, row] = c * x - a * z
            jacobians[n, 2, row] = a * y - b * x
        for i, row in np.ndindex(3, rows if chain.slides[n] else 0):
            jacobians[n, i, row], jacobians[n, 3 + i, row] = jacobians[n, 3 + i, row], 0.0
    return poses, jacobians
