"""A text with its mentions: what the linker returns and every format reads and writes."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, Literal, NamedTuple, Protocol

import msgspec
from msgspec import UNSET, UnsetType
from msgspec.structs import replace

MentionKind = Literal["name", "concept", "pronoun", "description"]
ENTITY_TYPES = ("PER", "ORG", "LOC", "MISC")
# By their value in the array `entity_gender`.
GENDERS = (None, "male", "female", "other")
_has_layout = re.compile(r"[<&*_\n\xad]|- ").search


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
    # Its own, which a mention need not have: an adjective that links to a country is MISC.
    type: str | None
    fine_type: str | None
    wikidata: str | None
    url: str | None
    first_sentence: str | None
    mentions: list[Mention]
    # Its title without a qualifier, or else the fullest name that the document has for it.
    name: str
    # From 0 to 1: how likely a summary of the document would name it.
    salience: float


class Facts(NamedTuple):
    """What a knowledge base adds to the mentions of an entity."""

    name: str | None
    type: str | None
    first_sentence: str | None
    salience: float


class Describer(Protocol):
    def facts(self, text: str, groups: Sequence[list[Mention]]) -> list[Facts]:
        """Each group is the mentions of one entity."""


class Document:
    """A text and its mentions, sorted by position. `fields` holds what else its input record had."""

    __slots__ = ("_describer", "_known", "_whole", "fields", "id", "mentions", "offset", "reader", "text")

    def __init__(
        self,
        text: str,
        mentions: list[Mention],
        id: str | int | None = None,
        fields: dict[str, Any] | None = None,
        describer: Describer | None = None,
    ) -> None:
        self.text = text
        self.mentions = mentions
        self.id = id
        self.fields = {} if fields is None else fields
        self._describer = describer
        # Set by the linker where the text has a layout.
        self.reader: Callable[[Document, bool], Document] | None = None
        # Of a chunk: the document that it is a part of, and where it starts there.
        self._whole: Document | None = None
        self.offset = 0
        # The entities by their keys, once a chunk has asked for them.
        self._known: dict[object, DocumentEntity] | None = None

    def __getitem__(self, characters: slice) -> "Document":
        """A chunk, with copies of the mentions that lie wholly in it. It keeps what the whole document knew."""
        if not isinstance(characters, slice) or characters.step not in (None, 1):
            raise TypeError(
                "A document takes a range of characters, as in doc[100:200]. For mentions, see doc.mentions."
            )
        start, end, _ = characters.indices(len(self.text))
        first, last = (bisect_left(self.mentions, bound, key=attrgetter("start")) for bound in (start, end))
        inside = [each for each in self.mentions[first:last] if each.end <= end]
        moved = [replace(each, start=each.start - start, end=each.end - start) for each in inside]
        return self._part(self.text[start:end], moved, start)

    def with_only(self, mentions: list[Mention]) -> "Document":
        """The same text with some of its mentions. Their entities keep the names and salience that they have here."""
        return self._part(self.text, mentions, 0)

    def take_links(self, linked: "Document") -> None:
        """Take on all that a linker has found in this text."""
        self.mentions, self.reader = linked.mentions, linked.reader
        self._describer, self._whole, self._known = linked._describer, linked._whole, None

    def _part(self, text: str, mentions: list[Mention], start: int) -> "Document":
        part = Document(text, mentions, self.id, dict(self.fields), self._describer)
        part.reader, part._whole, part.offset = self.reader, self._whole or self, self.offset + start
        return part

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
            groups.setdefault(_key(mention), []).append(mention)
        if self._whole is not None:
            known = self._whole._entities_by_key()
            # A caller may have added mentions since.
            if groups.keys() <= known.keys():
                return [replace(known[key], mentions=mentions) for key, mentions in groups.items()]
        if self._describer is None:
            facts = [Facts(None, None, None, round(len(each) / len(self.mentions), 4)) for each in groups.values()]
        else:
            facts = self._describer.facts(self.text, list(groups.values()))
        read = self._names_as_read()
        return [_entity(groups[key], read.get(key), fact) for key, fact in zip(groups, facts, strict=True)]

    def _entities_by_key(self) -> dict[object, DocumentEntity]:
        if self._known is None:
            self._known = {_key(entity.mentions[0]): entity for entity in self.entities}
        return self._known

    def _names_as_read(self) -> dict[object, list[Mention]]:
        """A name without an article comes from the text, where it may hold a tag or a line's end."""
        read: dict[object, list[Mention]] = {}
        if self.reader is not None and any(not each.id and _has_layout(each.text) for each in self.mentions):
            for mention in self.readable().mentions:
                read.setdefault(_key(mention), []).append(mention)
        return read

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


def _key(mention: Mention) -> object:
    return mention.cluster if mention.cluster is not None else mention.id or mention.title or mention.text


def _entity(mentions: list[Mention], as_read: list[Mention] | None, facts: Facts) -> DocumentEntity:
    first = mentions[0]
    name = facts.name or first.title or " ".join(max(as_read or mentions, key=_fullness).text.split())
    type = facts.type or _commonest_type(mentions)
    return DocumentEntity(
        first.id,
        first.title,
        type,
        first.fine_type,
        first.wikidata,
        first.url,
        facts.first_sentence,
        mentions,
        name,
        facts.salience,
    )


def _fullness(mention: Mention) -> tuple[bool, int, bool]:
    """A headline's capitals lose to the usual spelling."""
    return mention.kind in ("name", "concept"), len(mention.text), not mention.text.isupper()


def _commonest_type(mentions: list[Mention]) -> str | None:
    types = Counter(mention.type for mention in mentions if mention.type)
    return max(types, key=types.__getitem__, default=None)
