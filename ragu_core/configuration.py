"""Putting a run's settings together. Each layer overrides the one before:
the defaults, the method's file, the user's file, single settings."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ragu_core.errors import unknown
from ragu_core.files import shipped
from ragu_core.schema import read_yaml
from ragu_core.settings import Settings

Layer = tuple[Mapping[str, Any], str]
"""Settings, nested or dotted, and where they were written."""


def configure(
    changes: Mapping[str, Any],
    *,
    method: str | None = None,
    file: Path | None = None,
    between: Sequence[Layer] = (),
    over: Settings | None = None,
) -> Settings:
    """`changes` holds single settings by dotted name. `between` go after the file.
    `over` takes the place of the defaults."""
    layers = [*between, (changes, "")]
    if file:
        layers.insert(0, (read_yaml(file), str(file)))
    if method:
        layers.insert(0, (read_yaml(shipped_file("method", method)), method))
    settings = over or Settings()
    for layer, origin in layers:
        settings = settings.updated(layer, origin)
    return settings


def shipped_names(kind: str) -> list[str]:
    """The files in one folder of config/, such as every `robot` or `method`."""
    folder = shipped("config", f"{kind}s")
    return sorted(str(file.relative_to(folder).with_suffix("")) for file in folder.rglob("*.yaml"))


def shipped_file(kind: str, name: str) -> Path:
    if name not in shipped_names(kind):
        raise unknown(kind, name, shipped_names(kind))
    return shipped("config", f"{kind}s", f"{name}.yaml")
