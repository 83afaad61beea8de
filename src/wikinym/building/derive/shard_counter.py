"""A worker's part of the stage `count`."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wikinym.files.atomic import atomic
from wikinym.kb.articles import ArticleStore, shard_file
from wikinym.kb.store import ORDINARY, KnowledgeBase
from wikinym.kb.writing import Array, string_table
from wikinym.spotting.counting import UsageCounter
from wikinym.spotting.openings import Openings
from wikinym.spotting.spotter import open_spotter
from wikinym.text.tokens import Tokens

WORD_COLUMNS = ("lower", "capitalised", "documents")
# The rows of the names that occur, and their counts.
Usage = tuple[Array, Array]


def kept(columns: tuple[str, ...]) -> tuple[str, ...]:
    """The names of the same counts without the withheld articles."""
    return tuple(f"kept_{column}" for column in columns)


def count_shard(kb: KnowledgeBase, openings: Path, task: tuple[int, Path | None]) -> tuple[Usage, Usage]:
    """The use of names in the withheld articles, and in all.

    A task is a shard and the folder for its word counts, or None if its words are not counted.
    """
    shard, word_folder = task
    [pages] = ArticleStore(kb).batches(["text", "link_starts", "link_ends"], shard)
    is_withheld = np.asarray(kb.array("article_fold"))[pages["article"].to_numpy()] != ORDINARY
    starts, ends = pages["link_starts"].values.to_numpy(), pages["link_ends"].values.to_numpy()
    tokens = Tokens(kb.language)
    counter = UsageCounter(open_spotter(kb, tokens), Openings(np.load(openings, mmap_mode="r")), starts, ends)
    texts, bounds = string_table(pages["text"]), pages["link_starts"].offsets.to_numpy().tolist()
    found, word_counts = [], []
    for rows in (np.flatnonzero(is_withheld), np.flatnonzero(~is_withheld)):
        for row in rows.tolist():
            tokens.load(text := texts[row])
            counter.add(text, bounds[row], bounds[row + 1])
        found.append(counter.name_counts())
        word_counts.append(counter.word_counts())
    if word_folder:
        _write_words(word_folder / shard_file(shard), counter.spellings, *word_counts[1], word_counts[0][1])
    return found[0], found[1]


def _write_words(path: Path, words: list[str], keys: Array, counts: Array, withheld: Array) -> None:
    without = counts.copy()
    without[: len(withheld)] -= withheld
    names = ["key", "word", *WORD_COLUMNS, *kept(WORD_COLUMNS)]
    with atomic(path, one_of_many=True) as temporary:
        table = pa.table([keys, pa.array(words, pa.string()), *counts.T, *without.T], names)
        pq.write_table(table, temporary, compression="none", use_dictionary=False, write_statistics=False)
