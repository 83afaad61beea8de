"""The entities, articles and categories of a `Wiki`. They lead to each other, so they share a module."""

from collections.abc import Iterator
from typing import Any, Self

import msgspec

from wikinym.documents import GENDERS
from wikinym.errors import WikinymError
from wikinym.formats.urls import article_url
from wikinym.kb.entities import NAME_GRADE
from wikinym.wiki.index import LINK_COLUMNS, WikiIndex
from wikinym.wiki.pages import AnyWiki, Page, Pages
from wikinym.wikitext.page import PageKind


class _Target(Page):
    """A page that links can lead to."""

    __slots__ = ()

    @property
    def _node(self) -> int:
        raise NotImplementedError

    @property
    def title(self) -> str:
        return self._index.title(self._node)

    @property
    def redirects(self) -> list[str]:
        """The titles that lead here."""
        return self._index.lines("redirects", self._node)

    @property
    def links_in(self) -> "Pages[Article]":
        """The articles that link here, from anywhere on their page, directly or through a redirect."""
        return Pages(Article, self._index, self._index.group("links_in", self._node))

    def _language_lines(self) -> list[str]:
        return self._index.lines("language_links", self._node)


class Entity(_Target):
    """Something that a mention can be linked to. In a build of a part of a wiki, it may have no article."""

    __slots__ = ()

    @property
    def _node(self) -> int:
        return self._row

    @property
    def id(self) -> str:
        """The id that its mentions have."""
        return self._identity.id

    @property
    def wikidata(self) -> str | None:
        return self._identity.wikidata

    @property
    def freebase(self) -> str | None:
        return self._index.string("freebase", self._row) or None

    @property
    def page_id(self) -> int | None:
        return self._number("page_id") or None

    @property
    def is_name(self) -> bool:
        """False for a concept, such as "Jazz"."""
        return self._number("is_name") >= NAME_GRADE

    @property
    def type(self) -> str | None:
        return self._identity.type

    @property
    def fine_type(self) -> str | None:
        return self._identity.fine_type

    @property
    def confidence(self) -> float | None:
        """The probability that `type` is right."""
        return round(self._number("type_confidence") / 255, 3) if self.type else None

    @property
    def source(self) -> str:
        """What decided `is_name` and `type`."""
        return self._index.string("type_sources", self._index.array("type_source")[self._row])

    @property
    def gender(self) -> str | None:
        return GENDERS[self._number("gender")]

    @property
    def infobox(self) -> str | None:
        return self._index.kb.strings("infoboxes")[self._number("infobox")] or None

    @property
    def head_noun(self) -> str | None:
        """What the first sentence says that it is, such as "physicist"."""
        return self._index.kb.strings("head_nouns")[self._number("head_noun")] or None

    @property
    def first_sentence(self) -> str | None:
        return self._index.kb.first_sentence(self._row)

    @property
    def link_count(self) -> int:
        return self._number("links")

    @property
    def names(self) -> list[str]:
        """What it is called in titles, redirects, links and its own article, the most linked first."""
        names = self._index.kb.strings("names")
        return [names[row] for row in self._index.kb.groups("entity_names")[self._row]]

    @property
    def article(self) -> "Article | None":
        return article_of(self._index, self._row)

    def in_wiki(self, other: AnyWiki) -> "Entity | None":
        """The same entity in another knowledge base, by its Wikidata id or else its language link."""
        row = other.kb.find_wikidata(self.wikidata) if self.wikidata else None
        if row is None and (title := self._title_in(other)):
            row = other.kb.find_entity(title)
        return None if row is None else Entity(other._index, row)

    @property
    def _identity(self) -> Any:
        return self._index.entities.identity(self._row)

    def _number(self, field: str) -> int:
        return self._index.kb.array(f"entity_{field}")[self._row]


class Link(msgspec.Struct, frozen=True, gc=False):
    """A link in an article's prose. `target` is the title that the editor wrote."""

    start: int
    end: int
    text: str
    target: str
    _index: WikiIndex
    _node: int

    @property
    def title(self) -> str:
        """Of the page that it leads to, after redirects."""
        return self._index.title(self._node) if self._node >= 0 else self.target

    @property
    def entity(self) -> Entity | None:
        """None for a red link, or one to a disambiguation page."""
        return _entity_of(self._index, self._node)

    def __repr__(self) -> str:
        return f"Link(start={self.start}, end={self.end}, text={self.text!r}, title={self.title!r})"


class Article(_Target):
    __slots__ = ()

    @property
    def _node(self) -> int:
        return self._index.array("article_node")[self._row]

    @property
    def entity(self) -> Entity | None:
        """None for a disambiguation page."""
        return _entity_of(self._index, self._node)

    @property
    def page_id(self) -> int | None:
        return self._value("page_id")

    @property
    def kind(self) -> PageKind:
        return self._value("kind")

    @property
    def text(self) -> str:
        """The prose, with one paragraph, list item or heading a line."""
        return self._value("text")

    @property
    def first_sentence(self) -> str:
        return self._index.kb.strings("first_sentences")[self._row]

    @property
    def wikitext(self) -> str:
        if not self._index.kb.manifest.settings.get("keep_wikitext"):
            raise WikinymError(f"{self._index.kb.folder} has no wikitext. Build it with --keep-wikitext.")
        return self._value("wikitext")

    @property
    def templates(self) -> list[str]:
        return self._value("templates")

    @property
    def links(self) -> list[Link]:
        """The links in `text`, in order."""
        index = self._index
        cell, starts, ends, targets = index.cells(self._row, "text", "link_starts", "link_ends", "link_targets")
        text = cell.as_py()
        offsets = (column.values.to_numpy().tolist() for column in (starts, ends))
        titles, nodes = targets.values.to_numpy(zero_copy_only=False).tolist(), index.nodes_of(targets.values).tolist()
        return [
            Link(start, end, text[start:end], target, index, node)
            for start, end, target, node in zip(*offsets, titles, nodes, strict=True)
        ]

    @property
    def links_out(self) -> "Pages[Article]":
        """The articles that this one links to, each once: first from its prose, then from the rest of its page."""
        index = self._index
        targets = index.cells(self._row, *LINK_COLUMNS)
        nodes = dict.fromkeys(node for titles in targets for node in index.nodes_of(titles.values).tolist())
        rows = (index.article(node) for node in nodes if node >= 0)
        return Pages(Article, index, [row for row in rows if row is not None])

    @property
    def categories(self) -> "Pages[Category]":
        return Pages(Category, self._index, self._index.group("article_categories", self._row))

    def in_wiki(self, other: AnyWiki) -> "Article | None":
        """The same article in another knowledge base, by its Wikidata id or else its language link."""
        if self.entity and (found := self.entity.in_wiki(other)):
            return found.article
        title = self._title_in(other)
        return article_of(other._index, other._index.node(title)) if title else None

    def _value(self, column: str) -> Any:
        return self._index.cells(self._row, column)[0].as_py()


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
        return (Category(self._index, row) for row in self._index.walk("subcategories", self._row, _checked(depth)))

    def ancestors(self, depth: int | None = None) -> Iterator["Category"]:
        """The parents up to a depth, the nearest first."""
        return (Category(self._index, row) for row in self._index.walk("parents", self._row, _checked(depth)))

    def members(self, depth: int | None = 0) -> Iterator[Article]:
        """The articles of this category, and of its subcategories down to a depth."""
        return (Article(self._index, row) for row in self._index.members(self._row, _checked(depth)))

    def in_wiki(self, other: AnyWiki) -> "Category | None":
        """The same category in another knowledge base, by its language link."""
        title = self._title_in(other)
        row = other._index.category(title) if title else None
        return None if row is None else Category(other._index, row)

    def _language_lines(self) -> list[str]:
        return self._index.lines("category_language_links", self._row)


def article_of(index: WikiIndex, node: int | None) -> Article | None:
    index.kb.require_full("articles")
    row = None if node is None else index.article(node)
    return None if row is None else Article(index, row)


def _entity_of(index: WikiIndex, node: int) -> Entity | None:
    return Entity(index, node) if node >= 0 and index.is_entity(node) else None


def _checked(depth: int | None) -> int | None:
    if depth is not None and depth < 0:
        raise WikinymError(f"A depth cannot be {depth}. None means all levels.")
    return depth
