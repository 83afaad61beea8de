"""Arrow batches as Parquet, JSON Lines or TSV. Workers encode them, and one process writes them in order."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, Self

import duckdb
import msgspec
import pyarrow as pa

from wikinym.errors import WikinymError
from wikinym.files.compression import compress
from wikinym.files.locations import STANDARD_STREAM, split_name
from wikinym.files.writing import create_stored
from wikinym.formats.arrow import parquet_writer
from wikinym.formats.entity_rows import FORMULA_START
from wikinym.kb.lookup import string_buffers

FORMATS = ("parquet", "jsonl", "tsv")
_SUFFIXES = {".parquet": "parquet", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".tsv": "tsv"}

_CELL_MACROS = f"""
    CREATE MACRO inert(cell) AS if(regexp_matches(cell, $${FORMULA_START}$$), '''' || cell, cell);
    CREATE MACRO quoted(cell) AS if(
        contains(cell, '"') OR contains(cell, chr(9)) OR contains(cell, chr(10)) OR contains(cell, chr(13)),
        '"' || replace(cell, '"', '""') || '"',
        cell)"""


class Encoded(msgspec.Struct):
    """`data` is bytes, or an Arrow batch for Parquet."""

    data: Any
    rows: int


class TableFormat(msgspec.Struct, frozen=True):
    name: str
    compression: str

    @classmethod
    def choose(cls, output: str, name: str | None) -> Self:
        _, suffix, compression = split_name(output)
        name = name or ("jsonl" if output == STANDARD_STREAM else _SUFFIXES.get(suffix))
        if name is None:
            raise WikinymError(f"Cannot tell a format from the name {output}. End it in .parquet, .jsonl or .tsv.")
        if name not in FORMATS:
            raise WikinymError(f"Cannot export the format {name!r}. Choose from {', '.join(FORMATS)}.")
        if name == "parquet" and compression:
            raise WikinymError(f"Parquet is compressed inside already, so leave out {compression}.")
        return cls(name, compression)

    def encode(self, batches: Iterable[pa.RecordBatch]) -> Iterator[Encoded]:
        if self.name == "parquet":
            yield from (Encoded(batch, batch.num_rows) for batch in batches)
            return
        with _formatter().cursor() as database:
            database.execute("SET enable_progress_bar = false")
            for batch in batches:
                database.register("batch", pa.Table.from_batches([batch]))
                line = "to_json(batch)::VARCHAR" if self.name == "jsonl" else _tsv_line(batch.schema)
                offsets, content = string_buffers(
                    database.sql(f"SELECT {line} || chr(10) FROM batch").to_arrow_table()[0]
                )
                yield Encoded(compress(content[offsets[0] : offsets[-1]].tobytes(), self.compression), batch.num_rows)

    @contextlib.contextmanager
    def create(self, output: str, schema: pa.Schema) -> Iterator[Callable[[Any], object]]:
        """Gives a function that takes encoded data. The file appears only when it is whole."""
        with create_stored(output) as file:
            if self.name == "parquet":
                with parquet_writer(file, schema) as write:
                    yield write
                return
            header = "\t".join(schema.names) + "\n" if self.name == "tsv" else ""
            file.write(compress(header.encode(), self.compression))
            yield file.write


@cache
def _formatter() -> duckdb.DuckDBPyConnection:
    """One for the process, since it takes as long to open as a batch does to encode."""
    return duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}).execute(_CELL_MACROS)


def _tsv_line(schema: pa.Schema) -> str:
    def cell(field: pa.Field) -> str:
        column = f'"{field.name}"'
        if pa.types.is_nested(field.type):
            return f"quoted(to_json({column})::VARCHAR)"
        return f"quoted(inert({column}))" if pa.types.is_string(field.type) else column

    # `concat` takes a null for an empty string.
    return f"concat({', chr(9), '.join(map(cell, schema))})"
