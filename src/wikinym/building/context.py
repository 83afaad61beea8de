"""The stage `context`: each entity's context words, link neighbours and title words."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
import pyarrow.parquet as pq

from wikinym.building.build import BATCH_ROWS, Build
from wikinym.building.observations import observe_shard
from wikinym.kb.articles import ArticleStore
from wikinym.kb.profiles import add_to_profiles, describe_titles, insert_title_keys
from wikinym.kb.writing import Array, new_array, slots_for, withheld_writer, write_array, write_groups
from wikinym.text.tokens import Tokens

# Places in a profile: some for each link to the entity and for its own page, up to a limit.
_PLACES_FOR_PAGE = 32
_MOST_PLACES = 96


def make_context(build: Build) -> None:
    kb = build.kb()
    links, has_page = np.asarray(kb.array("entity_links")), np.asarray(kb.array("entity_article")) >= 0
    with (
        _profiles(build, "context_words", 12 * np.minimum(links, _MOST_PLACES) + _PLACES_FOR_PAGE * has_page) as words,
        _profiles(build, "neighbours", 8 * np.minimum(links, _MOST_PLACES) + _PLACES_FOR_PAGE * has_page) as neighbours,
    ):
        shards = build.runner.map(partial(observe_shard, kb), ArticleStore(kb).shards, "Collecting contexts")
        for ordinary, withheld in shards:
            words.add(ordinary[0], withheld[0])
            neighbours.add(ordinary[1], withheld[1])
    _index_titles(build)


class _Profiles:
    def __init__(self, offsets: Array, items: Array) -> None:
        self._offsets, self._items = offsets, items
        self._withheld: list[Array] = []

    def add(self, ordinary: Array, withheld: Array) -> None:
        add_to_profiles(self._offsets, self._items, ordinary)
        self._withheld.append(withheld)

    def add_withheld(self) -> tuple[Array, Array]:
        """Add what was put aside. Return the places that this changed, and what they held before."""
        observations = np.concatenate(self._withheld)
        entities = np.unique(observations[:, 0])
        starts, sizes = self._offsets[entities], self._offsets[entities + 1] - self._offsets[entities]
        places = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
        before = self._items[places]
        add_to_profiles(self._offsets, self._items, observations)
        changed = before != self._items[places]
        return places[changed], before[changed]


@contextmanager
def _profiles(build: Build, name: str, wanted_places: Array) -> Iterator[_Profiles]:
    offsets = np.concatenate([[0], np.cumsum(np.clip((wanted_places + 3) // 4 * 4, 4, _MOST_PLACES), dtype=np.int64)])
    write_array(build.folder, f"{name}.offsets", offsets)
    with (
        new_array(build.folder, f"{name}.members", np.uint32, offsets[-1]) as items,
        withheld_writer(build.folder, f"{name}.members", np.uint32) as append_withheld,
    ):
        profiles = _Profiles(offsets, items)
        yield profiles
        append_withheld(*profiles.add_withheld())


def _index_titles(build: Build) -> None:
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
