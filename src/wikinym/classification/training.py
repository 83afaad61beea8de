"""Fitting the classifier: a linear model with three views of an entity, which teach each other.

Seeds are few and lopsided: they are mostly pages, and titles with a telling word. What one view learns from them
labels examples for the others. A person's page teaches the title view a given name; that name shows the links view
what is said around people; and such words then reveal people with rare names.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wikinym.classification import linear
from wikinym.classification.evidence import VIEWS, EvidenceFolder, View, read_evidence
from wikinym.classification.features import FEATURE_COUNT
from wikinym.classification.labels import ANY, CLASSES, ONLY_CLASS, Labels, Rows, Votes, elected, packed

Floats = NDArray[np.float32]

MOST_EXAMPLES = 600_000
ROUNDS = 6
RATE = 1.0
DAMPING = 0.1
OWN = dict(title=.5,page=.5,links=.5)
W = dict(title=1,page=1,links=1)
VOTE_SCORE = 1.0
SURE = 0.9
STEPS = 200_000
SHARP = 1.0
DEBUG: Any = None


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
    return sums[:, :-1] / np.sqrt(np.maximum(sums[:, -1:], 1))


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
    random = np.random.default_rng(0)
    sample = np.sort(random.choice(len(votes), min(len(votes), MOST_EXAMPLES), replace=False))
    places = np.full(len(votes), -1, np.int32)
    places[sample] = np.arange(len(sample))
    views = {view: _Examples(folder, view, places, len(sample)) for view in VIEWS}
    labels = elected(votes)
    model = Model(linear.new_table(FEATURE_COUNT), np.append(ONLY_CLASS[labels] + 1, 0).astype(np.uint8))

    seeds = labels[sample]
    scores = {view: np.zeros((len(sample), len(CLASSES)), np.float32) for view in VIEWS}
    total = votes[sample] * np.float32(VOTE_SCORE)
    for number in range(ROUNDS):
        views["links"].set_neighbours(model.beliefs)
        for view, examples in views.items():
            guesses = _sure_labels(total - OWN[view] * scores[view], SURE)
            _teach(model.weights, examples, np.where(guesses, guesses, seeds), random)
            total -= scores[view]
            scores[view] = examples.scores(model.weights) * W[view]
            total += scores[view]
        model.beliefs[sample] = ONLY_CLASS[_sure_labels(total, 0.7)] + 1
        if DEBUG:
            DEBUG(number, sample, total, scores)
    return model


def _sure_labels(scores: Floats, least: float) -> Labels:
    """The class of each row that has one with more than this probability, which is a half or more."""
    return packed(probabilities(scores).T > least)


def _teach(weights: Floats, examples: _Examples, labels: Labels, random: np.random.Generator) -> None:
    (labelled,) = np.nonzero(examples.present & (labels != 0))
    if not len(labelled):
        return
    sizes = np.bincount(labels[labelled], minlength=ANY + 1)
    single = ONLY_CLASS >= 0
    balanced = np.minimum(sizes[single].sum() / len(CLASSES) / np.maximum(sizes, 1), 5) ** SHARP
    importances = np.where(single, balanced, 1).astype(np.float32)
    order = np.concatenate([random.permutation(labelled) for _ in range(min(3, STEPS // len(labelled) + 1))])[:STEPS]
    linear.fit_epoch(
        weights, examples.offsets, examples.features, order.astype(np.int32), labels, importances, RATE, DAMPING
    )
