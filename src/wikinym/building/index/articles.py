"""The stage `article_index`: where each article is in the table's files, and its first sentence."""

import numpy as np
import pyarrow.parquet as pq

from wikinym.building.build import Build
from wikinym.kb.articles import ArticleStore
from wikinym.kb.writing import write_array, write_strings


def index_articles(build: Build) -> None:
    shard_groups, group_starts = [0], [0]
    for path in sorted(build.kb().table("articles").glob("[0-9]*.parquet")):
        with path.open("rb") as file:
            metadata = pq.read_metadata(file)
        shard_groups.append(shard_groups[-1] + metadata.num_row_groups)
        for group in range(metadata.num_row_groups):
            group_starts.append(group_starts[-1] + metadata.row_group(group).num_rows)
    write_array(build.folder, "article_shard_groups", np.array(shard_groups, np.int64))
    write_array(build.folder, "article_group_starts", np.array(group_starts, np.int64))

    store = ArticleStore(build.kb())
    sentences = (batch["first_sentence"] for batch in store.batches(["first_sentence"]))
    write_strings(build.folder, "first_sentences", sentences)
    build.manifest.counts["articles"] = len(store)
