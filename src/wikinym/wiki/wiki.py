"""`wikinym.Wiki`: a knowledge base as entities, articles and categories."""

import os
from collections.abc import Iterator

from wikinym.errors import NotFoundError
from wikinym.kb.store import KnowledgeBase
from wikinym.wiki.index import WikiIndex
from wikinym.wiki.objects import Article, Category, Entity, article_of
from wikinym.wiki.pages import Pages


class Wiki:
    """Titles may be spelt as in a link, and redirects are followed. Threads may share it, and it pickles as its path.

    For a missing page, `entity`, `article` and `category` raise `NotFoundError`, and their `find_` twins give None.
    """

    def __init__(self, kb: str | os.PathLike[str] | KnowledgeBase) -> None:
        self.kb = kb if isinstance(kb, KnowledgeBase) else KnowledgeBase(kb)
        self._index = WikiIndex(self.kb)

    def __repr__(self) -> str:
        return f"Wiki({str(self.kb.folder)!r})"

    def __contains__(self, title: str) -> bool:
        """Whether an entity or an article has this title."""
        return (self.kb.find_entity(title) if self.kb.manifest.slim else self._index.node(title)) is not None

    @property
    def language(self) -> str:
        return self.kb.manifest.language

    def entity(self, title: str | None = None, *, id: str | None = None) -> Entity:
        """By title, or by the id of a mention. A title that no page has is tried as an id."""
        if entity := self.find_entity(title, id=id):
            return entity
        reason = " That is a disambiguation page: open it with `article`." if title and title in self else ""
        raise NotFoundError(f"{self.kb.folder} has no entity {title or id!r}.{reason}")

    def find_entity(self, title: str | None = None, *, id: str | None = None) -> Entity | None:
        if (title is None) == (id is None):
            raise TypeError("Give either a title or an id.")
        row = None if title is None else self.kb.find_entity(title)
        if row is None and not (title and title in self):
            row = self.kb.find_id(title or id or "")
        return None if row is None else Entity(self._index, row)

    def article(self, title: str) -> Article:
        if article := self.find_article(title):
            return article
        reason = " It is linked to, but its page is not in the dump: open it with `entity`." if title in self else ""
        raise NotFoundError(f"{self.kb.folder} has no article {title!r}.{reason}")

    def find_article(self, title: str) -> Article | None:
        self.kb.require_full("articles")
        return article_of(self._index, self._index.node(title))

    def category(self, title: str) -> Category:
        """With or without "Category:"."""
        if category := self.find_category(title):
            return category
        raise NotFoundError(f"{self.kb.folder} has no category {title!r}.")

    def find_category(self, title: str) -> Category | None:
        row = self._index.category(title)
        return None if row is None else Category(self._index, row)

    def entities(self) -> Pages[Entity]:
        """All entities, the most linked first."""
        return Pages(Entity, self._index, range(self.kb.entity_count))

    def articles(self) -> Iterator[Article]:
        """All articles, in the order of the dump."""
        # Where parts of a dump overlap, only one copy of a page has a node.
        nodes = self._index.array("article_node")
        return (Article(self._index, row) for row, node in enumerate(nodes) if node >= 0)

    def categories(self) -> Iterator[Category]:
        """All categories, in the order of their titles."""
        return (Category(self._index, row) for row in range(len(self._index.array("category_hidden"))))
