"""Texts to link, from JSON Lines, tables, and files that are one document each.

Reading has two halves. `read_chunks` only cuts a file into pieces, so that one process can feed many. A chunk's
`records` are decoded, and made into documents, wherever the chunk is sent.
"""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, cast, get_args

import msgspec

from wikinym.documents import Document
from wikinym.errors import WikinymError
from wikinym.files.inputs import InputFile
from wikinym.files.locations import STANDARD_STREAM, split_name
from wikinym.files.reading import as_text, not_text, open_bytes, require_text, text_encoding
from wikinym.formats.extraction import KIND_OF_SUFFIX, Extracted, Kind, extract, kind_of, require_library
from wikinym.formats.extraction.charsets import NotTextError
from wikinym.formats.extraction.limits import MAX_DOCUMENT_BYTES, TOO_LARGE
from wikinym.formats.fields import TEXT_FIELD, document_of, no_text
from wikinym.formats.jsonl import json_problem

CHUNK_BYTES = 2**19
# The layouts of files that are one document each.
WHOLE_FILES = get_args(Kind)
_LAYOUT_OF_SUFFIX = {
    "": "text",
    **KIND_OF_SUFFIX,
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
}
_JSON_RECORDS = re.compile(rb'\s*(?:(?:\[\s*)?\{\s*"|\[\s*\]\s*\Z)')
# An array, or an object that is spread over lines.
_WHOLE_JSON = re.compile(rb"\s*(?:\[\s*(?:[{\]]|\Z)|\{[ \t]*\r?\n)")
_decode_json = msgspec.json.Decoder().decode


class Reading(msgspec.Struct, frozen=True):
    """How to read records. The `layout` is an `--input-format`. Without one, a file's name and start tell it."""

    layout: str | None = None
    field: str | None = None
    given_spans: bool = False
    # Hand on each line as soon as it arrives, without waiting for a chunk to fill.
    eager: bool = False
    given_types: bool = False


class FileDocument(Document):
    """A whole file, with what reading it has shown."""

    __slots__ = ("extracted",)

    def __init__(self, extracted: Extracted, id: str | None) -> None:
        super().__init__(extracted.text, [], id)
        self.extracted = extracted


class BadRecord(msgspec.Struct):
    """A record that cannot be linked. `line` counts rows in a file that has no lines."""

    file: str
    line: int | None
    error: str
    record: Any = None


class Chunk(msgspec.Struct):
    """Records that are decoded already, each with its line. `unit` is what a message calls that number."""

    file: str
    content: Any
    size: int
    first_line: int = 1
    unit: str = "line"

    def records(self) -> Iterable[tuple[int | None, Any]]:
        return self.content


class _LinesChunk(Chunk):
    """Whole lines of UTF-8. Blank ones are no records."""

    def records(self) -> Iterator[tuple[int, Any]]:
        line_end = b"\r" if self.first_line == 1 and b"\n" not in self.content else b"\n"
        for number, line in enumerate(self.content.split(line_end), self.first_line):
            if not line or line.isspace():
                continue
            try:
                yield number, self.decode(line.removeprefix(b"\xef\xbb\xbf"), number)
            except (UnicodeDecodeError, msgspec.DecodeError, RecursionError) as error:
                problem = not_text(error) if isinstance(error, UnicodeDecodeError) else f"{json_problem(error, line)}."
                yield number, BadRecord(self.file, number, problem, line.decode(errors="backslashreplace"))

    def decode(self, line: bytes, number: int) -> Any:
        return Document(line.removesuffix(b"\r").decode(), [], f"{self.file}:{number}")


class _JsonLinesChunk(_LinesChunk):
    def decode(self, line: bytes, number: int) -> Any:
        try:
            return _decode_json(line)
        except (UnicodeDecodeError, msgspec.DecodeError):
            line.decode()  # If the encoding is at fault, this error says which byte.
            raise


class _ArrowChunk(Chunk):
    def records(self) -> Iterator[tuple[int, Any]]:
        from wikinym.formats.arrow import records_of

        for row, record in enumerate(records_of(self.content), self.first_line):
            yield row, BadRecord(self.file, row, str(record)) if isinstance(record, ValueError) else record


class _FileChunk(Chunk):
    """The bytes of a file that is one document."""

    kind: Kind = "text"
    id: str | None = None

    def records(self) -> Iterable[tuple[int | None, Any]]:
        try:
            return [(None, FileDocument(extract(self.content, self.file, self.kind), self.id))]
        except WikinymError as error:
            line = error.line if isinstance(error, NotTextError) else None
            return _bad_chunk(self.file, line, str(error)).content


def layout_of_name(name: str) -> str | None:
    return _LAYOUT_OF_SUFFIX.get(split_name(name)[1])


def text_chunk(name: str, text: str, id: str | None = None) -> Chunk:
    return Chunk(name, [(None, Document(text, [], id))], len(text))


def read_chunks(source: InputFile, reading: Reading) -> Iterator[Chunk]:
    """A fault that spoils the rest of the file is raised. One that spoils a record becomes a `BadRecord`."""
    with open_bytes(source.location, source.name) as file:
        layout = reading.layout or _layout(source, file, reading)
        if layout == "xlsx" and (reading.field or reading.given_spans):
            yield from _read_workbook(source.name, file, reading)
        elif reading.given_spans and layout in (*WHOLE_FILES, "lines"):
            raise WikinymError(f'{source.name} is plain text, but --given-spans needs records with "mentions".')
        elif layout in WHOLE_FILES:
            yield _read_whole(source, file, cast(Kind | None, reading.layout))
        elif layout == "parquet":
            yield from _read_parquet(source.name, file, reading)
        elif layout in ("csv", "tsv"):
            with as_text(file, source.name) as text:
                yield from _read_table(source.name, text, reading)
        else:
            require_text(file, source.name)
            yield from _read_lines(source.name, file, layout == "jsonl", reading.eager)


def as_document(record: Any, reading: Reading) -> Document:
    """A decoded record as a document, whose mentions are the given spans. A bad one raises `WikinymError`."""
    if isinstance(record, Document):
        return record
    if isinstance(record, BadRecord):
        raise WikinymError(record.error)
    return document_of(record, reading.field or TEXT_FIELD, reading.given_spans, reading.given_types)


def _layout(source: InputFile, file: io.BufferedReader, reading: Reading) -> str:
    if split_name(source.name)[1] and (layout := layout_of_name(source.name)):
        return layout
    if file.peek().startswith(b"PAR1\x15"):
        return "parquet"
    start = file.peek()[:200].decode(text_encoding(file), errors="ignore").encode()
    return "jsonl" if reading.field or reading.given_spans or _JSON_RECORDS.match(start) else "text"


def _bad_chunk(name: str, line: int | None, problem: str) -> Chunk:
    return Chunk(name, [(line, BadRecord(name, line, problem))], 0)


def _read_whole(source: InputFile, file: io.BufferedReader, kind: Kind | None) -> Chunk:
    data = b"" if (source.size or 0) > MAX_DOCUMENT_BYTES else _read_limited(file)
    kind = kind or kind_of(data, source.name)
    if max(source.size or 0, len(data)) > MAX_DOCUMENT_BYTES:
        advice = " With --input-format lines, each line is a document." if kind == "text" else ""
        return _bad_chunk(source.name, None, TOO_LARGE + advice)
    # A missing library is no fault of the file, so it must not send the file to the rejects.
    require_library(kind)
    id = None if source.location == STANDARD_STREAM else source.name
    return _FileChunk(source.name, data, len(data), kind=kind, id=id)


def _read_limited(file: BinaryIO) -> bytes:
    """All of a file, or enough to show that it is over the limit."""
    data = bytearray()
    while len(data) <= MAX_DOCUMENT_BYTES and (block := file.read(2**16)):
        data += block
    return bytes(data)


def _read_lines(name: str, file: io.BufferedReader, is_json: bool, eager: bool) -> Iterator[Chunk]:
    blocks = _line_blocks(name, file, eager)
    line = 1
    for block in blocks:
        if is_json and line == 1 and _WHOLE_JSON.match(block):
            yield from _read_whole_json(name, block, blocks)
            return
        if len(block) > MAX_DOCUMENT_BYTES:
            last = line + block.count(b"\n", 0, -1)
            raise WikinymError(f"{name}, line {last}: {TOO_LARGE}")
        yield (_JsonLinesChunk if is_json else _LinesChunk)(name, block, len(block), line)
        line += block.count(b"\n")


def _line_blocks(name: str, file: io.BufferedReader, eager: bool) -> Iterator[bytes]:
    """UTF-8 in blocks that end with a line. It is checked later, so that a bad byte spoils only its own record."""
    size = 1 if eager else CHUNK_BYTES
    if text_encoding(file).startswith("utf-8"):
        while block := file.read(size):
            block += b"" if block.endswith(b"\n") else file.readline(MAX_DOCUMENT_BYTES)
            yield block.removeprefix(b"\xef\xbb\xbf")
    else:
        with as_text(file, name) as text:
            while lines := text.readlines(size):
                yield "".join(lines).encode()


def _read_whole_json(name: str, first: bytes, rest: Iterator[bytes]) -> Iterator[Chunk]:
    data = bytearray(first)
    while len(data) <= MAX_DOCUMENT_BYTES and (block := next(rest, b"")):
        data += block
    if len(data) > MAX_DOCUMENT_BYTES:
        raise WikinymError(f"{name} is one JSON value of over {MAX_DOCUMENT_BYTES // 10**6} MB. Save it as JSON Lines.")
    try:
        value = _decode_json(data)
    except (UnicodeDecodeError, msgspec.DecodeError, RecursionError) as error:
        problem = json_problem(error, bytes(data))
        raise WikinymError(f"{name} is neither one JSON value nor one object a line: {problem}.") from error
    records = value if isinstance(value, list) else [value]
    for number, record in enumerate(records, 1):
        yield Chunk(name, [(number, record)], len(data) // len(records), unit="record")


def _read_workbook(name: str, file: BinaryIO, reading: Reading) -> Iterator[Chunk]:
    """Each sheet as a table, with a line for each row."""
    require_library("xlsx")
    from wikinym.formats.extraction.xlsx import tables

    try:
        sheets = tables(_read_limited(file))
    except WikinymError as error:
        yield _bad_chunk(name, None, str(error))
        return
    for sheet, lines in sheets.items():
        try:
            yield from _read_table(f"{name}, sheet {sheet!r}", lines, reading, "row")
        except WikinymError as error:
            yield _bad_chunk(name, None, str(error).removeprefix(f"{name}, "))


def _read_table(name: str, lines: Iterable[str], reading: Reading, unit: str = "line") -> Iterator[Chunk]:
    from wikinym.formats.tables import BadRow, NoHeaderError, Table

    field = reading.field or TEXT_FIELD
    required = [field, "mentions"] if reading.given_spans else [field]
    try:
        table = Table(lines, name, required, ["id"], is_plain_tsv=reading.layout == "tsv")
    except NoHeaderError as error:
        raise WikinymError(f"{error} The option --field names the column with the text.") from error
    chunk = Chunk(name, [], 0, unit=unit)
    for line, row in table.rows():
        if isinstance(row, BadRow):
            chunk.content.append((line, BadRecord(name, line, row.problem, row.content)))
            chunk.size += len(row.content)
        else:
            chunk.content.append((line, row))
            chunk.size += sum(map(len, row.values()))
        if chunk.size >= CHUNK_BYTES:
            yield chunk
            chunk = Chunk(name, [], 0, unit=unit)
    yield chunk


def _read_parquet(name: str, file: BinaryIO, reading: Reading) -> Iterator[Chunk]:
    from wikinym.formats.arrow import has_own_schema, read_parquet

    row = 1
    for batch in read_parquet(name, file, CHUNK_BYTES):
        if (field := reading.field or TEXT_FIELD) not in batch.schema.names and not has_own_schema(batch):
            raise WikinymError(f"{name}: {no_text(field, batch.schema.names)}")
        yield _ArrowChunk(name, batch, batch.nbytes, row, "row")
        row += batch.num_rows
