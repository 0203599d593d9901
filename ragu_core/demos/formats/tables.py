"""Columns from Parquet and Arrow files, with errors that name the file."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ragu_core.arrays import Floats
from ragu_core.errors import InputError, reading
from ragu_core.policies.actions.codec import ActionCodec

STATE_AND_ACTION = ["observation.state", "action"]


def read_table(file: Path, columns: list[str]) -> pa.Table:
    """An `.arrow` file is a stream, as Hugging Face's data sets write it."""
    with reading(file):
        if file.suffix.lower() == ".arrow":
            table = pa.ipc.open_stream(pa.memory_map(str(file))).read_all()
        else:
            with pq.ParquetFile(file) as parquet:
                table = parquet.read(columns)
    if missing := [name for name in columns if name not in table.column_names]:
        raise InputError(f"{file} has no column {missing[0]}")
    return table.select(columns)


def column_names(file: Path) -> list[str]:
    """Of a Parquet file."""
    with reading(file):
        return pq.read_schema(file).names


class Episodes:
    """One file's rows, by their `episode_index`."""

    def __init__(self, file: Path, columns: list[str]) -> None:
        self.file, self._table = file, read_table(file, ["episode_index", *columns])
        self.indices = numbers(file, self._table, "episode_index", 1)[:, 0]
        if not (np.diff(self.indices) >= 0).all():
            order = np.argsort(self.indices, kind="stable")
            self._table, self.indices = self._table.take(order), self.indices[order]

    def rows(self, episode: float) -> pa.Table:
        first, end = (self.indices.searchsorted(episode, side) for side in ("left", "right"))
        return self._table.slice(first, end - first)


def episode_tables(source: Path, columns: list[str]) -> Iterator[tuple[Path, pa.Table]]:
    """Each episode's rows, from a LeRobot data set, or from files with its columns."""
    folder = source / "data" if (source / "meta").is_dir() else source
    files = sorted(p for p in folder.rglob("*") if p.suffix.lower() in (".arrow", ".parquet"))
    if not (files or source.is_file()):
        raise InputError(f"no .arrow or .parquet file at {source}")
    for file in files or [source]:
        episodes = Episodes(file, columns)
        for episode in np.unique(episodes.indices):
            yield file, episodes.rows(episode)


def numbers(file: Path, rows: pa.Table, name: str, width: int) -> Floats:
    """(T, width) from a column of numbers or of lists of them."""
    column = rows[name]
    try:
        values = pc.list_flatten(column) if pa.types.is_nested(column.type) else column
        return values.cast(pa.float64()).to_numpy().reshape(len(rows), width)
    except (ValueError, pa.ArrowException) as error:
        raise InputError(f"{file}: {name} must hold {width} numbers in every row") from error


def states_and_actions(file: Path, rows: pa.Table, codec: ActionCodec) -> tuple[Floats, Floats]:
    """One episode's, as wide as the codec's action space has them."""
    state, action = STATE_AND_ACTION
    width = codec.state_columns.width
    if codec.space.state.has_more and len(rows):
        width = max(width, np.size(rows[state][0].as_py()))
    states = numbers(file, rows, state, width)
    actions = numbers(file, rows, action, codec.action_columns.width)
    if not (len(rows) and np.isfinite(states).all() and np.isfinite(actions).all()):
        raise InputError(f"{file}: a value is missing or not finite")
    return states, actions
