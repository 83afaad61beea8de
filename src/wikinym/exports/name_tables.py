"""The exports that come from the tables of names: DuckDB joins and sorts, and the index gives the entities' fields."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from wikinym.exports.selection import Selection
from wikinym.kb.entity_columns import ENTITY_FIELDS, entity_columns
from wikinym.kb.names import Source
from wikinym.kb.sql import batches, literal, parquet
from wikinym.kb.store import KnowledgeBase
from wikinym.languages import Language

_SENSE_FIELDS = {"name": pa.string(), **ENTITY_FIELDS, "count": pa.int64(), "commonness": pa.float64()}


class NameTable(NamedTuple):
    schema: pa.Schema
    # Its result has the column `entity`, and those of the schema that are not an entity's fields.
    query: Callable[[Language, Selection], str]

    def batches(
        self, kb: KnowledgeBase, database: duckdb.DuckDBPyConnection, selection: Selection
    ) -> Iterator[pa.RecordBatch]:
        for table in ("names", "senses", "types", "entities", "language_links"):
            database.execute(f"CREATE VIEW {table} AS FROM {parquet(kb.table(table))}")
        for found in batches(database, self.query(kb.language, selection)):
            batch = found.filter(pa.array(selection.keeps(kb, found["entity"].to_numpy())))
            columns = entity_columns(kb, batch["entity"].to_numpy())
            columns |= dict(zip(batch.column_names, batch.columns, strict=True))
            yield pa.record_batch([pc.cast(columns[field.name], field.type) for field in self.schema], self.schema)


def _senses(selection: Selection) -> str:
    return f"""
        SELECT name, entity, count, round(commonness::DOUBLE, 4) AS commonness, sources
        FROM senses JOIN names USING (name_id) WHERE count >= {selection.min_count:d}"""


def _gazetteer(language: Language, selection: Selection) -> str:
    # Editors also pipe words such as "here", "the war" or "1999" to a name's article.
    is_no_name = r"(name = lower(name) AND (name != upper(name) OR NOT regexp_matches(name, '\pL')))"
    # A spelling that only links have may be one editor's whim.
    is_stray = "(count < 2 OR commonness < 0.1)"
    # And "Spanish" leads to Spain, but is no name of a place.
    endings = "|".join(map(re.escape, language.corpus.derived_endings))
    is_derived = f"""
        CASE WHEN {bool(endings)} AND type != 'MISC' AND sources & ~{Source.ANCHOR | Source.REDIRECT} = 0
            AND regexp_matches(name, {literal(f"(?:{endings})$")})
        THEN contains(title, regexp_replace(name, ' ?[^ ]+$', ''))
            AND NOT contains(title, regexp_extract(name, '[^ ]+$'))
        ELSE false END"""
    return f"""
        SELECT name, entity, count, commonness
        FROM ({_senses(selection)}) JOIN types USING (entity) JOIN entities USING (entity)
        WHERE is_name AND NOT (sources = {Source.ANCHOR} AND ({is_no_name} OR {is_stray})) AND NOT {is_derived}
        ORDER BY type NULLS LAST, entity, count DESC, name"""


def _disambiguations(language: Language, selection: Selection) -> str:
    return f"SELECT * EXCLUDE (sources) FROM ({_senses(selection)}) ORDER BY name, count DESC, entity"


def _translations(language: Language, selection: Selection) -> str:
    wanted = f"code IN ({', '.join(map(literal, selection.languages))})" if selection.languages else "true"
    qualifier = literal("(.)" + language.names.qualifier_pattern())
    return f"""
        SELECT entity, regexp_replace(entities.title, {qualifier}, '\\1') AS name, code AS language, foreign_title,
            rtrim(regexp_replace(split_part(foreign_title, '#', 1), {qualifier}, '\\1')) AS foreign_name
        FROM language_links JOIN entities USING (entity) WHERE {wanted} ORDER BY entity, code"""


_TRANSLATION_FIELDS = dict.fromkeys(("name", "language", "foreign_name", "foreign_title"), pa.string())
NAME_TABLES = {
    "gazetteer": NameTable(pa.schema(_SENSE_FIELDS), _gazetteer),
    "disambiguations": NameTable(pa.schema(_SENSE_FIELDS), _disambiguations),
    "translations": NameTable(pa.schema(_TRANSLATION_FIELDS | ENTITY_FIELDS), _translations),
}
