"""Starting a process quickly."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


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
