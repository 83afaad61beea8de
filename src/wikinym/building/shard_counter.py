"""A worker's part of the stage `count`."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wikinym.building.observations import WordObserver, links_around
from wikinym.kb.articles import ArticleStore, shard_file, split_rows
from wikinym.kb.store import ORDINARY, KnowledgeBase
from wikinym.kb.writing import Array
from wikinym.runner.files import atomic
from wikinym.spotting.counting import UsageCounter
from wikinym.spotting.spotter import open_spotter
from wikinym.text.tokens import Tokens

_COLUMNS = ["title", "text", "link_starts", "link_ends", "link_targets", "other_targets"]


class Findings(NamedTuple):
    """Of some articles: the names that occur with their counts, and observations of words and links around links."""

    names: Array
    counts: Array
    words: list[Array]
    links: list[Array]


def count_shard(kb: KnowledgeBase, common_words: list[str], task: tuple[int, Path | None]) -> list[Findings]:
    """Findings of the ordinary and of the withheld articles. Word counts are written too, if they have a folder."""
    shard, word_folder = task
    tokens, by_title = Tokens(kb.language), kb.lookup("entity_by_title")
    spotter, observer = open_spotter(kb, tokens), WordObserver(tokens, kb.language, common_words)
    groups: list[tuple[UsageCounter, list[Array], list[Array]]] = [(UsageCounter(spotter), [], []) for _ in range(2)]
    folds, subjects = kb.array("article_fold"), kb.array("article_entity")
    for batch in ArticleStore(kb).batches(_COLUMNS, shard):
        starts, ends = (split_rows(batch[name], batch[name].values.to_numpy()) for name in _COLUMNS[2:4])
        linked, others = (split_rows(batch[name], by_title.get_all(batch[name].values)) for name in _COLUMNS[4:])
        titles, texts = batch["title"].to_pylist(), batch["text"]
        for row, article in enumerate(batch["article"].to_pylist()):
            counter, words, links = groups[folds[article] != ORDINARY]
            text, subject = texts[row].as_py(), subjects[article]
            tokens.load(text)
            counter.add(text, starts[row], ends[row])
            words.append(observer.words_around(titles[row], subject, linked[row], starts[row], ends[row]))
            links.extend(links_around(subject, entities[entities >= 0]) for entities in (linked[row], others[row]))
    if word_folder:
        table = pa.concat_tables(_word_table(group[0], bool(withheld)) for withheld, group in enumerate(groups))
        with atomic(word_folder / shard_file(shard)) as path:
            pq.write_table(table, path, compression="lz4", use_dictionary=False)
    return [Findings(*counter.name_counts(), _joined(words), _joined(links)) for counter, words, links in groups]


def _joined(arrays: list[Array]) -> list[Array]:
    return [np.concatenate(arrays)] if arrays else []


def _word_table(counter: UsageCounter, withheld: bool) -> pa.Table:
    keys, counts = counter.word_counts()
    return pa.table(
        {
            "key": keys,
            "word": pa.array(counter.spellings, pa.string()),
            "lower": counts[:, 0],
            "capitalised": counts[:, 1],
            "documents": counts[:, 2],
            "withheld": pa.repeat(withheld, len(keys)),
        }
    )
