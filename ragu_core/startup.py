"""How a process starts: quickly, and with no thread pools."""

import atexit
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}


def one_thread() -> None:
    """Unless the user says otherwise. Among several processes, pools that spin starve control."""
    for variable, count in ONE_THREAD.items():
        os.environ.setdefault(variable, count)


@contextmanager
def loading_for_good() -> Iterator[None]:
    """What is made inside lasts as long as the process, so the collector need never look at it.

    Looking costs a quarter of the time to import torch, and would later stall a tick.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.unfreeze)  # or Ruckig would report its objects as leaked
