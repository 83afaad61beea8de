"""Writing the arrays of the index, and tables."""

import math
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.parquet as pq

from wikinym.files.atomic import atomic
from wikinym.kb.arrays import HEADER, MAGIC, array_path
from wikinym.kb.layout import Values, declaration
from wikinym.kb.lookup import SLOT_WIDTH, StringTable, insert_strings, string_buffers
from wikinym.kb.store import KnowledgeBase

Array = npt.NDArray[Any]
# Two columns of a batch of rows.
Pair = Sequence[Array | pa.Array]
BATCH_ROWS = 1 << 17

_TYPECODES = {np.dtype(code): code.encode() for code in "bBhHiIqQfd"}
_BLOCK = 1 << 20
# The system writes a map's pages out while they are being filled, and each time they fault anew. So arrays are filled
# in memory up to this size, which holds the English Wikipedia's largest hash table.
_FILLED_IN_MEMORY = 1 << 30


def table_path(folder: Path, name: str) -> Path:
    return folder / "tables" / f"{name}.parquet"


def _header(dtype: npt.DTypeLike, checksum: int, size: int) -> bytes:
    return HEADER.pack(MAGIC, _TYPECODES[np.dtype(dtype)], checksum, size)


@contextmanager
def array_writer(folder: Path, name: str, dtype: npt.DTypeLike) -> Iterator[Callable[[npt.ArrayLike], None]]:
    """Write an array piece by piece, through the function that this yields."""
    checksum = size = 0
    with atomic(array_path(folder, name)) as path, path.open("wb") as file:

        def append(values: npt.ArrayLike) -> None:
            nonlocal checksum, size
            piece = np.ascontiguousarray(values, dtype).ravel().data
            checksum = zlib.crc32(piece, checksum)
            size += file.write(piece)

        file.seek(HEADER.size)
        yield append
        file.seek(0)
        file.write(_header(dtype, checksum, size))


def write_array(folder: Path, name: str, values: Array) -> None:
    with array_writer(folder, name, values.dtype) as append:
        append(values)


@contextmanager
def new_array(
    folder: Path, name: str, dtype: npt.DTypeLike, length: int, most_in_memory: int = _FILLED_IN_MEMORY
) -> Iterator[Array]:
    """A zeroed array, to fill in any order. One of more bytes than `most_in_memory` is filled on disk."""
    if length * np.dtype(dtype).itemsize <= most_in_memory:
        values = np.zeros(length, dtype)
    else:
        # In a file without a name, since Windows cannot rename one while the caller still has a view of it.
        with tempfile.TemporaryFile(dir=folder) as file:
            values = mapped_zeros(file, dtype, length)
    yield values
    write_array(folder, name, values)


def mapped_zeros(file: IO[bytes], dtype: npt.DTypeLike, *shape: int) -> Array:
    """Fill an empty file with zeros, and map it for writing. The map outlasts the closing of the file."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    # Real zeros, not a sparse file: a full disk must be an error now, not a crash in the middle of the map.
    for start in range(0, size, _BLOCK):
        file.write(bytes(min(_BLOCK, size - start)))
    file.flush()
    return np.asarray(np.memmap(file, dtype, "r+", shape=shape))


@contextmanager
def string_writer(folder: Path, name: str) -> Iterator[Callable[[pa.Array], None]]:
    """Write a `StringTable` from Arrow string arrays. A null becomes the empty string."""
    size = 0
    with (
        array_writer(folder, f"{name}.bytes", np.uint8) as append_bytes,
        array_writer(folder, f"{name}.offsets", np.int64) as append_offsets,
    ):

        def append(strings: pa.Array) -> None:
            nonlocal size
            offsets, content = string_buffers(strings)
            append_bytes(content[offsets[0] : offsets[-1]])
            append_offsets(offsets[1:] - offsets[0] + size)
            size += offsets[-1] - offsets[0]

        append_offsets([0])
        yield append


def write_strings(folder: Path, name: str, batches: Iterable[pa.Array]) -> None:
    with string_writer(folder, name) as append:
        for batch in batches:
            append(batch)


def string_table(strings: pa.Array) -> Sequence[str]:
    """An Arrow array as a sequence of strings, each made when it is asked for."""
    return cast(Sequence[str], StringTable(*string_buffers(strings)))


def mapped_rows(kb: KnowledgeBase, name: str) -> Array:
    """An array of the index without a copy. It has two dimensions if its rows have several values."""
    values, shape = np.asarray(kb.array(name)), declaration(name.partition(".")[0])
    return (
        values.reshape(-1, shape.width) if isinstance(shape, Values) and shape.width > 1 and "." not in name else values
    )


def mapped_strings(kb: KnowledgeBase, name: str) -> pa.Array:
    """A `StringTable` as an Arrow array, without a copy."""
    offsets = kb.array(f"{name}.offsets")
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(kb.array(f"{name}.bytes"))]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)


@contextmanager
def table_writer(path: Path, schema: pa.Schema) -> Iterator[Callable[[Sequence[Array | pa.Array]], None]]:
    """Write a table piece by piece. A piece is its columns, which are cast to the schema."""
    with (
        atomic(path) as temporary,
        pq.ParquetWriter(temporary, schema, compression="zstd", compression_level=-1, use_dictionary=False) as writer,
    ):
        yield lambda columns: writer.write_batch(pa.record_batch(columns, schema.names).cast(schema))


def write_rows(path: Path, schema: pa.Schema, rows: Sequence[Sequence[Any]]) -> None:
    """Write a small table at once."""
    with table_writer(path, schema) as append:
        append([pa.array([row[column] for row in rows], type) for column, type in enumerate(schema.types)])


def read_batches(path: Path, *columns: str) -> Iterator[pa.RecordBatch]:
    """These columns of a table, or all."""
    with pq.ParquetFile(path) as file:
        yield from file.iter_batches(BATCH_ROWS, columns=list(columns) or None, use_threads=False)


def rows_of(batch: pa.RecordBatch, *columns: str) -> Array:
    """The columns side by side as 32-bit numbers, which is how the index holds a struct."""
    return np.stack([batch[column].to_numpy() for column in columns], axis=1, dtype=np.uint32, casting="unsafe")


def write_joined_strings(folder: Path, name: str, count: int, batches: Iterable[Pair]) -> None:
    """Write a `StringTable` of `count` rows from pairs (rows, strings) sorted by row. A row's strings are joined."""
    with (
        new_array(folder, f"{name}.offsets", np.int64, count + 1) as offsets,
        array_writer(folder, f"{name}.bytes", np.uint8) as append,
    ):
        for rows, strings in batches:
            bounds, content = string_buffers(strings)
            np.add.at(offsets[1:], np.asarray(rows), np.diff(bounds))
            append(content[bounds[0] : bounds[-1]])
        np.cumsum(offsets, out=offsets)


def write_lookup(folder: Path, name: str, count: int, batches: Iterable[Pair]) -> None:
    """Write a `Lookup` from pairs of strings and their rows, `count` in all. A repeated string keeps its first row."""
    with new_array(folder, name, np.uint32, slots_for(count) * SLOT_WIDTH) as slots:
        for strings, rows in batches:
            insert_strings(slots, strings, np.ascontiguousarray(rows, np.int32))


def write_groups(folder: Path, name: str, count: int, batches: Iterable[Pair]) -> None:
    """Write `Groups` for `count` rows, from pairs of arrays (rows, members) that come sorted by row."""
    with (
        new_array(folder, f"{name}.offsets", np.int64, count + 1) as offsets,
        array_writer(folder, f"{name}.members", np.uint32) as append,
    ):
        for rows, members in batches:
            np.add.at(offsets[1:], np.asarray(rows), 1)
            append(members)
        np.cumsum(offsets, out=offsets)


@contextmanager
def withheld_writer(folder: Path, name: str, dtype: npt.DTypeLike) -> Iterator[Callable[[Array, Array], None]]:
    """Record, through the function that this yields, where an array differs without the withheld articles, and how."""
    with (
        array_writer(folder, f"{name}.withheld_positions", np.uint32) as append_positions,
        array_writer(folder, f"{name}.withheld_values", dtype) as append_values,
    ):

        def append(positions: Array, values: Array) -> None:
            append_positions(positions)
            append_values(values)

        yield append


@contextmanager
def statistic_writer(folder: Path, name: str) -> Iterator[Callable[[Array, Array], None]]:
    """Write an array of counts piece by piece. Each piece comes twice: whole, and without the withheld articles."""
    written = 0
    with array_writer(folder, name, np.uint32) as append_whole, withheld_writer(folder, name, np.uint32) as differ:

        def append(whole: Array, without: Array) -> None:
            nonlocal written
            positions = np.flatnonzero(whole != without)
            differ(positions + written, without.ravel()[positions])
            append_whole(whole)
            written += whole.size

        yield append


def slots_for(count: int) -> int:
    """The size of a hash table for `count` keys: sparse enough that a miss ends within a cache line or two."""
    return count * 7 // 4 + 8
