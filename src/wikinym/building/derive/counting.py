"""The stage `count`: one pass over all prose, for the use of names, the case of words and the context of links."""

from functools import partial
from pathlib import Path

import numpy as np

from wikinym.building.build import Build
from wikinym.building.derive.context import common_words, new_profiles
from wikinym.building.derive.shard_counter import count_shard
from wikinym.building.scratch import WORD_COUNTS
from wikinym.kb.articles import ArticleStore
from wikinym.kb.writing import Array, new_array, withheld_writer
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

    count = partial(count_shard, kb, _write_openings(build), common_words(build))
    width = len(USAGE_COLUMNS)
    withheld_parts = []
    with (
        new_array(build.folder, "name_usage", np.uint32, width * build.manifest.counts["names"]) as flat,
        new_profiles(build, "context_words", places_for_link=12) as context_words,
        new_profiles(build, "neighbours", places_for_link=8) as neighbours,
    ):
        usage = flat.reshape(-1, width)
        for withheld, others in build.runner.map(count, tasks, "Counting names"):
            usage[others.names] += others.counts
            context_words.add(others.words, withheld.words)
            neighbours.add(others.links, withheld.links)
            withheld_parts.append((withheld.names, withheld.counts))
        _write_withheld_usage(build, usage, *map(np.concatenate, zip(*withheld_parts, strict=True)))


def _write_openings(build: Build) -> Path:
    words = np.zeros(build.manifest.counts["names"] // NAMES_PER_WORD + 1, np.uint64)
    mark_openings(words, Tokens(build.language), build.kb().strings("names"))
    np.save(path := build.scratch / "openings.npy", words)
    return path


def _write_withheld_usage(build: Build, usage: Array, names: Array, counts: Array) -> None:
    rows, places = np.unique(names, return_inverse=True)
    kept = usage[rows]
    np.subtract.at(kept, places, counts)
    with withheld_writer(build.folder, "name_usage", np.uint32) as append:
        append(rows.astype(np.uint32)[:, None] * usage.shape[1] + np.arange(usage.shape[1], dtype=np.uint32), kept)
