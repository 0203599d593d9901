"""Keeping the few warped paths that are clear, within reach and nearest a reference by DTW."""

from dataclasses import replace

import numpy as np
from dtaidistance.dtw_ndim import distance_matrix_fast
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from ragu_core.arrays import Floats, Ints
from ragu_core.compiling import kernel
from ragu_core.errors import RaguError
from ragu_core.retrieval.routes import BLOCKED_M, Routes

_BAND_SHARE = 0.1
_MEDIAN_OF = 500
_FAULT_SLACK_M = 0.004


class BlockedError(RaguError):
    """No path can be followed."""


def prune(routes: Routes, count: int) -> Routes:
    """Of the paths that are clear and within reach, the `count` nearest the reference.

    Every path meets its own objects, so "clear" is judged against the best; but if even that one
    is blocked, there is none to follow. Unless the pool names a reference, it is the pointwise
    median, which no odd demo can move.
    """
    whole = routes.paths.reshape(len(routes.paths), -1, 3)
    if routes.reference is None:
        reference = np.median(whole[:: 1 + len(whole) // _MEDIAN_OF], axis=0)
    else:
        reference = whole[routes.reference]
    faults = np.zeros(len(whole)) if routes.faults_m is None else routes.faults_m
    if faults.min() >= BLOCKED_M:
        raise BlockedError(
            f"all {len(faults)} paths are blocked or out of reach; clear the way, move the "
            "objects nearer, or use a pool with higher carries"
        )
    clear = np.flatnonzero(faults <= faults.min() + _FAULT_SLACK_M)
    kept = clear[nearest(whole[clear], reference, count, round(_BAND_SHARE * whole.shape[1]))]
    return replace(routes, paths=routes.paths[kept], reference=None, faults_m=None)


def nearest(paths: Floats, reference: Floats, count: int, band: int) -> Ints:
    """The indices of exactly the `count` paths (N, P, 3) nearest `reference`, nearest first.

    Keogh's lower bound is cheap, so DTW is computed in its order, in doubling batches, only until
    the bound passes the worst distance kept.
    """
    low, high = (
        f(reference, 2 * band + 1, axis=0, mode="nearest")
        for f in (minimum_filter1d, maximum_filter1d)
    )
    bounds = _keogh(np.ascontiguousarray(paths).reshape(len(paths), -1), low.ravel(), high.ravel())
    order, worst = np.argsort(bounds, kind="stable"), np.inf
    distances: Floats = np.empty(0)
    while len(batch := order[len(distances) : 2 * max(len(distances), 2 * count)]):
        if not len(batch := batch[bounds[batch] <= worst]):
            break
        distances = np.append(distances, dtw(paths[batch], reference, band))
        worst = np.sort(distances)[:count][-1]
    return order[np.argsort(distances, kind="stable")[:count]]


def dtw(paths: Floats, reference: Floats, band: int) -> Floats:
    """(N,) each path's distance, within a Sakoe-Chiba band."""
    series, block = np.concatenate([reference[None], paths]), ((0, 1), (1, len(paths) + 1))
    return np.array(
        distance_matrix_fast(series, window=band + 1, block=block, compact=True, parallel=False)
    )


@kernel
def _keogh(paths: Floats, low: Floats, high: Floats) -> Floats:
    """(N,) how far each flattened path strays outside the reference's envelope."""
    bounds = np.empty(len(paths))
    for n in range(len(paths)):
        total = 0.0
        for i in range(len(low)):
            total += max(paths[n, i] - high[i], low[i] - paths[n, i], 0.0) ** 2
        bounds[n] = np.sqrt(total)
    return bounds
