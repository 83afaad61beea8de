"""Bootstrapping on a wiki's own category graph, and its report."""

from typing import Any

import duckdb
import numpy as np

from wikinym.classification.bootstrapping import UNCLASSIFIED, Bootstrapped, CategoryGraph, bootstrap
from wikinym.classification.categories import memberships
from wikinym.classification.labels import CLASSES, CONCEPT, ONLY_CLASS, Known, Rows, Source, elected
from wikinym.classification.seed_files import SeedSet
from wikinym.kb.store import KnowledgeBase

_REFERENCE_ARTICLES = 2000
_TELLING_CATEGORIES = 10


def add_category_types(
    sql: duckdb.DuckDBPyConnection,
    kb: KnowledgeBase,
    seeds: SeedSet,
    roots: list[list[int]],
    known: Known,
    *,
    users_own: bool,
) -> dict[str, Any]:
    """Add what the seed categories give to `known`, and return the report. `roots` has each type's categories."""
    labels = np.array(seeds.labels(), np.uint8)
    # Concepts would bring the categories of a whole field into a type's vector, so they take part only on request.
    before = elected(known.votes)
    takes_part = ((before != CONCEPT) | (CONCEPT in labels)) & (known.sources[:, 0] != Source.PAGE_KIND.value)
    takes_part &= np.asarray(kb.array("entity_article")) >= 0
    reference = {}
    for position, name in enumerate(CLASSES):
        (members,) = np.nonzero(takes_part & (ONLY_CLASS[before] == position))
        if len(members):
            reference[name] = members[:: len(members) // _REFERENCE_ARTICLES + 1]
    result = bootstrap(
        _graph(sql, kb, takes_part),
        roots,
        depth=seeds.depth,
        rounds=seeds.rounds,
        similarity=seeds.similarity,
        reference=list(reference.values()),
    )

    typed = result.types != UNCLASSIFIED
    (seeded,) = np.nonzero(typed & (result.found_in == 0))
    known.add_labels(seeded, labels[result.types[seeded]], Source.SEEDS if users_own else Source.BOOTSTRAPPING)
    # Later rounds are right about two times in three. They settle only what other evidence leaves open.
    (later,) = np.nonzero(typed & (result.found_in > 0))
    known.add_labels(later, labels[result.types[later]], Source.BOOTSTRAPPING)
    if users_own:
        (entities,) = typed.nonzero()
        names = ["" if name in CLASSES else name for name in seeds.types]
        known.add_fine_types(entities, result.types[entities], names, labels[result.types[entities]])
    return _report(sql, seeds, list(reference), result)


def _graph(sql: duckdb.DuckDBPyConnection, kb: KnowledgeBase, takes_part: Any) -> CategoryGraph:
    [(category_count,)] = sql.execute("SELECT count(*) FROM categories").fetchall()
    children = sql.execute(
        "SELECT category, subcategory FROM category_links WHERE subcategory IS NOT NULL"
    ).fetchnumpy()
    pairs: list[Rows] = [np.empty((2, 0), np.int32)]
    pairs += (np.array(pair, np.int32)[:, takes_part[pair[0]]] for pair in memberships(sql, kb))
    entities, categories = np.concatenate(pairs, axis=1)
    del pairs
    return CategoryGraph.from_links(
        kb.entity_count, category_count, (entities, categories), (children["category"], children["subcategory"])
    )


def _report(
    sql: duckdb.DuckDBPyConnection, seeds: SeedSet, reference: list[str], result: Bootstrapped
) -> dict[str, Any]:
    def by_type(values: list[Any]) -> dict[str, Any]:
        return dict(zip([*seeds.types, "unclassified"], values, strict=False))

    telling = result.telling_categories(_TELLING_CATEGORIES)
    query = "SELECT category, title FROM categories WHERE category IN (SELECT unnest(?))"
    titles = dict(sql.execute(query, [[category for row in telling for category in row]]).fetchall())
    return {
        "similarity": seeds.similarity,
        "categories": by_type(result.reached),
        "conflicts": result.conflicts,
        "rounds": [
            {
                "added": by_type(step.added),
                "unclassified": step.unclassified,
                "confusion": dict(zip(reference, map(by_type, step.confusion), strict=True)),
            }
            for step in result.rounds
        ],
        "telling_categories": by_type([[titles[category] for category in row] for row in telling]),
    }
