"""What the objects of a `Wiki` share. Each holds only its row, and reads a field when asked for it."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol, TypeVar, overload

import numpy as np

from wikinym.formats.urls import article_url
from wikinym.kb.store import KnowledgeBase
from wikinym.wiki.index import WikiIndex

_SHOWN_PAGES = 5


class AnyWiki(Protocol):
    """What a page needs of another `Wiki`, to find itself there."""

    kb: KnowledgeBase
    _index: WikiIndex


class Page:
    """What entities, articles and categories share. Two are equal if they are one page of one knowledge base."""

    __slots__ = ("_index", "_row")

    def __init__(self, index: WikiIndex, row: int) -> None:
        self._index = index
        self._row = row

    @property
    def title(self) -> str:
        raise NotImplementedError

    @property
    def url(self) -> str:
        return article_url(self._index.kb.manifest.article_url, self.title)

    @property
    def language_links(self) -> dict[str, str]:
        """The page's title in other wikis, by their language code."""
        return dict(line.split(":", 1) for line in self._language_lines())

    def _language_lines(self) -> list[str]:
        raise NotImplementedError

    def _title_in(self, other: AnyWiki) -> str | None:
        own, theirs = self._index.kb.manifest, other.kb.manifest
        return self.title if own.wiki == theirs.wiki else self.language_links.get(theirs.link_prefix)

    def _key(self) -> tuple[object, ...]:
        return type(self), self._index.kb.manifest.fingerprint, self._row

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Page) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def __str__(self) -> str:
        return self.title

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.title!r})"


Kind = TypeVar("Kind", bound=Page)


class Pages(Sequence[Kind]):
    """A list that makes its pages on demand, so that its length or a slice is quick however long it is."""

    def __init__(self, kind: type[Kind], index: WikiIndex, rows: Sequence[int]) -> None:
        self._kind = kind
        self._index = index
        self._rows = rows

    @property
    def titles(self) -> list[str]:
        return [page.title for page in self]

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, place: int) -> Kind: ...

    @overload
    def __getitem__(self, place: slice) -> "Pages[Kind]": ...

    def __getitem__(self, place: int | slice) -> "Kind | Pages[Kind]":
        if isinstance(place, slice):
            return Pages(self._kind, self._index, self._rows[place])
        return self._kind(self._index, self._rows[place])

    def __iter__(self) -> Iterator[Kind]:
        return (self._kind(self._index, row) for row in self._rows)

    def __contains__(self, page: object) -> bool:
        """Takes a page or its title."""
        if isinstance(page, str):
            return any(own.title == page for own in self)
        if not isinstance(page, Page) or page != self._kind(self._index, page._row):
            return False
        return page._row in (np.asarray(self._rows) if isinstance(self._rows, memoryview) else self._rows)

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, list | Pages) else NotImplemented

    def __reduce__(self) -> tuple[Any, ...]:
        return Pages, (self._kind, self._index, list(self._rows))

    def __repr__(self) -> str:
        rest = [f"and {len(self) - _SHOWN_PAGES:,} more"] if len(self) > _SHOWN_PAGES else []
        return f"[{', '.join([*map(repr, self[:_SHOWN_PAGES]), *rest])}]"
