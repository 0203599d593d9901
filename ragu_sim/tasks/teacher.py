"""What training a flow policy asks of an expert: an answer for any state."""

from typing import Protocol

import numpy as np

from ragu_core.arrays import Floats


class Teacher(Protocol):
    """An expert that can say what to do from any state, and so can label training frames."""

    def chunk(self, rows: int) -> Floats:
        """(rows, D) joint vectors, one a tick, from the present state."""

    def hints(self) -> Floats:
        """(any,) what it is aiming at, of order one: an extra target for training."""

    def is_close(self) -> bool:
        """Whether the wrist cameras alone should be enough from here."""

    def push(self, rng: np.random.Generator) -> Floats:
        """(D,) a random joint offset to recover from."""
