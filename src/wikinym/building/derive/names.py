"""The stage `names`: every name of every entity goes through the language's pipeline and gets its senses."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wikinym.building.build import Build
from wikinym.building.derive.senses import ORDER, Names, Senses, names_and_senses
from wikinym.building.scratch import KEYED_USES, NAMES
from wikinym.errors import WikinymError
from wikinym.files.atomic import atomic
from wikinym.kb.names import Source, name_keys
from wikinym.kb.sql import batches, literal, parquet
from wikinym.kb.writing import BATCH_ROWS, string_table, table_writer
from wikinym.languages.names import NameRewrite, NameRules
from wikinym.text.tokens import Tokens

_SENSES = pa.schema(
    {
        "name_id": pa.int32(),
        "entity": pa.int32(),
        "count": pa.uint32(),
        "commonness": pa.float32(),
        "articles": pa.uint32(),
        "sources": pa.uint8(),
        "kept_count": pa.uint32(),
        "kept_articles": pa.uint32(),
        "kept_sources": pa.uint8(),
    }
)
# Most are the fields of `Name` in kb/names.pxd. `length` is in tokens.
_NAMES = pa.schema(
    {"name_id": pa.int32(), "name": pa.string()}
    | dict.fromkeys(("check", "first_sense", "links", "kept_links"), pa.uint32())
    | dict.fromkeys(("sources", "kept_sources", "spelling", "length"), pa.uint8())
)


def check_name_rules(database: duckdb.DuckDBPyConnection, rules: NameRules) -> None:
    """Refuse a wrong pattern now, and not after the whole dump has been read."""
    for pattern in (*rules.filters, *(rule.pattern for rule in (*rules.cleaners, *rules.mappers))):
        try:
            database.execute(f"SELECT regexp_matches('', {literal(pattern)})")
        except duckdb.InvalidInputException as error:
            raise WikinymError(f"A pattern under [names] in the language file is not valid: {error}") from error


def make_names(build: Build) -> None:
    keyed = build.scratch / KEYED_USES
    with build.sql() as database:
        _write_keyed(build, database, keyed)
        uses = batches(database, f"FROM {parquet(keyed)} WHERE length > 0 ORDER BY {ORDER}")
        _write_names(build, names_and_senses(uses, build.language.names.commonness_floor))


def read_names(build: Build) -> Iterator[pa.RecordBatch]:
    """What this stage found, in batches of whole groups."""
    with pa.memory_map(str(build.scratch / NAMES)) as file:
        yield from pa.ipc.open_stream(file)


def _matches_any(patterns: list[str]) -> str:
    """SQL that tries all patterns in one quick pass, so that only the few names that match are rewritten."""
    return f"regexp_matches(name, {literal('|'.join(f'(?:{p})' for p in patterns))})" if patterns else "false"


def _rewritten(expression: str, rule: NameRewrite) -> str:
    return f"regexp_replace({expression}, {literal(rule.pattern)}, {literal(rule.replacement)}, 'g')"


def _cleaned(rules: NameRules) -> str:
    cleaned, cleaners = "name", [NameRewrite(rules.qualifier_pattern()), *rules.cleaners]
    for cleaner in cleaners:
        cleaned = _rewritten(cleaned, cleaner)
    return f"CASE WHEN {_matches_any([cleaner.pattern for cleaner in cleaners])} THEN {cleaned} ELSE name END"


def _cleaned_uses(build: Build) -> str:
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
                FROM summed_uses))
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

    reader = database.sql(_cleaned_uses(build)).to_arrow_reader(BATCH_ROWS)
    schema = with_keys(pa.RecordBatch.from_pylist([], reader.schema)).schema
    with pq.ParquetWriter(path, schema, compression="none", use_dictionary=False, write_statistics=False) as writer:
        for batch in reader:
            writer.write_batch(with_keys(batch))


def _write_names(build: Build, found: Iterable[tuple[Names, Senses]]) -> None:
    name_count = sense_count = 0
    with (
        atomic(build.scratch / NAMES) as path,
        pa.OSFile(str(path), "wb") as file,
        pa.ipc.new_stream(file, _NAMES) as stream,
        table_writer(build.table("senses"), _SENSES) as append_senses,
    ):
        for names, senses in found:
            columns = names._asdict() | {
                "name_id": name_count + np.arange(len(names.name)),
                "check": names.exact >> 32,
                "first_sense": sense_count + names.senses.cumsum() - names.senses,
            }
            stream.write_batch(pa.record_batch(columns).select(_NAMES.names).cast(_NAMES))
            links = names.links[senses.name]
            columns = senses._asdict() | {
                "name_id": name_count + senses.name,
                "count": senses.links,
                "kept_count": senses.kept_links,
                "commonness": np.divide(senses.links, links, out=1 / names.senses[senses.name], where=links > 0),
            }
            append_senses([columns[name] for name in _SENSES.names])
            name_count, sense_count = name_count + len(names.name), sense_count + len(senses.name)
    build.manifest.counts |= {"names": name_count, "senses": sense_count}
