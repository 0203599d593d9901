"""The checks of `ragu doctor`."""

from collections.abc import Mapping
from typing import NamedTuple

from ragu_core.arrays import Floats, Pixels


class Finding(NamedTuple):
    """One row of doctor's table."""

    subject: str
    ok: bool
    detail: str


class Sensed(NamedTuple):
    """What the live robot last sent. `joints` is None unless every joint was heard."""

    joints: Floats | None
    images: Mapping[str, Pixels]
