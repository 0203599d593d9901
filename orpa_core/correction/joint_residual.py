"""From offsets of the tools to offsets of the joints, along a chunk."""

from functools import lru_cache

import numpy as np

from ragu_core.arrays import Floats, Ints
from ragu_core.robot.chain import Chain, chain_of, displacement, tool_path, tool_poses
from ragu_core.robot.description import Robot
from ragu_core.settings import FeedbackSettings

_KNOTS = 9
# Near a wrist singularity it is the orientation that gives way, not the position.
_DAMPING = np.diag([1e-5] * 3 + [1e-2] * 3)
_TABLE_CLEARANCE_M = 0.003
_WALL_CLEARANCE_M = 0.006
# How far from the offset that was asked for the tool may end.
_SLACK_M, _SLACK_RAD = 0.003, 0.15
# Near a singularity a small offset takes a large turn of the joints, which they cannot make at a
# correction's speed. These bound that turn: in all, for each metre, and for each radian.
_MAX_JOINT_RAD, _JOINT_RAD_PER_M, _JOINT_RAD_PER_RAD = 0.8, 12.0, 3.0
_LIMIT_MARGIN_RAD = 0.08  # control slows a joint this near its limit, which would bend the move
_STEP_M, _STEP_RAD = 0.004, 0.03


class JointResidual:
    """Turns offsets into joint residuals, and checks each by forward kinematics.

    An offset that a tool cannot make is shrunk to the part that it can. None takes a tool past
    the caps, into the table or out of `box` (2, 3), or moves another arm.
    """

    def __init__(self, robot: Robot, settings: FeedbackSettings, box: Floats) -> None:
        self._robot, caps = robot, np.array([settings.max_translation_m, settings.max_rotation_rad])
        self._caps = np.maximum(0.999 * caps, 1e-9)
        self._lowest, self._highest = box[0] + _WALL_CLEARANCE_M, box[1] - _WALL_CLEARANCE_M
        self._lowest[2] = max(self._lowest[2], robot.table_height_m + _TABLE_CLEARANCE_M)
        self._chains = [chain_of(robot, arm) for arm in range(len(robot.arms))]
        columns = np.concatenate([chain.columns for chain in self._chains])
        # A waist carries both arms, so it is left to the policy.
        self._movable = np.bincount(columns, minlength=len(robot.home)) == 1
        self.reached(robot.home, 0, np.full(6, 1e-3))  # compiles before anyone has spoken

    def along(self, rows: Floats, offsets: Floats) -> Floats:
        """(H, D) to add to `rows` (H, D) so that each tool moves by `offsets` (H, arms, 6), given
        in the operator's frame."""
        residual, turn = np.zeros_like(rows), self._robot.base_from_operator.T
        in_base = (offsets.reshape(-1, 3) @ turn).reshape(offsets.shape)
        for arm in np.flatnonzero(offsets.any(axis=(0, 2))):
            residual += self._of_arm(self._chains[arm], rows, in_base[:, arm])
        return residual

    def reached(self, joints: Floats, arm: int, offset: Floats) -> Floats:
        """(6,) how far that arm's tool really goes for `offset` (6,), in the operator's frame."""
        turn, chain, rows = self._robot.base_from_operator, self._chains[arm], joints[None]
        residual = self._of_arm(chain, rows, (offset.reshape(2, 3) @ turn.T).reshape(1, 6))
        moved = displacement(tool_poses(chain, rows), tool_poses(chain, rows + residual))
        return (moved.reshape(2, 3) @ turn).ravel()

    def _of_arm(self, chain: Chain, rows: Floats, wanted: Floats) -> Floats:
        start = tool_poses(chain, rows)
        wanted[:, :3] = np.clip(
            wanted[:, :3],
            np.minimum(self._lowest - start[:, :, 3], 0),
            np.maximum(self._highest - start[:, :, 3], 0),
        )
        # Inverses are found at a few rows and interpolated, since they change slowly.
        knots, weights = _knots(len(rows))
        inverses = np.tensordot(weights, self._inverses(chain, rows[knots], wanted[knots]), 1)
        residual = np.einsum("hdi,hi->hd", inverses, wanted)
        moved = displacement(start, tool_poses(chain, rows + residual))
        # The last part of a move towards a singularity is up to twice as steep as the whole.
        strain = np.maximum(
            self._strain(rows, residual, moved, wanted), 2 * _steepness(residual, wanted)
        )
        if (doubtful := strain > 1).any():
            residual[doubtful] = self._shrunk(chain, rows[doubtful], wanted[doubtful])
        return residual

    def _shrunk(self, chain: Chain, rows: Floats, wanted: Floats) -> Floats:
        """(H, D) for as much of each offset as can be made. It is tried in growing parts, and cut
        between the last that passes and the first that fails, so the answer never jumps."""
        counts = np.maximum((_sizes(wanted) / [_STEP_M, _STEP_RAD]).max(axis=1), 1e-9)
        shares = np.minimum(np.arange(2 + int(counts.max()))[:, None] / counts, 1)
        parts, each = (shares[..., None] * wanted).reshape(-1, 6), np.tile(rows, (len(shares), 1))
        residuals = np.einsum("hdi,hi->hd", self._inverses(chain, each, parts), parts)
        moved = displacement(tool_poses(chain, each), tool_poses(chain, each + residuals))
        strains, count = self._strain(each, residuals, moved, parts), len(rows)
        steps = residuals[count:] - residuals[:-count], parts[count:] - parts[:-count]
        strains[count:] = np.maximum(strains[count:], _steepness(*steps))

        strains, residuals = strains.reshape(shares.shape), residuals.reshape(*shares.shape, -1)
        fails, row = strains > 1, np.arange(count)
        after = np.where(fails.any(axis=0), fails.argmax(axis=0), len(shares) - 1)
        low, high = strains[after - 1, row], strains[after, row]
        share = np.divide(1 - low, high - low, out=np.ones(count), where=high > 1)[:, None]
        return (1 - share) * residuals[after - 1, row] + share * residuals[after, row]

    def _strain(self, rows: Floats, residual: Floats, moved: Floats, wanted: Floats) -> Floats:
        """(H,) over 1 if the tool misses its offset or passes a cap, or a joint goes too far."""
        robot = self._robot
        room = np.where(residual > 0, robot.upper - rows, rows - robot.lower) - _LIMIT_MARGIN_RAD
        ratios = (
            _sizes(moved - wanted) / [_SLACK_M, _SLACK_RAD],
            _sizes(moved) / self._caps,
            np.abs(residual) / np.clip(room, 0.01, _MAX_JOINT_RAD),
        )
        return np.hstack(ratios).max(axis=1)

    def _inverses(self, chain: Chain, rows: Floats, wanted: Floats) -> Floats:
        """(H, D, 6) damped pseudo-inverses of the Jacobians half-way along each move, which make
        one step exact to second order."""

        def at(joints: Floats) -> Floats:
            jacobians = tool_path(chain, joints).jacobians * self._movable
            gram = jacobians @ jacobians.transpose(0, 2, 1) + _DAMPING
            return np.linalg.solve(gram, jacobians).transpose(0, 2, 1)

        return at(rows + np.einsum("hdi,hi->hd", at(rows), wanted) / 2)


def _sizes(offsets: Floats) -> Floats:
    """(H, 2) the length and the angle of each of (H, 6)."""
    return np.linalg.norm(offsets.reshape(-1, 2, 3), axis=-1)


def _steepness(change: Floats, offsets: Floats) -> Floats:
    """(H,) over 1 if the joints turn too far for so small an offset."""
    most_rad = _sizes(offsets) @ [_JOINT_RAD_PER_M, _JOINT_RAD_PER_RAD]
    return np.abs(change).max(axis=1) / np.maximum(most_rad, 1e-9)


@lru_cache(maxsize=8)
def _knots(count: int) -> tuple[Ints, Floats]:
    """A few of `count` rows, and each row's weights (count, K) on them."""
    knots = np.unique(np.linspace(0, count - 1, _KNOTS).round().astype(int))
    return knots, np.stack([np.interp(np.arange(count), knots, e) for e in np.eye(len(knots))], 1)
