"""A row for each document and entity, as a search index or a spreadsheet wants it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import msgspec

from wikinym.documents import Document
from wikinym.formats.annotated import Writer

if TYPE_CHECKING:
    import pyarrow as pa

SUFFIXES = {"jsonl": ".jsonl", "csv": ".csv", "tsv": ".tsv", "parquet": ".parquet"}
# A spreadsheet runs a cell that starts like a formula, but not after an apostrophe. A cell that has one already gets
# a second, so that taking one off always gives the text back.
FORMULA_START = r"^(?:\s*[=+\-@＝＋－＠]|[']|[\t\r])"
_is_formula = re.compile(FORMULA_START).match
_DELIMITERS = {"csv": ",", "tsv": "\t"}


class EntityRow(msgspec.Struct):
    document: str | int | None
    id: str | None
    name: str
    title: str | None
    type: str | None
    fine_type: str | None
    salience: float
    mentions: int
    # Of the first mention.
    start: int
    end: int
    wikidata: str | None
    url: str | None
    # What else the document's record had.
    fields: dict[str, Any]


def rows_of(document: Document) -> Iterator[EntityRow]:
    """The most salient entity first."""
    for entity in sorted(document.entities, key=lambda entity: -entity.salience):
        first = entity.mentions[0]
        yield EntityRow(
            document.id,
            entity.id,
            entity.name,
            entity.title,
            entity.type,
            entity.fine_type,
            entity.salience,
            len(entity.mentions),
            first.start,
            first.end,
            entity.wikidata,
            entity.url,
            document.fields,
        )


def writer(format: str) -> Writer:
    if format == "jsonl":
        return Writer(_json_lines)
    return Writer(partial(_table_lines, format), _delimited(format, [EntityRow.__struct_fields__]))


def schema() -> "pa.Schema":
    import pyarrow as pa

    types = {"salience": pa.float64(), "mentions": pa.int32(), "start": pa.int32(), "end": pa.int32()}
    return pa.schema([(name, types.get(name, pa.string())) for name in EntityRow.__struct_fields__])


def to_batch(documents: Iterable[Document]) -> "pa.RecordBatch":
    import pyarrow as pa

    rows = [_flat(row) for document in documents for row in rows_of(document)]
    columns = [[row[number] for row in rows] for number in range(len(EntityRow.__struct_fields__))]
    return pa.record_batch(columns, schema=schema())


def _json_lines(document: Document) -> bytes:
    return msgspec.json.Encoder().encode_lines(rows_of(document))


def _flat(row: EntityRow) -> tuple[Any, ...]:
    document, *values, fields = msgspec.structs.astuple(row)
    return (
        None if document is None else str(document),
        *values,
        msgspec.json.encode(fields).decode() if fields else None,
    )


def _table_lines(format: str, document: Document) -> bytes:
    return _delimited(format, (map(_inert, _flat(row)) for row in rows_of(document)))


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _is_formula(cell) else cell


def _delimited(format: str, rows: Iterable[Iterable[Any]]) -> bytes:
    lines = io.StringIO()
    csv.writer(lines, delimiter=_DELIMITERS[format]).writerows(rows)
    return lines.getvalue().encode()
