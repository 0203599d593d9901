"""A pool drawn from above and from the side, in the terminal or as a picture."""

from pathlib import Path

import numpy as np

from ragu_core.arrays import Floats
from ragu_core.demos.pool import Pool
from ragu_tools.pictures.figures import figure_in

_VIEWS = {"from above": (0, 1), "from the side": (0, 2)}
_COLUMNS, _ROWS = 44, 14
_MOST_DRAWN = 300


def sketch(pool: Pool) -> str:
    """Dots for the paths, 1 for each first waypoint and 2 for each second."""
    panels = [
        [title.center(_COLUMNS), *_panel(pool.paths[..., axes])] for title, axes in _VIEWS.items()
    ]
    return "\n".join(" | ".join(parts).rstrip() for parts in zip(*panels, strict=True))


def _panel(paths: Floats) -> list[str]:
    low, size = paths.min(axis=(0, 1, 2)), np.ptp(paths, axis=(0, 1, 2))
    cells = ((paths - low) / np.maximum(size, 1e-9) * [_COLUMNS - 1, _ROWS - 1]).round().astype(int)
    grid = np.full((_ROWS, _COLUMNS), " ")
    for mark, where in ((".", cells), ("1", cells[:, 0, -1]), ("2", cells[:, 1, -1])):
        grid[where[..., 1], where[..., 0]] = mark
    return ["".join(row) for row in grid[::-1]]


def plot(pool: Pool, path: Path) -> None:
    paths = pool.paths[:_MOST_DRAWN]
    with figure_in(path, (11, 5)) as figure:
        for axes, (title, (across, up)) in zip(figure.subplots(1, 2), _VIEWS.items(), strict=True):
            for phase, (name, colour) in enumerate(
                (("reach", "tab:blue"), ("carry", "tab:orange"))
            ):
                x, y = paths[:, phase, :, across].T, paths[:, phase, :, up].T
                axes.plot(x, y, color=colour, alpha=0.4, linewidth=0.8)
                axes.scatter(x[-1], y[-1], s=14, color=colour, zorder=3, label=f"end of the {name}")
            axes.set(title=title, xlabel="x (m)", ylabel=f"{'xyz'[up]} (m)", aspect="equal")
        axes.legend()
        figure.suptitle(
            f"{len(pool.paths)} {pool.index.category} demos, {pool.index.source}", parse_math=False
        )
