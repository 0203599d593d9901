"""What a bag must say about its run, so that it can be replayed."""

import hashlib
import json
from pathlib import Path

from ragu import msg

from ragu_core.files import weights_path
from ragu_core.settings import Settings

FORMAT_VERSION = 1
_SAMPLED_BYTES = 8 * 2**20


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
            found[key] = _fingerprint(path)
    return found


def _fingerprint(path: Path) -> str:
    """Of each file's two ends: a large policy would take many seconds to read whole."""
    digest = hashlib.sha256()
    for file in sorted(path.glob("*")) if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb") as stream:
                digest.update(stream.read(_SAMPLED_BYTES))
                stream.seek(max(file.stat().st_size - _SAMPLED_BYTES, stream.tell()))
                digest.update(stream.read())
    return digest.hexdigest()
