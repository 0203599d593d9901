"""An action chunk whose rows know their times."""

from dataclasses import dataclass

import numpy as np

from ragu_core.arrays import Floats, Ints
from ragu_core.errors import InputError

MAX_ROWS = 1000


@dataclass(frozen=True)
class Chunk:
    """The arm should be at `nominal + residual` at each stamp."""

    observed_ns: int
    """When the policy's observation was made. A chunk re-issued with a new residual keeps it."""
    stamps_ns: Ints
    """(H,) increasing."""
    nominal: Floats
    """(H, D) joint vectors from the policy."""
    residual: Floats
    """(H, D) the operator's correction."""
    paused_until_ns: int = 0
    """Until then the nominal motion stands still, and only the residual moves the arm."""

    def __post_init__(self) -> None:
        rows = len(self.stamps_ns)
        if not 1 <= rows <= MAX_ROWS or np.any(np.diff(self.stamps_ns) <= 0):
            raise InputError(f"a chunk needs 1 to {MAX_ROWS} rows, at increasing times")
        if self.nominal.shape != self.residual.shape or self.nominal.shape[:-1] != (rows,):
            raise InputError("a chunk needs one nominal and one residual row for each time")
        if not (np.isfinite(self.nominal).all() and np.isfinite(self.residual).all()):
            raise InputError("a chunk holds a value that is not finite")

    def nominal_at(self, stamp_ns: int | Ints) -> Floats:
        """(..., D) between rows by straight lines; the first or last row beyond them."""
        return self._interpolate(self.nominal, stamp_ns)

    def residual_at(self, stamp_ns: int | Ints) -> Floats:
        return self._interpolate(self.residual, stamp_ns)

    def _interpolate(self, rows: Floats, stamp_ns: int | Ints) -> Floats:
        # Relative times, since a float cannot hold today's date to the nanosecond.
        first = self.stamps_ns[0]
        place = np.interp(stamp_ns - first, self.stamps_ns - first, np.arange(len(rows)))
        before = np.asarray(place).astype(int)
        share = np.asarray(place - before)[..., None]
        return (1 - share) * rows[before] + share * rows[np.minimum(before + 1, len(rows) - 1)]
