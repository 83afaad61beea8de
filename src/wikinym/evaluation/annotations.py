"""Gold and predicted mentions, brought into the same terms before they are matched."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from wikinym.documents import Document, Mention
from wikinym.evaluation.gold import GoldSet
from wikinym.evaluation.labels import TypeMap
from wikinym.evaluation.matching import Annotation, SpanIndex
from wikinym.formats.annotated import Label, Span, parts_of
from wikinym.formats.elevant import VALUE_TYPES
from wikinym.kb.identities import Identities

Annotations = list[list[Annotation]]
"""A sorted list for each document of a gold set."""


@dataclass
class Annotator:
    gold: GoldSet
    identities: Identities
    types: TypeMap
    known_only: bool

    def labels(self) -> Annotations:
        return [self._annotations(document.mentions, is_gold=True) for document in self.gold.documents]

    def predictions(self, labels: Annotations, mentions: Sequence[Sequence[Mention]]) -> Annotations:
        """Only those that the gold set can judge."""
        return [
            self._within_reach(self._annotations(predicted, is_gold=False), expected, document)
            for document, expected, predicted in zip(self.gold.documents, labels, mentions, strict=True)
        ]

    def _annotations(self, mentions: Sequence[Mention], *, is_gold: bool) -> list[Annotation]:
        annotations = []
        for mention in mentions:
            type = self.types.get(mention.type, mention.type) if mention.type else None
            if mention.type and not type:
                continue
            if mention.kind == "concept" and not is_gold:
                type = type or "MISC"
            annotation = Annotation(mention.start, mention.end, mention, type, self.identities.keys(mention))
            if is_gold:
                is_out_of_reach = self.known_only and bool(annotation.entity) and self.identities.row(mention) is None
                annotation.free = is_out_of_reach or mention.fine_type in VALUE_TYPES
                annotation.optional = annotation.free or (isinstance(mention, Label) and mention.optional is True)
                annotation.parts = self._annotations(parts_of(mention), is_gold=True)
            annotations.append(annotation)
        return sorted(annotations, key=lambda annotation: annotation.start)

    def _within_reach(
        self, predicted: list[Annotation], labels: list[Annotation], document: Document
    ) -> list[Annotation]:
        if scored := document.fields.get("evaluation_span"):
            predicted = [each for each in predicted if scored[0] <= each.start and each.end <= scored[1]]
            predicted = _snapped(predicted, labels, document.text)
        if self.gold.partial:
            index = SpanIndex(labels)
            predicted = [each for each in predicted if index.overlapping(each)]
        return predicted


def _snapped(predicted: list[Annotation], labels: list[Annotation], text: str) -> list[Annotation]:
    """ELEVANT takes two spans as equal if they cover the same words, so that "Ada" matches "Ada's"."""
    spans = [(label.start, label.end) for root in labels for label in root.with_parts()]
    exact = set(spans)
    by_words = {_whole_words(span, text): span for span in reversed(spans)}
    for prediction in predicted:
        span = prediction.start, prediction.end
        if span not in exact:
            prediction.start, prediction.end = by_words.get(_whole_words(span, text), span)
    return sorted(predicted, key=lambda annotation: annotation.start)


def _whole_words(span: Span, text: str) -> Span:
    def continues_word(position: int) -> bool:
        return 0 <= position < len(text) and (text[position].isalnum() or text[position] in "'\"_")

    start, end = span
    while continues_word(start - 1):
        start -= 1
    while continues_word(end):
        end += 1
    opens_longer_quotation = text[start] == '"' and '"' not in text[start + 1 : end]
    return start + opens_longer_quotation, end


def required(labels: Sequence[Annotation]) -> Iterator[Annotation]:
    """The spans to give a linker: each label without its alternatives, or its parts if it is optional."""
    for label in labels:
        yield from required(label.parts) if label.optional else [replace(label, parts=())]


def per_token(annotations: Sequence[Annotation], tokens: Sequence[Span]) -> list[Annotation]:
    """An annotation for each token that a mention touches."""
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    by_token: dict[int, Annotation] = {}
    for annotation in annotations:
        for token in range(bisect_right(ends, annotation.start), bisect_left(starts, annotation.end)):
            by_token.setdefault(token, replace(annotation, start=starts[token], end=ends[token], parts=()))
    return [by_token[token] for token in sorted(by_token)]
