"""Settings that users' files and bags may still hold under an earlier name."""

from collections.abc import Iterable, Iterator
from typing import Any

from ragu_core.errors import InputError

_MOVED = {"perception.added_error_m": "sim.added_error_m"}
# For each: the value that chose a baseline, that baseline, and the value that did not.
_BASELINES = {
    "guidance.replay": ("true", "replay", "false"),
    "guidance.towards": ("waypoint", "attract", "path"),
}


def under_present_names(settings: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """The same dotted names and values, as they are written today."""
    for name, value in settings:
        if name not in _BASELINES:
            yield _MOVED.get(name, name), value
            continue
        chooses, baseline, usual = _BASELINES[name]
        if str(value).lower() == chooses:
            yield "guidance.baseline", baseline
        elif str(value).lower() != usual:
            raise InputError(f"{name} has become guidance.baseline, which can be {baseline}")
