"""Each column of a table against its first, on the episodes that both have run.

Motion is compared only where both succeeded. A method that succeeds on the easy episodes alone
would otherwise look the smoother and the faster for it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from ragu_tools.eval.outcome import Outcome
from ragu_tools.eval.statistics import paired_difference95
from ragu_tools.eval.suites.tables import Result, grouped


@dataclass(frozen=True)
class Comparison:
    """`column` against `reference`. Each pair is one episode's outcomes, in that order."""

    column: str
    reference: str
    pairs: list[tuple[Outcome, Outcome]]

    @property
    def won(self) -> int:
        return sum(this.success and not other.success for this, other in self.pairs)

    @property
    def lost(self) -> int:
        return sum(other.success and not this.success for this, other in self.pairs)

    @property
    def both(self) -> int:
        return sum(this.success and other.success for this, other in self.pairs)

    @property
    def gain(self) -> str:
        """The difference in success, in percentage points, with its 95% interval."""
        low, high = paired_difference95(
            [this.success for this, _ in self.pairs], [other.success for _, other in self.pairs]
        )
        points = 100 * (self.won - self.lost) / len(self.pairs)
        return f"{points:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"

    def motion(self, measure: str) -> list[tuple[float, float]]:
        """A measure such as `sparc`, for each episode in which both succeeded."""
        values = [
            (getattr(this, measure), getattr(other, measure))
            for this, other in self.pairs
            if this.success and other.success
        ]
        return [pair for pair in values if None not in pair]

    def means(self, measure: str, digits: int, scale: float = 1.0) -> str:
        sides = zip(*self.motion(measure), strict=True)
        return " vs ".join(f"{scale * fmean(side):.{digits}f}" for side in sides)


def comparisons(results: Sequence[Result]) -> list[Comparison]:
    """For one table's results. A column that shares no episode with the first has none."""
    (reference, theirs), *others = (
        (column, _by_episode(members))
        for column, members in grouped(results, lambda cell: cell.column).items()
    )
    return [
        Comparison(column, reference, pairs)
        for column, ours in others
        if (pairs := [(ours[episode], theirs[episode]) for episode in ours if episode in theirs])
    ]


def _by_episode(results: Sequence[Result]) -> dict[tuple[str, str, int], Outcome]:
    return {
        (result.cell.task, result.cell.shift, seed): outcome
        for result in results
        for seed, outcome in result.episodes
    }
