"""Each entity's context words and link neighbours, filled from what the stage `count` observes."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

import numpy as np

from wikinym.building.build import Build
from wikinym.kb.articles import ArticleStore
from wikinym.kb.profiles import add_to_profiles
from wikinym.kb.writing import Array, new_array, withheld_writer, write_array
from wikinym.text.tokens import Tokens

# An entity's profile has room for so many words or neighbours: some for each link to it and for its own page.
_PLACES_FOR_PAGE = 32
_MOST_PLACES = 96
# How much of all profiles is written to at a time.
_STRETCH_PLACES = 1 << 26
_WAITING_SHARE_OF_MEMORY = 0.15
# A word is common if it is in the first characters of this share of the first articles.
_SAMPLE_ARTICLES = 300
_OPENING_CHARACTERS = 4000
_COMMON_SHARE = 0.15


def common_words(build: Build) -> list[str]:
    """The words that say nothing of a topic."""
    store, tokens, counts = ArticleStore(build.kb()), Tokens(build.language), Counter[str]()
    for batch in store.select(range(min(len(store), _SAMPLE_ARTICLES)), ["text"]):
        for text in batch["text"].to_pylist():
            opening = text[:_OPENING_CHARACTERS].lower()
            tokens.load(opening)
            counts.update({opening[start:end].rstrip(".") for start, end in tokens.spans()})
    return [word for word, count in counts.items() if count > _COMMON_SHARE * _SAMPLE_ARTICLES]


class Profiles:
    """Fills the profiles of all entities.

    In a large wiki they are a mapped file of gigabytes, and writing all over it would send the same pages to disk again
    and again. So observations are collected, up to `room` bytes, and then added to one stretch of it after another.
    """

    def __init__(self, offsets: Array, items: Array, room: float) -> None:
        self._offsets, self._items = offsets, items
        self._stretches = [*offsets.searchsorted(np.arange(0, len(items), _STRETCH_PLACES)), len(offsets)]
        self._room = room if len(items) > _STRETCH_PLACES else 0
        self._waiting: list[Array] = []
        self._withheld: list[Array] = []

    def add(self, observations: Array, withheld: Array) -> None:
        self._waiting.append(observations)
        self._withheld.append(withheld.copy())  # a view would keep the whole shard's rows alive
        if sum(rows.nbytes for rows in self._waiting) > self._room:
            self._add_waiting()

    def _add_waiting(self) -> None:
        entities = [np.ascontiguousarray(rows[:, 0]) for rows in self._waiting]
        for first, end in pairwise(self._stretches):
            for rows, own in zip(self._waiting, entities, strict=True):
                inside = rows.compress((first <= own) & (own < end), axis=0) if self._room else rows
                add_to_profiles(self._offsets, self._items, inside)
        self._waiting = []

    def add_withheld(self) -> tuple[Array, Array]:
        """Add the withheld articles' observations. Return the places that this changed, and what they held before."""
        self._add_waiting()
        observed = np.zeros(len(self._offsets), bool)
        for rows in self._withheld:
            observed[rows[:, 0]] = True
        entities = np.flatnonzero(observed)
        starts, sizes = self._offsets[entities], self._offsets[entities + 1] - self._offsets[entities]
        places = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
        before = self._items[places]
        self._waiting = self._withheld
        self._add_waiting()
        changed = before != self._items[places]
        return places[changed], before[changed]


@contextmanager
def new_profiles(build: Build, name: str, places_for_link: int) -> Iterator[Profiles]:
    kb = build.kb()
    links, has_page = np.asarray(kb.array("entity_links")), np.asarray(kb.array("entity_article")) >= 0
    places = np.clip(places_for_link * np.minimum(links, _MOST_PLACES) + _PLACES_FOR_PAGE * has_page, 4, _MOST_PLACES)
    offsets = np.concatenate([[0], np.cumsum(places, dtype=np.int64)])
    write_array(build.folder, f"{name}.offsets", offsets)
    with (
        new_array(build.folder, f"{name}.members", np.uint32, offsets[-1], 4 * _STRETCH_PLACES) as items,
        withheld_writer(build.folder, f"{name}.members", np.uint32) as append_withheld,
    ):
        profiles = Profiles(offsets, items, _WAITING_SHARE_OF_MEMORY * build.runner.memory)
        yield profiles
        append_withheld(*profiles.add_withheld())
