"""From offsets of the tools to offsets of the joints, along a chunk."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ragu_core.arrays import Floats, Ints
from ragu_core.compiling import kernel, plain
from ragu_core.robot.chain import Chain, between, chain_of, in_chain, sweep
from ragu_core.robot.description import Robot
from ragu_core.robot.ik import ik_step
from ragu_core.settings import FeedbackSettings

_KNOTS = 9
# Near a wrist singularity it is the orientation that gives way, not the position.
_WEIGHTS, _DAMPING = np.repeat([1.0, 1e-3**0.5], 3), 1e-5
_TABLE_CLEARANCE_M = 0.003
_WALL_CLEARANCE_M = 0.006
# How far from the offset that was asked for the tool may end.
_SLACK_M, _SLACK_RAD = 0.003, 0.15
# Near a singularity a small offset takes a large turn of the joints, which they cannot make at a
# correction's speed. These bound that turn: in all, for each metre, and for each radian.
_MAX_JOINT_RAD, _JOINT_RAD_PER_M, _JOINT_RAD_PER_RAD = 0.8, 12.0, 3.0
_LIMIT_MARGIN_RAD = 0.08  # control slows a joint this near its limit, which would bend the move
_STEP_M, _STEP_RAD = 0.004, 0.03


class _Bounds(NamedTuple):
    caps: Floats
    """(2,) the most that a tool may be moved, in metres, and turned, in radians."""
    box: Floats
    """(2, 3) the lowest and highest corners of where it may be moved to."""
    limits: Floats
    """(2, D) the joints' lower and upper limits."""
    mobility: Floats
    """(D,) 1 for a joint that a correction may move, and 0 for the rest."""


class JointResidual:
    """Turns offsets into joint residuals, and checks each by forward kinematics.

    An offset that a tool cannot make is shrunk to the part that it can. None takes a tool past
    the caps, into the table or out of `box` (2, 3), or moves another arm.
    """

    def __init__(self, robot: Robot, settings: FeedbackSettings, box: Floats) -> None:
        self._robot = robot
        self._chains = [chain_of(robot, arm) for arm in range(len(robot.arms))]
        caps = np.array([settings.max_translation_m, settings.max_rotation_rad])
        inside = np.array([box[0] + _WALL_CLEARANCE_M, box[1] - _WALL_CLEARANCE_M])
        inside[0, 2] = max(inside[0, 2], robot.table_height_m + _TABLE_CLEARANCE_M)
        columns = np.concatenate([chain.columns for chain in self._chains])
        # A waist carries both arms, so it is left to the policy.
        movable = np.bincount(columns, minlength=len(robot.home)) == 1
        limits = np.array([robot.lower, robot.upper])
        self._bounds = _Bounds(np.maximum(0.999 * caps, 1e-9), inside, limits, plain(movable))
        # This compiles before anyone has spoken. The offset is past the caps, so it is also shrunk.
        self.reached(robot.home, 0, np.repeat(self._bounds.caps, 3))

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
        turn, chain, rows = self._robot.base_from_operator, self._chains[arm], plain(joints[None])
        residual = self._of_arm(chain, rows, (offset.reshape(2, 3) @ turn.T).reshape(1, 6))
        before, after = (sweep(chain, in_chain(chain, at))[0] for at in (rows, rows + residual))
        moved = between(before, after)
        return (moved.reshape(2, 3) @ turn).ravel()

    def _of_arm(self, chain: Chain, rows: Floats, wanted: Floats) -> Floats:
        """The residual (H, D) for offsets (H, 6) in the base frame."""
        rows, wanted = plain(rows), plain(wanted)
        residual, strain = _attempt(chain, self._bounds, rows, wanted, _knots(len(rows)))
        # The last part of a move towards a singularity is up to twice as steep as the whole.
        doubtful = np.maximum(strain, 2 * _steepness(residual, wanted)) > 1
        if doubtful.any():
            residual[doubtful] = self._shrunk(chain, rows[doubtful], wanted[doubtful])
        return residual

    def _shrunk(self, chain: Chain, rows: Floats, wanted: Floats) -> Floats:
        """(H, D) for as much of each offset as can be made. It is tried in growing parts, and cut
        between the last that passes and the first that fails, so the answer never jumps."""
        sizes = np.linalg.norm(wanted.reshape(-1, 2, 3), axis=-1)
        counts = np.maximum((sizes / [_STEP_M, _STEP_RAD]).max(axis=1), 1e-9)
        shares = np.minimum(np.arange(2 + int(counts.max()))[:, None] / counts, 1)
        parts, each = (shares[..., None] * wanted).reshape(-1, 6), np.tile(rows, (len(shares), 1))
        residuals, strains = _attempt(chain, self._bounds, each, parts, np.arange(len(each)))
        count = len(rows)
        steps = residuals[count:] - residuals[:-count], parts[count:] - parts[:-count]
        strains[count:] = np.maximum(strains[count:], _steepness(*steps))

        strains, residuals = strains.reshape(shares.shape), residuals.reshape(*shares.shape, -1)
        fails, row = strains > 1, np.arange(count)
        after = np.where(fails.any(axis=0), fails.argmax(axis=0), len(shares) - 1)
        low, high = strains[after - 1, row], strains[after, row]
        share = np.divide(1 - low, high - low, out=np.ones(count), where=high > 1)[:, None]
        return (1 - share) * residuals[after - 1, row] + share * residuals[after, row]


@lru_cache(maxsize=8)
def _knots(count: int) -> Ints:
    """A few of `count` rows, the first and the last among them."""
    return np.unique(np.linspace(0, count - 1, _KNOTS).round().astype(int))


@kernel
def _attempt(
    chain: Chain, bounds: _Bounds, rows: Floats, wanted: Floats, knots: Ints
) -> tuple[Floats, Floats]:
    """The residual (H, D) for each whole offset, and its strain.

    A strain (H,) is over 1 if the tool misses its offset or passes a cap, or a joint goes too far.
    `wanted` (H, 6) is first cut back, in place, to stay inside the box.
    """
    values, count = in_chain(chain, rows), len(rows)
    start, _ = sweep(chain, values)
    for row in range(count):
        for i in range(3):
            least = min(bounds.box[0, i] - start[i, 3, row], 0.0)
            most = max(bounds.box[1, i] - start[i, 3, row], 0.0)
            wanted[row, i] = min(max(wanted[row, i], least), most)

    if len(knots) == count:
        step = _exact_steps(chain, bounds, values, wanted.T.copy(), wanted.T.copy())
    else:
        step = _interpolated_steps(chain, bounds, values, wanted, knots)
    moved = between(start, sweep(chain, values + step)[0]).T.copy()

    residual, strain, missed = np.zeros(rows.shape), np.empty(count), moved - wanted
    for row in range(count):
        (miss_m, miss_rad), (move_m, move_rad) = _sizes(missed, row), _sizes(moved, row)
        worst = max(miss_m / _SLACK_M, miss_rad / _SLACK_RAD)
        worst = max(worst, move_m / bounds.caps[0], move_rad / bounds.caps[1])
        for n, column in enumerate(chain.columns):
            residual[row, column] = step[n, row]
            if step[n, row] > 0:
                room = bounds.limits[1, column] - values[n, row]
            else:
                room = values[n, row] - bounds.limits[0, column]
            room = min(max(room - _LIMIT_MARGIN_RAD, 0.01), _MAX_JOINT_RAD)
            worst = max(worst, abs(step[n, row]) / room)
        strain[row] = worst
    return residual, strain


@kernel
def _exact_steps(
    chain: Chain, bounds: _Bounds, values: Floats, offsets: Floats, moves: Floats
) -> Floats:
    """(N, H) the joints' steps for `moves` (6, H), by the Jacobians half-way along `offsets`
    (6, H), which is exact to second order for the offsets themselves. Both are overwritten."""
    mobility, damping = np.empty(values.shape), np.full(values.shape[1], _DAMPING)
    for n, column in enumerate(chain.columns):
        mobility[n, :] = bounds.mobility[column]
    weights = _WEIGHTS.copy()
    whole = ik_step(sweep(chain, values)[1], mobility, offsets, weights, damping)
    return ik_step(sweep(chain, values + whole / 2)[1], mobility, moves, weights, damping)


@kernel
def _interpolated_steps(
    chain: Chain, bounds: _Bounds, values: Floats, wanted: Floats, knots: Ints
) -> Floats:
    """(N, H). The step for a unit move along each axis changes slowly along a chunk, so it is found
    at the knots alone."""
    count = 6 * len(knots)
    at, offsets, units = np.empty((len(values), count)), np.empty((6, count)), np.zeros((6, count))
    for each in range(count):
        units[each % 6, each] = 1.0
        for i in range(6):
            offsets[i, each] = wanted[knots[each // 6], i]
        for n in range(len(values)):
            at[n, each] = values[n, knots[each // 6]]
    inverses = _exact_steps(chain, bounds, at, offsets, units)

    step, after = np.zeros(values.shape), 0
    for row in range(len(wanted)):
        if knots[after] < row:
            after += 1
        before = max(after - 1, 0)
        share = (row - knots[before]) / max(knots[after] - knots[before], 1)
        for n in range(len(values)):
            for i in range(6):
                low, high = inverses[n, 6 * before + i], inverses[n, 6 * after + i]
                step[n, row] += (low + share * (high - low)) * wanted[row, i]
    return step


@kernel
def _steepness(change: Floats, offsets: Floats) -> Floats:
    """(H,) over 1 if the joints' change (H, D) is too large for so small an offset (H, 6)."""
    steepness = np.zeros(len(change))
    for row in range(len(change)):
        size_m, size_rad = _sizes(offsets, row)
        most_rad = max(_JOINT_RAD_PER_M * size_m + _JOINT_RAD_PER_RAD * size_rad, 1e-9)
        for column in range(change.shape[1]):
            steepness[row] = max(steepness[row], abs(change[row, column]) / most_rad)
    return steepness


@kernel
def _sizes(offsets: Floats, row: int) -> tuple[float, float]:
    """The length and the angle of one of (H, 6)."""
    length2 = angle2 = 0.0
    for i in range(3):
        length2 += offsets[row, i] ** 2
        angle2 += offsets[row, 3 + i] ** 2
    return np.sqrt(length2), np.sqrt(angle2)
