"""What the name table says about a string: its senses, and the synonyms of an entity."""

from collections.abc import Iterator

import msgspec

from wikinym.kb.entities import EntityTable, Identity
from wikinym.kb.names import Source
from wikinym.kb.store import KnowledgeBase
from wikinym.linking.own_entities.index import OwnEntities
from wikinym.spotting.spotter import Spotter, open_spotter
from wikinym.text.tokens import Tokens


class Sense(msgspec.Struct):
    id: str
    title: str
    type: str | None
    url: str | None
    count: int
    commonness: float
    sources: list[str]


class Name(msgspec.Struct):
    """One spelling. `links` counts all links with it as anchor, and the rest count its occurrences in prose."""

    name: str
    links: int
    mentions: int
    documents: int
    linked_documents: int
    senses: list[Sense]


class Synonym(msgspec.Struct):
    name: str
    count: int


class NameTable:
    """For one thread."""

    def __init__(self, kb: KnowledgeBase, own: OwnEntities | None = None) -> None:
        tokens = Tokens(kb.language)
        self._spotter = open_spotter(kb, tokens)
        self._own = own
        self._own_spotter = own and Spotter(tokens, own.names, self._spotter.endings)
        self._index = self._spotter.names
        self._entities = own or EntityTable(kb)
        self._spellings, self._titles = kb.strings("names"), kb.titles
        self._entity_names = kb.groups("entity_names")

    def lookup(self, name: str) -> list[Name]:
        """The name itself first, then the spellings that differ in case, diacritics, dashes or ending.

        A user's own names come before the wiki's, and in place of those that are spelt the same.
        """
        own = list(self._own_names(name))
        replaced = {each.name for each in own}
        # A build takes the quotes off a name that is all inside them.
        rows = self._spotter.rows_of(name) or self._spotter.rows_of(name.strip("\"'“”„‘’«»「」『』《》"))
        known = [self._name(row) for row in rows if self._spelling(row) not in replaced]
        return sorted([each for each in own if each.senses] + known, key=lambda each: each.name != name)

    def synonyms(self, entity: int, limit: int | None = None) -> list[Synonym]:
        """The entity's names, the most linked first."""
        return [
            Synonym(self._spelling(row), sense["count"])
            for row in self._entity_names[entity][:limit]
            for sense in self._index.senses_of(row)
            if sense["entity"] == entity
        ]

    def own_synonyms(self, id: str) -> list[Synonym]:
        """The names of one of the user's entities."""
        row = self._own.row_of(id) if self._own else None
        return [Synonym(name, 0) for name in dict.fromkeys(row.names)] if row else []

    def _spelling(self, row: int) -> str:
        """A pruned linker does not store one that is the title of the name's first sense."""
        return self._spellings[row] or "".join(self._titles[each["entity"]] for each in self._index.senses_of(row)[:1])

    def _own_names(self, name: str) -> Iterator[Name]:
        if self._own and self._own_spotter:
            for row in self._own_spotter.rows_of(name):
                entities = self._own.entities_of(row)
                senses = [_sense(self._own.identity(entity), 0, 1 / len(entities), ["own"]) for entity in entities]
                yield Name(self._own.spellings[row], 0, 0, 0, 0, senses)

    def _name(self, row: int) -> Name:
        counts, senses = self._index.counts_of(row), self._index.senses_of(row)
        shares = [sense["count"] / counts["links"] if counts["links"] else 1 / len(senses) for sense in senses]
        return Name(self._spelling(row), senses=list(map(self._sense, senses, shares)), **counts)

    def _sense(self, sense: dict[str, int], commonness: float) -> Sense:
        sources = [source.name.lower() for source in Source if sense["sources"] & source]
        return _sense(self._entities.identity(sense["entity"]), sense["count"], commonness, sources)


def _sense(entity: Identity, count: int, commonness: float, sources: list[str]) -> Sense:
    return Sense(entity.id, entity.title, entity.type, entity.url, count, round(commonness, 4), sources)
