"""What the name table says about a string: its senses, and the synonyms of an entity."""

import msgspec

from wikinym.kb.entities import EntityTable
from wikinym.kb.names import Source
from wikinym.kb.store import KnowledgeBase
from wikinym.spotting.spotter import open_spotter
from wikinym.text.tokens import Tokens


class Sense(msgspec.Struct):
    id: str
    title: str
    type: str | None
    url: str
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

    def __init__(self, kb: KnowledgeBase) -> None:
        self._spotter = open_spotter(kb, Tokens(kb.language))
        self._index = self._spotter.names
        self._entities = EntityTable(kb)
        self._spellings = kb.strings("names")
        self._entity_names = kb.groups("entity_names")

    def lookup(self, name: str) -> list[Name]:
        """The name itself first, then the spellings that differ in case, diacritics, dashes or ending."""
        return [self._name(row) for row in self._spotter.rows_of(name)]

    def synonyms(self, entity: int, limit: int | None = None) -> list[Synonym]:
        """The entity's names, the most linked first."""
        return [
            Synonym(self._spellings[row], sense["count"])
            for row in self._entity_names[entity][:limit]
            for sense in self._index.senses_of(row)
            if sense["entity"] == entity
        ]

    def _name(self, row: int) -> Name:
        counts, senses = self._index.counts_of(row), self._index.senses_of(row)
        shares = [sense["count"] / counts["links"] if counts["links"] else 1 / len(senses) for sense in senses]
        return Name(self._spellings[row], senses=list(map(self._sense, senses, shares)), **counts)

    def _sense(self, sense: dict[str, int], commonness: float) -> Sense:
        entity = self._entities.identity(sense["entity"])
        sources = [source.name.lower() for source in Source if sense["sources"] & source]
        return Sense(entity.id, entity.title, entity.type, entity.url, sense["count"], round(commonness, 4), sources)
