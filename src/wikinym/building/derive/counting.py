"""The stage `count`: one pass over all prose, for the use of names and the case of words."""

from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from wikinym.building.build import Build
from wikinym.building.derive.names import read_names
from wikinym.building.derive.shard_counter import count_shard, kept
from wikinym.building.scratch import OPENINGS, WORD_COUNTS
from wikinym.kb.articles import ArticleStore
from wikinym.kb.writing import Array, table_writer
from wikinym.spotting.openings import NAMES_PER_WORD, mark_openings
from wikinym.text.tokens import Tokens

# Case statistics settle long before a large wiki ends, so words are counted in this many shards, evenly spread.
_WORD_SHARDS = 128
USAGE_COLUMNS = ("mentions", "documents", "linked_documents")


def count_usage(build: Build) -> None:
    kb = build.kb()
    store = ArticleStore(kb)
    shards = list(filter(store.rows, store.shards))
    step = -(-len(shards) // _WORD_SHARDS)
    tasks = [(shard, None if place % step else build.scratch / WORD_COUNTS) for place, shard in enumerate(shards)]
    build.manifest.counts["word_articles"] = sum(len(store.rows(shard)) for shard in shards[::step])

    count = partial(count_shard, kb, _write_openings(build))
    usage = np.zeros((build.manifest.counts["names"], len(USAGE_COLUMNS)), np.uint32)
    # NumPy moves a row several times as fast if it takes it for one value.
    rows, withheld_parts = usage.view(f"V{usage.strides[0]}"), []
    for withheld, (names, counts) in build.runner.map(count, tasks, "Counting names"):
        rows[names] = (usage.take(names, axis=0) + counts).view(rows.dtype)
        withheld_parts.append(withheld)
    _write_names_table(build, usage, *map(np.concatenate, zip(*withheld_parts, strict=True)))


def _write_openings(build: Build) -> Path:
    words = np.zeros(build.manifest.counts["names"] // NAMES_PER_WORD + 1, np.uint64)
    mark_openings(words, Tokens(build.language), build.kb().strings("names"))
    np.save(path := build.scratch / OPENINGS, words)
    return path


def _write_names_table(build: Build, usage: Array, withheld_names: Array, withheld_counts: Array) -> None:
    counts = dict.fromkeys(("links", *USAGE_COLUMNS, "kept_links", *kept(USAGE_COLUMNS)), pa.uint32())
    without = usage.copy()
    np.subtract.at(without, withheld_names, withheld_counts)
    with table_writer(build.table("names"), pa.schema({"name_id": pa.int32(), "name": pa.string()} | counts)) as append:
        for names in read_names(build):
            rows = names["name_id"].to_numpy()
            append([rows, names["name"], names["links"], *usage[rows].T, names["kept_links"], *without[rows].T])
