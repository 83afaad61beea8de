"""The stage `count`: one pass over all prose, for the use of names, the case of words and the context of links."""

from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wikinym.building.build import BATCH_ROWS, Build, batches, parquet, scalar, write_query
from wikinym.building.context import common_words, new_profiles
from wikinym.building.shard_counter import count_shard
from wikinym.kb.articles import ArticleStore
from wikinym.kb.words import insert_words
from wikinym.kb.writing import Array, new_array, slots_for, withheld_writer
from wikinym.runner.files import atomic

# Case statistics settle long before a large wiki ends, so words are counted in this many shards, evenly spread.
_WORD_SHARDS = 128
_MOST_WORDS = 3_000_000
_USAGE_COLUMNS = ("mentions", "documents", "linked_documents")


def count_usage(build: Build) -> None:
    kb = build.kb()
    store = ArticleStore(kb)
    step = -(-len(store.shards) // _WORD_SHARDS)
    words = build.scratch / "words"
    tasks = [(shard, words if shard % step == 0 else None) for shard in store.shards]
    build.manifest.counts["word_articles"] = sum(len(store.rows(shard)) for shard in store.shards[::step])

    width = len(_USAGE_COLUMNS)
    withheld_parts = []
    with (
        new_array(build.folder, "name_usage", np.uint32, width * build.manifest.counts["names"]) as flat,
        new_profiles(build, "context_words", places_for_link=12) as context_words,
        new_profiles(build, "neighbours", places_for_link=8) as neighbours,
    ):
        usage = flat.reshape(-1, width)
        for ordinary, withheld in build.runner.map(
            partial(count_shard, kb, common_words(build)), tasks, "Counting names"
        ):
            for findings in (ordinary, withheld):
                usage[findings.names] += findings.counts
            context_words.add(ordinary.words)
            neighbours.add(ordinary.links)
            context_words.withheld += withheld.words
            neighbours.withheld += withheld.links
            withheld_parts.append((withheld.names, withheld.counts))
        _write_withheld_usage(build, usage, *map(np.concatenate, zip(*withheld_parts, strict=True)))
        _write_names_table(build, usage)
    with build.sql() as database:
        _write_words(build, database, words)


def _write_withheld_usage(build: Build, usage: Array, names: Array, counts: Array) -> None:
    rows, places = np.unique(names, return_inverse=True)
    kept = usage[rows]
    np.subtract.at(kept, places, counts)
    with withheld_writer(build.folder, "name_usage", np.uint32) as append:
        append(rows.astype(np.uint32)[:, None] * usage.shape[1] + np.arange(usage.shape[1], dtype=np.uint32), kept)


def _write_names_table(build: Build, usage: Array) -> None:
    with pq.ParquetFile(build.scratch / "names.parquet") as names, atomic(build.table("names")) as path:
        schema = pa.schema([*names.schema_arrow, *((column, pa.uint32()) for column in _USAGE_COLUMNS)])
        with pq.ParquetWriter(path, schema, compression="zstd", use_dictionary=False) as writer:
            for batch in names.iter_batches(BATCH_ROWS):
                counts = usage[batch["name_id"].to_numpy()]
                writer.write_batch(pa.record_batch([*batch.columns, *map(pa.array, counts.T)], schema))


def _write_words(build: Build, database: duckdb.DuckDBPyConnection, folder: Path) -> None:
    columns = ("lower", "capitalised", "documents")
    sums = ", ".join(
        f"sum({column})::UINTEGER AS {column}, sum(if(withheld, 0, {column}))::UINTEGER AS kept_{column}"
        for column in columns
    )
    database.execute(f"""
        CREATE TABLE counted AS SELECT key, min(word) AS word, {sums} FROM {parquet(folder)} GROUP BY key
        ORDER BY documents DESC, key LIMIT {_MOST_WORDS}""")
    write_query(database, f"SELECT word, {', '.join(columns)} FROM counted", build.table("words"))
    count = build.manifest.counts["words"] = scalar(database, "SELECT count(*) FROM counted")
    with (
        new_array(build.folder, "word_rows", np.uint32, 4 * slots_for(count)) as table,
        withheld_writer(build.folder, "word_rows", np.uint32) as append_withheld,
    ):
        for batch in batches(database, "SELECT * EXCLUDE (word) FROM counted"):
            positions = 4 * insert_words(table, batch["key"].to_numpy())[:, None] + np.arange(1, 4, dtype=np.uint64)
            whole = np.column_stack([batch[column].to_numpy() for column in columns])
            kept = np.column_stack([batch[f"kept_{column}"].to_numpy() for column in columns])
            table[positions] = whole
            append_withheld(positions[whole != kept], kept[whole != kept])
