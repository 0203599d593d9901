"""Errors whose message is meant for the user, and is shown without a traceback."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

_EXTRAS = {
    "sim": ("mujoco", "trimesh", "metaworld", "gym_aloha", "imageio", "fast_simplification"),
    "lerobot": ("lerobot",),
    "console": ("viser",),
    "ray": ("ray",),
}
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_LFS_POINTER_BYTES = 1024


class RaguError(Exception):
    """Something could not be done. The message is one line that names the cause."""

    exit_code = 1


class InputError(RaguError, ValueError):
    """A file, name or value from the user is wrong."""

    exit_code = 2


def unknown(what: str, name: str, valid: Iterable[str]) -> InputError:
    """The error for a name that is not one of `valid`, with the nearest one suggested."""
    names = list(valid)
    nearest = difflib.get_close_matches(name[:100], names, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}"
    return InputError(f"unknown {what} {name[:100]!r}; {hint}")


def not_installed(error: ModuleNotFoundError) -> RaguError:
    """The error for a package that belongs to one of ragu's extras. Any other is a real fault."""
    package = (error.name or "").partition(".")[0]
    for extra, packages in _EXTRAS.items():
        if package in packages:
            return RaguError(
                f'this needs {package}; in a clone of ragu, run pip install ".[{extra}]"'
            )
    raise error


def one_line(error: BaseException) -> str:
    """A library's error message, made fit to quote inside one of ours."""
    return " ".join(str(error).split())[:300] or type(error).__name__


def refuse_lfs_pointer(path: Path) -> None:
    """A clone made without Git LFS holds a few lines of text in place of each large file."""
    try:
        is_small = path.is_file() and path.stat().st_size < _LFS_POINTER_BYTES
        is_pointer = is_small and path.read_bytes().startswith(_LFS_POINTER)
    except OSError:
        return  # whoever reads the file reports that
    if is_pointer:
        raise InputError(f"{path} is a Git LFS pointer, not the file itself; run `git lfs pull`")


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    """Whatever a parser raises inside the block becomes one line that names the file."""
    refuse_lfs_pointer(path)
    try:
        yield path
    except RaguError:
        raise
    except KeyError as error:
        raise InputError(f"cannot read {path}: it has no {error}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"cannot read {path}: save it as UTF-8 ({error.reason})") from error
    except Exception as error:  # each format's library has errors of its own
        raise InputError(f"cannot read {path}: {one_line(error)}") from error
