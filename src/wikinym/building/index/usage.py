"""The stage `usage_index`: how each name and each word is used in prose."""

import numpy as np

from wikinym.building.derive.counting import USAGE_COLUMNS
from wikinym.building.derive.shard_counter import WORD_COLUMNS, kept
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.words import insert_words
from wikinym.kb.writing import new_array, read_batches, rows_of, slots_for, statistic_writer, withheld_writer


def index_usage(kb: KnowledgeBase) -> None:
    with statistic_writer(kb.folder, "name_usage") as append:
        for names in read_batches(kb.table("names"), *USAGE_COLUMNS, *kept(USAGE_COLUMNS)):
            append(rows_of(names, *USAGE_COLUMNS), rows_of(names, *kept(USAGE_COLUMNS)))
    with (
        new_array(kb.folder, "word_rows", np.uint32, 4 * slots_for(kb.manifest.counts["words"])) as table,
        withheld_writer(kb.folder, "word_rows", np.uint32) as append_withheld,
    ):
        for words in read_batches(kb.table("words"), "key", *WORD_COLUMNS, *kept(WORD_COLUMNS)):
            # A slot is four numbers: a part of the key, and then the three counts.
            positions = 4 * insert_words(table, words["key"].to_numpy())[:, None] + np.arange(1, 4, dtype=np.uint64)
            whole, without = rows_of(words, *WORD_COLUMNS), rows_of(words, *kept(WORD_COLUMNS))
            table[positions] = whole
            append_withheld(positions[whole != without], without[whole != without])
