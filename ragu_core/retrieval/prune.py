"""Keeping the few warped paths that are most like the pool as a whole."""

import warnings
from dataclasses import replace

import numpy as np

from ragu_core.retrieval.routes import Routes

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "h5py not installed")
    from tslearn.metrics import cdist_dtw

_BAND_SHARE = 0.1


def prune(routes: Routes, count: int) -> Routes:
    """The `count` paths nearest the reference by DTW, in order.

    The reference is the pool's pointwise median, which no single odd demo can move.
    """
    whole = routes.paths.reshape(len(routes.paths), -1, 3)
    distances = cdist_dtw(
        whole,
        np.median(whole, axis=0)[None],
        global_constraint="sakoe_chiba",
        sakoe_chiba_radius=round(_BAND_SHARE * whole.shape[1]),
    )
    return replace(routes, paths=routes.paths[np.argsort(distances[:, 0], kind="stable")[:count]])
