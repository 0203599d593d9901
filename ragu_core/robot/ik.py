"""The weighted inverse-kinematics step, compiled, and a solver that repeats it.

Guidance, corrections, reach and tool-space policies all take this step. Control takes the same one
through `Kinematics.step`, which needs no numba. Rows are the last axis inside a kernel, so that
several share one instruction. N is the number of joints in the chain, and H the number of rows.
"""

from typing import NamedTuple

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.compiling import kernel
from ragu_core.robot.chain import Chain, between, in_chain, sweep

_MAX_STEP_M, _MAX_STEP_RAD = 0.12, 0.5


class Solver(NamedTuple):
    """How `solve` looks for joints."""

    weights: Floats
    """(6,) on the tool's position, then on its turn about each of the base's axes."""
    damping: float
    steps: int
    tolerance: float
    """It stops once every row's weighted error is smaller."""


@kernel
def ik_step(
    jacobians: Floats, mobility: Floats, errors: Floats, weights: Floats, damping: Floats
) -> Floats:
    """(N, H) the x that minimises |weights (J mobility x - errors)|^2 + damping |x|^2 in each row.

    The joints move by `mobility` (N, H) times x. `damping` is (H,). The Jacobians (N, 6, H) and
    the errors (6, H) are overwritten.
    """
    joints, rows = mobility.shape
    for n in range(joints):
        for i in range(6):
            for row in range(rows):
                jacobians[n, i, row] *= weights[i] * mobility[n, row]
    gram = np.zeros((6, 6, rows))
    for a in range(6):
        for row in range(rows):
            errors[a, row] *= weights[a]
            gram[a, a, row] = damping[row]
        for b in range(a + 1):
            for n in range(joints):
                for row in range(rows):
                    gram[a, b, row] += jacobians[n, a, row] * jacobians[n, b, row]
    _eliminate(gram, errors)
    step = np.zeros((joints, rows))
    for n in range(joints):
        for i in range(6):
            for row in range(rows):
                step[n, row] += jacobians[n, i, row] * errors[i, row]
    return step


@kernel
def solve(chain: Chain, solver: Solver, rows: Floats, goals: Floats) -> tuple[Floats, Floats]:
    """From each joint vector (H, D) towards its goal pose (3, 4, H), within the joints' limits.

    Returns the joint vectors, and the translation and turn (6, H) that each still lacks.
    """
    values, damping = in_chain(chain, rows), np.full(len(rows), solver.damping)
    free = np.ones(values.shape)
    for taken in range(solver.steps):
        poses, jacobians = sweep(chain, values)
        lacking = between(poses, goals)
        errors, worst = _shortened(lacking, solver.weights)
        if worst < solver.tolerance or taken == solver.steps - 1:
            break
        step = ik_step(jacobians, free, errors, solver.weights, damping)
        for n in range(len(values)):
            for row in range(len(rows)):
                wanted = values[n, row] + step[n, row]
                values[n, row] = min(max(wanted, chain.lower[n]), chain.upper[n])
                # A joint that has met its limit sits out the next step.
                free[n, row] = values[n, row] == wanted
    solved = rows.copy()
    for n, column in enumerate(chain.columns):
        for row in range(len(rows)):
            solved[row, column] = values[n, row]
    return solved, lacking


@kernel
def _shortened(errors: Floats, weights: Floats) -> tuple[Floats, float]:
    """The errors (6, H), cut to what one linear step can do, and the largest weighted one."""
    shortened, worst = np.empty(errors.shape), 0.0
    for row in range(errors.shape[1]):
        weighted2 = 0.0
        for first, longest in ((0, _MAX_STEP_M), (3, _MAX_STEP_RAD)):
            size2 = 0.0
            for i in range(first, first + 3):
                size2 += errors[i, row] ** 2
                weighted2 += (weights[i] * errors[i, row]) ** 2
            for i in range(first, first + 3):
                shortened[i, row] = errors[i, row] * longest / max(np.sqrt(size2), longest)
        worst = max(worst, np.sqrt(weighted2))
    return shortened, worst


@kernel
def _eliminate(gram: Floats, vectors: Floats) -> None:
    """Solves in place, given the lower triangle of each (6, 6) matrix. Such a matrix needs no
    pivots, and at this size LAPACK costs thirty times more."""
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
