"""Types from seed categories and the category graph, after Knopp (2010), on sparse matrices.

The articles below a type's seed categories give it a vector of category counts. In each round, the articles most like
some type's vector take that type, and their categories join the vector.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wikinym.classification.labels import Rows

UNCLASSIFIED = -1
_SIMILARITIES_AT_ONCE = 1 << 21
_ARTICLES_AT_ONCE = 1 << 19


@dataclass
class Round:
    # How many articles each type gained.
    added: list[int]
    unclassified: int
    # A row for each reference class. A column for each type, then one for articles like none of them.
    confusion: list[list[int]]


@dataclass
class Bootstrapped:
    # By article: its type's position or UNCLASSIFIED, and the round that gave it, where 0 is the seeds' own.
    types: NDArray[np.int16]
    found_in: NDArray[np.uint8]
    # By type: how many categories its seeds reach.
    reached: list[int]
    # Articles that the seeds of several types reach, and that therefore start without one.
    conflicts: int
    rounds: list[Round]
    # Categories by types: how many of the type's articles are in the category.
    vectors: sparse.csr_array

    def telling_categories(self, count: int) -> list[list[int]]:
        """For each type, the categories that hold many of its articles and few others."""
        totals = np.maximum(self.vectors.sum(axis=1), 1)
        telling = []
        by_type = self.vectors.tocsc()
        for start, end in pairwise(by_type.indptr):
            categories = by_type.indices[start:end]
            weights = by_type.data[start:end] ** 2 / totals[categories]
            telling.append(categories[np.lexsort((categories, -weights))[:count]].tolist())
        return telling


def bootstrap(
    memberships: sparse.csr_array,
    subcategories: sparse.csr_array,
    seeds: Sequence[Sequence[int]],
    *,
    depth: int = 2,
    rounds: int = 10,
    similarity: Literal["dice", "cosine"] = "dice",
    reference: Sequence[Rows] = (),
) -> Bootstrapped:
    """Type articles, given the seed categories of each type.

    Both matrices are binary: articles by their categories, and categories by their subcategories.
    `reference` lists articles by a class known from elsewhere. After each round they are compared with the types'
    vectors, which gives that round's confusion matrix.
    """
    types = np.full(memberships.shape[0], UNCLASSIFIED, np.int16)
    claims = np.zeros(len(types), np.int16)
    reached = []
    for position, roots in enumerate(seeds):
        categories = _descendants(subcategories, roots, depth)
        articles = memberships @ categories.astype(memberships.dtype) > 0
        types[articles] = position
        claims += articles
        reached.append(int(categories.sum()))
    types[claims > 1] = UNCLASSIFIED

    vectors = sparse.csr_array((memberships.shape[1], len(seeds)))
    result = Bootstrapped(types, np.zeros(len(types), np.uint8), reached, int((claims > 1).sum()), [], vectors)
    added = np.flatnonzero(types != UNCLASSIFIED)
    waiting = np.flatnonzero((types == UNCLASSIFIED) & (np.diff(memberships.indptr) > 0))
    quota = math.ceil(len(waiting) / max(rounds, 1))
    for number in range(rounds + 1):
        if number:
            best, scores = _most_similar(memberships, waiting, result.vectors, similarity)
            chosen = np.argsort(-scores, kind="stable")[:quota]
            chosen = chosen[best[chosen] != UNCLASSIFIED]
            added, waiting = waiting[chosen], np.delete(waiting, chosen)
            types[added] = best[chosen]
            result.found_in[added] = number
        for start in range(0, len(added), _ARTICLES_AT_ONCE):
            block = added[start : start + _ARTICLES_AT_ONCE]
            by_type = sparse.eye_array(len(seeds), format="csr")[types[block]]
            result.vectors = (result.vectors + memberships[block].T @ by_type).tocsr()
        guesses = (_most_similar(memberships, articles, result.vectors, similarity)[0] for articles in reference)
        confusion = [np.bincount(guess % (len(seeds) + 1), minlength=len(seeds) + 1).tolist() for guess in guesses]
        result.rounds.append(Round(np.bincount(types[added], minlength=len(seeds)).tolist(), len(waiting), confusion))
    return result


def _descendants(subcategories: sparse.csr_array, roots: Sequence[int], depth: int) -> NDArray[np.bool_]:
    found = np.zeros(subcategories.shape[0], bool)
    frontier = np.array(roots, np.intp)
    found[frontier] = True
    for _ in range(depth):
        children = np.unique(subcategories[frontier].indices)
        frontier = children[~found[children]]
        found[frontier] = True
    return found


def _most_similar(
    memberships: sparse.csr_array, articles: Rows, vectors: sparse.csr_array, similarity: str
) -> tuple[NDArray[np.int16], NDArray[np.float64]]:
    """Each article's most similar type, and how similar it is."""
    best, scores = np.empty(len(articles), np.int16), np.empty(len(articles))
    totals, squares = vectors.sum(axis=0), vectors.power(2).sum(axis=0)
    step = _SIMILARITIES_AT_ONCE // vectors.shape[1]
    for start in range(0, len(articles), step):
        block = memberships[articles[start : start + step]]
        sizes = np.diff(block.indptr)[:, None]
        divisors = (sizes + totals) / 2 if similarity == "dice" else np.sqrt(sizes * squares)
        similarities = (block @ vectors).toarray() / np.maximum(divisors, 1)
        best[start : start + step] = similarities.argmax(axis=1)
        scores[start : start + step] = similarities.max(axis=1)
    best[scores == 0] = UNCLASSIFIED
    return best, scores
