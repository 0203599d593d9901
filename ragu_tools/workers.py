"""Spreading episodes over the machine's cores, with a progress bar."""

import atexit
import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")
Worker = AbstractContextManager[Callable[[int], T]]

_work: Callable[[int], Any] | None = None


def map_seeds(
    make_worker: Callable[[], Worker[T]], seeds: Sequence[int], label: str, jobs: int | None = None
) -> list[T]:
    """One result for each seed, in order. Each process makes one worker and keeps it."""
    # A process takes seconds to start, which a few episodes do not repay.
    jobs = jobs or min(len(os.sched_getaffinity(0)), 1 + len(seeds) // 16)
    bar = {"total": len(seeds), "desc": label, "unit": "episode", "mininterval": 1}
    if jobs == 1:
        with make_worker() as work:
            return [work(seed) for seed in tqdm(seeds, **bar)]
    # Spawned, since neither OpenGL nor torch survives a fork.
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _prepare_process)
    try:
        return list(tqdm(pool.map(_run, [make_worker] * len(seeds), seeds), **bar))
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare_process() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")


def _run(make_worker: Callable[[], Worker[T]], seed: int) -> T:
    # Made here, not in the pool's initializer, so that its errors reach the user.
    global _work
    if _work is None:
        stack = ExitStack()
        _work = stack.enter_context(make_worker())
        atexit.register(stack.close)
    return _work(seed)
