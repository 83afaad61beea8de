"""Which of the labelled sentences make the corpus. It all happens in DuckDB, which spills to disk."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
import numpy as np

from wikinym.corpus.articles import Numbers
from wikinym.corpus.settings import CorpusSettings
from wikinym.kb.sql import batches, parquet, scalar

_AT_RANDOM = "ORDER BY draw, shard, row"


def select_sentences(database: duckdb.DuckDBPyConnection, folder: Path, settings: CorpusSettings) -> dict[str, int]:
    """Make the table `kept`, and return how many sentences are left after each step."""
    database.execute(f"""
        CREATE VIEW labelled AS FROM {parquet(folder)};
        CREATE TABLE kept AS
        SELECT shard, row, key, pattern, tokens, len(labels) > 0 AS has_name,
            hash(xor(key, {settings.seed}::UBIGINT)) AS draw
        FROM labelled""")
    left = {"usable": scalar(database, "SELECT count(*) FROM kept")}

    def keep(step: str, query: str) -> None:
        database.execute(f"CREATE OR REPLACE TABLE kept AS {query}")
        left[step] = scalar(database, "SELECT count(*) FROM kept")

    if settings.recipe == "default":
        keep("distinct", _at_most(1, "key"))
        keep("varied", _at_most(settings.max_alike, "pattern"))
    if settings.max_per_label:
        # Most sentences have a common label, so each counts for its rarest.
        keep(
            "balanced",
            f"""
            WITH uses AS (SELECT shard, row, unnest(labels) AS label FROM labelled SEMI JOIN kept USING (shard, row)),
            counted AS (SELECT label, count(*) AS times FROM uses GROUP BY label),
            rarest AS (
                SELECT shard, row, arg_min(label, (times, label)) AS label
                FROM uses JOIN counted USING (label) GROUP BY ALL)
            SELECT kept.* FROM kept LEFT JOIN rarest USING (shard, row)
            QUALIFY label IS NULL OR row_number() OVER (PARTITION BY label {_AT_RANDOM}) <= {settings.max_per_label}""",
        )
    if settings.recipe == "default" and settings.nameless_share < 1:
        named = scalar(database, "SELECT count(*) FROM kept WHERE has_name")
        nameless = round(named * settings.nameless_share / (1 - settings.nameless_share))
        keep(
            "mixed", f"FROM kept WHERE has_name UNION ALL (FROM kept WHERE NOT has_name {_AT_RANDOM} LIMIT {nameless})"
        )
    if settings.max_sentences:
        keep("sampled", f"FROM kept {_AT_RANDOM} LIMIT {settings.max_sentences}")
    if settings.max_tokens:
        running = f"sum(tokens) OVER ({_AT_RANDOM} ROWS UNBOUNDED PRECEDING)"
        keep("sampled", f"FROM kept QUALIFY {running} <= {settings.max_tokens}")
    return left


def _at_most(count: int, column: str) -> str:
    """Few values repeat, so only their rows are ranked."""
    return f"""
        WITH common AS (SELECT {column} FROM kept GROUP BY ALL HAVING count(*) > {count})
        FROM kept ANTI JOIN common USING ({column}) UNION ALL (
            FROM kept SEMI JOIN common USING ({column})
            QUALIFY row_number() OVER (PARTITION BY {column} {_AT_RANDOM}) <= {count})"""


def kept_labels(database: duckdb.DuckDBPyConnection) -> list[str]:
    query = "SELECT DISTINCT unnest(labels) AS label FROM labelled SEMI JOIN kept USING (shard, row) ORDER BY label"
    return [label for (label,) in database.execute(query).fetchall()]


def kept_rows(database: duckdb.DuckDBPyConnection) -> Iterator[tuple[int, Numbers]]:
    """Each shard that has kept sentences, with their rows in order."""
    current = -1
    parts: list[Numbers] = []
    for batch in batches(database, "SELECT shard, row FROM kept ORDER BY shard, row"):
        shards, rows = batch["shard"].to_numpy(), batch["row"].to_numpy()
        for shard in np.unique(shards).tolist():
            if parts and shard != current:
                yield current, np.concatenate(parts)
                parts = []
            current = shard
            parts.append(rows[shards == shard])
    if parts:
        yield current, np.concatenate(parts)
