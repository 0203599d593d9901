"""What a bag must say about its run, so that it can be replayed."""

import json
from typing import Any

from ragu import msg

from ragu_core.files import weights_path
from ragu_core.fingerprint import fingerprint
from ragu_core.settings import Settings

FORMAT_VERSION = 2
# What format 1's nodes did, in the settings that have been added since.
_IN_FORMAT_1 = {
    "control.confirm": False,
    "perception.locator": "tabletop",
    "feedback.ease_s": 0.0,
    "guidance.correct_from_policy": False,
}


def describe_run(settings: Settings) -> msg.Run:
    return msg.Run(
        format_version=FORMAT_VERSION,
        settings=json.dumps(settings.flat()),
        weights=json.dumps(fingerprints(settings)),
    )


def recorded_settings(run: Any, origin: str) -> Settings:
    """The settings in a bag's Run message, of any format so far."""
    older = _IN_FORMAT_1 if run.format_version == 1 else {}
    return Settings().updated(older | json.loads(run.settings), origin)


def fingerprints(settings: Settings) -> dict[str, str]:
    """By setting, for each checkpoint, pool or file of shown objects on this disk."""
    values, found = settings.flat(), {}
    files = {
        key: [values[key]] for key in ("policy.checkpoint", "policy.space", "feedback.checkpoint")
    }
    for key, names in {**files, "retrieval.pool": settings.retrieval.pool_names()}.items():
        if paths := [weights_path(name) for name in names if name and weights_path(name).exists()]:
            found[key] = ";".join(map(fingerprint, paths))
    if (shown := settings.perception.remembered_file()).is_file():
        found["perception.remembered"] = fingerprint(shown)
    return found
