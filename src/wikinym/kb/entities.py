# cython: language_level=3
"""The mapped columns of the entities, and how an entity is named to the outside."""

from typing import Any

import cython

from wikinym.documents import ENTITY_TYPES
from wikinym.formats.urls import article_url
from wikinym.kb.store import KnowledgeBase

NAME_GRADE: int  # set in entities.pxd, so that compiled code has it as a constant
TYPE_NAMES = (None, *ENTITY_TYPES)


class Identity:
    """The fields of a mention that come from its entity."""

    def __init__(self, id: Any, title: Any, type: Any, fine_type: Any, wikidata: Any, url: Any) -> None:
        self.id, self.title, self.type = id, title, type
        self.fine_type, self.wikidata, self.url = fine_type, wikidata, url


class EntityTable:
    def __init__(self, kb: KnowledgeBase) -> None:
        self.count = kb.entity_count
        self.links = kb.array("entity_links")
        self.page_id = kb.array("entity_page_id")
        self.article = kb.array("entity_article")
        self.wikidata = kb.array("entity_wikidata")
        self.titles = kb.titles
        self.type = kb.array("entity_type")
        self.type_confidence = kb.array("entity_type_confidence")
        self.is_name = kb.array("entity_is_name")
        self.fine_type = kb.array("entity_fine_type")
        self.fine_types = kb.strings("fine_types")
        self.wiki, self.article_url = kb.manifest.wiki, kb.manifest.article_url

    def identity(self, entity: cython.int) -> Identity:
        if not 0 <= entity < self.count:
            raise IndexError(entity)
        title: str = self.titles.get(entity)
        id: str = _public_id(self, entity)
        return Identity(
            id,
            title,
            TYPE_NAMES[self.type[entity]],
            self.fine_types.get(self.fine_type[entity]) or None,
            id if self.wikidata[entity] else None,
            article_url(self.article_url, title),
        )


@cython.cfunc
def _public_id(entities: EntityTable, entity: cython.int) -> str:
    """The id that best outlasts a rename. `KnowledgeBase.find_id` leads back from it."""
    if entities.wikidata[entity]:
        return f"Q{entities.wikidata[entity]}"
    if entities.page_id[entity]:
        return f"{entities.wiki}:{entities.page_id[entity]}"
    return f"{entities.wiki}:{entities.titles.get(entity)}"


def public_ids(entities: EntityTable, rows: list[int]) -> list[str | None]:
    """None for a row of -1."""
    return [_public_id(entities, row) if 0 <= row < entities.count else None for row in rows]
