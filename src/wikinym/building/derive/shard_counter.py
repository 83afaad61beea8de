"""A worker's part of the stage `count`."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wikinym.building.derive.observations import WordObserver, links_around
from wikinym.files.atomic import atomic
from wikinym.kb.articles import ArticleStore, shard_file
from wikinym.kb.store import ORDINARY, KnowledgeBase
from wikinym.kb.writing import Array, string_table
from wikinym.spotting.counting import UsageCounter
from wikinym.spotting.openings import Openings
from wikinym.spotting.spotter import open_spotter
from wikinym.text.tokens import Tokens

WORD_COLUMNS = ("lower", "capitalised", "documents")
_COLUMNS = ["title", "text", "link_starts", "link_ends", "link_targets", "other_targets"]


class Findings(NamedTuple):
    """The names that occur with their counts, and observations of the words and links around links."""

    names: Array
    counts: Array
    words: Array
    links: Array


def kept(columns: tuple[str, ...]) -> tuple[str, ...]:
    """The names of the same counts without the withheld articles."""
    return tuple(f"kept_{column}" for column in columns)


def count_shard(
    kb: KnowledgeBase, openings: Path, common_words: list[str], task: tuple[int, Path | None]
) -> tuple[Findings, Findings]:
    """Findings of the withheld articles, and then of the others, whose `counts` are those of the whole shard.

    A task is a shard and the folder for its word counts, or None if its words are not counted.
    """
    shard, word_folder = task
    pages = next(ArticleStore(kb).batches(_COLUMNS, shard))
    articles = pages["article"].to_numpy()
    subjects = np.asarray(kb.array("article_entity"))[articles]
    is_withheld = np.asarray(kb.array("article_fold"))[articles] != ORDINARY
    starts, ends = pages["link_starts"].values.to_numpy(), pages["link_ends"].values.to_numpy()
    by_title = kb.lookup("entity_by_title")
    linked, others = ((pages[name].offsets.to_numpy(), by_title.get_all(pages[name].values)) for name in _COLUMNS[4:])

    tokens = Tokens(kb.language)
    counter = UsageCounter(open_spotter(kb, tokens), Openings(np.load(openings, mmap_mode="r")), starts, ends)
    observer = WordObserver(tokens, kb.language, common_words, len(pages), (linked[1], starts, ends))
    titles, texts = string_table(pages["title"]), string_table(pages["text"])
    bounds, found, word_counts = linked[0].tolist(), [], []
    for rows in (np.flatnonzero(is_withheld), np.flatnonzero(~is_withheld)):
        for row, subject in zip(rows.tolist(), subjects[rows].tolist(), strict=True):
            text = texts[row]
            tokens.load(text)
            counter.add(text, bounds[row], bounds[row + 1])
            observer.add(titles[row], subject, bounds[row], bounds[row + 1])
        found.append(Findings(*counter.name_counts(), observer.take(), links_around(rows, subjects, linked, others)))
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
