"""The categories of a `Wiki`, and walks through their graph."""

from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import TYPE_CHECKING, Self

import numpy as np

from wikinym.errors import WikinymError
from wikinym.formats.urls import article_url
from wikinym.wiki.articles import Article
from wikinym.wiki.pages import Page, Pages

if TYPE_CHECKING:
    from wikinym.wiki.wiki import Wiki


class Category(Page):
    """A `depth` counts levels of categories, and None is all of them. The graph has cycles, but no page comes twice."""

    __slots__ = ()

    @property
    def title(self) -> str:
        """Without "Category:"."""
        return self._index.string("category_titles", self._row)

    @property
    def url(self) -> str:
        manifest = self._index.kb.manifest
        return article_url(manifest.article_url, f"{manifest.category_prefix}:{self.title}")

    @property
    def page_id(self) -> int | None:
        """None if the category has members but no page."""
        return self._index.array("category_page_id")[self._row] or None

    @property
    def hidden(self) -> bool:
        return bool(self._index.array("category_hidden")[self._row])

    @property
    def parents(self) -> Pages[Self]:
        return Pages(type(self), self._index, self._index.group("parents", self._row))

    @property
    def subcategories(self) -> Pages[Self]:
        return Pages(type(self), self._index, self._index.group("subcategories", self._row))

    @property
    def articles(self) -> Pages[Article]:
        return Pages(Article, self._index, self._index.group("category_articles", self._row))

    def descendants(self, depth: int | None = None) -> Iterator["Category"]:
        """The subcategories down to a depth, the nearest first."""
        return (Category(self._index, row) for row in self._walk("subcategories", _checked(depth)))

    def ancestors(self, depth: int | None = None) -> Iterator["Category"]:
        """The parents up to a depth, the nearest first."""
        return (Category(self._index, row) for row in self._walk("parents", _checked(depth)))

    def members(self, depth: int | None = 0) -> Iterator[Article]:
        """The articles of this category, and of its subcategories down to a depth."""
        return self._members(_checked(depth))

    def in_wiki(self, other: "Wiki") -> "Category | None":
        """The same category in another knowledge base, by its language link."""
        title = self._title_in(other)
        return other.find_category(title) if title else None

    def _language_lines(self) -> list[str]:
        return self._index.lines("category_language_links", self._row)

    def _members(self, depth: int | None) -> Iterator[Article]:
        seen = _marks(self._index.array("article_node"))
        for category in chain([self._row], self._walk("subcategories", depth)):
            for row in self._index.group("category_articles", category):
                if not seen[row]:
                    seen[row] = True
                    yield Article(self._index, row)

    def _walk(self, edges: str, depth: int | None) -> Iterator[int]:
        seen = _marks(self._index.array("category_hidden"))
        seen[self._row] = True
        level = [self._row]
        for _ in count() if depth is None else range(depth):
            previous, level = level, []
            for row in (row for category in previous for row in self._index.group(edges, category)):
                if not seen[row]:
                    seen[row] = True
                    level.append(row)
                    yield row
            if not level:
                return


def _marks(rows: Sequence[int]) -> "memoryview[int]":
    """A flag for each row. The system hands out zeroed memory only as it is touched, so a short walk stays cheap."""
    return np.zeros(len(rows), np.uint8).data


def _checked(depth: int | None) -> int | None:
    if depth is not None and depth < 0:
        raise WikinymError(f"A depth cannot be {depth}. None means all levels.")
    return depth
