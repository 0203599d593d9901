"""The step that takes a chunk of H rows and D joints, N of them in the arm, towards its targets.

The cost is C = sum over rows of |weights (X - target)|^2, where X is the tool's pose for the
estimated clean chunk. Jacobians are with respect to that chunk in the model's units, so nothing
passes back through the network.
"""

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.compiling import kernel
from ragu_core.robot.chain import Chain, heading_of, in_chain, sweep
from ragu_core.robot.ik import ik_step
from ragu_core.robot.kinematics import YIELDING_TURN

HEADING_SLACK_RAD = 0.1
TRUST_RAD = 0.5  # no joint goes further on one linearisation
DAMPING = 1e-3  # of the mean eigenvalue of J J', for the position alone
MAX_PASSES, SETTLED_RAD = 5, 0.1

Aim = tuple[Floats, Floats, float, Floats]
"""A target for each row (H, 3), its heading (H,) or NaN, how near is near enough in metres, and
the weight on each axis (6,)."""


@kernel
def descent(chain: Chain, rows: Floats, scale: Floats, aim: Aim, gauss_newton: bool) -> Floats:
    """(H, D) to subtract from the chunk, in the model's units, to bring its joints `rows` to `aim`.

    Either the Gauss-Newton step, which otherwise leaves the tool's orientation as the policy
    chose it and keeps within the joints' limits, or C's gradient, with each row's norm capped at 1.
    """
    values, scales, total = in_chain(chain, rows), in_chain(chain, scale), np.zeros(scale.shape)
    weights, mobility, turn_weights = aim[3], scales.copy(), np.ones(len(rows))
    # A confused policy is far off, and one linear step would leave centimetres.
    for _ in range(MAX_PASSES if gauss_newton else 1):
        poses, jacobians = sweep(chain, values)
        errors = _errors(poses, *aim)
        if gauss_newton:
            _weigh_turns(jacobians, errors, turn_weights)
            step = ik_step(jacobians, mobility, errors, weights, _damping(jacobians, scales))
        else:
            step = _half_gradient(jacobians, scales, errors, weights)
        is_settled = True
        for row in range(len(rows)):
            norm2 = largest_rad = 0.0
            for n in range(len(step)):
                norm2 += step[n, row] ** 2
                largest_rad = max(largest_rad, abs(scales[n, row] * step[n, row]))
            if gauss_newton:
                share = TRUST_RAD / max(TRUST_RAD, largest_rad)
            else:
                share = 2 / max(1.0, 2 * np.sqrt(norm2))
            for n, column in enumerate(chain.columns):
                total[row, column] += share * step[n, row]
                wanted = values[n, row] - share * scales[n, row] * step[n, row]
                values[n, row] = min(max(wanted, chain.lower[n]), chain.upper[n])
                if gauss_newton and values[n, row] != wanted and mobility[n, row]:
                    # The joint stays on its limit. The others take over, and the tool may tilt.
                    total[row, column] += (wanted - values[n, row]) / scales[n, row]
                    mobility[n, row], turn_weights[row], is_settled = 0.0, YIELDING_TURN, False
            is_settled &= largest_rad < SETTLED_RAD
        if is_settled:
            break
    return total


@kernel
def _weigh_turns(jacobians: Floats, errors: Floats, turn_weights: Floats) -> None:
    """Scales each row's orientation by its weight (H,), in place."""
    for row, weight in enumerate(turn_weights):
        if weight != 1:
            for i in range(3, 6):
                errors[i, row] *= weight
                for n in range(len(jacobians)):
                    jacobians[n, i, row] *= weight


@kernel
def _errors(
    poses: Floats, targets: Floats, headings: Floats, tube_m: float, weights: Floats
) -> Floats:
    """(6, H) how far each row is outside the tube, and past the heading's slack."""
    errors = np.zeros((6, len(targets)))
    for row in range(len(targets)):
        distance2 = 0.0
        for i in range(3):
            errors[i, row] = poses[i, 3, row] - targets[row, i] if weights[i] else 0.0
            distance2 += errors[i, row] ** 2
        outside = max(1 - tube_m / max(np.sqrt(distance2), 1e-12), 0.0)
        for i in range(3):
            errors[i, row] *= outside
        if not np.isnan(headings[row]):
            turn = (heading_of(poses, row) - headings[row] + np.pi) % (2 * np.pi) - np.pi
            errors[5, row] = np.sign(turn) * max(abs(turn) - HEADING_SLACK_RAD, 0.0)
    return errors


@kernel
def _damping(jacobians: Floats, scales: Floats) -> Floats:
    """(H,) in proportion to J J', so that the step does not depend on the model's units."""
    joints, rows = scales.shape
    damping = np.full(rows, 1e-18)
    for n in range(joints):
        for i in range(3):
            for row in range(rows):
                damping[row] += DAMPING / 3 * (jacobians[n, i, row] * scales[n, row]) ** 2
    return damping


@kernel
def _half_gradient(jacobians: Floats, scales: Floats, errors: Floats, weights: Floats) -> Floats:
    """(N, H)."""
    joints, rows = scales.shape
    step = np.zeros((joints, rows))
    for n in range(joints):
        for i in range(6):
            for row in range(rows):
                pull = weights[i] ** 2 * errors[i, row]
                step[n, row] += scales[n, row] * jacobians[n, i, row] * pull
    return step
