"""The stage `names`: every name of every entity goes through the language's pipeline and into the index."""

from collections.abc import Iterable
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wikinym.building.build import Build
from wikinym.building.derive.senses import ORDER, Names, Senses, names_and_senses
from wikinym.building.scratch import NAMES, RAW_NAMES
from wikinym.errors import WikinymError
from wikinym.kb.names import Source, Spelling, insert_groups, name_keys
from wikinym.kb.sql import batches, columns_of, literal, parquet
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import (
    BATCH_ROWS,
    Array,
    mapped_strings,
    new_array,
    statistic_writer,
    string_table,
    string_writer,
    table_writer,
    write_groups,
)
from wikinym.languages.names import NameRewrite, NameRules
from wikinym.text.tokens import Tokens

# As `Name` in kb/names.pxd has them.
_NAME_FIELDS = ("check", "first_sense", "links", "sources", "spelling")
_SENSES = pa.schema(
    {
        "name_id": pa.int32(),
        "entity": pa.int32(),
        "count": pa.uint32(),
        "commonness": pa.float32(),
        "articles": pa.uint32(),
        "sources": pa.uint8(),
    }
)


def check_name_rules(database: duckdb.DuckDBPyConnection, rules: NameRules) -> None:
    """Refuse a wrong pattern now, and not after the whole dump has been read."""
    for pattern in (*rules.filters, *(rule.pattern for rule in (*rules.cleaners, *rules.mappers))):
        try:
            database.execute(f"SELECT regexp_matches('', {literal(pattern)})")
        except duckdb.InvalidInputException as error:
            raise WikinymError(f"A pattern under [names] in the language file is not valid: {error}") from error


def make_names(build: Build) -> None:
    keyed = build.scratch / NAMES / "keyed.parquet"
    with build.sql() as database:
        _write_keyed(build, database, keyed)
        uses = batches(database, f"FROM {parquet(keyed)} WHERE length > 0 ORDER BY {ORDER}")
        _write_slots(build, _write_names(build, names_and_senses(uses, build.language.names.commonness_floor)))
        query = f"SELECT entity, name_id FROM {parquet(build.table('senses'))} ORDER BY entity, count DESC, name_id"
        write_groups(build.folder, "entity_names", build.manifest.counts["entities"], columns_of(database, query))


def _matches_any(patterns: list[str]) -> str:
    """One pass of an automaton, which spares most names the slower matching with groups."""
    return f"regexp_matches(name, {literal('|'.join(f'(?:{p})' for p in patterns))})" if patterns else "false"


def _rewritten(expression: str, rule: NameRewrite) -> str:
    return f"regexp_replace({expression}, {literal(rule.pattern)}, {literal(rule.replacement)}, 'g')"


def _cleaned(rules: NameRules) -> str:
    cleaned = "name"
    for cleaner in rules.cleaners:
        cleaned = _rewritten(cleaned, cleaner)
    return f"CASE WHEN {_matches_any([cleaner.pattern for cleaner in rules.cleaners])} THEN {cleaned} ELSE name END"


def _candidates(build: Build) -> str:
    """A query for the uses of names, after cleaners, mappers and filters."""
    rules = build.language.names
    possessives = "".join(
        f"WHEN ends_with(name, {literal(ending)}) THEN name[:{-len(ending) - 1}] " for ending in rules.possessives
    )
    variants = ", ".join(_rewritten("name", mapper) for mapper in rules.mappers)
    mapped = ~(Source.ANCHOR | Source.DISAMBIGUATION) & 0xFF
    return f"""
        WITH cleaned AS MATERIALIZED (
            SELECT * REPLACE ({_cleaned(rules)} AS name) FROM (
                SELECT * EXCLUDE (in_title) REPLACE (CASE WHEN in_title THEN name {possessives} ELSE name END AS name)
                FROM {parquet(build.scratch / RAW_NAMES)}))
        FROM (
            FROM cleaned UNION ALL
            SELECT variant, entity, {"0::UINTEGER, " * 4}{Source.VARIANT}::UTINYINT,
                if(kept_sources & {mapped} > 0, {Source.VARIANT}, 0)::UTINYINT
            FROM (
                SELECT *, unnest([{variants}]::VARCHAR[]) AS variant FROM cleaned
                WHERE sources & {mapped} > 0 AND {_matches_any([mapper.pattern for mapper in rules.mappers])})
            WHERE variant != name)
        WHERE NOT {_matches_any(rules.filters)}"""


def _write_keyed(build: Build, database: duckdb.DuckDBPyConnection, path: Path) -> None:
    """Keys come from the tokeniser that linking uses, so the two cannot disagree."""
    tokens = Tokens(build.language)

    def with_keys(batch: pa.RecordBatch) -> pa.RecordBatch:
        for name, values in name_keys(tokens, string_table(batch["name"])).items():
            batch = batch.append_column(name, pa.array(np.asarray(values)))
        return batch

    reader = database.sql(_candidates(build)).to_arrow_reader(BATCH_ROWS)
    schema = with_keys(pa.RecordBatch.from_pylist([], reader.schema)).schema
    with pq.ParquetWriter(path, schema, compression="none", use_dictionary=False, write_statistics=False) as writer:
        for batch in reader:
            writer.write_batch(with_keys(batch))


def _write_names(build: Build, found: Iterable[tuple[Names, Senses]]) -> int:
    """Write all but the slots, and return how many of those are needed."""
    name_count = sense_count = groups = prefixes = 0
    with (
        statistic_writer(build.folder, "name_rows") as append_names,
        statistic_writer(build.folder, "sense_rows") as append_senses,
        string_writer(build.folder, "names") as append_spellings,
        table_writer(build.table("senses"), _SENSES) as append_table,
    ):
        for names, senses in found:
            shared = names.exact >> 32, sense_count + names.senses.cumsum() - names.senses
            append_names(
                _rows(*shared, names.links, names.sources, names.spelling),
                _rows(*shared, names.kept_links, names.kept_sources, names.spelling),
            )
            append_senses(
                _rows(senses.entity, senses.links, senses.articles, senses.sources),
                _rows(senses.entity, senses.kept_links, senses.kept_articles, senses.kept_sources),
            )
            append_spellings(names.shown)
            links = names.links[senses.name]
            commonness = np.divide(senses.links, links, out=1 / names.senses[senses.name], where=links > 0)
            name_ids = name_count + senses.name
            append_table([name_ids, senses.entity, senses.links, commonness, senses.articles, senses.sources])
            name_count, sense_count = name_count + len(names.exact), sense_count + len(senses.entity)
            starts_group = _starts_group(names.spelling)
            groups, prefixes = groups + int(starts_group.sum()), prefixes + int(names.length[starts_group].sum())
        end = np.array([0, sense_count, 0, 0, 0])
        append_names(end, end)
    build.manifest.counts |= {"names": name_count, "senses": sense_count}
    return max(2 * groups, prefixes * 9 // 8) + 8


def _write_slots(build: Build, size: int) -> None:
    kb, tokens = build.kb(), Tokens(build.language)
    names = mapped_strings(kb, "names")
    first_rows = np.flatnonzero(_starts_group(name_column(kb, "spelling"))).astype(np.uint32)
    with new_array(build.folder, "name_slots", np.uint64, size) as slots:
        for start in range(0, len(first_rows), BATCH_ROWS):
            rows = first_rows[start : start + BATCH_ROWS]
            insert_groups(slots, tokens, string_table(names.take(rows)), rows)


def name_column(kb: KnowledgeBase, field: str) -> Array:
    """One field of every name in the index, without the row that only ends the last one's senses."""
    return np.asarray(kb.array("name_rows")).reshape(-1, len(_NAME_FIELDS))[:-1, _NAME_FIELDS.index(field)]


def _starts_group(spellings: Array) -> Array:
    """For names that are whole groups."""
    return np.roll(spellings & Spelling.LAST_OF_GROUP > 0, 1)


def _rows(*columns: Array) -> Array:
    return np.stack(columns, axis=1, dtype=np.uint32, casting="unsafe")
