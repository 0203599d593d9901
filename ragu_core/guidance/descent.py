"""The step that takes a chunk of H rows and D joints, N of them in the arm, towards its targets.

The cost is C = sum over rows of |X - target|^2, where X is the tool's position for the estimated
clean chunk. Jacobians are with respect to that chunk in the model's units, so nothing passes
back through the network. Rows are the last axis inside, so that several share one instruction.
"""

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.compiling import kernel
from ragu_core.robot.chain import Chain, heading_of, in_chain, sweep

HEADING_SLACK_RAD = 0.1
TRUST_RAD = 0.5  # no joint goes further on one linearisation
DAMPING = 1e-3  # of the mean eigenvalue of J J', for the position alone
MAX_PASSES, SETTLED_RAD = 5, 0.1

Aim = tuple[Floats, Floats, float]
"""A target for each row (H, 3), its heading (H,) or NaN, and how near is near enough, in metres."""


@kernel
def descent(chain: Chain, rows: Floats, scale: Floats, aim: Aim, gauss_newton: bool) -> Floats:
    """(H, D) to subtract from the chunk, which is `rows` in joint space, to bring it to `aim`.

    Either the Gauss-Newton step, which otherwise leaves the tool's orientation as the policy
    chose it, or C's gradient, with each row's norm capped at 1.
    """
    values, scales, total = in_chain(chain, rows), in_chain(chain, scale), np.zeros(scale.shape)
    # A confused policy is far off, and one linear step would leave centimetres.
    for _ in range(MAX_PASSES if gauss_newton else 1):
        poses, jacobians = sweep(chain, values)
        step = _step(jacobians, scales, _errors(poses, *aim), gauss_newton)
        furthest_rad = 0.0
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
                values[n, row] -= share * scales[n, row] * step[n, row]
            furthest_rad = max(furthest_rad, largest_rad)
        if furthest_rad < SETTLED_RAD:
            break
    return total


@kernel
def _errors(poses: Floats, targets: Floats, headings: Floats, tube_m: float) -> Floats:
    """(6, H) how far each row is outside the tube, and past the heading's slack."""
    errors = np.zeros((6, len(targets)))
    for row in range(len(targets)):
        distance2 = 0.0
        for i in range(3):
            errors[i, row] = poses[i, 3, row] - targets[row, i]
            distance2 += errors[i, row] ** 2
        outside = max(1 - tube_m / max(np.sqrt(distance2), 1e-12), 0.0)
        for i in range(3):
            errors[i, row] *= outside
        if not np.isnan(headings[row]):
            turn = (heading_of(poses, row) - headings[row] + np.pi) % (2 * np.pi) - np.pi
            errors[5, row] = np.sign(turn) * max(abs(turn) - HEADING_SLACK_RAD, 0.0)
    return errors


@kernel
def _step(jacobians: Floats, scales: Floats, errors: Floats, gauss_newton: bool) -> Floats:
    """(N, H) J' e, or J' (J J')^-1 e. It overwrites the Jacobians and the errors."""
    joints, rows = scales.shape
    for n in range(joints):
        for i in range(6):
            for row in range(rows):
                jacobians[n, i, row] *= scales[n, row]
    if gauss_newton:
        _solve(_damped_gram(jacobians), errors)
    step = np.zeros((joints, rows))
    for n in range(joints):
        for i in range(6):
            for row in range(rows):
                step[n, row] += jacobians[n, i, row] * errors[i, row]
    return step


@kernel
def _damped_gram(jacobians: Floats) -> Floats:
    """(6, 6, H) the lower triangle of J J'."""
    joints, _, rows = jacobians.shape
    gram = np.zeros((6, 6, rows))
    for a in range(6):
        for b in range(a + 1):
            for n in range(joints):
                for row in range(rows):
                    gram[a, b, row] += jacobians[n, a, row] * jacobians[n, b, row]
    for row in range(rows):
        damping = DAMPING * (gram[0, 0, row] + gram[1, 1, row] + gram[2, 2, row]) / 3 + 1e-18
        for a in range(6):
            gram[a, a, row] += damping
    return gram


@kernel
def _solve(gram: Floats, vectors: Floats) -> None:
    """In place, by elimination, which needs no pivots on such a matrix. At this size, LAPACK
    costs thirty times more."""
    size, rows = vectors.shape
    for a in range(size):
        for row in range(rows):
            gram[a, a, row] = 1 / gram[a, a, row]
        for b in range(a + 1, size):
            for row in range(rows):
                gram[a, b, row] = gram[b, a, row] * gram[a, a, row]
            for row in range(rows):
                vectors[b, row] -= gram[a, b, row] * vectors[a, row]
            for c in range(b, size):
                for row in range(rows):
                    gram[c, b, row] -= gram[a, b, row] * gram[c, a, row]
    for a in range(size - 1, -1, -1):
        for row in range(rows):
            vectors[a, row] *= gram[a, a, row]
        for b in range(a + 1, size):
            for row in range(rows):
                vectors[a, row] -= gram[a, b, row] * vectors[b, row]
