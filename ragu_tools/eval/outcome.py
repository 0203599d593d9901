"""What came of one episode, and of many."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from ragu_core.schema import Record
from ragu_tools.eval.statistics import wilson95


class Outcome(Record):
    """One simulated episode, as the simulator and ragu each saw it."""

    success: bool = False
    held: bool = False
    progress: float = 0
    """The furthest milestone, from 0 to 100."""
    duration_s: float = 0.0
    transcript: tuple[tuple[int, str], ...] = ()
    fault: str | None = None
    """Why the arm never moved, or why a step that should have been guided was not."""
    stop: str | None = None
    """Why control stopped the arm."""
    ending: str | None = None
    """The outcome with which ragu itself ended it, if it did."""
    sparc: float | None = None
    path_m: float | None = None
    speed_m_s: float | None = None
    inference_ms: float | None = None
    """The median over its chunks, guidance included. Only this differs between two runs."""
    waypoint_error_m: float | None = None


def summary(episodes: Sequence[tuple[int, Outcome]]) -> dict[str, Any]:
    """From seeds and their outcomes. Motion is averaged over the successes alone, since an arm
    that gives up early has a short, smooth path."""
    outcomes = [outcome for _, outcome in episodes]
    successes = [outcome for outcome in outcomes if outcome.success]
    held = sum(outcome.held for outcome in outcomes)
    return {
        "episodes": len(outcomes),
        "successes": len(successes),
        "wilson95": wilson95(len(successes), len(outcomes)),
        "held": held,
        "held_wilson95": wilson95(held, len(outcomes)),
        **_means(outcomes, "progress", "inference_ms", "waypoint_error_m"),
        **_means(successes, "sparc", "path_m", "speed_m_s", "duration_s"),
        "mean_words": _mean(len(outcome.transcript) for outcome in outcomes),
        "failed_seeds": [seed for seed, outcome in episodes if not outcome.success],
        "stops": sum(bool(outcome.stop) for outcome in outcomes),
        "stop_causes": Counter(_without_numbers(o.stop) for o in outcomes if o.stop),
        "endings": Counter(o.ending for o in outcomes if o.ending and not o.success),
        "faults": Counter(outcome.fault for outcome in outcomes if outcome.fault),
    }


def _without_numbers(cause: str) -> str:
    """So that stops which differ only in a measurement are counted together."""
    return re.sub(r"\b\d+\.\d+\b", "some", cause)


def _means(outcomes: Sequence[Outcome], *names: str) -> dict[str, float | None]:
    return {name: _mean(getattr(outcome, name) for outcome in outcomes) for name in names}


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
