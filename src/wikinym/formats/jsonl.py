"""Our own JSON Lines: one document a line, with its mentions and any other fields."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import msgspec

from wikinym.documents import Document, Mention
from wikinym.errors import WikinymError
from wikinym.formats.annotated import Label, WriteOptions, Writer, checked

T = TypeVar("T")

ARRAY_START = re.compile(r"\s*\[\s*(?:\{|$)")
_encode = msgspec.json.Encoder().encode
_OWN_KEYS = frozenset(["id", "text", "mentions"])
_MOST_WAITING = 10_000


class _Line(msgspec.Struct):
    text: str
    id: str | int | None = None
    mentions: list[Label] = []


def as_record(document: Document) -> dict[str, Any]:
    """The object that stands for a document in JSON. Its own keys win over passed-through fields."""
    record = {"id": document.id, "text": document.text, "mentions": document.mentions}
    for key, value in document.fields.items():
        record.setdefault(key, value)
    return record


def encode(document: Document) -> bytes:
    return _encode(as_record(document)) + b"\n"


def writer(options: WriteOptions) -> Writer:
    return Writer(encode)


def decode_lines(lines: Iterable[str], name: str, shape: type[T]) -> Iterator[tuple[T, dict[str, Any], str]]:
    """Each record: as `shape`, as a plain object, and its place for messages."""
    for encoded, place in _records(iter(lines), name):
        try:
            record = msgspec.json.decode(encoded)
            yield msgspec.convert(record, shape, strict=False), record, place
        except msgspec.MsgspecError as error:
            raise WikinymError(f"{place}: {json_problem(error, encoded)}") from error


def json_problem(error: Exception, encoded: str | bytes | msgspec.Raw) -> str:
    """The decoder only counts bytes, which would leave the reader to find a NaN or a comment in a long line."""
    if not (place := re.search(r"\(byte (\d+)\)", str(error))):
        return str(error)
    rest = (encoded.encode() if isinstance(encoded, str) else bytes(encoded))[int(place[1]) :]
    return f"{error}, at {rest[:20].decode(errors='ignore').strip()!r}"


def _records(lines: Iterator[str], name: str) -> Iterator[tuple[str | msgspec.Raw, str]]:
    """The lines that are not blank, or else the items of a file that is one JSON array."""
    is_first = True
    for number, line in enumerate(lines, 1):
        if is_first and ARRAY_START.match(line):
            try:
                items = msgspec.json.decode("".join([line, *lines]), type=list[msgspec.Raw])
            except msgspec.DecodeError as error:
                raise WikinymError(f"{name} is neither one JSON array nor one object a line: {error}") from error
            yield from ((item, f"{name}, record {position}") for position, item in enumerate(items, 1))
        elif line.strip():
            is_first = False
            yield line, f"{name}, line {number}"


def read(lines: Iterable[str], name: str) -> Iterator[Document]:
    # Texts without annotations would pass for texts without names. Such records wait until one with mentions comes.
    waiting: list[Document] | None = []
    for line, record, place in decode_lines(lines, name, _Line):
        fields = {key: value for key, value in record.items() if key not in _OWN_KEYS}
        if any(mention.type is None for mention in line.mentions):
            _take_labels_for_types(line.mentions, record["mentions"])
        document = Document(line.text, checked(map(_simplified, line.mentions), line.text, place), line.id, fields)
        if waiting is None:
            yield document
        elif "mentions" in record:
            yield from (*waiting, document)
            waiting = None
        else:
            waiting.append(document)
            if len(waiting) == _MOST_WAITING:
                break
    if waiting:
        raise WikinymError(
            f'{name} has no annotations: none of its first {len(waiting):,} records has "mentions", only '
            f"{', '.join(map(repr, record))}. `wikinym link` finds them."
        )


def _take_labels_for_types(mentions: list[Label], written: list[dict[str, Any]]) -> None:
    """Most other tools call a mention's type its label."""
    for mention, fields in zip(mentions, written, strict=True):
        if mention.type is None and isinstance(fields.get("label"), str):
            mention.type = fields["label"]


def _simplified(label: Label) -> Mention:
    """So that what a linker wrote is read back equal to what it returned."""
    if label.optional or label.parts:
        return label
    return Mention(*msgspec.structs.astuple(label)[: len(Mention.__struct_fields__)])
