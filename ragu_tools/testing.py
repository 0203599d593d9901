"""For users' own test suites: a bag as a regression test."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ragu_core.errors import InputError
from ragu_tools.replay.replaying import replay
from ragu_tools.replay.result import TOLERANCE_RAD


def assert_replays(
    bag: str | Path, settings: Mapping[str, Any] = {}, tolerance_rad: float = TOLERANCE_RAD
) -> None:
    """Fail unless the stack, with any `settings` changed, still makes the bag's commands."""
    __tracebackhide__ = True
    result = replay(Path(bag), settings)
    if not result.is_ours:
        raise InputError(f"{bag} was not recorded by ragu, so it has no commands to compare with")
    if divergence := result.divergence(tolerance_rad):
        raise AssertionError("\n".join([f"{bag}: {divergence}", *result.notes]))
    if not result.commanded:
        raise AssertionError(f"{bag} holds no command, so it would test nothing")
