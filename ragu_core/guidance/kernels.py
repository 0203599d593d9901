"""The arithmetic of guidance, compiled. K candidates, H rows, D joints, P points on a path.

The cost is C = sum over rows of |X - target|^2, where X is the tool's position for the estimated
clean chunk. Jacobians are with respect to that chunk in the model's units, so nothing passes
back through the network.
"""

import numpy as np
from numba import njit

from ragu_core.arrays import Floats
from ragu_core.robot.chain import ToolPath

HEADING_SLACK_RAD = 0.1
TRUST_RAD = 0.5  # no joint goes further on one linearisation
DAMPING = 1e-3  # of the mean eigenvalue of J J', for the position alone


@njit(cache=True)
def match(paths: Floats, tool: Floats, ahead_m: Floats) -> Floats:
    """(K, H, 3) a target for each row: the point `ahead_m` (H,) of arc on from where each path
    (K, P, 3) is nearest the tool, and no further than its end."""
    targets = np.empty((len(paths), len(ahead_m), 3))
    segments = paths.shape[1] - 1
    lengths = np.empty(segments)
    for k, path in enumerate(paths):
        best, segment, into_m = np.inf, 0, 0.0
        for p in range(segments):
            length2 = along = away2 = 0.0
            for i in range(3):
                edge, offset = path[p + 1, i] - path[p, i], tool[i] - path[p, i]
                length2, along, away2 = length2 + edge**2, along + edge * offset, away2 + offset**2
            lengths[p] = max(np.sqrt(length2), 1e-9)
            share = min(max(along / lengths[p] ** 2, 0.0), 1.0)
            distance2 = away2 - 2 * share * along + share**2 * length2
            if distance2 < best:
                best, segment, into_m = distance2, p, share * lengths[p]
        for row in range(len(ahead_m)):
            into_m += ahead_m[row] - (ahead_m[row - 1] if row else 0.0)
            while segment < segments - 1 and into_m > lengths[segment]:
                into_m -= lengths[segment]
                segment += 1
            share = min(into_m / lengths[segment], 1.0)
            for i in range(3):
                targets[k, row, i] = (1 - share) * path[segment, i] + share * path[segment + 1, i]
    return targets


@njit(cache=True)
def gradient_norms(tool: ToolPath, scale: Floats, targets: Floats) -> Floats:
    """(K,) the size of C's gradient for each candidate. One Jacobian serves them all."""
    positions, _, jacobians = tool
    norms2, gram = np.zeros(len(targets)), np.empty((3, 3))
    for row in range(len(positions)):
        _gram(jacobians[row], scale[row], gram)
        for k in range(len(targets)):
            x = positions[row, 0] - targets[k, row, 0]
            y = positions[row, 1] - targets[k, row, 1]
            z = positions[row, 2] - targets[k, row, 2]
            norms2[k] += gram[0, 0] * x * x + gram[1, 1] * y * y + gram[2, 2] * z * z
            norms2[k] += 2 * (gram[1, 0] * x * y + gram[2, 0] * x * z + gram[2, 1] * y * z)
    return 2 * np.sqrt(np.abs(norms2))


@njit(cache=True)
def descent(
    tool: ToolPath,
    scale: Floats,
    targets: Floats,
    headings: Floats,
    tube_m: float,
    gauss_newton: bool,
) -> Floats:
    """(H, D) to subtract from the chunk to bring each row within `tube_m` of its target (H, 3),
    and near its heading (H,) where that is not NaN.

    Either the Gauss-Newton step, which otherwise leaves the tool's
    orientation as the policy chose it, or C's gradient, with each row's norm capped at 1.
    """
    positions, _, jacobians = tool
    step, error, gram = np.zeros(scale.shape), np.empty(6), np.empty((6, 6))
    for row in range(len(positions)):
        for i in range(3):
            error[i], error[3 + i] = positions[row, i] - targets[row, i], 0.0
        distance = np.sqrt(error[0] ** 2 + error[1] ** 2 + error[2] ** 2)
        error *= max(1 - tube_m / max(distance, 1e-12), 0.0)
        turn = (tool.headings[row] - headings[row] + np.pi) % (2 * np.pi) - np.pi
        if abs(turn) > HEADING_SLACK_RAD:
            error[5] = turn - np.sign(turn) * HEADING_SLACK_RAD
        elif distance <= tube_m:
            continue
        if gauss_newton:
            _gram(jacobians[row], scale[row], gram)
            _solve_damped(gram, error)
        norm2 = largest_rad = 0.0
        for j in range(scale.shape[1]):
            for i in range(6):
                step[row, j] += scale[row, j] * jacobians[row, i, j] * error[i]
            norm2 += step[row, j] ** 2
            largest_rad = max(largest_rad, abs(scale[row, j] * step[row, j]))
        if gauss_newton:
            step[row] *= TRUST_RAD / max(TRUST_RAD, largest_rad)
        else:
            step[row] *= 2 / max(1.0, 2 * np.sqrt(norm2))
    return step


@njit(cache=True)
def _gram(jacobian: Floats, scale: Floats, gram: Floats) -> None:
    """Fill the lower triangle of `gram` from J J', with J in the model's units."""
    for a in range(len(gram)):
        for b in range(a + 1):
            total = 0.0
            for j in range(len(scale)):
                total += jacobian[a, j] * jacobian[b, j] * scale[j] ** 2
            gram[a, b] = total


@njit(cache=True)
def _solve_damped(gram: Floats, vector: Floats) -> None:
    """Solve in place by Cholesky's method. At this size, a LAPACK call costs ten times more."""
    size = len(vector)
    damping = DAMPING * (gram[0, 0] + gram[1, 1] + gram[2, 2]) / 3 + 1e-18
    for a in range(size):
        gram[a, a] += damping
        for b in range(a + 1):
            for c in range(b):
                gram[a, b] -= gram[a, c] * gram[b, c]
            gram[a, b] = np.sqrt(gram[a, a]) if a == b else gram[a, b] / gram[b, b]
        for b in range(a):
            vector[a] -= gram[a, b] * vector[b]
        vector[a] /= gram[a, a]
    for a in range(size - 1, -1, -1):
        for b in range(a + 1, size):
            vector[a] -= gram[b, a] * vector[b]
        vector[a] /= gram[a, a]
