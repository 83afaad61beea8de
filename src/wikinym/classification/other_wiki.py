"""Types carried over from the knowledge base of another language."""

from collections.abc import Iterator

import duckdb
import numpy as np

from wikinym.classification.labels import CONCEPT, NAME, Known, Rows, Source
from wikinym.kb.sql import columns_of
from wikinym.kb.store import KnowledgeBase

# A type that the other side only guessed is worth no more than a guess on this side.
_LEAST_CONFIDENCE = round(0.9 * 255)


def add_other_wiki(sql: duckdb.DuckDBPyConnection, kb: KnowledgeBase, other: KnowledgeBase, known: Known) -> int:
    """Return how many entities are on both sides. `sql` has the views `their_ids` and `their_language_links`."""
    types, confidences, name_shares, genders, fine_types = (
        np.asarray(other.array(f"entity_{name}"))
        for name in ("type", "type_confidence", "is_name", "gender", "fine_type")
    )
    strings = other.strings("fine_types")
    fine_type_names = [strings[row] for row in range(len(strings))]
    paired = np.zeros(kb.entity_count, bool)
    for own, theirs in _pairs(sql, kb, other):
        fresh = (own >= 0) & (theirs >= 0) & ~paired[own]
        own, first = np.unique(own[fresh], return_index=True)
        theirs = theirs[fresh][first]
        paired[own] = True
        labels = np.select(
            [
                (types[theirs] != 0) & (confidences[theirs] >= _LEAST_CONFIDENCE),
                name_shares[theirs] >= _LEAST_CONFIDENCE,
                name_shares[theirs] <= 255 - _LEAST_CONFIDENCE,
            ],
            [1 << types[theirs].astype(int), NAME, CONCEPT],
        ).astype(np.uint8)
        known.add_labels(own, labels, Source.OTHER_WIKI)
        known.add_genders(own, genders[theirs])
        known.add_fine_types(own, fine_types[theirs], fine_type_names, labels)
    return int(paired.sum())


def _pairs(sql: duckdb.DuckDBPyConnection, kb: KnowledgeBase, other: KnowledgeBase) -> Iterator[tuple[Rows, Rows]]:
    """Rows of the same entity on both sides, or -1: by Wikidata id, then by either side's language links."""
    query = "SELECT ids.entity, theirs.entity FROM ids JOIN their_ids theirs USING (wikidata) ORDER BY ALL"
    for own, theirs in columns_of(sql, query):
        yield own.to_numpy(), theirs.to_numpy()
    yield from _linked(sql, "language_links", other)
    for their_rows, own_rows in _linked(sql, "their_language_links", kb):
        yield own_rows, their_rows


def _linked(sql: duckdb.DuckDBPyConnection, links: str, end: KnowledgeBase) -> Iterator[tuple[Rows, Rows]]:
    query = f"SELECT entity, foreign_title FROM {links} WHERE code = ? AND entity IS NOT NULL ORDER BY ALL"
    for entities, titles in columns_of(sql, query, end.language.code):
        rows = map(end.find_entity, titles.to_pylist())
        yield entities.to_numpy(), np.array([-1 if row is None else row for row in rows], np.int32)
