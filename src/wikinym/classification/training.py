"""Fitting the classifier: a linear model with three views of an entity, which teach each other.

Seeds are few and lopsided: they are mostly pages, and titles with a telling word. What one view learns from them
labels examples for the others. A person's page teaches the title view a given name; that name shows the links view
what is said around people; and such words then reveal people with rare names.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wikinym.classification import linear
from wikinym.classification.evidence import VIEWS, EvidenceFolder, View, read_evidence
from wikinym.classification.features import FEATURE_COUNT
from wikinym.classification.labels import ANY, CLASSES, CONCEPT, ONLY_CLASS, Labels, Rows, Votes, elected, packed

Floats = NDArray[np.float32]

# Entities are sampled until their features take about this much memory, which bounds the time as well.
_MOST_BYTES = 192 << 20
_ROUNDS = 5
_STEPS_A_ROUND = 250_000
_MOST_EPOCHS = 3
_RATE = 1.5
_DAMPING = 0.1
# A guess this likely teaches, and one this likely informs the links beside it.
_TEACHING_PROBABILITY = 0.95
_BELIEVED_PROBABILITY = 0.7
# How much a view's own score counts in the guesses that it learns from. In full, it would cement its mistakes.
_OWN_SHARE = 0.5
# Rare classes are weighted up to be as heavy as the rest, but by no more than this.
_MOST_IMPORTANCE = 5
_LEAST_NAME_SHARE = 0.02


@dataclass
class Model:
    weights: Floats
    # By entity: 1 + the position of its likely class, or 0. One more element, a 0, stands for "no neighbour".
    beliefs: NDArray[np.uint8]


def with_neighbours(features: Rows, starts: Rows, before: Rows, after: Rows, beliefs: Labels) -> NDArray[np.int32]:
    """The features of links, in which the first two of each have taken the class of the link on that side."""
    features = features.astype(np.int32)
    features[starts] += beliefs[before]
    features[starts + 1] += beliefs[after]
    return features


def evidence_of(sums: Floats) -> Floats:
    """The class scores of one view, from a table of summed weights."""
    return np.divide(sums[:, :-1], np.sqrt(np.maximum(sums[:, -1:], 1)))


def probabilities(scores: Floats) -> Floats:
    """Softmax. Classes are few and rows many, so it works a column at a time."""
    columns = np.array(scores.T, order="C")
    columns -= columns.max(axis=0)
    np.exp(columns, out=columns)
    columns /= columns.sum(axis=0)
    return columns.T


class _Examples:
    """One view's features of the sampled entities, as one list for each."""

    def __init__(self, folder: EvidenceFolder, view: View, places: Rows, count: int) -> None:
        parts = map(read_evidence, folder.files(view))
        rows = pa.concat_batches([part.filter(places[part["entity"].to_numpy()] >= 0) for part in parts])
        rows = rows.take(np.argsort(rows["entity"].to_numpy(), kind="stable"))
        row_offsets = rows["features"].offsets.to_numpy()
        sizes = np.bincount(places[rows["entity"].to_numpy()], minlength=count)
        self.offsets = row_offsets[np.concatenate([[0], sizes.cumsum()])]
        self.features = self._stored = rows["features"].values.to_numpy()
        self.present = sizes > 0
        self._links = [row_offsets[:-1], *(column.to_numpy() for column in rows.columns[2:])]

    def set_neighbours(self, beliefs: Labels) -> None:
        starts, before, after = self._links
        self.features = with_neighbours(self._stored, starts, before, after, beliefs)

    def scores(self, weights: Floats) -> Floats:
        sums = linear.new_table(len(self.present))
        linear.add_scores(weights, self.offsets, self.features, np.arange(len(sums), dtype=np.int32), sums)
        return evidence_of(sums)


def fit(folder: EvidenceFolder, votes: Votes) -> Model:
    """`votes` count as log odds, here and when the model is used."""
    random = np.random.default_rng(0)
    size = sum(path.stat().st_size for view in VIEWS for path in folder.files(view))
    sample = np.flatnonzero(random.random(len(votes), np.float32) < _MOST_BYTES / size)
    places = np.full(len(votes), -1, np.int32)
    places[sample] = np.arange(len(sample))
    views = {view: _Examples(folder, view, places, len(sample)) for view in VIEWS}
    labels = elected(votes)
    model = Model(linear.new_table(FEATURE_COUNT), np.append(ONLY_CLASS[labels] + 1, [0]).astype(np.uint8))

    seeds = labels[sample]
    if np.count_nonzero(seeds[seeds & CONCEPT == 0]) <= _LEAST_NAME_SHARE * np.count_nonzero(seeds):
        return model  # from years and dates alone, it would learn that everything is a concept
    scores = {view: np.zeros((len(sample), len(CLASSES)), np.float32) for view in VIEWS}
    total = votes[sample].astype(np.float32)
    for _ in range(_ROUNDS):
        views["links"].set_neighbours(model.beliefs)
        for view, examples in views.items():
            guesses = _sure_labels(total - _OWN_SHARE * scores[view], _TEACHING_PROBABILITY)
            _teach(model.weights, examples, np.where(guesses, guesses, seeds), random)
            total -= scores[view]
            scores[view] = examples.scores(model.weights)
            total += scores[view]
        model.beliefs[sample] = ONLY_CLASS[_sure_labels(total, _BELIEVED_PROBABILITY)] + 1
    return model


def _sure_labels(scores: Floats, least: float) -> Labels:
    """The class of each row that has one with more than this probability, which is a half or more."""
    return packed(least < probabilities(scores).T)


def _teach(weights: Floats, examples: _Examples, labels: Labels, random: np.random.Generator) -> None:
    (labelled,) = np.nonzero(examples.present & (labels != 0))
    if not len(labelled):
        return
    sizes = np.bincount(labels[labelled], minlength=ANY + 1)
    single = ONLY_CLASS >= 0
    balanced = np.minimum(sizes[single].sum() / len(CLASSES) / np.maximum(sizes, 1), _MOST_IMPORTANCE)
    importances = np.where(single, balanced, 1).astype(np.float32)
    epochs = min(_MOST_EPOCHS, _STEPS_A_ROUND // len(labelled) + 1)
    order = np.concatenate([random.permutation(labelled) for _ in range(epochs)])[:_STEPS_A_ROUND].astype(np.int32)
    linear.fit_steps(weights, examples.offsets, examples.features, order, labels, importances, _RATE, _DAMPING)
