# cython: language_level=3
"""Linked documents as QLever records, with the triples of their entities."""

from collections.abc import Iterable
from typing import Any

import cython
import msgspec
from cython.cimports.wikinym.kb.entities import EntityTable, Identity
from cython.cimports.wikinym.kb.lookup import Lookup, hash_bytes

from wikinym.documents import Document, Mention
from wikinym.errors import WikinymError
from wikinym.formats.annotated import Namespace
from wikinym.formats.iris import FREEBASE_PREFIX, WIKIDATA_PREFIX, entity_iri, is_iri
from wikinym.formats.qlever import Entity, Records
from wikinym.formats.qlever_lines import RecordLines
from wikinym.formats.urls import article_url
from wikinym.kb.store import KnowledgeBase

# QLever reads a score as an integer.
_CERTAIN_SCORE = cython.declare(cython.int, 100)
_LABEL = b" <http://www.w3.org/2000/01/rdf-schema#label> "
_TYPE = b" <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> "
_SAME_AS = b" <http://www.w3.org/2002/07/owl#sameAs> "
_END = b" .\n"
_CLASSES = {
    "PER": b"<http://schema.org/Person>",
    "ORG": b"<http://schema.org/Organization>",
    "LOC": b"<http://schema.org/Place>",
}
# Every escape of a JSON string is one of N-Triples too.
_literal = msgspec.json.encode


@cython.final
@cython.cclass
class Encoder:
    """An entity with no id of the chosen kind is named by its Wikipedia IRI."""

    kb: Any
    namespace: Any
    entities: EntityTable
    by_title: Lookup
    urls_will_do: cython.bint
    freebase_ids: Any
    described_rows: bytearray
    described_others: set[bytes]

    def __init__(self, kb: KnowledgeBase, namespace: Namespace | None) -> None:
        self.kb, self.namespace = kb, namespace
        self.entities, self.by_title = EntityTable(kb), kb.lookup("entity_by_title")
        self.urls_will_do = (namespace is None or namespace == "wikipedia") and is_iri(kb.manifest.article_url)
        self.described_rows, self.described_others = bytearray(), set()
        if namespace == "wikidata" and not kb.array("wikidata_ids"):
            raise WikinymError(f"{kb.folder} has no Wikidata ids. Build it with a page_props table or --wikidata.")
        if namespace == "freebase":
            kb.require_full("Freebase ids")
            self.freebase_ids = kb.strings("wiki_freebase")
            if not kb.array("wiki_freebase.bytes"):
                raise WikinymError(f"{kb.folder} has no Freebase ids. Build it with --wikidata.")

    def encode(self, documents: Iterable[Document]) -> Records:
        lines = RecordLines(self.kb.language)
        iris: dict[str, bytes] = {}
        entities: list[Entity] = []
        for document in map(Document.readable, documents):
            linked = []
            for mention in document.mentions:
                entity_id = mention.id
                if entity_id is None:
                    continue
                iri = iris.get(entity_id)
                if iri is None:
                    row: cython.int = self._row(mention)
                    iri = iris[entity_id] = self._iri(mention, row)
                    entities.append(row if row >= 0 else self._triples(mention, row))
                probability: cython.double = mention.score
                score: cython.int = cython.cast(cython.int, probability * _CERTAIN_SCORE + 0.5)
                linked.append((mention.start, mention.end, iri, max(score, 1)))
            lines.add(document.text, linked)
        count = lines.count
        return Records(*lines.take(), count, entities)

    def describe(self, entities: list[Entity]) -> bytes:
        """The triples of those that no earlier call had. Most parts of a wiki repeat the entities of others."""
        self.described_rows = self.described_rows or bytearray(self.entities.count)
        triples = []
        for entity in entities:
            if isinstance(entity, bytes):
                if entity not in self.described_others:
                    self.described_others.add(entity)
                    triples.append(entity)
            elif not self.described_rows[entity]:
                self.described_rows[entity] = True
                own: Identity = self.entities.identity(entity)
                mention = Mention(0, 0, id=own.id, title=own.title, type=own.type, wikidata=own.wikidata, url=own.url)
                triples.append(self._triples(mention, entity))
        return b"".join(triples)

    @cython.cfunc
    @cython.exceptval(-2)
    def _row(self, mention: Mention) -> cython.int:
        """-1 for a user's own entity, which may share its title with an article but not its address."""
        if not mention.title or mention.url != article_url(self.entities.article_url, mention.title):
            return -1
        title: bytes = mention.title.encode()
        row: cython.int = self.by_title.find(hash_bytes(title, len(title)))
        # The hash table of a pruned linker lacks its rarest titles.
        found = row if row >= 0 else self.kb.find_entity(mention.title)
        return -1 if found is None else found

    @cython.cfunc
    def _iri(self, mention: Mention, row: cython.int) -> bytes:
        if row >= 0 and self.namespace == "freebase" and self.freebase_ids[row]:
            return _bracketed(FREEBASE_PREFIX + self.freebase_ids[row].removeprefix("/m/"))
        # `entity_iri` has to make sense of any file's mentions, which takes longer than linking them.
        if row >= 0 and mention.url and self.urls_will_do:
            return _bracketed(mention.url)
        return _bracketed(entity_iri(mention, self.namespace, self.kb.language.code) or "")

    @cython.cfunc
    def _triples(self, mention: Mention, row: cython.int) -> bytes:
        subject = self._iri(mention, row)
        parts = [subject, _LABEL, _literal(mention.title or mention.id), _END]
        if mention.type in _CLASSES:
            parts += (subject, _TYPE, _CLASSES[mention.type], _END)
        if row >= 0 and mention.wikidata and self.namespace != "wikidata":
            parts += (subject, _SAME_AS, _bracketed(WIKIDATA_PREFIX + mention.wikidata), _END)
        return b"".join(parts)


@cython.cfunc
def _bracketed(iri: str) -> bytes:
    return b"<" + iri.encode() + b">"
