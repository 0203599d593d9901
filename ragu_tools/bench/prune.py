"""The exact top 16 of 10,000 paths by DTW, against dtaidistance computing every distance."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ragu_core.arrays import Floats, Ints
from ragu_core.retrieval.prune import dtw, nearest
from ragu_tools.bench.timing import SIZES, Benchmark, peak_mb, race

_PATHS, _POINTS, _BAND, _KEPT = 10_000, 120, 12, 16


def random_paths(count: int, seed: int = 0) -> Floats:
    """(count, 120, 3) smooth arcs between the same two ends, as warping leaves them."""
    along, rng = np.linspace(0, 1, _POINTS)[:, None], np.random.default_rng(seed)
    waves = np.sin(np.pi * along * np.arange(1, 5)) / np.arange(1, 5)
    return along * [0.3, 0.3, -0.2] + waves @ rng.normal(0, 0.08, (count, 4, 3))


def peer_nearest(paths: Floats, count: int) -> Ints:
    """Of `paths[1:]`, to `paths[0]`."""
    return np.argsort(dtw(paths[1:], paths[0], _BAND))[:count]


def our_nearest(paths: Floats, count: int) -> Ints:
    return nearest(paths[1:], paths[0], count, _BAND)


def run() -> Iterator[Benchmark]:
    for ending, times in SIZES:
        paths = random_paths(1 + times * _PATHS)
        ours, peer = partial(our_nearest, paths, _KEPT), partial(peer_nearest, paths, _KEPT)
        ours_ms, peer_ms = race(ours, peer, least=1)
        differing = int((ours() != peer()).sum())
        yield Benchmark(
            f"prune{ending}", ours_ms, "dtaidistance", peer_ms, differing, ours_mb=peak_mb(ours)
        )
