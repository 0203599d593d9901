"""How arithmetic is compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable)


def kernel(function: F) -> F:
    """Free to reorder sums, and so to use vector instructions. NaN and infinity keep their meaning.

    Numba's cache misses an edit to a kernel that is called from another file; `make setup` clears
    it.
    """
    freedoms = {"contract", "reassoc", "arcp", "nsz"}
    return cast(F, njit(cache=True, fastmath=freedoms, error_model="numpy")(function))
