"""Bootstrapping on a wiki's own category graph, and its report."""

from typing import Any

import duckdb
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wikinym.classification.bootstrapping import UNCLASSIFIED, Bootstrapped, bootstrap
from wikinym.classification.categories import MEMBERSHIPS
from wikinym.classification.evidence import EvidenceFolder
from wikinym.classification.labels import CLASSES, CONCEPT, ONLY_CLASS, Known, Source, elected
from wikinym.classification.seed_files import SeedSet
from wikinym.kb.sql import columns_of

_REFERENCE_ARTICLES = 2000
_TELLING_CATEGORIES = 10


def add_category_types(
    sql: duckdb.DuckDBPyConnection,
    folder: EvidenceFolder,
    seeds: SeedSet,
    roots: list[list[int]],
    known: Known,
    *,
    users_own: bool,
) -> dict[str, Any]:
    """Add what the seed categories give to `known`, and return the report. `roots` has each type's categories."""
    labels = np.array(seeds.labels(), np.uint8)
    # A concept such as "Poetry" would bring the categories of a whole field into the vector of poets. So concepts take
    # part only if a seed type is for them.
    before = elected(known.votes)
    takes_part = ((before != CONCEPT) | (CONCEPT in labels)) & (known.sources[:, 0] != Source.PAGE_KIND.value)
    memberships, subcategories = _graph(sql, folder, takes_part)
    takes_part &= np.diff(memberships.indptr) > 0
    reference = {}
    for position, name in enumerate(CLASSES):
        (members,) = np.nonzero(takes_part & (ONLY_CLASS[before] == position))
        if len(members):
            reference[name] = members[:: len(members) // _REFERENCE_ARTICLES + 1]
    result = bootstrap(
        memberships,
        subcategories,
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


def _graph(
    sql: duckdb.DuckDBPyConnection, folder: EvidenceFolder, takes_part: NDArray[np.bool_]
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Entities by categories, mapped from disk, and categories by subcategories."""
    query = "SELECT (SELECT count(*) FROM categories), count(*) FROM category_links"
    [(category_count, link_count)] = sql.execute(query).fetchall()
    columns = folder.new_array("columns", np.int32, link_count + 1)
    offsets = np.zeros(len(takes_part) + 1, np.int32)
    size = 0
    for batch in columns_of(sql, f"{MEMBERSHIPS} ORDER BY entity, category"):
        entities, categories = (column.to_numpy()[takes_part[batch[0].to_numpy()]] for column in batch)
        np.add.at(offsets, entities + 1, np.int32(1))
        columns[size : size + len(categories)] = categories
        size += len(categories)
    ones = folder.new_array("ones", np.float32, size + 1)
    ones[:] = 1
    memberships = (ones[:size], columns[:size], offsets.cumsum(dtype=np.int32))

    query = "SELECT category, subcategory FROM category_links WHERE subcategory IS NOT NULL"
    parents, children = sql.execute(query).fetchnumpy().values()
    return (
        sparse.csr_array(memberships, shape=(len(takes_part), category_count)),
        sparse.csr_array((np.ones(len(parents), bool), (parents, children)), shape=(category_count, category_count)),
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
