"""A text with its mentions: what the linker returns and every format reads and writes."""

from collections.abc import Callable
from typing import Any, Literal

import msgspec
from msgspec import UNSET, UnsetType

MentionKind = Literal["name", "concept", "pronoun", "description"]
ENTITY_TYPES = ("PER", "ORG", "LOC", "MISC")
# By their value in the array `entity_gender`.
GENDERS = (None, "male", "female", "other")


class Candidate(msgspec.Struct, gc=False):
    """An entity that a mention may stand for."""

    id: str
    title: str
    type: str | None
    score: float


class Mention(msgspec.Struct, gc=False):
    """A span of text, in code points, and the entity that it stands for."""

    start: int
    end: int
    text: str = ""
    kind: MentionKind = "name"
    id: str | None = None
    title: str | None = None
    type: str | None = None
    fine_type: str | None = None
    # The probability that the best link is right, also where that is under the threshold and so not made.
    score: float = 1.0
    cluster: int | None = None
    wikidata: str | None = None
    url: str | None = None
    # The probability that the span is a name, or whatever else its kind says.
    confidence: float = 1.0
    # These two are set, and written, only on request.
    candidates: list[Candidate] | UnsetType = UNSET
    explanation: dict[str, float] | UnsetType = UNSET
    # Only in a PDF: the page on which it starts, counted from 1.
    page: int | UnsetType = UNSET

    @property
    def certainty(self) -> float:
        """For formats and scorers that take one number: of a link its score, and of a bare name its confidence."""
        return self.score if self.id or self.title or self.url or self.wikidata else self.confidence


class DocumentEntity(msgspec.Struct):
    """One entity of a document, with all its mentions."""

    id: str | None
    title: str | None
    type: str | None
    fine_type: str | None
    wikidata: str | None
    url: str | None
    first_sentence: str | None
    mentions: list[Mention]


class Document:
    """A text and its mentions, sorted by position. `fields` holds what else its input record had."""

    __slots__ = ("_describe", "fields", "id", "mentions", "reader", "text")

    def __init__(
        self,
        text: str,
        mentions: list[Mention],
        id: str | int | None = None,
        fields: dict[str, Any] | None = None,
        describe: Callable[[Mention], str | None] | None = None,
    ) -> None:
        self.text = text
        self.mentions = mentions
        self.id = id
        self.fields = {} if fields is None else fields
        self._describe = describe
        # Set by the linker where the text has a layout.
        self.reader: Callable[[Document, bool], Document] | None = None

    def readable(self, *, keep_plain: bool = False) -> "Document":
        """The document as a reader sees it: without markup or code, with lines joined and words mended.

        With `keep_plain`, only HTML and Markdown are changed.
        """
        return self if self.reader is None else self.reader(self, keep_plain)

    @property
    def entities(self) -> list[DocumentEntity]:
        """Each entity once, in order of first mention."""
        groups: dict[object, list[Mention]] = {}
        for mention in self.mentions:
            key = mention.cluster if mention.cluster is not None else mention.id or mention.title or mention.text
            groups.setdefault(key, []).append(mention)
        return [self._entity(mentions) for mentions in groups.values()]

    def _entity(self, mentions: list[Mention]) -> DocumentEntity:
        first = mentions[0]
        sentence = self._describe(first) if self._describe else None
        return DocumentEntity(
            first.id, first.title, first.type, first.fine_type, first.wikidata, first.url, sentence, mentions
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Document):
            return NotImplemented
        return all(getattr(self, name) == getattr(other, name) for name in ("id", "text", "mentions", "fields"))

    def __repr__(self) -> str:
        return f"Document(id={self.id!r}, characters={len(self.text)}, mentions={self.mentions!r})"

    def _repr_html_(self) -> str:
        """How a notebook shows a document."""
        from wikinym.formats.html import STYLE, render

        return f"<style>{STYLE}</style>{render(self.readable(keep_plain=True))}"
