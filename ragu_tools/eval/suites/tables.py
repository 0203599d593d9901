"""A suite's results: by cell, pooled, as text and as CSV."""

import csv
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from ragu_core.files import replacing
from ragu_tools.cli.report import printable, table
from ragu_tools.eval.outcome import Outcome, summary
from ragu_tools.eval.suites.description import Cell

K = TypeVar("K", bound=Hashable)

_LABELS = ("table", "task", "shift", "method", "variant")
_MEASURES = (
    *("episodes", "successes", "rate", "wilson95_low", "wilson95_high", "held", "progress"),
    *("sparc", "path_m", "speed_m_s", "duration_s", "inference_ms", "waypoint_error_m"),
    *("mean_words", "stops"),
)


@dataclass(frozen=True, eq=False)
class Result:
    """One cell's episodes and their summary."""

    cell: Cell
    episodes: list[tuple[int, Outcome]]
    """The seeds that have been run, and their outcomes."""

    @cached_property
    def data(self) -> dict[str, Any]:
        cell = self.cell
        labels = (cell.table.title, cell.task, cell.shift, cell.method, cell.variant)
        return dict(zip(_LABELS, labels, strict=True)) | summary(self.episodes)


def grouped(results: Iterable[Result], key: Callable[[Cell], K]) -> dict[K, list[Result]]:
    groups: dict[K, list[Result]] = {}
    for result in results:
        groups.setdefault(key(result.cell), []).append(result)
    return groups


def by_table(results: Iterable[Result]) -> list[list[Result]]:
    return list(grouped(results, lambda cell: id(cell.table)).values())


def pooled(results: Iterable[Result]) -> dict[str, Any]:
    return summary([episode for result in results for episode in result.episodes])


def number(value: float | None, digits: int, scale: float = 1.0) -> str:
    return "" if value is None else f"{value * scale:.{digits}f}"


def as_text(results: Sequence[Result]) -> str:
    headings = ("task", "shift", "method", "successes", "Wilson 95%", "progress", "SPARC")
    parts = []
    for part in by_table(results):
        rows = [(r.cell.task, r.cell.shift, r.cell.column, *_figures(r.data)) for r in part]
        # No pooled SPARC: each method's successes come from other episodes.
        rows += [
            ("all", "", column, *_figures(pooled(members) | {"sparc": None}))
            for column, members in grouped(part, lambda cell: cell.column).items()
            if len(members) > 1
        ]
        parts.append(f"{printable(part[0].cell.table.title)}\n{table(headings, rows)}".strip())
    return "\n\n".join(parts)


def _figures(data: dict[str, Any]) -> tuple[str, ...]:
    return (
        f"{data['successes']}/{data['episodes']}",
        "{:.1%} to {:.1%}".format(*data["wilson95"]),
        number(data["progress"], 0),
        number(data["sparc"], 2),
    )


def write_csv(path: Path, results: Sequence[Result]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*_LABELS, *_MEASURES])
        for result in results:
            data = dict(result.data)
            data["wilson95_low"], data["wilson95_high"] = data["wilson95"]
            data["rate"] = data["successes"] / data["episodes"] if data["episodes"] else None
            measures = ("" if data[name] is None else round(data[name], 5) for name in _MEASURES)
            writer.writerow([*(_inert(data[name]) for name in _LABELS), *measures])


def _inert(text: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
