"""The fields of many entities at once, taken from the mapped index into Arrow columns."""

from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from wikinym.kb.entities import TYPE_NAMES
from wikinym.kb.store import KnowledgeBase

Rows = npt.NDArray[np.integer[Any]]

ENTITY_FIELDS = dict.fromkeys(("id", "title", "type", "fine_type", "wikidata"), pa.string())


def entity_columns(kb: KnowledgeBase, rows: Rows) -> dict[str, pa.Array]:
    """What a mention of each entity would have. A row of -1 gives nulls."""
    places = pa.array(rows, mask=rows < 0)

    def numbers(name: str) -> pa.Array:
        return pa.array(np.asarray(kb.array(f"entity_{name}"))).take(places)

    titles = _strings(kb, "titles").take(places).cast(pa.string())
    wikidata = _prefixed("Q", _unless_zero(numbers("wikidata")).cast(pa.string()))
    page_ids = _unless_zero(numbers("page_id")).cast(pa.string())
    return {
        "id": pc.coalesce(wikidata, _prefixed(f"{kb.manifest.wiki}:", pc.coalesce(page_ids, titles))),
        "title": titles,
        "type": pa.array(TYPE_NAMES).take(numbers("type")),
        "fine_type": _strings(kb, "fine_types").take(_unless_zero(numbers("fine_type"))).cast(pa.string()),
        "wikidata": wikidata,
    }


def _strings(kb: KnowledgeBase, name: str) -> pa.Array:
    offsets, content = kb.array(f"{name}.offsets"), kb.array(f"{name}.bytes")
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(content))


def _unless_zero(numbers: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(numbers, 0), None, numbers)


def _prefixed(prefix: str, strings: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(prefix, strings, "")
