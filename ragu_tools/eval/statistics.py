"""Intervals for success rates."""

import math
from collections.abc import Sequence

_Z = 1.959963984540054


def wilson95(successes: int, episodes: int) -> tuple[float, float]:
    """Wilson's 95% interval for a rate, as fractions."""
    centre = successes + _Z**2 / 2
    half = _Z * math.sqrt(successes * (episodes - successes) / max(episodes, 1) + _Z**2 / 4)
    low, high = ((centre + sign * half) / (episodes + _Z**2) for sign in (-1, 1))
    return (low if successes else 0.0), (high if successes < episodes else 1.0)


def paired_difference95(first: Sequence[bool], second: Sequence[bool]) -> tuple[float, float]:
    """The 95% interval for `first`'s rate less `second`'s on the same episodes, by Agresti and
    Min's method, which adds half an episode to each cell of the table."""
    wins = sum(a and not b for a, b in zip(first, second, strict=True)) + 0.5
    losses = sum(b and not a for a, b in zip(first, second, strict=True)) + 0.5
    count = len(first) + 2
    half = _Z * math.sqrt(wins + losses - (wins - losses) ** 2 / count)
    return max((wins - losses - half) / count, -1.0), min((wins - losses + half) / count, 1.0)
