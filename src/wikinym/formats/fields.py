"""From a decoded record to a document, with none of its fields lost."""

from collections.abc import Container, Iterable
from typing import Any

import msgspec

from wikinym.documents import Document, Mention
from wikinym.errors import WikinymError
from wikinym.formats.extraction.limits import MAX_DOCUMENT_BYTES, TOO_LARGE

TEXT_FIELD = "text"
_MENTION_KEYS = frozenset(Mention.__struct_fields__)
# Every version of wikinym has written these.
_WRITTEN_KEYS = frozenset(["start", "end", "text", "kind", "id", "title", "type", "score", "cluster"])


class _Span(msgspec.Struct, gc=False):
    start: int
    end: int


class _TypedSpan(_Span, gc=False):
    type: str | None = None
    # As spaCy and the annotation tools call it.
    label: str | None = None


def document_of(record: Any, field: str, given_spans: bool, given_types: bool = False) -> Document:
    """Its mentions are the given spans. A bad record raises `WikinymError`."""
    if not isinstance(record, dict):
        raise WikinymError('a record must be a JSON object, such as {"text": "..."}.')
    fields = record.copy()
    text = fields.pop(field, None)
    if not isinstance(text, str):
        raise WikinymError(no_text(field, record))
    if len(text) > MAX_DOCUMENT_BYTES:
        raise WikinymError(TOO_LARGE)
    id = fields.pop("id", None)
    mentions = _given_spans(fields.get("mentions"), text, given_types) if given_spans else []
    # The output needs these keys itself.
    if "text" in fields:
        name = free_name("text", fields)
        fields[name] = fields.pop("text")
    if "mentions" in fields:
        name, value = free_name("mentions", fields), fields.pop("mentions")
        if not ((given_spans and _are_bare_spans(value, given_types)) or _are_earlier_mentions(value, record)):
            fields[name] = value
    return Document(text, mentions, id, fields)


def free_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name = f"input_{name}"
    return name


def no_text(field: str, present: Iterable[str]) -> str:
    if field in present:
        return f"the field {field!r} is not a string."
    return f"there is no field {field!r}, only {', '.join(map(repr, present)) or 'nothing'}. Name one with --field."


def _are_earlier_mentions(value: Any, record: dict[str, Any]) -> bool:
    """Whether wikinym wrote them. Of an empty list only the order of the record's keys tells."""
    if not isinstance(value, list):
        return False
    if not value:
        return list(record)[:3] == ["id", "text", "mentions"]
    return all(isinstance(item, dict) and _WRITTEN_KEYS <= item.keys() <= _MENTION_KEYS for item in value)


def _are_bare_spans(value: Any, given_types: bool) -> bool:
    """Whether the output's mentions will say all that these given spans do."""
    return all(len(span) == 2 + (given_types and "type" in span) for span in _decoded(value))


def _decoded(value: Any) -> Any:
    """A table's cell holds JSON."""
    return msgspec.json.decode(value) if isinstance(value, str) else value


def _given_spans(value: Any, text: str, given_types: bool) -> list[Mention]:
    try:
        shape: Any = list[_TypedSpan] if given_types else list[_Span]
        spans = msgspec.convert(_decoded(value), shape, strict=False)
    except (msgspec.MsgspecError, RecursionError) as error:
        raise WikinymError(f'"mentions" must be a list of objects with "start" and "end" ({error}).') from error
    for span in spans:
        if not 0 <= span.start < span.end <= len(text):
            raise WikinymError(f"the span {span.start}-{span.end} is empty or outside its {len(text)} characters.")
    return [Mention(span.start, span.end, type=span.type or span.label if given_types else None) for span in spans]
