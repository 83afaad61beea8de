"""What stays: the senses whose worth reaches a bar, their entities, and the details of the entities worth most."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from wikinym.exports.pruning.worth import worth_of_senses
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import Array, mapped_rows, mapped_strings

# How many times the bar an entity must be worth to keep its details. They take twice the bytes of a sense.
_BAR_OF_DETAILS = 12
_NEIGHBOURS_AT_BAR, _MOST_NEIGHBOURS = 1.5, 96
_SAMPLE = 1 << 18


class Choice(NamedTuple):
    # The former rows of those that stay, in their new order.
    senses: Array
    entities: Array
    # How many of the first entities keep their vectors, synonyms, redirects and the like.
    detailed: int
    # How many of the last entities have neither an article nor a Wikidata id. They are in the order of their titles.
    bare: int
    # For each entity, how many neighbours it keeps.
    neighbours: Array


class Chooser:
    def __init__(self, kb: KnowledgeBase, factors: Array) -> None:
        self._kb, self._senses = kb, worth_of_senses(kb, factors)
        self._total, self._best = np.zeros((2, kb.entity_count), np.float32)
        entities = mapped_rows(kb, "sense_rows")[:, 0]
        np.add.at(self._total, entities, self._senses)
        np.maximum.at(self._best, entities, self._senses)

    def bars(self) -> Array:
        """Falling bars, each of which lets in about as many more bytes as the one before."""
        step = len(self._senses) // _SAMPLE + 1
        details = self._total[::step] / _BAR_OF_DETAILS
        bars = np.concatenate([self._senses[::step], self._best[::step], details, details])
        return np.sort(bars[bars > 0])[::-1]

    def choose(self, bar: float) -> Choice:
        """Entities that lack the same things lie together at the end, where the file leaves out runs of zeros."""
        bar = min(bar, self._best.max())
        rows = np.flatnonzero(self._best >= bar).astype(np.int32)
        is_detailed = self._total[rows] >= bar * _BAR_OF_DETAILS
        has_article = mapped_rows(self._kb, "entity_article")[rows] >= 0
        has_id = mapped_rows(self._kb, "entity_wikidata")[rows] > 0
        tiers = np.select([is_detailed, has_article, has_id], [0, 1, 2], 3)
        known, bare = rows[tiers < 3][np.argsort(tiers[tiers < 3], kind="stable")], rows[tiers == 3]
        bare = bare[pc.sort_indices(mapped_strings(self._kb, "titles").take(bare)).to_numpy()]
        neighbours = np.zeros(len(rows), np.uint8)
        neighbours[: len(known)] = np.minimum(_NEIGHBOURS_AT_BAR * self._total[known] / bar, _MOST_NEIGHBOURS)
        senses = np.flatnonzero(self._senses >= bar)
        return Choice(senses, np.concatenate([known, bare]), int(is_detailed.sum()), len(bare), neighbours)
