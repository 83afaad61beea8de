"""The fields of many entities at once, taken from the mapped index into Arrow columns."""

from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from wikinym.kb.entities import TYPE_NAMES, EntityTable, public_ids
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import mapped_strings

Rows = npt.NDArray[np.integer[Any]]

ENTITY_FIELDS = dict.fromkeys(("id", "title", "type", "fine_type", "wikidata"), pa.string())


def entity_columns(kb: KnowledgeBase, rows: Rows) -> dict[str, pa.Array]:
    """What a mention of each entity would have. A row of -1 gives nulls."""
    places = pa.array(rows, mask=rows < 0)

    def numbers(name: str) -> pa.Array:
        return pa.array(np.asarray(kb.array(f"entity_{name}"))).take(places)

    ids = pa.array(public_ids(EntityTable(kb), rows.tolist()), pa.string())
    return {
        "id": ids,
        "title": mapped_strings(kb, "titles").take(places).cast(pa.string()),
        "type": pa.array(TYPE_NAMES).take(numbers("type")),
        "fine_type": mapped_strings(kb, "fine_types").take(_unless_zero(numbers("fine_type"))).cast(pa.string()),
        "wikidata": pc.if_else(pc.equal(numbers("wikidata"), 0), None, ids),
    }


def with_round_qualifiers(kb: KnowledgeBase, titles: pa.Array) -> pa.Array:
    """The titles with any qualifier as in "Mercury (planet)", whatever form the language gives it."""
    for rewrite in kb.language.names.qualifier_rewrites():
        titles = pc.replace_substring_regex(titles, rewrite.pattern, rewrite.replacement)
    return titles


def _unless_zero(numbers: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(numbers, 0), None, numbers)
