"""The stage `names`: every name of every entity goes through the language's pipeline and into the index."""

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wikinym.building.build import Build, batches, literal, parquet, write_query
from wikinym.building.endings import learn_endings
from wikinym.errors import WikinymError
from wikinym.kb.names import Source, Spelling, insert_groups, name_keys
from wikinym.kb.writing import new_array, statistic_writer, write_groups, write_strings
from wikinym.languages.names import NameRewrite, NameRules
from wikinym.text.tokens import Tokens

_SUMS = """sum(count)::UINTEGER AS count, sum(kept_count)::UINTEGER AS kept_count,
    sum(articles)::UINTEGER AS articles, sum(kept_articles)::UINTEGER AS kept_articles,
    bit_or(sources)::UTINYINT AS sources, bit_or(kept_sources)::UTINYINT AS kept_sources"""


def check_name_rules(rules: NameRules) -> None:
    """Refuse a wrong pattern now, and not after the whole dump has been read."""
    with duckdb.connect() as database:
        for pattern in (*rules.filters, *(rule.pattern for rule in (*rules.cleaners, *rules.mappers))):
            try:
                database.execute(f"SELECT regexp_matches('', {literal(pattern)})")
            except duckdb.InvalidInputException as error:
                raise WikinymError(f"A pattern under [names] in the language file is not valid: {error}") from error


def make_names(build: Build) -> None:
    with build.sql() as database:
        _run_pipeline(build, database)
        _add_keys(build, database)
        _number_names(build, database)
        _write_index(build, database)
    learn_endings(build)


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


def _run_pipeline(build: Build, database: duckdb.DuckDBPyConnection) -> None:
    """Make the view `candidates`: names after cleaners, mappers and filters."""
    rules = build.language.names
    possessives = "".join(
        f"WHEN ends_with(name, {literal(ending)}) THEN name[:{-len(ending) - 1}] " for ending in rules.possessives
    )
    variants = ", ".join(_rewritten("name", mapper) for mapper in rules.mappers)
    mapped = ~(Source.ANCHOR | Source.DISAMBIGUATION) & 0xFF
    database.execute(f"""
        CREATE TABLE cleaned AS
        SELECT * REPLACE ({_cleaned(rules)} AS name) FROM (
            SELECT CASE WHEN in_title THEN name {possessives} ELSE name END AS name, entity, {_SUMS}
            FROM {parquet(build.scratch / "raw_names.parquet")} GROUP BY ALL);

        CREATE VIEW candidates AS
        FROM (
            FROM cleaned UNION ALL
            SELECT variant, entity, 0, 0, 0, 0, {Source.VARIANT}, if(kept_sources & {mapped} > 0, {Source.VARIANT}, 0)
            FROM (
                SELECT *, unnest([{variants}]::VARCHAR[]) AS variant FROM cleaned
                WHERE sources & {mapped} > 0 AND {_matches_any([mapper.pattern for mapper in rules.mappers])})
            WHERE variant != name)
        WHERE NOT {_matches_any(rules.filters)}""")


def _add_keys(build: Build, database: duckdb.DuckDBPyConnection) -> None:
    """Make the view `keyed`. Keys come from the tokeniser that linking uses, so the two cannot disagree."""
    tokens = Tokens(build.language)

    def with_keys(batch: pa.RecordBatch) -> pa.RecordBatch:
        for name, values in name_keys(tokens, batch["name"].to_pylist()).items():
            batch = batch.append_column(name, pa.array(np.asarray(values)))
        return batch

    path = build.scratch / "keyed_names.parquet"
    empty = pa.RecordBatch.from_pylist([], database.sql("FROM candidates LIMIT 0").to_arrow_table().schema)
    with pq.ParquetWriter(path, with_keys(empty).schema, compression="lz4", use_dictionary=False) as writer:
        for batch in batches(database, "FROM candidates"):
            writer.write_batch(with_keys(batch))
    database.execute(f"DROP TABLE cleaned; CREATE VIEW keyed AS FROM {parquet(path)} WHERE length > 0")


def _number_names(build: Build, database: duckdb.DuckDBPyConnection) -> None:
    """Names with one exact key are one name, shown in its most linked spelling."""
    database.execute(f"""
        CREATE TABLE summed AS SELECT exact, entity, {_SUMS} FROM keyed GROUP BY ALL;

        CREATE TABLE spelt AS
        SELECT exact, min(folded) AS folded, min(spelling) AS spelling, max(length) AS length,
            arg_max(name, (count::UBIGINT << 32) | (hash(name) >> 32)) AS name,
            sum(count)::UINTEGER AS links, sum(kept_count)::UINTEGER AS kept_links
        FROM keyed GROUP BY exact;

        DELETE FROM summed USING spelt
        WHERE summed.exact = spelt.exact AND links * {build.language.names.commonness_floor} > 1
            AND sources = {Source.ANCHOR} AND count < links * {build.language.names.commonness_floor};

        CREATE TABLE numbered AS
        SELECT (row_number() OVER by_group - 1)::INTEGER AS name_id, *,
            folded IS DISTINCT FROM lag(folded) OVER by_group AS is_first,
            folded IS DISTINCT FROM lead(folded) OVER by_group AS is_last
        FROM spelt JOIN (
            SELECT exact, count(*) AS senses, bit_or(sources) AS sources, bit_or(kept_sources) AS kept_sources
            FROM summed GROUP BY exact) USING (exact)
        WINDOW by_group AS (ORDER BY folded, links DESC, exact)
        ORDER BY name_id;
        DROP TABLE spelt;

        CREATE TABLE ranked AS
        SELECT name_id, entity, count, kept_count, articles, kept_articles, summed.sources, summed.kept_sources,
            if(links > 0, count / links, 1 / senses)::FLOAT AS commonness
        FROM summed JOIN numbered USING (exact)
        ORDER BY name_id, count DESC, summed.sources & {Source.TITLE | Source.REDIRECT} = 0, entity;
        DROP TABLE summed""")
    write_query(
        database, "SELECT name_id, entity, count, commonness, articles, sources FROM ranked", build.table("senses")
    )
    write_query(database, "SELECT name_id, name, links FROM numbered", build.scratch / "names.parquet")


def _write_index(build: Build, database: duckdb.DuckDBPyConnection) -> None:
    folder = build.folder
    names, senses, groups, prefixes = database.execute("""
        SELECT count(*), coalesce(sum(senses), 0), count(*) FILTER (is_first),
            coalesce(sum(length) FILTER (is_first), 0)
        FROM numbered""").fetchall()[0]
    build.manifest.counts |= {"names": names, "senses": senses}

    tokens = Tokens(build.language)
    with new_array(folder, "name_slots", np.uint64, max(2 * groups, prefixes * 9 // 8) + 8) as slots:
        for batch in batches(database, "SELECT name, name_id::UINTEGER FROM numbered WHERE is_first"):
            insert_groups(slots, tokens, batch[0].to_pylist(), batch[1].to_numpy())

    query = f"""SELECT exact >> 32, senses, links, kept_links, sources, kept_sources,
        spelling | if(is_last, {Spelling.LAST_OF_GROUP}, 0) FROM numbered"""
    with statistic_writer(folder, "name_rows") as append:
        written = 0
        for batch in batches(database, query):
            check, count, links, kept_links, sources, kept_sources, spelling = _columns(batch)
            first_sense = written + np.cumsum(count, dtype=np.uint32) - count
            written += int(count.sum())
            append(
                np.column_stack([check, first_sense, links, sources, spelling]),
                np.column_stack([check, first_sense, kept_links, kept_sources, spelling]),
            )
        end = np.array([0, written, 0, 0, 0])
        append(end, end)

    with statistic_writer(folder, "sense_rows") as append:
        query = "SELECT entity, count, articles, sources, entity, kept_count, kept_articles, kept_sources FROM ranked"
        for batch in batches(database, query):
            append(*np.hsplit(np.column_stack(_columns(batch)), 2))

    write_strings(folder, "names", (batch[0] for batch in batches(database, "SELECT name FROM numbered")))
    by_entity = batches(database, "SELECT entity, name_id FROM ranked ORDER BY entity, count DESC, name_id")
    write_groups(folder, "entity_names", build.manifest.counts["entities"], ((b[0], b[1]) for b in by_entity))


def _columns(batch: pa.RecordBatch) -> list[np.ndarray]:
    return [column.to_numpy().astype(np.uint32) for column in batch.columns]
