"""Saving a plot."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ragu_core.errors import InputError
from ragu_core.files import replacing


@contextmanager
def figure_in(path: Path, size_in: tuple[float, float]) -> Iterator[Any]:
    """A matplotlib figure, which is saved to `path` when the block ends."""
    from matplotlib.figure import Figure

    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"the plot must end in .png, .svg or .pdf, got {path}")
    with replacing(path) as scratch:
        yield (figure := Figure(figsize=size_in, layout="constrained"))
        figure.savefig(scratch)
