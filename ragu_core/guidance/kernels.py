"""The arithmetic of guidance, compiled. K candidates, H rows, D joints, P points on a path.

The cost is C = sum over rows of |X - target|^2, where X is the tool's position for the estimated
clean chunk. Jacobians are with respect to that chunk in the model's units, so nothing passes
back through the network.
"""

import numpy as np
from numba import njit

from ragu_core.arrays import Floats

DAMPING = 1e-3  # of the mean eigenvalue of J J'


@njit(cache=True)
def match(paths: Floats, tool: Floats, step_m: float, rows: int) -> Floats:
    """(K, H, 3) a target for each row: from each path's (K, P, 3) point nearest the tool, onwards
    by `step_m` of arc a row, and no further than its end."""
    targets = np.empty((len(paths), rows, 3))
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
        for row in range(rows):
            into_m += step_m
            while segment < segments - 1 and into_m > lengths[segment]:
                into_m -= lengths[segment]
                segment += 1
            share = min(into_m / lengths[segment], 1.0)
            for i in range(3):
                targets[k, row, i] = (1 - share) * path[segment, i] + share * path[segment + 1, i]
    return targets


@njit(cache=True)
def gradient_norms(positions: Floats, jacobians: Floats, scale: Floats, targets: Floats) -> Floats:
    """(K,) the size of C's gradient for each candidate. One Jacobian serves them all."""
    norms2 = np.zeros(len(targets))
    for row in range(len(positions)):
        a, b, c, d, e, f = _gram(jacobians[row], scale[row])
        for k in range(len(targets)):
            x = positions[row, 0] - targets[k, row, 0]
            y = positions[row, 1] - targets[k, row, 1]
            z = positions[row, 2] - targets[k, row, 2]
            norms2[k] += a * x * x + d * y * y + f * z * z + 2 * (b * x * y + c * x * z + e * y * z)
    return 2 * np.sqrt(norms2)


@njit(cache=True)
def descent(
    positions: Floats,
    jacobians: Floats,
    scale: Floats,
    targets: Floats,
    tube_m: float,
    gauss_newton: bool,
) -> Floats:
    """(H, D) to subtract from the chunk to bring each row within `tube_m` of its target (H, 3).

    Either the Gauss-Newton step, which gets there in one, or C's gradient, with each row's norm
    capped at 1.
    """
    step = np.zeros(scale.shape)
    for row in range(len(positions)):
        x = positions[row, 0] - targets[row, 0]
        y = positions[row, 1] - targets[row, 1]
        z = positions[row, 2] - targets[row, 2]
        distance = np.sqrt(x * x + y * y + z * z)
        if distance <= tube_m:
            continue
        factor = 1 - tube_m / distance
        a, b, c, d, e, f = _gram(jacobians[row], scale[row])
        if gauss_newton:
            damping = DAMPING * (a + d + f) / 3 + 1e-18
            a, d, f = a + damping, d + damping, f + damping
            # The inverse of a symmetric 3x3 matrix, by cofactors.
            ca, cb, cc = d * f - e * e, c * e - b * f, b * e - c * d
            cd, ce, cf = a * f - c * c, b * c - a * e, a * d - b * b
            factor /= a * ca + b * cb + c * cc
            x, y, z = ca * x + cb * y + cc * z, cb * x + cd * y + ce * z, cc * x + ce * y + cf * z
        else:
            norm2 = a * x * x + d * y * y + f * z * z + 2 * (b * x * y + c * x * z + e * y * z)
            factor *= 2 / max(1.0, 2 * factor * np.sqrt(norm2))
        jx, jy, jz = jacobians[row]
        for j in range(scale.shape[1]):
            step[row, j] = factor * scale[row, j] * (jx[j] * x + jy[j] * y + jz[j] * z)
    return step


@njit(cache=True)
def _gram(jacobian: Floats, scale: Floats) -> tuple[float, float, float, float, float, float]:
    """The upper triangle of J J', by rows, with J in the model's units."""
    a = b = c = d = e = f = 0.0
    for j in range(len(scale)):
        x, y, z = jacobian[0, j] * scale[j], jacobian[1, j] * scale[j], jacobian[2, j] * scale[j]
        a, b, c, d, e, f = a + x * x, b + x * y, c + x * z, d + y * y, e + y * z, f + z * z
    return a, b, c, d, e, f
