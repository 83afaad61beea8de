"""How often each sense will be needed in new text, as learnt from the links that the withheld articles make.

Most senses have one link, so their counts cannot rank them. A Poisson regression can: it multiplies a first guess from
the count by one factor for each trait, such as the length of the title or whether it has a Wikidata id.
"""

from typing import NamedTuple

import numpy as np

from wikinym.kb.entities import NAME_GRADE
from wikinym.kb.names import Spelling
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import Array, mapped_rows

_SENSES_AT_ONCE = 1 << 19
_ROUNDS = 6
_SCRAMBLING = 0x9E3779B1
_VALUES_OF_TRAIT = 1 << 16
# Each value of a trait starts as if it had had this many links, and just as many had been expected.
_CAUTION = 20
# Concepts are linked only on request, and editors leave unlinked many names that a linker has to link.
_WEIGHT_OF_CONCEPTS, _WEIGHT_OF_UNLINKED_USES = 0.2, 0.5


class _Described(NamedTuple):
    """Of each of some senses."""

    guess: Array
    traits: list[Array]
    # What a link by an editor is worth.
    weight: Array


def learn_factors(kb: KnowledgeBase, withheld: KnowledgeBase) -> Array:
    """By trait, and by its value. All are 1 for a wiki that is too small to withhold articles."""
    whole, without = mapped_rows(kb, "sense_rows"), mapped_rows(withheld, "sense_rows")
    linked = np.unique(mapped_rows(kb, "sense_rows.withheld_positions") // whole.shape[1])
    # Each sense that the withheld articles link to counts, and a sample stands for all senses.
    senses = _Senses(withheld)
    seen = senses.describe(linked)
    expected, sampled, _ = senses.describe(np.arange(0, len(whole), -(-len(whole) // _SENSES_AT_ONCE)))
    links = (whole[linked, 2] - without[linked, 2]) * (seen.guess > 0)
    expected *= links.sum() / max(expected.sum(), 1)
    factors = np.ones((len(sampled), _VALUES_OF_TRAIT), np.float32)
    for _round in range(_ROUNDS):
        for factor, of_seen, of_sampled in zip(factors, seen.traits, sampled, strict=True):
            by_others = np.bincount(of_sampled, expected, _VALUES_OF_TRAIT) / factor
            fitted = (np.bincount(of_seen, links, _VALUES_OF_TRAIT) + _CAUTION) / (by_others + _CAUTION)
            expected *= (fitted / factor)[of_sampled]
            factor[:] = fitted
    return factors


def worth_of_senses(kb: KnowledgeBase, factors: Array) -> Array:
    """A sense that is withheld has 0."""
    senses, worth = _Senses(kb), np.empty(len(mapped_rows(kb, "sense_rows")), np.float32)
    for first in range(0, len(worth), _SENSES_AT_ONCE):
        rows = np.arange(first, min(first + _SENSES_AT_ONCE, len(worth)))
        expected, traits, weight = senses.describe(rows)
        for factor, values in zip(factors, traits, strict=True):
            expected *= factor[values]
        worth[rows] = expected * weight
    return worth


def names_of_senses(first_senses: Array, senses: Array) -> Array:
    return first_senses.searchsorted(senses.astype(first_senses.dtype), "right") - 1


class _Senses:
    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb, self._names = kb, mapped_rows(kb, "name_rows")
        self._first_senses = np.ascontiguousarray(self._names[:, 1])

    def describe(self, rows: Array) -> _Described:
        entity, count, articles, sources = mapped_rows(self._kb, "sense_rows")[rows].T
        name = names_of_senses(self._first_senses, rows)
        _, _, name_links, _, spelling = self._names[name].T
        _, documents, linked_documents = mapped_rows(self._kb, "name_usage")[name].T
        unlinked = documents - np.minimum(linked_documents, documents)
        title_words = mapped_rows(self._kb, "title_words.offsets")

        def of_entity(column: str) -> Array:
            return mapped_rows(self._kb, f"entity_{column}")[entity]

        traits = [
            _magnitude(articles) << 2 | np.minimum(count - articles, 3),
            sources,
            _magnitude(unlinked),
            _magnitude(name_links - count),
            _magnitude(of_entity("links") - count),
            of_entity("type_confidence") >> 5 | (of_entity("wikidata") > 0) << 3 | (of_entity("article") >= 0) << 4,
            np.minimum(title_words[entity + 1] - title_words[entity], 6) << 3 | of_entity("type"),
        ]
        # A trait says less of a sense whose own links say much.
        few = np.minimum(articles, 3)
        traits = [*(trait << 2 | few for trait in traits), np.where(few < 3, of_entity("fine_type"), 0)]
        share = (count + 0.5) / (name_links + 0.5) * (spelling & Spelling.WITHOUT_CAPITAL == 0)
        weight = 1 + _WEIGHT_OF_UNLINKED_USES * share * np.log2(1 + unlinked)
        weight[of_entity("is_name") < NAME_GRADE] *= _WEIGHT_OF_CONCEPTS
        # A bar could not part senses of equal worth, and there may be millions of them.
        weight *= 1 + (entity * np.uint32(_SCRAMBLING)) / 2**40
        return _Described((articles + 0.5) * (sources != 0), [trait.astype(np.uint16) for trait in traits], weight)


def _magnitude(counts: Array) -> Array:
    """0, 1, 2 to 3, 4 to 7, and so on."""
    return np.asarray(np.frexp(counts)[1])
