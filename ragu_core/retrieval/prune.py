"""Keeping the few warped paths that are most like the pool as a whole."""

import warnings

import numpy as np

from ragu_core.arrays import Floats, Ints

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "h5py not installed")
    from tslearn.metrics import cdist_dtw

_BAND_SHARE = 0.1


def prune(paths: Floats, count: int) -> Ints:
    """The indices of the `count` paths (N, phases, P, 3) nearest the reference by DTW, in order.

    The reference is the pool's pointwise median, which no single odd demo can move.
    """
    whole = paths.reshape(len(paths), -1, 3)
    distances = cdist_dtw(
        whole,
        np.median(whole, axis=0)[None],
        global_constraint="sakoe_chiba",
        sakoe_chiba_radius=round(_BAND_SHARE * whole.shape[1]),
    )
    return np.argsort(distances[:, 0], kind="stable")[:count]
