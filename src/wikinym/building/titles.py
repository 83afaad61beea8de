"""The stage `titles`: the words of each entity's title, and the index from words to titles."""

from collections.abc import Iterator

import numpy as np
import pyarrow.parquet as pq

from wikinym.building.build import BATCH_ROWS, Build
from wikinym.kb.profiles import describe_titles, insert_title_keys
from wikinym.kb.writing import Array, new_array, slots_for, write_groups
from wikinym.text.tokens import Tokens


def index_titles(build: Build) -> None:
    tokens = Tokens(build.language)
    keys_file = build.scratch / "title_keys.npy"
    key_counts = []

    def title_words() -> Iterator[tuple[Array, Array]]:
        with pq.ParquetFile(build.table("entities")) as entities, keys_file.open("wb") as file:
            for batch in entities.iter_batches(BATCH_ROWS, columns=["entity", "title", "links"]):
                first_row, links = batch["entity"][0].as_py(), batch["links"].to_numpy()
                rows, items, key_rows, keys = describe_titles(tokens, batch["title"].to_pylist(), links, first_row)
                np.save(file, key_rows)
                np.save(file, keys)
                key_counts.append(len(keys))
                yield rows, items

    write_groups(build.folder, "title_words", build.manifest.counts["entities"], title_words())
    with (
        new_array(build.folder, "title_slots", np.uint64, slots_for(sum(key_counts))) as slots,
        keys_file.open("rb") as file,
    ):
        for _ in key_counts:
            insert_title_keys(slots, np.load(file), np.load(file))
