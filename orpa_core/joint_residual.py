"""From offsets of the tools to offsets of the joints, along a chunk."""

from functools import lru_cache

import numpy as np

from ragu_core.arrays import Floats, Ints
from ragu_core.robot.chain import Chain, chain_of, tool_path
from ragu_core.robot.description import Robot

_KNOTS = 9
# Near a wrist singularity it is the orientation that gives way, not the position.
_DAMPING = np.diag([1e-5] * 3 + [1e-2] * 3)
# Near a singularity a small offset asks for a large turn of the joints.
_MAX_JOINT_RAD = 0.8
_TABLE_CLEARANCE_M = 0.003


class JointResidual:
    """No offset takes a fingertip into the table, or further than `cap_m`."""

    def __init__(self, robot: Robot, cap_m: float) -> None:
        self._robot, self._cap_m = robot, cap_m
        self._chains = [chain_of(robot, arm) for arm in range(len(robot.arms))]
        tool_path(self._chains[0], robot.home[None])  # compiles before anyone has spoken

    def along(self, rows: Floats, offsets: Floats) -> Floats:
        """(H, D) to add to `rows` (H, D) so that each tool moves by `offsets` (H, arms, 6), given
        in the operator's frame."""
        residual, turn = np.zeros_like(rows), self._robot.base_from_operator.T
        in_base = (offsets.reshape(-1, 3) @ turn).reshape(offsets.shape)
        for arm in np.flatnonzero(offsets.any(axis=(0, 2))):
            residual += self._of_arm(self._chains[arm], rows, in_base[:, arm])
        largest = np.abs(residual).max(axis=1, keepdims=True)
        return residual * _MAX_JOINT_RAD / np.maximum(largest, _MAX_JOINT_RAD)

    def _of_arm(self, chain: Chain, rows: Floats, wanted: Floats) -> Floats:
        """Inverses are found at a few rows and interpolated, since they change slowly."""
        (knots, weights), tool = _knots(len(rows)), tool_path(chain, rows)
        room_m = tool.positions[:, 2] - self._robot.table_height_m - _TABLE_CLEARANCE_M
        wanted[:, 2] = np.maximum(wanted[:, 2], -np.maximum(room_m, 0))
        # The Jacobian half-way along the move makes the step exact to second order.
        first = np.einsum("kdi,ki->kd", _inverses(tool.jacobians[knots]), wanted[knots])
        inverses = _inverses(tool_path(chain, rows[knots] + first / 2).jacobians)
        own = np.einsum("hdi,hi->hd", np.tensordot(weights, inverses, 1), wanted)
        # What is left of the linearisation's error could carry a tool a millimetre past the cap.
        if (near_cap := np.linalg.norm(wanted[:, :3], axis=1) > 0.9 * self._cap_m).any():
            moved_m = np.linalg.norm(
                tool_path(chain, rows + own).positions - tool.positions, axis=1
            )
            most_m = 0.999 * self._cap_m
            own[near_cap] *= most_m / np.maximum(moved_m[near_cap, None], most_m)
        return own


@lru_cache(maxsize=8)
def _knots(count: int) -> tuple[Ints, Floats]:
    """A few of `count` rows, and each row's weights (count, K) on them."""
    knots = np.unique(np.linspace(0, count - 1, _KNOTS).round().astype(int))
    return knots, np.stack([np.interp(np.arange(count), knots, e) for e in np.eye(len(knots))], 1)


def _inverses(jacobians: Floats) -> Floats:
    """(K, D, 6) damped pseudo-inverses."""
    gram = jacobians @ jacobians.transpose(0, 2, 1) + _DAMPING
    return np.linalg.solve(gram, jacobians).transpose(0, 2, 1)
