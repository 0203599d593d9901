"""Where ragu's own files are, and how it writes a file without ever leaving half of one."""

import errno
import glob
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ragu_core.errors import InputError, RaguError, unknown

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_PROBE_BYTES = 2**20


class NoRoomError(RaguError):
    """The disk is full, or a quota or a limit on a file's size has been reached."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"cannot write {self.path}: {self.cause}; make room, or write elsewhere"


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
def replacing(path: Path, room_bytes: int = 0) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block succeeds.

    An unwritable `path`, or a disk without `room_bytes` to spare, fails on entry, before any long
    work inside the block. The block may put a folder in the scratch file's place.
    """
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    prefix = f".{path.stem}.ragu-"
    scratch = path.with_name(f"{prefix}{os.getpid()}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(path.parent, prefix)
        scratch.touch()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    try:
        if room_bytes and (cause := _lack_of_room(path.parent, room_bytes)):
            raise NoRoomError(path, cause)
        yield scratch
        scratch.replace(path)
    except NoRoomError as error:  # the block may have named the scratch file
        raise NoRoomError(path, error.cause) from error
    except RaguError:
        raise
    except Exception as error:
        # Some libraries wrap a failed write, and some ignore it and fail later, so we also probe.
        quoted = (text for text in map(os.strerror, NO_ROOM) if text in str(error))
        if cause := next(quoted, None) or _lack_of_room(path.parent, _PROBE_BYTES):
            raise NoRoomError(path, cause) from error
        raise
    finally:
        _remove(scratch)


def _lack_of_room(folder: Path, size_bytes: int) -> str | None:
    """Why a file of that size does not fit in the folder, or None if it does."""
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(size_bytes))
    except OSError as error:
        if error.errno in NO_ROOM:
            return error.strerror
    return None


def _remove_abandoned(folder: Path, prefix: str) -> None:
    """A process that was killed outright could not remove its own scratch file."""
    for scratch in folder.glob(f"{glob.escape(prefix)}*"):
        process = scratch.name.removeprefix(prefix).partition(".")[0]
        if process.isdecimal() and not Path("/proc", process).exists():
            _remove(scratch)


def _remove(scratch: Path) -> None:
    if scratch.is_dir():
        shutil.rmtree(scratch)
    scratch.unlink(missing_ok=True)
