"""What is taken from each MediaWiki table, under the same names whatever the date of the dump."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from wikinym.errors import WikinymError
from wikinym.sources.sql.statements import read_columns


class Table(NamedTuple):
    columns: tuple[str, ...]
    convert: Callable[[pa.RecordBatch], list[pa.Array]]
    schema: pa.Schema


def read_table(name: str, path: Path) -> Iterator[pa.RecordBatch]:
    """The useful rows of one of TABLES, in its schema. Titles have spaces and no namespace prefix."""
    table = TABLES[name]
    for batch in read_columns(path, table.columns):
        try:
            converted = pa.record_batch(table.convert(batch), names=table.schema.names).cast(table.schema)
        except (KeyError, pa.ArrowInvalid) as error:
            raise WikinymError(f"{path} is not a MediaWiki table '{name}': {error.args[0]}") from error
        yield converted


def _page(rows: pa.RecordBatch) -> list[pa.Array]:
    rows = rows.filter(pc.is_in(rows["page_namespace"], pa.array([b"0", b"10", b"14"])))
    is_redirect = pc.equal(rows["page_is_redirect"], b"1")
    return [_number(rows["page_id"]), _number(rows["page_namespace"]), _title(rows["page_title"]), is_redirect]


def _page_props(rows: pa.RecordBatch) -> list[pa.Array]:
    rows = rows.filter(pc.is_in(rows["pp_propname"], pa.array([b"wikibase_item", b"disambiguation", b"hiddencat"])))
    name, value = rows["pp_propname"], rows["pp_value"]
    is_item = pc.and_(pc.equal(name, b"wikibase_item"), pc.match_substring_regex(value, r"^[Qq]\d+$"))
    item = _number(pc.binary_slice(pc.if_else(is_item, value, b""), 1, 12))
    return [_number(rows["pp_page"]), item, pc.equal(name, b"disambiguation"), pc.equal(name, b"hiddencat")]


def _redirect(rows: pa.RecordBatch) -> list[pa.Array]:
    if "rd_interwiki" in rows.column_names:
        rows = rows.filter(pc.equal(rows["rd_interwiki"], b""))
    return [_number(rows["rd_from"]), _number(rows["rd_namespace"]), _title(rows["rd_title"])]


def _langlinks(rows: pa.RecordBatch) -> list[pa.Array]:
    rows = rows.filter(pc.not_equal(rows["ll_title"], b""))
    return [_number(rows["ll_from"]), _text(rows["ll_lang"]), _title(rows["ll_title"])]


def _categorylinks(rows: pa.RecordBatch) -> list[pa.Array]:
    """Until 2025 a row names its category. Since then it gives a row of `linktarget`, and in between both."""
    named, numbered = "cl_to" in rows.column_names, "cl_target_id" in rows.column_names
    return [
        _number(rows["cl_from"]),
        _title(_null_if_empty(rows["cl_to"])) if named or not numbered else pa.nulls(len(rows)),
        _number(rows["cl_target_id"]) if numbered else pa.nulls(len(rows)),
    ]


def _linktarget(rows: pa.RecordBatch) -> list[pa.Array]:
    rows = rows.filter(pc.equal(rows["lt_namespace"], b"14"))
    return [_number(rows["lt_id"]), _title(rows["lt_title"])]


def _null_if_empty(values: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(values, b""), None, values)


def _number(values: pa.Array) -> pa.Array:
    return _null_if_empty(values).cast(pa.string()).cast(pa.int64())


def _text(values: pa.Array) -> pa.Array:
    try:
        return values.cast(pa.string())
    except pa.ArrowInvalid:
        # The database cuts long values at a byte count, which can fall inside a character.
        return pa.array([value and value.decode(errors="replace") for value in values.to_pylist()], pa.string())


def _title(values: pa.Array) -> pa.Array:
    return pc.replace_substring(_text(values), "_", " ")


_PAGE_ID = ("page_id", pa.int64())
_NAMESPACE = ("namespace", pa.int32())
_TITLE = ("title", pa.string())
_TARGET_ID = ("target_id", pa.int64())

TABLES = {
    "page": Table(
        ("page_id", "page_namespace", "page_title", "page_is_redirect"),
        _page,
        pa.schema([_PAGE_ID, _NAMESPACE, _TITLE, ("is_redirect", pa.bool_())]),
    ),
    # A row for each property, so a page can have several.
    "page_props": Table(
        ("pp_page", "pp_propname", "pp_value"),
        _page_props,
        pa.schema([_PAGE_ID, ("wikidata", pa.uint32()), ("disambiguation", pa.bool_()), ("hidden", pa.bool_())]),
    ),
    # The namespace and the title are the target's.
    "redirect": Table(
        ("rd_from", "rd_namespace", "rd_title", "rd_interwiki"), _redirect, pa.schema([_PAGE_ID, _NAMESPACE, _TITLE])
    ),
    "langlinks": Table(
        ("ll_from", "ll_lang", "ll_title"),
        _langlinks,
        pa.schema([_PAGE_ID, ("code", pa.string()), ("foreign_title", pa.string())]),
    ),
    "categorylinks": Table(
        ("cl_from", "cl_to", "cl_target_id"), _categorylinks, pa.schema([_PAGE_ID, _TITLE, _TARGET_ID])
    ),
    "linktarget": Table(("lt_id", "lt_namespace", "lt_title"), _linktarget, pa.schema([_TARGET_ID, _TITLE])),
}
