"""A command's result, for programs and for people."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Report:
    """What a command prints, as JSON or as text, and its exit code."""

    data: dict[str, Any]
    text: str
    exit_code: int = 0


def printable(text: str) -> str:
    """Users' text with its control characters escaped, so that it cannot drive a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [list(headings), *([printable(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
