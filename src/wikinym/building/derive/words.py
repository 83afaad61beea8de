"""The stage `words`: the sums of the word counts that the stage `count` left for each shard."""

from wikinym.building.build import Build
from wikinym.building.derive.shard_counter import WORD_COLUMNS, kept
from wikinym.kb.sql import write_query

_MOST_WORDS = 3_000_000


def make_words(build: Build) -> None:
    sums = ", ".join(f"sum({name})::UINTEGER AS {name}" for name in (*WORD_COLUMNS, *kept(WORD_COLUMNS)))
    query = f"""
        SELECT min(word) AS word, {sums}, key FROM word_counts GROUP BY key
        ORDER BY documents DESC, key LIMIT {_MOST_WORDS}"""
    with build.sql() as database:
        build.manifest.counts["words"] = write_query(database, query, build.table("words"))
