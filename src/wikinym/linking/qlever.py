# cython: language_level=3
"""Linked documents as QLever records, with the triples of their entities."""

from collections.abc import Iterable
from typing import Any

import cython
import msgspec
from cython.cimports.wikinym.kb.entities import EntityTable
from cython.cimports.wikinym.kb.lookup import Lookup, hash_bytes

from wikinym.documents import Document, Mention
from wikinym.errors import WikinymError
from wikinym.formats.annotated import Namespace
from wikinym.formats.iris import FREEBASE_PREFIX, WIKIDATA_PREFIX, entity_iri, is_iri
from wikinym.formats.qlever import Records
from wikinym.formats.qlever_lines import RecordLines
from wikinym.kb.entities import TYPE_NAMES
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
    article_url: str
    urls_are_iris: cython.bint
    freebase_ids: Any

    def __init__(self, kb: KnowledgeBase, namespace: Namespace | None) -> None:
        self.kb, self.namespace = kb, namespace
        self.entities, self.by_title = EntityTable(kb), kb.lookup("entity_by_title")
        self.article_url = kb.manifest.article_url
        self.urls_are_iris = is_iri(self.article_url)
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
        triples: dict[bytes, bytes] = {}
        for document in documents:
            linked = []
            for mention in document.mentions:
                entity_id = mention.id
                if entity_id is None:
                    continue
                iri = iris.get(entity_id)
                if iri is None:
                    row: cython.int = self._row(mention)
                    iri = iris[entity_id] = _bracketed(self._iri(mention, row))
                    triples[iri] = self._triples(iri, mention, row)
                probability: cython.double = mention.score
                score: cython.int = cython.cast(cython.int, probability * _CERTAIN_SCORE + 0.5)
                linked.append((mention.start, mention.end, iri, max(score, 1)))
            lines.add(document.text, linked)
        count = lines.count
        return Records(*lines.take(), count, triples)

    @cython.cfunc
    @cython.exceptval(-2)
    def _row(self, mention: Mention) -> cython.int:
        """-1 for a user's own entity, which may share its title with an article but has no address on the wiki."""
        url: str = mention.url or ""
        if not (url and url.startswith(self.article_url) and mention.title):
            return -1
        title: bytes = mention.title.encode()
        return self.by_title.find(hash_bytes(title, len(title)))

    @cython.cfunc
    def _iri(self, mention: Mention, row: cython.int) -> str:
        """`entity_iri` has to make sense of any file's mentions, which takes longer than linking them."""
        if row >= 0 and self.namespace != "dbpedia":
            if self.namespace == "wikidata" and mention.wikidata:
                return WIKIDATA_PREFIX + mention.wikidata
            if self.namespace == "freebase" and self.freebase_ids[row]:
                return FREEBASE_PREFIX + self.freebase_ids[row].removeprefix("/m/")
            if self.urls_are_iris and mention.url:
                return mention.url
        return entity_iri(mention, self.namespace, self.kb.language.code) or ""

    @cython.cfunc
    def _triples(self, subject: bytes, mention: Mention, row: cython.int) -> bytes:
        parts = [subject, _LABEL, _literal(mention.title or mention.id), _END]
        # A mention's type may be that of its context, as where a country stands for its team.
        kind = TYPE_NAMES[self.entities.type[row]] if row >= 0 else mention.type
        if kind in _CLASSES:
            parts += (subject, _TYPE, _CLASSES[kind], _END)
        if row >= 0 and mention.wikidata and self.namespace != "wikidata":
            parts += (subject, _SAME_AS, _bracketed(WIKIDATA_PREFIX + mention.wikidata), _END)
        return b"".join(parts)


@cython.cfunc
def _bracketed(iri: str) -> bytes:
    return b"<" + iri.encode() + b">"
