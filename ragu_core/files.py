"""Where ragu's own files are, and how it writes a file without ever leaving half of one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ragu_core.errors import InputError, RaguError, unknown


def shipped(*parts: str) -> Path:
    """A path under config/ or urdf/, in a checkout, a colcon install or an installed wheel."""
    package = Path(__file__).resolve().parent
    for root in (package.parent, *(prefix / "share" / "ragu" for prefix in package.parents)):
        if (root / "config" / "robots").is_dir():
            return root.joinpath(*parts)
    raise RaguError(f"ragu's config folder is not installed near {package}; install ragu again")


def weights_path(name: str) -> Path:
    """A user's path, or `bundled:NAME` for one in config/weights."""
    if not name.startswith("bundled:"):
        return Path(name).expanduser()
    known = {
        f"bundled:{path.stem}": path for path in sorted(shipped("config", "weights").iterdir())
    }
    if name not in known:
        raise unknown("weights", name, known)
    return known[name]


def state_folder() -> Path:
    """The folder for what the user has asked ragu to remember."""
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "ragu"


def cache_folder() -> Path:
    """The folder for files that ragu can make again."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ragu"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block succeeds.

    An unwritable `path` fails on entry, before any long work inside the block.
    """
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    scratch = path.with_name(f".{path.stem}.{os.getpid()}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    try:
        yield scratch
        scratch.replace(path)
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch)
        scratch.unlink(missing_ok=True)
