"""One table's plots, as SVG."""

import io
from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from ragu_tools.eval.suites.pairs import comparisons
from ragu_tools.eval.suites.tables import Result, grouped, pooled

_STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_LONGEST_LABEL = 44


def plot(results: Sequence[Result]) -> bytes:
    """For each column, pooled over the tasks: success under each shift, and smoothness."""
    columns = grouped(results, lambda cell: cell.column)
    shifts = list(grouped(results, lambda cell: cell.shift))
    height_in = 1.25 + len(columns) * (0.14 + 0.11 * len(shifts))
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure((10, height_in), layout="constrained")
        success, smoothness = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
        for row, members in enumerate(columns.values()):
            for shift, same in grouped(members, lambda cell: cell.shift).items():
                data, at = pooled(same), shifts.index(shift)
                if not data["episodes"]:
                    continue
                y = row + 0.8 * ((at + 0.5) / len(shifts) - 0.5)
                rate = 100 * data["successes"] / data["episodes"]
                success.barh(y, rate, 0.7 / len(shifts), color=f"C{at}", alpha=0.75, label=shift)
                success.plot(100 * np.array(data["wilson95"]), [y, y], color="0.15", linewidth=1)
        for comparison in comparisons(results):
            if gains := [this - other for this, other in comparison.motion("sparc")]:
                row = list(columns).index(comparison.column)
                smoothness.boxplot(
                    gains, positions=[row], widths=0.5, orientation="horizontal", showfliers=False
                )
        smoothness.axvline(0, color="0.6", linewidth=1)
        smoothness.set_visible(len(columns) > 1)
        success.set_yticks(range(len(columns)), [name[:_LONGEST_LABEL] for name in columns])
        success.set(xlim=(0, 100.5), ylim=(len(columns) - 0.5, -0.5))
        success.set_xlabel("success, %, with the Wilson 95% interval")
        smoothness.set_xlabel(
            "SPARC less the first method's, where both succeeded\n(smoother to the right)"
        )
        bars, names = success.get_legend_handles_labels()
        legend = dict(zip(names, bars, strict=True))
        if legend:
            figure.legend(legend.values(), legend, loc="outside upper left", ncols=8, frameon=False)
        figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return svg.getvalue()
