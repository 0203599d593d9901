"""Refusing a command whose output would replace its input, or land inside it."""

import argparse
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from ragu_core.errors import InputError

_OUTPUTS = ("output", "plot")
# Only these can name a folder. Elsewhere, `franka` is a robot even beside a folder of that name.
_FOLDERS = ("source", "bag", "data", "checkpoint")


def refuse_overwriting(arguments: argparse.Namespace) -> None:
    options = dict(vars(arguments))
    outputs = [path for name in _OUTPUTS if (path := options.pop(name, None))]
    if not outputs:
        return
    places = [Path(os.path.realpath(path)) for path in outputs]
    if len(set(places)) < len(places):
        raise InputError(f"{outputs[0]} is named for two outputs; give each its own file")
    options["set"] = [dict([item.partition("=")[::2]]) for item in options.get("set", ())]
    for source in _inputs(options):
        for output, place in zip(outputs, places, strict=True):
            if place == source:
                raise InputError(f"{output} is an input of this command; write to another file")
            if source in place.parents:
                raise InputError(f"{output} lies in the input {source}; write outside that folder")


def _inputs(options: dict[str, object]) -> set[Path]:
    """What the options name, and what YAML files among those name in turn, such as a URDF."""
    found: set[Path] = set()
    waiting = list(_paths(options, "", Path()))
    while waiting:
        path = waiting.pop()
        if path in found:
            continue
        found.add(path)
        if path.suffix.lower() in (".mcap", ".db3") and path.with_name("metadata.yaml").exists():
            found.add(path.parent)
        if path.suffix.lower() in (".yaml", ".yml"):
            from ragu_core.schema import read_yaml  # slow to import, and seldom needed here

            with contextlib.suppress(InputError):  # the command itself reports that
                waiting += _paths(read_yaml(path), "", path.parent)
    return found


def _paths(value: object, key: str, folder: Path) -> Iterator[Path]:
    """Every existing path within `value`, from the working folder or from `folder`."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _paths(inner, str(name).strip().rpartition(".")[2], folder)
    elif isinstance(value, list):
        for inner in value:
            yield from _paths(inner, key, folder)
    elif isinstance(value, str | Path) and (text := str(value).strip()):
        for start in (Path(), folder):
            try:
                path = (start / Path(text).expanduser()).resolve()
                is_input = path.is_file() or (key in _FOLDERS and path.is_dir())
            except (OSError, RuntimeError, ValueError):  # most text is no path at all
                continue
            if is_input:
                yield path
