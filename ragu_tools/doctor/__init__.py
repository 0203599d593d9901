"""The checks of `ragu doctor`."""

from typing import NamedTuple


class Finding(NamedTuple):
    subject: str
    ok: bool
    detail: str
