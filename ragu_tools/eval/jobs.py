"""The work that `ragu eval` hands to a process."""

from dataclasses import dataclass

from ragu_core.settings import Settings
from ragu_nodes import preflight


@dataclass(frozen=True)
class Conditions:
    """What a live run leaves to the computer and the operator, and an evaluation fixes."""

    delay_ms: int = 50
    feedback: str = "honest"
    wrong_words: int = 0
    """In percent."""


Trial = tuple[Settings, Conditions]


@dataclass(frozen=True)
class Job:
    """One episode of one scene, met by each trial in turn."""

    trials: tuple[Trial, ...]
    seed: int


def prepare(settings: Settings) -> None:
    """Find mistakes, and generate the pool, once rather than in every process."""
    preflight.check(settings)
