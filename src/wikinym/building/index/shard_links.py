"""A worker's part of the stage `wiki`: which pages the articles of one shard link to."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wikinym.files.atomic import atomic
from wikinym.kb.articles import ArticleStore, shard_file
from wikinym.kb.store import KnowledgeBase
from wikinym.wiki.index import LINK_COLUMNS, WikiIndex


def resolve_links(kb: KnowledgeBase, folder: Path, shard: int) -> None:
    """Write each pair of a node and an article that links to it once, as one number that sorts by both."""
    index = WikiIndex(kb)
    article_nodes = np.asarray(kb.array("wiki_article_node"))
    parts = [np.zeros(0, np.int64)]
    for batch in ArticleStore(kb).batches(LINK_COLUMNS, shard):
        for column in LINK_COLUMNS:
            nodes = index.nodes_of(batch[column].flatten()).astype(np.int64)
            articles = np.repeat(batch["article"].to_numpy(), np.diff(batch[column].offsets.to_numpy()))
            parts.append((nodes << 32 | articles)[(nodes >= 0) & (article_nodes[articles] >= 0)])
    pairs = np.sort(np.concatenate(parts))
    table = pa.table({"pair": pairs[np.diff(pairs, prepend=-1) != 0]})
    with atomic(folder / shard_file(shard), one_of_many=True) as path:
        pq.write_table(table, path, compression="lz4", use_dictionary=False)
