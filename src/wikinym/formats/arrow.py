"""Documents as Arrow rows with one fixed schema, and Parquet files in and out."""

import contextlib
import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice
from operator import attrgetter
from typing import Any, BinaryIO

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from wikinym.documents import Candidate, Document, Mention
from wikinym.errors import WikinymError
from wikinym.files.locations import Location, display_name
from wikinym.files.reading import open_bytes
from wikinym.formats import jsonl
from wikinym.formats.fields import free_name

_CANDIDATE = pa.struct([("id", pa.string()), ("title", pa.string()), ("type", pa.string()), ("score", pa.float64())])
# Not an Arrow map, which some libraries cannot load.
_FEATURE = pa.struct([("name", pa.string()), ("value", pa.float64())])
_MENTION = pa.struct(
    [
        ("start", pa.int32()),
        ("end", pa.int32()),
        ("text", pa.string()),
        ("kind", pa.string()),
        ("id", pa.string()),
        ("title", pa.string()),
        ("type", pa.string()),
        ("fine_type", pa.string()),
        ("score", pa.float64()),
        ("cluster", pa.int32()),
        ("wikidata", pa.string()),
        ("url", pa.string()),
        ("confidence", pa.float64()),
        ("candidates", pa.list_(_CANDIDATE)),
        ("explanation", pa.list_(_FEATURE)),
        ("page", pa.int32()),
    ]
)
# These are null where JSON leaves them out.
_OPTIONAL = ("candidates", "explanation", "page")
# Other fields differ from record to record, so they are one JSON object. That keeps all shards of a job alike.
SCHEMA = pa.schema(
    [("id", pa.string()), ("text", pa.string()), ("mentions", pa.list_(_MENTION)), ("fields", pa.string())]
)
ROW_GROUP_BYTES = 32 * 2**20
_DOCUMENTS_PER_BATCH = 1000
_ROWS_PER_READ = 256


def to_arrow(documents: Iterable[Document]) -> pa.Table:
    """A row for each document, for `.to_pandas()`, `polars.from_arrow` or DuckDB."""
    return pa.Table.from_batches(to_batches(documents), SCHEMA)


def to_batches(documents: Iterable[Document]) -> Iterator[pa.RecordBatch]:
    remaining = iter(documents)
    return map(to_batch, iter(lambda: list(islice(remaining, _DOCUMENTS_PER_BATCH)), []))


def to_batch(documents: Sequence[Document]) -> pa.RecordBatch:
    mentions = list(chain.from_iterable(document.mentions for document in documents))
    offsets = pa.array([0, *accumulate(len(document.mentions) for document in documents)], pa.int32())
    structs = pa.StructArray.from_arrays([_column(mentions, field) for field in _MENTION], fields=list(_MENTION))
    columns = [
        [None if document.id is None else str(document.id) for document in documents],
        [document.text for document in documents],
        pa.ListArray.from_arrays(offsets, structs),
        [msgspec.json.encode(document.fields) if document.fields else None for document in documents],
    ]
    return pa.record_batch(columns, schema=SCHEMA)


def _column(mentions: list[Mention], field: pa.Field) -> pa.Array:
    values = list(map(attrgetter(field.name), mentions))
    if field.name not in _OPTIONAL:
        return pa.array(values, field.type)
    if not any(values):
        return pa.nulls(len(values), field.type)
    if not pa.types.is_nested(field.type):
        return pa.array([value or None for value in values], field.type)
    return pa.array([_structs(value) if value else None for value in values], field.type)


def _structs(value: list[Candidate] | dict[str, float]) -> list[tuple[object, ...]]:
    return list(value.items() if isinstance(value, dict) else map(msgspec.structs.astuple, value))


@contextlib.contextmanager
def parquet_writer(file: BinaryIO, schema: pa.Schema = SCHEMA) -> Iterator[Callable[[pa.RecordBatch], None]]:
    """Gives a function that takes batches. After a failure the file has no footer, so no reader accepts it."""
    sink = _Sink(file)
    pending: list[pa.RecordBatch] = []
    size = 0

    def write(batch: pa.RecordBatch) -> None:
        nonlocal size
        pending.append(batch)
        size += batch.get_total_buffer_size()
        if size >= ROW_GROUP_BYTES:
            writer.write_table(pa.Table.from_batches(pending))
            pending.clear()
            size = 0

    with pq.ParquetWriter(sink, schema, compression="zstd", write_statistics=["id"]) as writer:
        try:
            yield write
            if pending:
                writer.write_table(pa.Table.from_batches(pending))
        except BaseException:
            sink.file = io.BytesIO()
            raise


class _Sink(io.RawIOBase):
    """Leaves the file open, and can be pointed elsewhere."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file

    def writable(self) -> bool:
        return True

    def write(self, data: bytes) -> int:  # type: ignore[override]
        return self.file.write(data)


def read_parquet(name: str, file: BinaryIO, batch_bytes: int) -> Iterator[pa.RecordBatch]:
    """Batches of about that size, whose values can all be written as JSON."""
    if not file.seekable():
        raise WikinymError(f"Parquet cannot be read from a pipe, as {name} is. Give the file's name.")
    try:
        parquet = pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
        if repeated := [column for column, count in Counter(parquet.schema_arrow.names).items() if count > 1]:
            raise WikinymError(f"{name} has two columns called {repeated[0]!r}.")
        schema = pa.schema(map(_plain_field, parquet.schema_arrow))
        pending: list[pa.RecordBatch] = []
        size = 0
        # The file's own sizes are of encoded data, which may be any number of times smaller.
        for batch in parquet.iter_batches(_ROWS_PER_READ, use_threads=False):
            step = max(1, batch.num_rows * batch_bytes // max(1, batch.nbytes))
            for start in range(0, batch.num_rows, step):
                pending.append(batch.slice(start, step))
                size += pending[-1].nbytes
                if size >= batch_bytes // 2:
                    yield pa.concat_batches(pending).cast(schema)
                    pending, size = [], 0
        if pending:
            yield pa.concat_batches(pending).cast(schema)
    except (pa.ArrowException, OSError) as error:
        raise WikinymError(f"{name} is damaged or not a Parquet file: {error}") from error


def records_of(batch: pa.RecordBatch) -> list[dict[str, Any] | ValueError]:
    """Each row as JSON Lines would have it, or the reason why it cannot be."""
    try:
        rows = batch.to_pylist()
    except (OverflowError, ValueError):
        rows = [_row_with_care(batch, number) for number in range(batch.num_rows)]
    if has_own_schema(batch):
        return [row if isinstance(row, ValueError) else _with_fields(row) for row in rows]
    return rows


def has_own_schema(batch: pa.RecordBatch) -> bool:
    """Also after pandas or Polars has written it again, with other widths of the same types."""
    if not set(SCHEMA.names) <= set(batch.schema.names):
        return False
    mention = getattr(batch.schema.field("mentions").type, "value_type", pa.null())
    return pa.types.is_struct(mention) and {"start", "kind", "cluster"} <= {field.name for field in mention}


def _row_with_care(batch: pa.RecordBatch, number: int) -> dict[str, Any] | ValueError:
    row = {}
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        try:
            row[name] = column[number].as_py()
        except (OverflowError, ValueError) as error:
            value = column[number].value if pa.types.is_temporal(column.type) else 0
            # Databases store an infinite date as the largest number of its type.
            if not value or abs(value) < 2 ** (column.type.bit_width - 1) - 1:
                return ValueError(f"the column {name!r} holds a value that Python cannot ({error}).")
            row[name] = "infinity" if value > 0 else "-infinity"
    return row


def _with_fields(row: dict[str, Any]) -> dict[str, Any] | ValueError:
    """Undoes what the fixed schema does to a record."""
    for mention in row["mentions"] or []:
        for name in _OPTIONAL:
            if not mention.get(name):
                mention.pop(name, None)
        if "explanation" in mention:
            mention["explanation"] = {feature["name"]: feature["value"] for feature in mention["explanation"]}
    try:
        fields = msgspec.json.decode(row.pop("fields") or "{}", type=dict)
    except (TypeError, msgspec.DecodeError) as error:
        return ValueError(f"the column 'fields' does not hold a JSON object ({error}).")
    for name, value in fields.items():
        row[free_name(name, row)] = value
    return row


def read_documents(source: Location) -> Iterator[Document]:
    """The documents of a file that `link` or `corpus` wrote. A message calls a row a line."""
    name = display_name(source)
    with open_bytes(source) as file:
        rows = (row for batch in read_parquet(name, file, 2**20) for row in records_of(batch))
        yield from jsonl.read((_as_json_line(row, name, number) for number, row in enumerate(rows, 1)), name)


def _as_json_line(row: dict[str, Any] | ValueError, name: str, number: int) -> str:
    if isinstance(row, ValueError):
        raise WikinymError(f"{name}, row {number}: {row}")
    return msgspec.json.encode(row).decode()


def _plain_field(field: pa.Field) -> pa.Field:
    """Python's times have no nanoseconds, so such values become text."""
    kind = field.type
    if getattr(kind, "unit", None) == "ns":
        return field.with_type(pa.string())
    if pa.types.is_struct(kind):
        return field.with_type(pa.struct(map(_plain_field, kind)))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return field.with_type(pa.large_list(_plain_field(kind.value_field)))
    return field
