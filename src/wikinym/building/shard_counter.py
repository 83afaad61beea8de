"""A worker's part of the stage `count`."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from wikinym.kb.articles import ArticleStore, shard_file
from wikinym.kb.store import ORDINARY, KnowledgeBase
from wikinym.kb.writing import Array
from wikinym.runner.files import atomic
from wikinym.spotting.counting import UsageCounter
from wikinym.spotting.spotter import open_spotter
from wikinym.text.tokens import Tokens


def count_shard(kb: KnowledgeBase, task: tuple[int, Path | None]) -> list[tuple[Array, Array]]:
    """Return names and their counts, in ordinary and in withheld articles. Words are counted if they have a folder."""
    shard, word_folder = task
    spotter = open_spotter(kb, Tokens(kb.language))
    counters = [UsageCounter(spotter), UsageCounter(spotter)]
    folds = kb.array("article_fold")
    for batch in ArticleStore(kb).batches(["text", "link_starts", "link_ends"], shard):
        offsets = batch["link_starts"].offsets.to_pylist()
        starts, ends = batch["link_starts"].values.to_numpy(), batch["link_ends"].values.to_numpy()
        for row, (article, text) in enumerate(zip(batch["article"].to_pylist(), batch["text"], strict=True)):
            links = slice(offsets[row], offsets[row + 1])
            counters[folds[article] != ORDINARY].add(text.as_py(), starts[links], ends[links], word_folder is not None)
    if word_folder:
        table = pa.concat_tables(_word_table(counter, bool(withheld)) for withheld, counter in enumerate(counters))
        with atomic(word_folder / shard_file(shard)) as path:
            pq.write_table(table, path, compression="lz4", use_dictionary=False)
    return [(names.astype("uint32"), counts) for names, _, counts in (counter.names.columns() for counter in counters)]


def _word_table(counter: UsageCounter, withheld: bool) -> pa.Table:
    keys, labels, counts = counter.words.columns()
    return pa.table(
        {
            "key": keys,
            "word": pa.array(counter.spellings, pa.string()).take(labels),
            "lower": counts[:, 0],
            "capitalised": counts[:, 1],
            "documents": counts[:, 2],
            "withheld": pa.repeat(withheld, len(keys)),
        }
    )
