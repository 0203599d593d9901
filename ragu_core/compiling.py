"""How arithmetic is compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from ragu_core.arrays import Floats

F = TypeVar("F", bound=Callable)


def kernel(function: F) -> F:
    """Free to reorder sums, and so to use vector instructions. NaN and infinity keep their meaning.

    Numba's cache misses an edit to a kernel that is called from another file; `make setup` clears
    it.
    """
    freedoms = {"contract", "reassoc", "arcp", "nsz"}
    return cast(F, njit(cache=True, fastmath=freedoms, error_model="numpy")(function))


def plain(values: ArrayLike) -> Floats:
    """An argument for a kernel. One of another type or layout, or one that is read-only, would
    have the kernel compiled afresh while the arm waited."""
    array = np.ascontiguousarray(values, float)
    return array if array.flags.writeable else array.copy()
