"""The stage `titles`: the words of each entity's title, and the index from words to titles."""

import tempfile
from collections.abc import Iterator

import numpy as np
import pyarrow.parquet as pq

from wikinym.kb.entity_columns import with_round_qualifiers
from wikinym.kb.profiles import describe_titles, insert_title_keys
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import BATCH_ROWS, Array, new_array, slots_for, string_table, write_groups
from wikinym.text.tokens import Tokens


def index_titles(kb: KnowledgeBase) -> None:
    tokens = Tokens(kb.language)
    key_counts = []
    # The keys wait on disk until their number, and so the size of their table, is known.
    with tempfile.TemporaryFile(dir=kb.folder) as waiting, pq.ParquetFile(kb.table("entities")) as entities:

        def title_words() -> Iterator[tuple[Array, Array]]:
            for batch in entities.iter_batches(BATCH_ROWS, columns=["entity", "title", "links"]):
                first_row, links = batch["entity"][0].as_py(), batch["links"].to_numpy()
                titles = string_table(with_round_qualifiers(kb, batch["title"]))
                rows, items, key_rows, keys = describe_titles(tokens, titles, links, first_row)
                np.save(waiting, key_rows)
                np.save(waiting, keys)
                key_counts.append(len(keys))
                yield rows, items

        write_groups(kb.folder, "title_words", kb.entity_count, title_words())
        waiting.seek(0)
        with new_array(kb.folder, "title_slots", np.uint64, slots_for(sum(key_counts))) as slots:
            for _ in key_counts:
                insert_title_keys(slots, np.load(waiting), np.load(waiting))
