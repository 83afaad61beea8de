"""ELEVANT's JSON Lines: benchmarks (`labels`), linker output (`entity_mentions`) and the simple forms of both."""

import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import msgspec

from wikinym.documents import Candidate, Document, Mention
from wikinym.errors import WikinymError
from wikinym.formats.annotated import Label, Span, WriteOptions, Writer, checked, parts_of
from wikinym.formats.iris import entity_iri, name_entity
from wikinym.formats.jsonl import decode_lines

VALUE_TYPES = ("QUANTITY", "DATETIME")
"""Labels for numbers and dates, which a linker may link or leave alone. They are kept as a label's `fine_type`."""


class _Annotation(msgspec.Struct):
    """A label or a prediction, in the full form (`span`) or the simple one (`start_char`, `end_char`)."""

    span: Span | None = None
    start_char: int = 0
    end_char: int = 0
    id: int | str | None = None
    entity_id: str | None = None
    entity_reference: str | None = None
    type: str | None = None
    parent: int | None = None
    optional: bool = False
    desc: bool = False
    candidates: list[str] | None = None


class _Article(msgspec.Struct):
    text: str | None = None
    id: int | str | None = None
    title: str | None = None
    evaluation_span: Span | None = None
    labels: list[_Annotation] = []
    entity_mentions: list[_Annotation] = []
    predictions: list[_Annotation] | None = None


def read_benchmark(lines: Iterable[str], name: str) -> Iterator[Document]:
    for article, _, place in decode_lines(lines, name, _Article):
        yield _document(article, _nested(article.labels, place), place)


def read_predictions(lines: Iterable[str], name: str) -> Iterator[Document]:
    """Linker output. The simple form has no texts, so its documents have an empty one and match by their order."""
    for article, _, place in decode_lines(lines, name, _Article):
        mentions: list[Mention] = [_label(each) for each in article.predictions or article.entity_mentions]
        if article.text is None and article.predictions is not None:
            yield Document("", mentions, article.id)
        else:
            yield _document(article, mentions, place)


def _document(article: _Article, mentions: Iterable[Mention], place: str) -> Document:
    if article.text is None:
        raise WikinymError(f'{place}: the article has no "text".')
    fields = {"title": article.title or "", "evaluation_span": article.evaluation_span or (0, len(article.text))}
    return Document(article.text, checked(mentions, article.text, place), article.id, fields)


def _label(annotation: _Annotation) -> Label:
    label = Label(*annotation.span or (annotation.start_char, annotation.end_char), fine_type=annotation.type)
    # A label's "id" is its number, and a prediction's is its entity.
    entity = annotation.entity_id or annotation.entity_reference or annotation.id
    if entity in VALUE_TYPES:
        label.fine_type = str(entity)
    elif isinstance(entity, str):
        name_entity(label, entity)
    if annotation.optional or annotation.desc or label.fine_type in VALUE_TYPES:
        label.optional = True
    if annotation.candidates is not None:
        label.candidates = [Candidate(candidate, "", None, 0.0) for candidate in annotation.candidates]
    return label


def _nested(annotations: list[_Annotation], place: str) -> list[Label]:
    children: dict[int | str | None, list[_Annotation]] = {}
    for annotation in annotations:
        children.setdefault(annotation.parent, []).append(annotation)

    def labels_under(parent: int | str | None) -> list[Label]:
        labels = []
        for annotation in children.pop(parent, []):
            labels.append(label := _label(annotation))
            label.parts = labels_under(annotation.id) or msgspec.UNSET
        return labels

    roots = labels_under(None)
    if children:
        raise WikinymError(f"{place}: the parent label {next(iter(children))} is missing or is its own ancestor.")
    return roots


def predictions_writer(options: WriteOptions) -> Writer:
    return Writer(partial(_encode_predictions, wiki=options.wiki))


def benchmark_writer(options: WriteOptions) -> Writer:
    return Writer(partial(_encode_benchmark, wiki=options.wiki))


def _encode_predictions(document: Document, wiki: str) -> bytes:
    mentions = [
        {
            "span": (mention.start, mention.end),
            "id": _entity(mention, wiki),
            "recognized_by": "wikinym",
            "linked_by": "wikinym",
            "candidates": [candidate.id for candidate in mention.candidates or []],
        }
        for mention in document.mentions
    ]
    return _encode_article(document, {"entity_mentions": mentions})


def _encode_benchmark(document: Document, wiki: str) -> bytes:
    labels: list[dict[str, Any]] = []

    def add(mention: Mention, parent: int | None) -> int:
        number = len(labels)
        label: dict[str, Any] = {
            "id": number,
            "span": (mention.start, mention.end),
            "entity_id": mention.fine_type if mention.fine_type in VALUE_TYPES else _entity(mention, wiki),
            "name": mention.title or mention.text,
            "type": mention.fine_type or "OTHER",
        }
        labels.append(label)
        if parent is not None:
            label["parent"] = parent
        if isinstance(mention, Label) and mention.optional:
            label["optional"] = True
        if children := [add(part, number) for part in parts_of(mention)]:
            label["children"] = children
        return number

    for mention in document.mentions:
        add(mention, None)
    return _encode_article(document, {"labels": labels})


def _entity(mention: Mention, wiki: str) -> str:
    return mention.wikidata or entity_iri(mention, "wikidata", wiki) or "<NIL>"


def _encode_article(document: Document, annotations: dict[str, Any]) -> bytes:
    # ELEVANT wants a number, and a writer cannot count documents that other processes encode.
    number = document.id if isinstance(document.id, int) else zlib.crc32(f"{document.id} {document.text}".encode())
    article = {
        "id": number,
        "title": document.fields.get("title") or str(document.id or ""),
        "text": document.text,
        "evaluation_span": document.fields.get("evaluation_span", (0, len(document.text))),
    }
    return msgspec.json.encode(article | annotations) + b"\n"
