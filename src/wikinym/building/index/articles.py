"""The stage `article_index`: where each article is in the table's files, and its first sentence."""

import numpy as np
import pyarrow.parquet as pq

from wikinym.building.build import Build
from wikinym.building.scratch import ARTICLES, PAGES
from wikinym.kb.sql import parquet, write_query
from wikinym.kb.writing import read_batches, write_array, write_strings

_OUTLINE = "page_id, title, kind, characters, draw, first_sentence, categories, language_codes, language_titles"


def index_articles(build: Build) -> None:
    shards, shard_groups, group_starts = build.kb().table("articles"), [0], [0]
    for path in sorted(shards.glob("[0-9]*.parquet")):
        with path.open("rb") as file:
            metadata = pq.read_metadata(file)
        shard_groups.append(shard_groups[-1] + metadata.num_row_groups)
        for group in range(metadata.num_row_groups):
            group_starts.append(group_starts[-1] + metadata.row_group(group).num_rows)
    write_array(build.folder, "article_shard_groups", np.array(shard_groups, np.int64))
    write_array(build.folder, "article_group_starts", np.array(group_starts, np.int64))
    build.manifest.counts["articles"] = group_starts[-1]

    # Later queries read these two files. Each mention of a sharded table in a query would open all its shards anew,
    # and hold some of them open for each thread.
    number = f"({[group_starts[group] for group in shard_groups]}[file_index::BIGINT + 1] + file_row_number)::INTEGER"
    with build.sql() as database:
        outlines = f"SELECT {number} AS article, {_OUTLINE} FROM {parquet(shards)}"
        write_query(database, outlines, build.scratch / ARTICLES, "lz4")
        write_query(database, "FROM pages", build.scratch / PAGES, "lz4")
    sentences = read_batches(build.scratch / ARTICLES, "first_sentence")
    write_strings(build.folder, "first_sentences", (batch[0] for batch in sentences))
