"""What annotated files hold beyond a linker's output, and the checks that every reader shares."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

import msgspec
from msgspec import UNSET, UnsetType

from wikinym.documents import Document, Mention
from wikinym.errors import WikinymError
from wikinym.languages import Language

DEFAULT_WIKI = "en"
_MAX_OVERLAP = 20
Span = tuple[int, int]
Namespace = Literal["wikipedia", "dbpedia", "wikidata", "freebase"]


class Label(Mention):
    """A gold mention that may be left out (`optional`), or annotated as its nested `parts` instead."""

    optional: bool | UnsetType = UNSET
    parts: "list[Label] | UnsetType" = UNSET


class TokenisedDocument(Document):
    """A document from a file that fixes its sentences and tokens."""

    __slots__ = ("sentences",)

    def __init__(self, text: str, mentions: list[Mention], id: str | int | None, sentences: list[list[Span]]) -> None:
        super().__init__(text, mentions, id)
        self.sentences = sentences


class WriteOptions(msgspec.Struct, frozen=True):
    """What a writer cannot tell from a document."""

    namespace: Namespace | None = None
    """Whose IRIs name the entities. By default a mention keeps its own URL."""
    language: Language | None = None
    """Cuts untokenised text into tokens, and names the wiki of a mention that has a title but no URL."""

    @property
    def wiki(self) -> str:
        return (self.language and self.language.code) or DEFAULT_WIKI


class Writer(NamedTuple):
    """A file is `header`, `encode(document)` for each document, and `footer`. A writer pickles."""

    encode: Callable[[Document], bytes]
    header: bytes = b""
    footer: bytes = b""
    finish: Callable[[bytes], bytes] | None = None
    """Makes the file from all of that, for a format that cannot be written in pieces."""

    def encode_all(self, documents: Iterable[Document]) -> bytes:
        content = b"".join([self.header, *map(self.encode, documents), self.footer])
        return self.finish(content) if self.finish else content


def checked(mentions: Iterable[Mention], text: str, place: str) -> list[Mention]:
    """The mentions sorted and given their text, or an error that names `place` if one does not fit the text."""
    ordered = sorted(mentions, key=lambda mention: (mention.start, -mention.end))
    for mention in ordered:
        if not 0 <= mention.start < mention.end <= len(text):
            raise WikinymError(
                f"{place}: the span {mention.start}-{mention.end} is empty or outside its text "
                f"of {len(text)} characters."
            )
        found = text[mention.start : mention.end]
        if mention.text and mention.text != found:
            raise WikinymError(
                f"{place}: the span {mention.start}-{mention.end} is {found!r}, not {mention.text!r}. "
                "Offsets count code points."
            )
        mention.text = found
        checked(parts_of(mention), text, place)
    return ordered


def require_few_overlaps(covered: int, text: str, place: str) -> None:
    """Each mention holds a copy of its text, so a small input of long spans could fill the memory."""
    if covered > _MAX_OVERLAP * len(text):
        raise WikinymError(f"{place}: the spans together cover their text more than {_MAX_OVERLAP} times over.")


def parts_of(mention: Mention) -> list[Label]:
    return (mention.parts or []) if isinstance(mention, Label) else []


def without_overlaps(mentions: Iterable[Mention]) -> list[Mention]:
    """Of sorted mentions that overlap, the one that comes first."""
    kept: list[Mention] = []
    for mention in mentions:
        if not kept or mention.start >= kept[-1].end:
            kept.append(mention)
    return kept
