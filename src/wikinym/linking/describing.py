"""What `doc.entities` says beyond the mentions. None of it is worked out until a caller asks."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from wikinym.documents import ENTITY_TYPES, Facts, Mention
from wikinym.kb.entities import EntityTable
from wikinym.kb.store import KnowledgeBase
from wikinym.linking.own_entities.index import OwnEntities
from wikinym.linking.own_entities.reading import EntityList

if TYPE_CHECKING:
    from wikinym.linking.salience import Salience


class EntityDescriber:
    def __init__(self, kb: KnowledgeBase, listed: EntityList | None, has_own_labels: bool) -> None:
        self._kb, self._listed, self._has_own_labels = kb, listed, has_own_labels
        self.own = None if listed is None else OwnEntities(kb, listed)
        self._entities = self.own or EntityTable(kb)

    def __reduce__(self) -> tuple[Any, ...]:
        return EntityDescriber, (self._kb, self._listed, self._has_own_labels)

    @cached_property
    def salience(self) -> "Salience":
        from wikinym.linking.salience import Salience

        return Salience(self._kb)

    def facts(self, text: str, groups: Sequence[list[Mention]]) -> list[Facts]:
        rows = [self.wiki_row(group[0]) for group in groups]
        saliences = self.salience.scores(text, groups, rows)
        return [
            Facts(self._name(group[0], row), self._type(group, row), self.first_sentence(group[0], row), salience)
            for group, row, salience in zip(groups, rows, saliences, strict=True)
        ]

    def wiki_row(self, mention: Mention) -> int | None:
        listed = self.own and self.own.row_of(mention.id)
        return self._kb.find_entity(mention.title) if mention.title and (not listed or listed.wiki) else None

    def first_sentence(self, mention: Mention, row: int | None) -> str | None:
        listed = self.own and self.own.row_of(mention.id)
        if listed and listed.description:
            return listed.description
        return None if row is None else self._kb.first_sentence(row)

    def _name(self, mention: Mention, row: int | None) -> str | None:
        return mention.title if row is None else self._kb.language.names.without_qualifier(mention.title or "")

    def _type(self, group: list[Mention], row: int | None) -> str | None:
        """None leaves it to the mentions, as where they have a caller's labels."""
        if row is None or self._has_own_labels or any(each.type not in ENTITY_TYPES for each in group):
            return None
        return self._entities.identity(row).type
