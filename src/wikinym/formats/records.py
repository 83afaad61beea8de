"""Texts to link, from text files, JSON Lines, CSV and Parquet.

Reading has two halves. `read_chunks` only cuts a file into pieces, so that one process can feed many. A chunk's
`records` are decoded, and made into documents, wherever the chunk is sent.
"""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, TextIO

import msgspec

from wikinym.documents import Document, Mention
from wikinym.errors import WikinymError
from wikinym.files.inputs import InputFile
from wikinym.files.locations import STANDARD_STREAM, split_name
from wikinym.files.reading import as_text, not_text, open_bytes, text_encoding

CHUNK_BYTES = 2**19
MAX_RECORD_BYTES = 100_000_000
TEXT_FIELD = "text"
_LAYOUT_OF_SUFFIX = {
    **dict.fromkeys((".txt", ".text", ".md", ".rst", ""), "text"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
}
_TOO_LARGE = f"it is over the limit of {MAX_RECORD_BYTES // 10**6} MB for one document."
_JSON_OBJECT = re.compile(rb'\s*\{\s*"')
# An array, or an object that is spread over lines.
_WHOLE_JSON = re.compile(rb"\s*(?:\[\s*(?:[{\]]|\Z)|\{[ \t]*\r?\n)")
_decode_json = msgspec.json.Decoder().decode


class Reading(msgspec.Struct, frozen=True):
    """How to read records. The `layout` is text, lines, jsonl, csv or parquet. Without one, a file's name tells it."""

    layout: str | None = None
    field: str | None = None
    given_spans: bool = False
    # Hand on each line as soon as it arrives, without waiting for a chunk to fill.
    eager: bool = False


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
                problem = not_text(error) if isinstance(error, UnicodeDecodeError) else f"{error}."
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
    def records(self) -> Iterable[tuple[int, Any]]:
        return enumerate(self.content.to_pylist(), self.first_line)


class _Span(msgspec.Struct, gc=False):
    start: int
    end: int


def layout_of_name(name: str) -> str | None:
    return _LAYOUT_OF_SUFFIX.get(split_name(name)[1])


def text_chunk(name: str, text: str, id: str | None = None) -> Chunk:
    return Chunk(name, [(None, Document(text, [], id))], len(text))


def read_chunks(source: InputFile, reading: Reading) -> Iterator[Chunk]:
    """A fault that spoils the rest of the file is raised. One that spoils a record becomes a `BadRecord`."""
    with open_bytes(source.location, source.name) as file:
        layout = reading.layout or _layout(source, file, reading)
        if reading.given_spans and layout in ("text", "lines"):
            raise WikinymError(f'{source.name} is plain text, but --given-spans needs records with "mentions".')
        if layout == "text":
            yield _read_text(source, file)
        elif layout == "parquet":
            yield from _read_parquet(source.name, file, reading)
        elif layout == "csv":
            with as_text(file, source.name) as text:
                yield from _read_table(source.name, text, reading)
        else:
            yield from _read_lines(source.name, file, layout == "jsonl", reading.eager)


def as_document(record: Any, reading: Reading) -> Document:
    """A decoded record as a document, whose mentions are the given spans. A bad one raises `WikinymError`."""
    if isinstance(record, Document):
        return record
    if isinstance(record, BadRecord):
        raise WikinymError(record.error)
    if not isinstance(record, dict):
        raise WikinymError('a record must be a JSON object, such as {"text": "..."}.')
    field = reading.field or TEXT_FIELD
    fields = record.copy()
    text = fields.pop(field, None)
    if not isinstance(text, str):
        raise WikinymError(_no_text(field, record))
    if len(text) > MAX_RECORD_BYTES:
        raise WikinymError(_TOO_LARGE)
    id = fields.pop("id", None)
    mentions = _given_spans(fields.pop("mentions", None), text) if reading.given_spans else []
    # The output needs these keys itself. An earlier run's mentions are replaced, and anything else is kept.
    if "text" in fields:
        fields["input_text"] = fields.pop("text")
    if "mentions" in fields and not _is_spans(others := fields.pop("mentions")):
        fields["input_mentions"] = others
    return Document(text, mentions, id, fields)


def _no_text(field: str, present: Iterable[str]) -> str:
    if field in present:
        return f"the field {field!r} is not a string."
    return f"there is no field {field!r}, only {', '.join(map(repr, present)) or 'nothing'}. Name one with --field."


def _is_spans(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) and "start" in item for item in value)


def _given_spans(value: Any, text: str) -> list[Mention]:
    try:
        spans = msgspec.convert(_decode_json(value) if isinstance(value, str) else value, list[_Span], strict=False)
    except msgspec.MsgspecError as error:
        raise WikinymError(f'"mentions" must be a list of objects with "start" and "end" ({error}).') from error
    for span in spans:
        if not 0 <= span.start < span.end <= len(text):
            raise WikinymError(f"the span {span.start}-{span.end} is empty or outside its {len(text)} characters.")
    return [Mention(span.start, span.end) for span in spans]


def _layout(source: InputFile, file: io.BufferedReader, reading: Reading) -> str:
    if split_name(source.name)[1] and (layout := layout_of_name(source.name)):
        return layout
    start = file.peek()[:200].decode(text_encoding(file), errors="ignore").encode()
    return "jsonl" if reading.field or reading.given_spans or _JSON_OBJECT.match(start) else "text"


def _read_text(source: InputFile, file: io.BufferedReader) -> Chunk:
    def bad(line: int | None, problem: str) -> Chunk:
        return Chunk(source.name, [(line, BadRecord(source.name, line, problem))], 0)

    encoding = text_encoding(file)
    data = b"" if (source.size or 0) > MAX_RECORD_BYTES else _read_limited(file)
    if max(source.size or 0, len(data)) > MAX_RECORD_BYTES:
        return bad(None, f"{_TOO_LARGE} With --input-format lines, each line is a document.")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        return bad(error.object.count(b"\n", 0, error.start) + 1, not_text(error))
    return text_chunk(source.name, text, None if source.location == STANDARD_STREAM else source.name)


def _read_limited(file: BinaryIO) -> bytes:
    """All of a file, or enough to show that it is over the limit."""
    data = bytearray()
    while len(data) <= MAX_RECORD_BYTES and (block := file.read(2**16)):
        data += block
    return bytes(data)


def _read_lines(name: str, file: io.BufferedReader, is_json: bool, eager: bool) -> Iterator[Chunk]:
    blocks = _line_blocks(name, file, eager)
    line = 1
    for block in blocks:
        if is_json and line == 1 and _WHOLE_JSON.match(block):
            yield from _read_whole_json(name, block, blocks)
            return
        if len(block) > MAX_RECORD_BYTES:
            last = line + block.count(b"\n", 0, -1)
            raise WikinymError(f"{name}, line {last}: {_TOO_LARGE}")
        yield (_JsonLinesChunk if is_json else _LinesChunk)(name, block, len(block), line)
        line += block.count(b"\n")


def _line_blocks(name: str, file: io.BufferedReader, eager: bool) -> Iterator[bytes]:
    """UTF-8 in blocks that end with a line. It is checked later, so that a bad byte spoils only its own record."""
    size = 1 if eager else CHUNK_BYTES
    if text_encoding(file).startswith("utf-8"):
        while block := file.read(size):
            block += b"" if block.endswith(b"\n") else file.readline(MAX_RECORD_BYTES)
            yield block.removeprefix(b"\xef\xbb\xbf")
    else:
        with as_text(file, name) as text:
            while lines := text.readlines(size):
                yield "".join(lines).encode()


def _read_whole_json(name: str, first: bytes, rest: Iterator[bytes]) -> Iterator[Chunk]:
    data = bytearray(first)
    while len(data) <= MAX_RECORD_BYTES and (block := next(rest, b"")):
        data += block
    if len(data) > MAX_RECORD_BYTES:
        raise WikinymError(f"{name} is one JSON value of over {MAX_RECORD_BYTES // 10**6} MB. Save it as JSON Lines.")
    try:
        value = _decode_json(data)
    except (UnicodeDecodeError, msgspec.DecodeError, RecursionError) as error:
        raise WikinymError(f"{name} is neither one JSON value nor one object a line: {error}.") from error
    records = value if isinstance(value, list) else [value]
    for number, record in enumerate(records, 1):
        yield Chunk(name, [(number, record)], len(data) // len(records), unit="record")


def _read_table(name: str, file: TextIO, reading: Reading) -> Iterator[Chunk]:
    from wikinym.formats.tables import BadRow, Table

    field = reading.field or TEXT_FIELD
    try:
        table = Table(file, name, [field, "mentions"] if reading.given_spans else [field], ["id"])
    except WikinymError as error:
        raise WikinymError(f"{error} The option --field names the column with the text.") from error
    chunk = Chunk(name, [], 0)
    for line, row in table.rows():
        if isinstance(row, BadRow):
            chunk.content.append((line, BadRecord(name, line, row.problem, row.content)))
            chunk.size += len(row.content)
        else:
            chunk.content.append((line, row))
            chunk.size += sum(map(len, row.values()))
        if chunk.size >= CHUNK_BYTES:
            yield chunk
            chunk = Chunk(name, [], 0)
    yield chunk


def _read_parquet(name: str, file: BinaryIO, reading: Reading) -> Iterator[Chunk]:
    from wikinym.formats.arrow import read_parquet

    row = 1
    for batch in read_parquet(name, file, CHUNK_BYTES):
        if (field := reading.field or TEXT_FIELD) not in batch.schema.names:
            raise WikinymError(f"{name}: {_no_text(field, batch.schema.names)}")
        yield _ArrowChunk(name, batch, batch.nbytes, row, "row")
        row += batch.num_rows
