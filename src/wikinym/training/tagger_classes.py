"""Word classes: words that stand between the same neighbours share one, so a rare word borrows from common ones.

The counts of each term's neighbours are cut down to a short vector by an SVD, and the vectors are clustered by k-means.
"""

import numpy as np
from scipy import sparse

from wikinym.kb.writing import Array
from wikinym.linking.tagging.survey import FINE_BITS, SPOKEN  # type: ignore[attr-defined]  # from its .pxd
from wikinym.training.tagger_terms import FIRST_WORD_TERM

# By distance, how many of the commonest terms are told apart as neighbours.
_NEIGHBOURS = {-2: 1000, -1: 4000, 1: 4000, 2: 1000}
_LEAST_USES = 3
_MOST_USES = 1500
_MOST_TERMS = 300_000
# The axes and the centres of the classes are fitted to this many of the commonest terms.
_FITTED_TERMS = 30_000
_DIMENSIONS = 64
_ROUNDS = 8
_SPOKEN_SHARE = 0.45
_FINE_CLASSES = 400
_BROAD_CLASSES = 48


def word_classes(terms: Array, slots: int) -> Array:
    """For each slot of the table of words, its class without a capital and with one. This changes `terms`."""
    quoted = np.bincount(~terms[terms < 0], minlength=FIRST_WORD_TERM + 2 * slots)
    terms ^= terms >> 31
    uses = np.bincount(terms, minlength=len(quoted))
    by_use = np.argsort(-uses, kind="stable")[: min(_MOST_TERMS, np.count_nonzero(uses >= _LEAST_USES))]
    classes = np.zeros(len(uses), np.uint16)
    if len(by_use):
        vectors = _vectors(_neighbour_counts(terms, uses, by_use))
        for has_capital in (0, 1):
            chosen = np.flatnonzero((by_use >= FIRST_WORD_TERM) & (by_use % 2 == has_capital))
            if len(chosen):
                fine, centres = _clusters(vectors[chosen], _FINE_CLASSES)
                broad, _ = _clusters(centres, _BROAD_CLASSES)
                classes[by_use[chosen]] = (broad[fine] + 1) << FINE_BITS | fine
    by_slot = classes[FIRST_WORD_TERM:].reshape(slots, 2)
    in_quotes, in_all = (counts[FIRST_WORD_TERM:].reshape(slots, 2).sum(axis=1) for counts in (quoted, uses))
    by_slot[in_quotes > _SPOKEN_SHARE * in_all + _LEAST_USES, 0] |= SPOKEN
    return by_slot


def _neighbour_counts(terms: Array, uses: Array, by_use: Array) -> sparse.csr_array:
    """A row for each term of `by_use`, from a sample of its uses."""
    ranks = np.full(len(uses), len(by_use), np.uint32)
    ranks[by_use] = np.arange(len(by_use))
    chances = np.where(ranks < len(by_use), np.minimum(1, _MOST_USES / np.maximum(1, uses)), 0)
    draws = np.random.default_rng(0).integers(0, 1 << 16, len(terms), np.uint16)
    places = np.flatnonzero(draws < np.ceil(chances * 0xFFFF).astype(np.uint16)[terms])
    rows = ranks[terms[places]]
    blocks = []
    for distance, told_apart in _NEIGHBOURS.items():
        # Of a rarer neighbour, only the case counts.
        columns = np.where(ranks < told_apart, ranks, told_apart + np.arange(len(ranks), dtype=np.uint32) % 2)
        width = told_apart + 2
        pairs, counts = np.unique(
            rows * width + columns[terms.take(places + distance, mode="wrap")], return_counts=True
        )
        starts = pairs.searchsorted(np.arange(len(by_use) + 1, dtype=np.uint32) * width)
        blocks.append(sparse.csr_array((counts.astype(np.float32), pairs % width, starts), (len(by_use), width)))
    return sparse.hstack(blocks, "csr")


def _vectors(counts: sparse.csr_array) -> Array:
    """The scaling is that of canonical correlation analysis, on the square roots of the counts."""
    counts.data = np.sqrt(counts.data)
    counts.data *= ((counts.sum(axis=0) + 10) ** -0.375)[counts.indices]
    counts.data /= np.repeat(np.sqrt(counts.power(2).sum(axis=1)), np.diff(counts.indptr))
    fitted = counts[:_FITTED_TERMS]
    fitted = fitted[:, used := np.unique(fitted.indices)]
    axes = np.random.default_rng(0).standard_normal((len(used), _DIMENSIONS), np.float32)
    for _ in range(4):
        axes, _ = np.linalg.qr(fitted.T @ (fitted @ axes))
    spreads, turn = np.linalg.eigh((projected := fitted @ axes).T @ projected)
    all_axes = np.zeros((counts.shape[1], axes.shape[1]), np.float32)
    # Without this the first few axes, which tell only parts of speech apart, would decide the classes.
    all_axes[used] = axes @ turn * (np.abs(spreads) + 1e-3) ** -0.375
    return _of_length_one(counts @ all_axes)


def _clusters(vectors: Array, most: int) -> tuple[Array, Array]:
    """The cluster of each vector, and their centres. The vectors come in the order of their terms' frequency."""
    fitted = vectors[:_FITTED_TERMS]
    count = min(most, 1 + len(fitted) // 4)
    centres = fitted[np.random.default_rng(0).choice(min(len(fitted), 20 * count), count, replace=False)]
    for _ in range(_ROUNDS):
        members = (np.ones(len(fitted), np.float32), (_nearest(fitted, centres), np.arange(len(fitted))))
        centres = _of_length_one(sparse.csr_array(members, (count, len(fitted))) @ fitted)
    return _nearest(vectors, centres), centres


def _nearest(vectors: Array, centres: Array) -> Array:
    blocks = np.array_split(vectors, len(vectors) // 2048 + 1)
    return np.concatenate([(block @ centres.T).argmax(axis=1) for block in blocks])


def _of_length_one(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9), np.float32)
