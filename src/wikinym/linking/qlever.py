"""Linked documents as QLever records, with the triples of their entities."""

from collections.abc import Iterable

import msgspec

from wikinym.documents import Document, Mention
from wikinym.errors import WikinymError
from wikinym.formats.annotated import Namespace
from wikinym.formats.iris import FREEBASE_PREFIX, WIKIDATA_PREFIX, entity_iri, is_iri
from wikinym.formats.qlever import Records
from wikinym.formats.qlever_lines import RecordLines
from wikinym.kb.entities import TYPE_NAMES
from wikinym.kb.store import KnowledgeBase

# QLever reads a score as an integer.
_CERTAIN_SCORE = 100
_LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
_TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
_SAME_AS = "<http://www.w3.org/2002/07/owl#sameAs>"
_CLASSES: dict[str | None, str] = {
    "PER": "<http://schema.org/Person>",
    "ORG": "<http://schema.org/Organization>",
    "LOC": "<http://schema.org/Place>",
}


class Encoder:
    """An entity with no id of the chosen kind is named by its Wikipedia IRI."""

    def __init__(self, kb: KnowledgeBase, namespace: Namespace | None) -> None:
        self._kb = kb
        self._namespace = namespace
        self._types = kb.array("entity_type")
        if namespace == "wikidata" and not kb.array("wikidata_ids"):
            raise WikinymError(f"{kb.folder} has no Wikidata ids. Build it with a page_props table or --wikidata.")
        if namespace == "freebase":
            kb.require_full("Freebase ids")
            self._freebase_ids = kb.strings("wiki_freebase")
            if not kb.array("wiki_freebase.bytes"):
                raise WikinymError(f"{kb.folder} has no Freebase ids. Build it with --wikidata.")

    def encode(self, documents: Iterable[Document]) -> Records:
        lines = RecordLines(self._kb.language)
        iris: dict[str, bytes] = {}
        triples: dict[bytes, bytes] = {}
        for document in documents:
            linked = []
            for mention in document.mentions:
                if mention.id is None:
                    continue
                iri = iris.get(mention.id)
                if iri is None:
                    iri, triples[iri] = self._describe(mention)
                    iris[mention.id] = iri
                linked.append((mention.start, mention.end, iri, int(mention.score * _CERTAIN_SCORE + 0.5) or 1))
            lines.add(document.text, linked)
        count = lines.count
        return Records(*lines.take(), count, triples)

    def _describe(self, mention: Mention) -> tuple[bytes, bytes]:
        """The entity's IRI in angle brackets, and its triples."""
        # A user's own entity may share its title with an article, but has no address on the wiki.
        on_wiki = mention.url and mention.url.startswith(self._kb.manifest.article_url)
        row = self._kb.find_entity(mention.title) if on_wiki and mention.title else None
        subject = f"<{self._iri(mention, row)}>"
        # Every escape of a JSON string is one of N-Triples too.
        triples = f"{subject} {_LABEL} {msgspec.json.encode(mention.title or mention.id).decode()} .\n"
        # A mention's type may be that of its context, as where a country stands for its team.
        if kind := _CLASSES.get(mention.type if row is None else TYPE_NAMES[self._types[row]]):
            triples += f"{subject} {_TYPE} {kind} .\n"
        if row is not None and mention.wikidata and self._namespace != "wikidata":
            triples += f"{subject} {_SAME_AS} <{WIKIDATA_PREFIX}{mention.wikidata}> .\n"
        return subject.encode(), triples.encode()

    def _iri(self, mention: Mention, row: int | None) -> str | None:
        """`entity_iri` has to make sense of any file's mentions, which takes longer than linking them."""
        if row is not None and self._namespace != "dbpedia":
            if self._namespace == "wikidata" and mention.wikidata:
                return WIKIDATA_PREFIX + mention.wikidata
            if self._namespace == "freebase" and (freebase := self._freebase_ids[row]):
                return FREEBASE_PREFIX + freebase.removeprefix("/m/")
            if is_iri(mention.url or ""):
                return mention.url
        return entity_iri(mention, self._namespace, self._kb.language.code)
