"""From offsets of the tools to offsets of the joints, along a chunk."""

import math
from functools import lru_cache

import numpy as np

from ragu_core.arrays import Floats, Ints
from ragu_core.robot.kinematics import Kinematics
from ragu_core.robot.travel import joint_travel, next_to_check

_KNOTS = 9
# Near a wrist singularity it is the orientation that gives way, not the position.
_DAMPING = np.diag([1e-5] * 3 + [1e-2] * 3)
# Near a singularity a small offset asks for a large turn of the joints.
_MAX_JOINT_RAD = 0.8
_TABLE_CLEARANCE_M = 0.003


def joint_residual(kinematics: Kinematics, rows: Floats, offsets: Floats, cap_m: float) -> Floats:
    """(H, D) to add to `rows` (H, D) so that each tool moves by `offsets` (H, arms, 6), given in
    the operator's frame. No offset takes a fingertip into the table, or further than `cap_m`.

    Jacobians are found at a few rows and interpolated, since they change slowly along a chunk.
    """
    robot = kinematics.robot
    residual = np.zeros_like(rows)
    knots, weights = _knots(len(rows))
    in_base = (offsets.reshape(len(rows), -1, 2, 3) @ robot.base_from_operator.T).reshape(
        offsets.shape
    )
    for arm in np.flatnonzero(offsets.any(axis=(0, 2))):
        wanted = in_base[:, arm]
        if (wanted[:, 2] < 0).any():
            _keep_above_table(kinematics, rows, wanted, arm)
        # The Jacobian half-way along the move makes the step exact to second order.
        first = np.einsum("kdi,ki->kd", _inverses(kinematics, rows[knots], arm), wanted[knots])
        inverses = _inverses(kinematics, rows[knots] + first / 2, arm)
        own = np.einsum("hdi,hi->hd", np.tensordot(weights, inverses, 1), wanted)
        # What is left of the linearisation's error could carry a tool a millimetre past the cap.
        for at in np.flatnonzero(np.linalg.norm(wanted[:, :3], axis=1) > 0.9 * cap_m):
            before, after = (kinematics.tool_position(rows[at] + x, arm) for x in (0, own[at]))
            own[at] *= min(1.0, 0.999 * cap_m / max(math.dist(before, after), 1e-9))
        residual += own
    largest = np.abs(residual).max(axis=1, keepdims=True)
    return residual * _MAX_JOINT_RAD / np.maximum(largest, _MAX_JOINT_RAD)


@lru_cache(maxsize=8)
def _knots(count: int) -> tuple[Ints, Floats]:
    """A few of `count` rows, and each row's weights (count, K) on them."""
    knots = np.unique(np.linspace(0, count - 1, _KNOTS).round().astype(int))
    return knots, np.stack([np.interp(np.arange(count), knots, e) for e in np.eye(len(knots))], 1)


def _keep_above_table(kinematics: Kinematics, rows: Floats, wanted: Floats, arm: int) -> None:
    """Rows too near one that has room to spare to have used it up are not looked at."""
    floor_m, row = kinematics.robot.table_height_m + _TABLE_CLEARANCE_M, 0
    travel, deepest_m = joint_travel(rows), -wanted[:, 2].min()
    while row < len(rows):
        room = max(kinematics.tool_position(rows[row], arm)[2] - floor_m, 0)
        wanted[row, 2] = max(wanted[row, 2], -room)
        row = next_to_check(travel, row, room - deepest_m)


def _inverses(kinematics: Kinematics, rows: Floats, arm: int) -> Floats:
    """(K, D, 6) damped pseudo-inverses of the tool's Jacobian."""
    jacobians = np.array([kinematics.jacobian(row, arm) for row in rows])
    gram = jacobians @ jacobians.transpose(0, 2, 1) + _DAMPING
    return np.linalg.solve(gram, jacobians).transpose(0, 2, 1)
