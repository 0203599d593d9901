"""`ragu pool show`: what was kept, and what was skipped and why."""

import argparse
from pathlib import Path

from ragu_core.demos.named_pools import open_pool
from ragu_core.demos.pool import Pool, summarise
from ragu_tools.cli.report import Report, printable, table
from ragu_tools.pictures.pool_plot import plot, sketch


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="also draw it as PNG, SVG or PDF")


def run(arguments: argparse.Namespace) -> Report:
    pool = open_pool(arguments.file)
    if arguments.plot:
        plot(pool, arguments.plot)
    report = describe(pool)
    return Report(report.data, f"{report.text}\n\n{sketch(pool)}")


def describe(pool: Pool) -> Report:
    """The text's first line is a summary."""
    index = pool.index
    data = index.model_dump()
    for demo, waypoints in zip(data["demos"], pool.waypoints, strict=True):
        demo["waypoints"] = waypoints.round(4).tolist()
    summary = f"{len(index.demos)} {index.category} demos from {index.source}"
    kept = [
        (
            demo.episode,
            *(" ".join(f"{x:6.3f}" for x in point) for point in points),
            demo.instruction,
        )
        for demo, points in zip(index.demos, pool.waypoints, strict=True)
    ]
    tables = [table(("episode", "grasp (m)", "release (m)", "instruction"), kept)]
    if index.skipped:
        summary += f"; skipped {len(index.skipped)} episodes: {summarise(index.skipped)}"
        rows = ((entry.episode, entry.reason, entry.instruction) for entry in index.skipped)
        tables.append(table(("skipped", "why", "instruction"), rows))
    return Report(data, "\n\n".join([printable(summary), *tables]))
