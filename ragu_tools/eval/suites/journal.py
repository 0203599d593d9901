"""Every finished episode, one JSON object a line, so that a killed run loses none of them."""

import fcntl
import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

from pydantic import ValidationError

import ragu_tools
from ragu_core.errors import InputError
from ragu_core.files import weights_path
from ragu_core.fingerprint import fingerprint
from ragu_core.robot.description import load_robot
from ragu_core.schema import Record
from ragu_core.settings import GuidanceSettings
from ragu_tools.eval.jobs import Trial
from ragu_tools.eval.outcome import Outcome

_VERSION = 1
_CODE = ("ragu_runtime", "ragu_core", "orpa_core", "ragu_sim")
_TOOLS = ("rollout", "evaluation", "motion")


class Identity(NamedTuple):
    """What an episode's result depends on, so that it is reused only when that is the same."""

    trial: str
    """A digest of the settings."""
    build: str
    """A digest of the code, and of the files that the settings name."""


class _Line(Record):
    version: Literal[1]
    trial: str
    build: str
    seed: int
    outcome: Outcome


class Journal:
    """The episodes that a suite has finished, on disk, so that it can be resumed."""

    def __init__(self, file: BinaryIO, reuse: bool) -> None:
        """With `reuse`, an episode counts whatever build ran it."""
        self._file, self._reuse = file, reuse
        self._episodes: dict[tuple[str, int], dict[str, Outcome]] = {}
        self.damaged_lines = 0
        file.seek(0)
        text = b"\n"
        for text in file:
            try:
                self._keep(_Line.model_validate_json(text))
            except ValidationError as error:
                first = error.errors()[0]
                if first["loc"] == ("version",) and first["type"] == "literal_error":
                    raise InputError(
                        f"{file.name} has version {first['input']!r:.20}; expected {_VERSION}"
                    ) from None
                self.damaged_lines += 1
        if not text.endswith(b"\n"):
            file.write(b"\n")  # a kill cut the last line short

    def find(self, identity: Identity, seed: int) -> Outcome | None:
        builds = self._episodes.get((identity.trial, seed), {})
        latest = next(reversed(builds.values()), None) if self._reuse else None
        return builds.get(identity.build, latest)

    def is_stale(self, identity: Identity, seed: int) -> bool:
        """Whether only another build has run this episode."""
        builds = self._episodes.get((identity.trial, seed), {})
        return bool(builds) and identity.build not in builds

    def add(self, identity: Identity, seed: int, outcome: Outcome) -> None:
        line = _Line(version=1, seed=seed, outcome=outcome, **identity._asdict())
        self._keep(line)
        try:
            self._file.write(line.model_dump_json(exclude_defaults=True).encode() + b"\n")
            self._file.flush()
        except OSError as error:
            raise InputError(f"cannot write {self._file.name}: {error.strerror}") from error

    def _keep(self, line: _Line) -> None:
        self._episodes.setdefault((line.trial, line.seed), {})[line.build] = line.outcome


@contextmanager
def open_journal(path: Path, reuse: bool) -> Iterator[Journal]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("a+b")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another run is using {path.parent}; name another with -o") from None
        yield Journal(file, reuse)


def identify(trial: Trial) -> Identity:
    settings, conditions = trial
    if not settings.guidance.enabled:  # so that a grid over guidance runs its base once
        settings = settings.model_copy(update={"guidance": GuidanceSettings(enabled=False)})
    # Defaults are part of the code, so a new setting leaves the trial's digest as it was.
    chosen = [settings.model_dump(exclude_defaults=True), vars(conditions)]
    names = [settings.policy.checkpoint, settings.feedback.checkpoint]
    names += settings.retrieval.pool_names()
    files = [*_robot_files(settings.robot), *(weights_path(name) for name in names if name)]
    return Identity(
        _digest([json.dumps(chosen, sort_keys=True)]), _digest([_code(), *map(fingerprint, files)])
    )


@cache
def _robot_files(robot: str) -> tuple[Path, Path]:
    return load_robot(robot).files


@cache
def _code() -> str:
    tools = Path(ragu_tools.__file__).parent
    files = [file for name in _CODE for file in sorted((tools.parent / name).rglob("*.py"))]
    return _digest(map(fingerprint, [*files, *(tools / "eval" / f"{name}.py" for name in _TOOLS)]))


def _digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]
