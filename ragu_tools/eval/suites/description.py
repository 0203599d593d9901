"""A suite's YAML file, and the cells that it stands for."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from ragu_core.configuration import Layer, shipped_file
from ragu_core.errors import InputError
from ragu_core.schema import Record, checked, read_yaml
from ragu_core.settings import Settings
from ragu_core.settings.declaring import listed
from ragu_sim.configuration import configure
from ragu_tools.eval.jobs import Conditions, Trial

MAX_CELLS = 5000
MAX_EPISODES = 2_000_000
_OWN_KEYS = {
    "sim.scene": "tasks",
    "sim.shift": "shifts",
    "sim.seed": "seed",
    "sim.episodes": "episodes",
}

_Names = Annotated[
    list[str], BeforeValidator(lambda names: listed(names) if isinstance(names, str) else names)
]
_Settings = Annotated[dict[str, Any], BeforeValidator(lambda settings: settings or {})]
# By way of text, so that `yes` is not read as 1.
_Count = Annotated[int, BeforeValidator(str)]


class Table(Record):
    """Its cells are tasks x shifts x methods x variants x the grid."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    title: str = ""
    note: str = ""
    tasks: _Names = Field(default=[], min_length=1)
    shifts: _Names = Field(default=["none"], min_length=1)
    methods: _Names = Field(default=["base", "ragu"], min_length=1)
    settings: _Settings = Field(default={})
    variants: dict[str, _Settings] = Field(default={"": {}}, min_length=1)
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default={})
    episodes: _Count = Field(default=100, ge=1, le=10**6)
    seed: _Count = Field(default=0, ge=0, le=900_000_000)
    delay_ms: _Count = Field(default=Conditions.delay_ms, ge=0, le=10_000)
    feedback: Literal["honest", "withheld", "shuffled"] = "honest"
    wrong_words: _Count = Field(default=0, ge=0, le=100)

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value is not None}


class Suite(Table):
    """One table, or several, which inherit whatever they leave out."""

    version: Literal[1] = 1
    tables: list[Table] = Field(default=[])
    include: _Names = Field(default=[], max_length=20)


@dataclass(frozen=True, eq=False)
class Cell:
    """One method under one shift on one task, over a range of seeds."""

    table: Table
    method: str
    variant: str
    trial: Trial
    seeds: range

    @property
    def task(self) -> str:
        return self.trial[0].sim.scene

    @property
    def shift(self) -> str:
        return self.trial[0].sim.shift

    @property
    def column(self) -> str:
        return f"{self.method}, {self.variant}" if self.variant else self.method


def suite_file(name: str, folder: Path = Path()) -> Path:
    """A user's file, or one of config/suites by name."""
    path = folder / Path(name).expanduser()
    is_file = path.suffix.lower() in (".yaml", ".yml") or path.is_file()
    return path if is_file else shipped_file("suite", name)


def read_suite(path: Path, overrides: Mapping[str, Any]) -> Suite:
    """With every table complete, those of the suites that it includes among them. `overrides`
    are keys that the command line sets for all."""
    suite = checked(Suite, read_yaml(path), str(path))
    has_own = suite.tables or suite.tasks or not suite.include
    tables = list(_completed(suite, path, overrides)) if has_own else []
    for name in suite.include:
        file = suite_file(name, path.parent)
        part = checked(Suite, read_yaml(file), str(file))
        if part.include:
            raise InputError(f"{path} includes {file}, which may not include others")
        for table in _completed(part, file, overrides):
            title = ": ".join(filter(None, (part.title, table.title)))
            tables.append(table.model_copy(update={"title": title}))
    sizes = [
        math.prod(map(len, (t.tasks, t.shifts, t.methods, t.variants, *t.grid.values())))
        for t in tables
    ]
    episodes = sum(size * table.episodes for size, table in zip(sizes, tables, strict=True))
    if sum(sizes) > MAX_CELLS or episodes > MAX_EPISODES:
        raise InputError(
            f"{path} has {sum(sizes):,} cells and {episodes:,} episodes; "
            f"the limits are {MAX_CELLS:,} and {MAX_EPISODES:,}"
        )
    return suite.model_copy(update={"tables": tables, "title": suite.title or path.stem})


def _completed(suite: Suite, path: Path, overrides: Mapping[str, Any]) -> Iterator[Table]:
    inherited = suite.model_dump(include=set(Table.model_fields) - {"title", "note"})
    for table in suite.tables or [Table()]:
        keys = inherited | table.model_dump(exclude_unset=True) | dict(overrides)
        if not keys["tasks"]:
            raise InputError(f"{path}: {table.title or 'it'} names no `tasks`")
        keys["settings"] = _dotted(suite.settings, str(path)) | _dotted(table.settings, str(path))
        yield Table.model_construct(**keys)


def cells_of(suite: Suite, origin: str, asked: Sequence[Layer]) -> Iterator[Cell]:
    """`asked` overrides a table's `settings`, but not what its cells vary."""
    for table in suite.tables:
        common = [(table.settings, origin), *asked]
        conditions = Conditions(table.delay_ms, table.feedback, table.wrong_words)
        seeds = range(table.seed, table.seed + table.episodes)
        variants = list(_variants(table, origin))
        for layer, where in [*common, *(layer for _, own in variants for layer in own)]:
            _dotted(layer, where)
        axes = (dict.fromkeys(names) for names in (table.tasks, table.shifts, table.methods))
        for task, shift, method in itertools.product(*axes):
            for variant, own in variants:
                scene = {"sim.scene": task, "sim.shift": shift}
                settings = configure(scene, method=method, between=[*common, *own])
                yield Cell(table, method, variant, (settings, conditions), seeds)


def _variants(table: Table, origin: str) -> Iterator[tuple[str, list[Layer]]]:
    for name, settings in table.variants.items():
        for values in itertools.product(*table.grid.values()):
            point = dict(zip(table.grid, values, strict=True))
            words = (f"{key.rpartition('.')[2]}={value}" for key, value in point.items())
            layers: list[Layer] = [(settings, f"{origin}: {name}"), (point, f"{origin}: grid")]
            yield ", ".join(filter(None, (name, *words))), layers


def _dotted(layer: Mapping[str, Any], origin: str) -> dict[str, Any]:
    """The layer's settings by dotted name, checked."""
    values = Settings().updated(layer, origin).flat()
    nested = (f"{key}.{name}" for key in layer if key not in values for name in layer[key] or ())
    names = [name for name in (*layer, *nested) if name in values]
    for name in names:
        if name in _OWN_KEYS:
            cause = f"in a suite, {name} is set by the key `{_OWN_KEYS[name]}`"
            raise InputError(f"{origin}: {cause}" if origin else cause)
    return {name: values[name] for name in names}
