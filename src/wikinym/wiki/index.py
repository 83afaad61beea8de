"""What the objects of a `Wiki` read, by row.

A node is anything that a title can lead to. The entities come first, with their rows as nodes, and after them the
articles that are no entity: the disambiguation pages.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, count
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from wikinym.kb.articles import ArticleStore
from wikinym.kb.entities import EntityTable
from wikinym.kb.store import KnowledgeBase
from wikinym.wikitext.titles import normalise_title

LINK_COLUMNS = ("link_targets", "other_targets")
_CACHED_ROW_GROUPS = 32
_CATEGORY_NAMESPACE = 14


class WikiIndex:
    def __init__(self, kb: KnowledgeBase) -> None:
        self.kb = kb

    @cached_property
    def entities(self) -> EntityTable:
        return EntityTable(self.kb)

    def __reduce__(self) -> tuple[Any, ...]:
        return WikiIndex, (self.kb,)

    def array(self, name: str) -> "memoryview[Any]":
        return self.kb.array(self._stored(name))

    def string(self, name: str, row: int) -> str:
        return self.kb.strings(self._stored(name))[row]

    def lines(self, name: str, row: int) -> list[str]:
        return self.string(name, row).split("\n")[:-1]

    def group(self, name: str, row: int) -> Sequence[int]:
        return self.kb.groups(self._stored(name))[row]

    def find(self, lookup: str, title: str) -> int | None:
        """The title's row, spelt in any way that a link may be."""
        table = self.kb.lookup(self._stored(lookup))
        row = table.get(title)
        return table.get(normalise_title(title, self.kb.language)) if row is None else row

    def node(self, title: str) -> int | None:
        """Redirects are followed."""
        entity = self.kb.find_entity(title)
        return self.find("other_by_title", title) if entity is None else entity

    def nodes_of(self, titles: pa.Array) -> npt.NDArray[np.int32]:
        """The node of each stored link target, or -1."""
        entities = self.kb.lookup("entity_by_title").get_all(titles)
        unknown = np.flatnonzero(entities < 0)
        entities[unknown] = self.kb.lookup(self._stored("other_by_title")).get_all(titles.take(unknown))
        return entities

    def is_entity(self, node: int) -> bool:
        return node < self.entities.count

    def title(self, node: int) -> str:
        return self.kb.titles[node] if self.is_entity(node) else self.string("other_titles", node - self.entities.count)

    def article(self, node: int) -> int | None:
        if self.is_entity(node):
            article = self.kb.array("entity_article")[node]
            return article if article >= 0 else None
        return self.array("other_article")[node - self.entities.count]

    def category(self, title: str) -> int | None:
        """With or without any of the names that the wiki has for "Category:"."""
        self.kb.require_full("categories")
        aliases = self.kb.language.wikitext.namespace_aliases
        prefixes = ["Category", self.kb.manifest.category_prefix]
        prefixes += [name for name, number in aliases.items() if number == _CATEGORY_NAMESPACE]
        prefix, _, name = title.partition(":")
        has_prefix = prefix.replace("_", " ").strip().casefold() in map(str.casefold, prefixes)
        return self.find("category_by_title", name if has_prefix else title)

    def walk(self, edges: str, start: int, depth: int | None) -> Iterator[int]:
        """The categories that "parents" or "subcategories" lead to, each once and the nearest first."""
        seen = _flags(len(self.array("category_hidden")))
        seen[start] = True
        level = [start]
        for _ in count() if depth is None else range(depth):
            previous, level = level, []
            for row in (row for category in previous for row in self.group(edges, category)):
                if not seen[row]:
                    seen[row] = True
                    level.append(row)
                    yield row
            if not level:
                return

    def members(self, start: int, depth: int | None) -> Iterator[int]:
        """The articles of a category and of its subcategories, each once."""
        seen = _flags(len(self.array("article_node")))
        for category in chain([start], self.walk("subcategories", start, depth)):
            for row in self.group("category_articles", category):
                if not seen[row]:
                    seen[row] = True
                    yield row

    def cells(self, article: int, *columns: str) -> list[pa.Scalar]:
        """An article's values. Its neighbours' are kept, so that going through articles in order reads each once."""
        rows = self._store.row_group(article)
        return [column[article - rows.start] for column in self._read_group(rows, columns)]

    @cached_property
    def _store(self) -> ArticleStore:
        self.kb.require_full("article text")
        return ArticleStore(self.kb)

    @cached_property
    def _read_group(self) -> Callable[[range, tuple[str, ...]], list[pa.Array]]:
        # The cache must not refer to `self`: that cycle would keep the knowledge base mapped after its last use.
        store = self._store
        return lru_cache(_CACHED_ROW_GROUPS)(lambda rows, names: store.read_part(rows, names).select(names).columns)

    def _stored(self, name: str) -> str:
        self.kb.require_full("articles, categories, links between pages, Freebase ids or sources of types")
        return f"wiki_{name}"


def _flags(count: int) -> "memoryview[int]":
    """The system hands out zeroed memory only as it is touched, so a short walk stays cheap in a large wiki."""
    return np.zeros(count, np.uint8).data
