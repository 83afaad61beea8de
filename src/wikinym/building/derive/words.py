"""The stage `words`: the tables of what the stage `count` found, and the index of words."""

import duckdb
import numpy as np
import pyarrow as pa

from wikinym.building.build import Build
from wikinym.building.derive.counting import USAGE_COLUMNS
from wikinym.building.derive.names import name_column
from wikinym.building.derive.shard_counter import WORD_COLUMNS
from wikinym.building.scratch import WORD_COUNTS
from wikinym.kb.sql import batches, parquet, scalar, write_query
from wikinym.kb.words import insert_words
from wikinym.kb.writing import BATCH_ROWS, mapped_strings, new_array, slots_for, table_writer, withheld_writer

_MOST_WORDS = 3_000_000


def make_words(build: Build) -> None:
    _write_names_table(build)
    with build.sql() as database:
        _write_words(build, database)


def _write_names_table(build: Build) -> None:
    kb = build.kb()
    names, links = mapped_strings(kb, "names"), name_column(kb, "links")
    usage = np.asarray(kb.array("name_usage")).reshape(-1, len(USAGE_COLUMNS))
    counts = dict.fromkeys(("links", *USAGE_COLUMNS), pa.uint32())
    with table_writer(build.table("names"), pa.schema({"name_id": pa.int32(), "name": pa.string()} | counts)) as append:
        for start in range(0, len(names), BATCH_ROWS):
            rows = slice(start, min(len(names), start + BATCH_ROWS))
            append([np.r_[rows], names[rows], links[rows], *usage[rows].T])


def _write_words(build: Build, database: duckdb.DuckDBPyConnection) -> None:
    sums = ", ".join(f"sum({kept}{name})::UINTEGER AS {kept}{name}" for name in WORD_COLUMNS for kept in ("", "kept_"))
    database.execute(f"""
        CREATE TABLE counted AS SELECT key, min(word) AS word, {sums}
        FROM {parquet(build.scratch / WORD_COUNTS)} GROUP BY key
        ORDER BY documents DESC, key LIMIT {_MOST_WORDS}""")
    write_query(database, f"SELECT word, {', '.join(WORD_COLUMNS)} FROM counted", build.table("words"))
    count = build.manifest.counts["words"] = scalar(database, "SELECT count(*) FROM counted")
    with (
        new_array(build.folder, "word_rows", np.uint32, 4 * slots_for(count)) as table,
        withheld_writer(build.folder, "word_rows", np.uint32) as append_withheld,
    ):
        for batch in batches(database, "SELECT * EXCLUDE (word) FROM counted"):
            positions = 4 * insert_words(table, batch["key"].to_numpy())[:, None] + np.arange(1, 4, dtype=np.uint64)
            whole = np.column_stack([batch[column].to_numpy() for column in WORD_COLUMNS])
            kept = np.column_stack([batch[f"kept_{column}"].to_numpy() for column in WORD_COLUMNS])
            table[positions] = whole
            append_withheld(positions[whole != kept], kept[whole != kept])
