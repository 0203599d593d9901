"""What a bag must say about its run, so that it can be replayed."""

import json

from ragu import msg

from ragu_core.files import weights_path
from ragu_core.fingerprint import fingerprint
from ragu_core.settings import Settings

FORMAT_VERSION = 1


def describe_run(settings: Settings) -> msg.Run:
    return msg.Run(
        format_version=FORMAT_VERSION,
        settings=json.dumps(settings.flat()),
        weights=json.dumps(fingerprints(settings)),
    )


def fingerprints(settings: Settings) -> dict[str, str]:
    """By setting, for each checkpoint or pool on this disk."""
    values, found = settings.flat(), {}
    for key in ("policy.checkpoint", "feedback.checkpoint", "retrieval.pool"):
        if values[key] and (path := weights_path(values[key])).exists():
            found[key] = fingerprint(path)
    return found
