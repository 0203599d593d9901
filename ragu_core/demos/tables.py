"""Columns from Parquet and Arrow files, with errors that name the file."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ragu_core.arrays import Floats
from ragu_core.errors import InputError, reading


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


def episode_tables(source: Path, columns: list[str]) -> Iterator[tuple[Path, pa.Table]]:
    """Each episode's rows, from a LeRobot data set, or from files with its columns."""
    folder = source / "data" if (source / "meta").is_dir() else source
    files = sorted(p for p in folder.rglob("*") if p.suffix.lower() in (".arrow", ".parquet"))
    if not (files or source.is_file()):
        raise InputError(f"no .arrow or .parquet file at {source}")
    for file in files or [source]:
        table = read_table(file, ["episode_index", *columns])
        for episode in pc.unique(table["episode_index"]):
            yield file, table.filter(pc.equal(table["episode_index"], episode))


def numbers(file: Path, rows: pa.Table, name: str, width: int) -> Floats:
    """(T, width) from a column of numbers or of lists of them."""
    column = rows[name]
    try:
        values = pc.list_flatten(column) if pa.types.is_nested(column.type) else column
        return values.cast(pa.float64()).to_numpy().reshape(len(rows), width)
    except (ValueError, pa.ArrowException) as error:
        raise InputError(f"{file}: {name} must hold {width} numbers in every row") from error
