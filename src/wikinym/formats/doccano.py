"""Texts with lists of start, end and label: doccano's export, and the way that spaCy's examples are often kept."""

from collections.abc import Iterable, Iterator

import msgspec

from wikinym.documents import Document, Mention
from wikinym.formats.annotated import checked
from wikinym.formats.jsonl import decode_lines

_Spans = list[tuple[int, int, str]]


class _Record(msgspec.Struct):
    text: str
    id: str | int | None = None
    label: _Spans = []
    labels: _Spans = []
    entities: _Spans = []


def read(lines: Iterable[str], name: str) -> Iterator[Document]:
    for line, record, place in decode_lines(lines, name, _Record):
        mentions = [Mention(start, end, type=label) for start, end, label in line.label + line.labels + line.entities]
        fields = {key: record[key] for key in record if key not in _Record.__struct_fields__}
        yield Document(line.text, checked(mentions, line.text, place), line.id, fields)
