"""Matching a chunk of H rows to K candidate paths of P points, and finding the easiest."""

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.compiling import kernel
from ragu_core.robot.chain import ToolPath


@kernel
def match(paths: Floats, tool: Floats, ahead_m: Floats) -> Floats:
    """(K, H, 3) a target for each row: the point `ahead_m` (H,) of arc on from where each path
    (K, P, 3) is nearest the tool, and no further than its end."""
    targets, last = np.empty((len(paths), len(ahead_m), 3)), paths.shape[1] - 2
    lengths, shares, distances2 = np.empty(last + 1), np.empty(last + 1), np.empty(last + 1)
    for k in range(len(paths)):
        for p in range(last + 1):
            length2 = along = away2 = 0.0
            for i in range(3):
                edge, offset = paths[k, p + 1, i] - paths[k, p, i], tool[i] - paths[k, p, i]
                length2, along, away2 = length2 + edge**2, along + edge * offset, away2 + offset**2
            lengths[p] = np.sqrt(max(length2, 1e-18))
            shares[p] = share = min(max(along / max(length2, 1e-18), 0.0), 1.0)
            distances2[p] = away2 - 2 * share * along + share**2 * length2
        p = 0
        for other in range(last + 1):
            p = other if distances2[other] < distances2[p] else p
        passed_m = -shares[p] * lengths[p]
        for row in range(len(ahead_m)):
            while p < last and ahead_m[row] - passed_m > lengths[p]:
                passed_m += lengths[p]
                p += 1
            share = min((ahead_m[row] - passed_m) / lengths[p], 1.0)
            for i in range(3):
                targets[k, row, i] = (1 - share) * paths[k, p, i] + share * paths[k, p + 1, i]
    return targets


@kernel
def gradient_norms(tool: ToolPath, scale: Floats, targets: Floats) -> Floats:
    """(K,) the size of the gradient of the squared distance to each candidate's targets, in the
    model's units. One Jacobian serves them all."""
    positions, _, jacobians = tool
    size = positions.size
    # Over all the rows' coordinates in a line, J J' is a matrix with three bands.
    bands, errors, norms = np.zeros((3, size)), np.zeros(size + 2), np.empty(len(targets))
    for row, a in np.ndindex(positions.shape):
        for b in range(a, 3):
            for j in range(scale.shape[1]):
                product = jacobians[row, a, j] * jacobians[row, b, j] * scale[row, j] ** 2
                bands[b - a, 3 * row + a] += product if a == b else 2 * product
    at, wanted = positions.ravel(), targets.reshape(-1, size)
    for k in range(len(targets)):
        for m in range(size):
            errors[m] = at[m] - wanted[k, m]
        norm2 = 0.0
        for m in range(size):
            beside = bands[1, m] * errors[m + 1] + bands[2, m] * errors[m + 2]
            norm2 += errors[m] * (bands[0, m] * errors[m] + beside)
        norms[k] = 2 * np.sqrt(abs(norm2))
    return norms
