"""Spreading episodes over the machine's cores, or a cluster's, with a progress bar."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, ExitStack, closing
from functools import partial
from multiprocessing.util import Finalize
from typing import Any, TypeVar

from tqdm import tqdm

from ragu_core.errors import RaguError
from ragu_core.startup import ONE_THREAD, loading_for_good

T = TypeVar("T")
MakeWorker = Callable[[], AbstractContextManager[Callable[[Any], T]]]

_AHEAD_A_JOB = 64

_work: Callable[[Any], Any] | None = None


def map_seeds(
    make_worker: MakeWorker[T], seeds: Sequence[int], label: str, jobs: int | None = None
) -> list[T]:
    """One result for each seed, in order."""
    return list(spread(make_worker, seeds, label, jobs))


def spread(
    make_worker: MakeWorker[T],
    items: Sequence[Any],
    label: str,
    jobs: int | None = None,
    ray_address: str | None = None,
) -> Generator[T, None, None]:
    """Each item's result, in order, as it comes. Each process makes one worker and keeps it."""
    if not items:
        return
    if ray_address:
        from ragu_tools.eval.cluster import on_ray

        results = on_ray(partial(_run, make_worker), items, ray_address, jobs, ONE_THREAD)
    else:
        # A process takes seconds to start, which a few episodes do not repay.
        results = _here(make_worker, items, jobs or min(cores(), 1 + len(items) // 16))
    with closing(results):
        yield from tqdm(results, label, len(items), unit="episode", mininterval=1)


def cores() -> int:
    return len(os.sched_getaffinity(0))


def _here(make_worker: MakeWorker[T], items: Sequence[Any], jobs: int) -> Generator[T, None, None]:
    if jobs == 1:
        with make_worker() as work:
            yield from map(work, items)
        return
    # Spawned, since neither OpenGL nor torch survives a fork.
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _prepare_process)
    try:
        # Only so many are handed out ahead, since a million futures would take gigabytes.
        ahead: deque[Future[T]] = deque()
        for item in items:
            ahead.append(pool.submit(_run, make_worker, item))
            if len(ahead) > _AHEAD_A_JOB * jobs:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
    except BrokenProcessPool as error:
        raise RaguError("a worker was killed; if memory ran out, use fewer --jobs") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare_process() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(ONE_THREAD)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(make_worker: MakeWorker[T], item: Any) -> T:
    # Made here, not in the pool's initializer, so that its errors reach the user.
    global _work
    if _work is None:
        stack = ExitStack()
        with loading_for_good():
            _work = stack.enter_context(make_worker())
        # Unlike atexit, this runs before MuJoCo's own exit hook has shut its display.
        Finalize(None, _retire, (stack,), exitpriority=0)
    return _work(item)


def _retire(stack: ExitStack) -> None:
    global _work
    _work = None
    stack.close()
