"""Columns from Parquet and Arrow files, with errors that name the file."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ragu_core.arrays import Floats
from ragu_core.errors import InputError, one_line


def read_table(file: Path, columns: list[str]) -> pa.Table:
    """An `.arrow` file is a stream, as Hugging Face's data sets write it."""
    try:
        if file.suffix.lower() == ".arrow":
            table = pa.ipc.open_stream(pa.memory_map(str(file))).read_all()
        else:
            with pq.ParquetFile(file) as parquet:
                table = parquet.read(columns)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"cannot read {file}: {one_line(error)}") from error
    if missing := [name for name in columns if name not in table.column_names]:
        raise InputError(f"{file} has no column {missing[0]}")
    return table.select(columns)


def numbers(file: Path, rows: pa.Table, name: str, width: int) -> Floats:
    """(T, width) from a column of numbers or of lists of them."""
    column = rows[name]
    try:
        values = pc.list_flatten(column) if pa.types.is_nested(column.type) else column
        return values.cast(pa.float64()).to_numpy().reshape(len(rows), width)
    except (ValueError, pa.ArrowException) as error:
        raise InputError(f"{file}: {name} must hold {width} numbers in every row") from error
