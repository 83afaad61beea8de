"""Prodigy's tasks: the input of `ner.manual`, and what `db-out` writes."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import msgspec

from wikinym.documents import Document, Mention
from wikinym.errors import WikinymError
from wikinym.formats.annotated import DEFAULT_WIKI, WriteOptions, Writer, checked, without_overlaps
from wikinym.formats.jsonl import decode_lines
from wikinym.languages import Language, load_language
from wikinym.text.tokens import Tokens

_NO_ENTITY = (None, "", "NIL")


class _Span(msgspec.Struct):
    start: int
    end: int
    label: str | None = None
    kb_id: str | None = None
    title: str | None = None
    answer: str = "accept"


class _Task(msgspec.Struct):
    text: str
    id: str | int | None = None
    spans: list[_Span] | None = None
    answer: str = "accept"
    view: str = msgspec.field(default="", name="_view_id")


class Token(msgspec.Struct, gc=False):
    text: str
    start: int
    end: int
    id: int
    # Whether a space follows it.
    ws: bool


def writer(options: WriteOptions) -> Writer:
    return Writer(_Encoder(options.language or load_language(DEFAULT_WIKI)))


class _Encoder:
    """Keeps its tokeniser, which takes longer to make than a paragraph does to write."""

    def __init__(self, language: Language) -> None:
        self._language, self._cutter = language, Tokens(language)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Encoder, (self._language,)

    def __call__(self, document: Document) -> bytes:
        return _encode(self._cutter, document)


def _encode(cutter: Tokens, document: Document) -> bytes:
    """Prodigy refuses a span that ends inside one of its tokens, so a task brings its own."""
    text = document.text
    mentions = without_overlaps(mention for mention in document.mentions if mention.kind in ("name", "concept"))
    cutter.load(text)
    cuts = {0, len(text)}.union(*cutter.spans(), *((mention.start, mention.end) for mention in mentions))
    kept = {cut for mention in mentions for cut in (mention.start, mention.end - 1)}
    tokens: list[Token] = []
    for start, end in pairwise(sorted(cuts)):
        if text[start] == " " and tokens and not tokens[-1].ws and start not in kept and end - 1 not in kept:
            tokens[-1].ws, start = True, start + 1
        if start < end:
            tokens.append(Token(text[start:end], start, end, len(tokens), False))
    starts = [token.start for token in tokens]
    spans = [
        {"start": each.start, "end": each.end}
        | {"token_start": bisect_left(starts, each.start), "token_end": bisect_left(starts, each.end) - 1}
        | {"label": each.type or "MISC"}
        | {key: value for key, value in (("kb_id", each.id), ("title", each.title)) if value}
        for each in mentions
    ]
    task = {"id": document.id, "text": text, "spans": spans, "tokens": tokens}
    return msgspec.json.encode(task | {key: value for key, value in document.fields.items() if key not in task}) + b"\n"


def read(lines: Iterable[str], name: str) -> Iterator[Document]:
    """Only accepted tasks count. A yes to one span, in the interface `ner`, says nothing of the rest of its text."""
    count = 0
    for task, record, place in decode_lines(lines, name, _Task):
        if task.answer == "accept":
            count += 1
            mentions = [
                Mention(span.start, span.end, id=entity_id(span.kb_id), title=span.title, type=span.label)
                for span in task.spans or []
                if span.answer == "accept"
            ]
            fields = {key: record[key] for key in record if key not in ("id", "text", "spans", "tokens", "answer")}
            fields |= {"partial": True} if task.view == "ner" else {}
            yield Document(task.text, checked(mentions, task.text, place), task.id, fields)
    if not count:
        raise WikinymError(f"{name} has no accepted task.")


def entity_id(kb_id: str | None) -> str | None:
    return None if kb_id in _NO_ENTITY else kb_id
