"""Querying the tables with DuckDB."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from wikinym.files.atomic import atomic
from wikinym.kb.writing import BATCH_ROWS, array_writer

# With less for each thread, DuckDB runs out of memory where it would else spill.
_MEMORY_PER_THREAD = 128 * 2**20
_SHARDS = "[0-9]*.parquet"


def connect(memory: int, threads: int, scratch: Path) -> duckdb.DuckDBPyConnection:
    """A fresh database, which spills into `scratch` what does not fit into `memory` bytes."""
    # DuckDB makes the folder when it first spills, and removes it on closing.
    spill = scratch / "database"
    if _has_backslash(scratch):
        spill = Path(tempfile.gettempdir(), f"wikinym-{os.urandom(8).hex()}")
    database = duckdb.connect(
        config={
            "memory_limit": f"{memory}B",
            "threads": max(1, min(threads, memory // _MEMORY_PER_THREAD)),
            "temp_directory": str(spill),
            # Reading ahead opens as many files as fit into memory. Without it, each thread has about three open.
            "read_ahead_depth": 0,
            "autoinstall_known_extensions": False,
        }
    )
    # Prefetching reads all that lies between the columns of a query. In the table of articles, that is the text.
    database.execute("SET enable_progress_bar = false; SET GLOBAL disable_parquet_prefetching = true")
    return database


def literal(text: str | Path) -> str:
    """An SQL string."""
    return "'" + str(text).replace("'", "''") + "'"


def parquet(path: Path) -> str:
    """SQL that reads a Parquet file or a folder of them. DuckDB would take `[`, `*` and `?` in a path for a pattern."""
    if _has_backslash(path):
        files = f"[{', '.join(map(literal, sorted(path.glob(_SHARDS)) if path.is_dir() else [path]))}]"
    else:
        pattern = "".join(f"[{character}]" if character in "[*?" else character for character in str(path))
        files = literal(f"{pattern}/{_SHARDS}" if path.is_dir() else pattern)
    return f"read_parquet({files}, hive_partitioning = false)"


def _has_backslash(path: Path) -> bool:
    """In a pattern, and in the name of its temporary folder, DuckDB takes one for a separator on every system."""
    return "\\" in path.as_posix()


def batches(database: duckdb.DuckDBPyConnection, query: str, *parameters: object) -> Iterator[pa.RecordBatch]:
    """Stream a query's rows. No other query may run on the database meanwhile."""
    yield from database.sql(query, params=parameters or None).to_arrow_reader(BATCH_ROWS)


def columns_of(database: duckdb.DuckDBPyConnection, query: str, *parameters: object) -> Iterator[list[pa.Array]]:
    return (batch.columns for batch in batches(database, query, *parameters))


def scalar(database: duckdb.DuckDBPyConnection, query: str) -> Any:
    return database.execute(query).fetchall()[0][0]


def write_query(database: duckdb.DuckDBPyConnection, query: str, path: Path, compression: str = "zstd") -> int:
    """Returns the number of rows."""
    # Looking for repeated values takes as long as the rest, and the codec finds them anyway.
    options = f"DICTIONARY_SIZE_LIMIT 0, COMPRESSION {compression}" + ", COMPRESSION_LEVEL 1" * (compression == "zstd")
    with atomic(path) as temporary:
        return scalar(database, f"COPY ({query}) TO {literal(temporary)} (FORMAT parquet, {options})")


def write_columns(folder: Path, database: duckdb.DuckDBPyConnection, query: str, **arrays: type) -> None:
    """Write the query's columns, in order, as the arrays of these names and types."""
    with ExitStack() as stack:
        writers = [stack.enter_context(array_writer(folder, name, dtype)) for name, dtype in arrays.items()]
        for columns in columns_of(database, query):
            for append, column in zip(writers, columns, strict=True):
                append(column.to_numpy())
