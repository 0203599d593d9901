"""A suite's report: one HTML file that needs no other, and runs no script."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from ragu_core.files import replacing, shipped
from ragu_tools.eval.suites.description import Suite
from ragu_tools.eval.suites.films import Film
from ragu_tools.eval.suites.pairs import comparisons
from ragu_tools.eval.suites.plots import plot
from ragu_tools.eval.suites.tables import Result, by_table, grouped, number, pooled


def write_page(
    path: Path, suite: Suite, results: Sequence[Result], films: Sequence[Film], reused: int
) -> None:
    """`reused` episodes were run by other code or weights."""
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(number=number, base64=lambda data: base64.b64encode(data).decode())
    template = environment.from_string(shipped("config", "report.html.j2").read_text("utf-8"))
    page = template.render(
        suite=suite,
        sections=[_section(part) for part in by_table(results)],
        films=films,
        reused=reused,
        run=sum(len(result.episodes) for result in results),
        planned=sum(len(result.cell.seeds) for result in results),
    )
    with replacing(path) as scratch:
        scratch.write_text(page, encoding="utf-8")


def _section(results: Sequence[Result]) -> dict[str, Any]:
    columns = grouped(results, lambda cell: cell.column)
    rows = grouped(results, lambda cell: (cell.task, cell.shift))
    shifts = grouped(results, lambda cell: ("all tasks", cell.shift))
    if len(rows) > len(shifts) > 1:
        rows |= shifts

    def across(members: Sequence[Result]) -> list[dict[str, Any]]:
        present = grouped(members, lambda cell: cell.column)
        return [pooled(present.get(column, ())) for column in columns]

    return {
        "table": results[0].cell.table,
        "results": results,
        "rows": {label: across(members) for label, members in rows.items()},
        "columns": {column: pooled(members) for column, members in columns.items()},
        "comparisons": comparisons(results),
        "plot": plot(results),
    }
