"""The stage `words`: the sums of the word counts that the stage `count` left for each shard."""

from wikinym.building.build import Build
from wikinym.building.derive.shard_counter import WORD_COLUMNS, kept
from wikinym.building.scratch import WORD_COUNTS
from wikinym.kb.sql import parquet, scalar, write_query

_MOST_WORDS = 3_000_000


def make_words(build: Build) -> None:
    sums = ", ".join(f"sum({name})::UINTEGER AS {name}" for name in (*WORD_COLUMNS, *kept(WORD_COLUMNS)))
    query = f"""
        SELECT min(word) AS word, {sums}, key FROM {parquet(build.scratch / WORD_COUNTS)} GROUP BY key
        ORDER BY documents DESC, key LIMIT {_MOST_WORDS}"""
    with build.sql() as database:
        write_query(database, query, build.table("words"))
        build.manifest.counts["words"] = scalar(database, f"SELECT count(*) FROM {parquet(build.table('words'))}")
