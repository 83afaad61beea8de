"""Fitting the classifier: a linear model with four views of an entity, which teach each other.

Seeds are few and lopsided: they are mostly pages, and titles with a telling word. What one view learns from them
labels examples for the others. A person's page teaches the title view a given name; that name shows the links view
what is said around people; and such words then reveal people with rare names.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wikinym.classification import linear
from wikinym.classification.company import Company, company_scores, gap_weights
from wikinym.classification.evidence import VIEWS, EvidenceFolder, rows_of
from wikinym.classification.features import FEATURE_COUNT
from wikinym.classification.labels import ANY, CLASSES, CONCEPT, ONLY_CLASS, Labels, Rows, Votes, elected, packed

Floats = NDArray[np.float32]

# Entities are sampled until their features take about this much memory, which bounds the time as well.
_MOST_BYTES = 192 << 20
# For each round: an entity's guess teaches only if fewer of its links than this were read. One with many links has so
# many features of its own that the model would learn its guess by heart, and never take it back. So it waits until
# every view has an opinion of it that was learnt from others.
_MOST_LINKS_TO_GUESS = (5, 20, np.inf)
_STEPS_A_ROUND = 250_000
_MOST_EPOCHS = 3
_RATE = 1.0
_DAMPING = 0.1
# A guess this likely teaches, and one this likely informs the links beside it.
_TEACHING_PROBABILITY = 0.95
_BELIEVED_PROBABILITY = 0.7
# How much a view's own score counts in the guesses that it learns from. In full, it would cement its mistakes.
_OWN_SHARE = 0.75
# A guess teaches this much less than a seed, so that guesses that agree with each other cannot drown the seeds.
_GUESS_SHARE = 0.2
# Rare classes are weighted up to be as heavy as the rest, but by no more than this.
_MOST_IMPORTANCE = 30
_LEAST_NAME_SHARE = 0.02


@dataclass
class Model:
    weights: Floats
    # By entity: 1 + the position of its likely class, or 0. One more element, a 0, stands for "no neighbour".
    beliefs: NDArray[np.uint8]
    gap_weights: Floats


def probabilities(scores: Floats) -> Floats:
    """Softmax. Classes are few and rows many, so it works a column at a time."""
    columns = np.array(scores.T, order="C")
    columns -= columns.max(axis=0)
    np.exp(columns, out=columns)
    columns /= columns.sum(axis=0)
    return columns.T


class Examples:
    """One view's features of some entities, as one list for each."""

    def __init__(self, parts: list[pa.RecordBatch], entities: Rows) -> None:
        """`parts` is the view's evidence, and `entities` are in ascending order."""
        rows = rows_of(parts, entities)
        row_offsets = rows["features"].offsets.to_numpy()
        first_rows = np.append(rows["entity"].to_numpy().searchsorted(entities), len(rows))
        self.row_counts = np.diff(first_rows)
        self._owners = rows["entity"].to_numpy()
        self._offsets, self._features = row_offsets[first_rows], rows["features"].values.to_numpy()
        self._starts, self._neighbours = row_offsets[:-1], [column.to_numpy() for column in rows.columns[2:]]

    def vectors(self, beliefs: Labels) -> linear.Vectors:
        """The first features of a row take the classes of its neighbours."""
        features = self._features.copy() if self._neighbours else self._features
        for side, neighbours in enumerate(self._neighbours):
            features[self._starts + side] += beliefs[neighbours]
        return linear.vectors_of(self._offsets, features)

    def company(self) -> Company:
        """For the view of links."""
        owners = np.repeat(np.arange(len(self.row_counts), dtype=np.int32), self.row_counts)
        sides = []
        for side, neighbours in enumerate(self._neighbours):
            (rows,) = np.nonzero((neighbours >= 0) & (neighbours != self._owners))
            sides.append((owners[rows], self._features[self._starts[rows] + side], neighbours[rows]))
        owners, gaps, neighbours = map(np.concatenate, zip(*sides, strict=True))
        return Company(owners, gaps, neighbours, len(self.row_counts))


def fit(folder: EvidenceFolder, votes: Votes) -> Model:
    """`votes` count as log odds, here and when the model is used."""
    random = np.random.default_rng(0)
    size = sum(path.stat().st_size for view in VIEWS for path in folder.files(view))
    sample = np.flatnonzero(random.random(len(votes), np.float32) < _MOST_BYTES / size)
    labels = elected(votes)
    beliefs = np.append(ONLY_CLASS[labels] + 1, [0]).astype(np.uint8)
    model = Model(linear.new_weights(), beliefs, np.zeros(FEATURE_COUNT, np.float32))

    seeds = labels[sample]
    if np.count_nonzero(seeds[seeds & CONCEPT == 0]) <= _LEAST_NAME_SHARE * np.count_nonzero(seeds):
        return model  # from years and dates alone, it would learn that everything is a concept
    views = {view: Examples(folder.read(view), sample) for view in VIEWS}
    # Most entities have one link, but most mentions are of those that have many.
    links, company = views["links"].row_counts, views["links"].company()
    fame = np.sqrt(np.maximum(links, 1))
    guess_weights = _GUESS_SHARE * np.sqrt(fame)
    scores = {view: np.zeros((len(sample), len(CLASSES)), np.float32) for view in VIEWS}
    total = votes[sample].astype(np.float32)
    by_company = np.zeros_like(total)
    for most_links in _MOST_LINKS_TO_GUESS:
        for view, examples in views.items():
            guesses = _sure_labels(total - _OWN_SHARE * scores[view], _TEACHING_PROBABILITY) * (links < most_links)
            taught = np.where(guesses, guesses, seeds) * (examples.row_counts > 0)
            vectors = examples.vectors(model.beliefs)
            _teach(model.weights, vectors, taught, np.where(taught == seeds, fame, guess_weights), random)
            total -= scores[view]
            scores[view] = linear.scores_of(model.weights, vectors)
            total += scores[view]
        model.beliefs[sample] = ONLY_CLASS[_sure_labels(total, _BELIEVED_PROBABILITY)] + 1
        total -= by_company
        classes = (ONLY_CLASS[_sure_labels(total, _TEACHING_PROBABILITY)] + 1).astype(np.uint8)
        model.gap_weights = gap_weights(company, classes, model.beliefs)
        by_company = company_scores(company, model.gap_weights, model.beliefs)
        total += by_company
    return model


def _sure_labels(scores: Floats, least: float) -> Labels:
    """The class of each row that has one with more than this probability, which is a half or more."""
    return packed(least < probabilities(scores).T)


def _teach(
    weights: Floats, vectors: linear.Vectors, labels: Labels, importances: Floats, random: np.random.Generator
) -> None:
    (labelled,) = labels.nonzero()
    if not len(labelled):
        return
    sizes = np.bincount(labels[labelled], minlength=ANY + 1)
    single = ONLY_CLASS >= 0
    balanced = np.minimum(sizes[single].sum() / len(CLASSES) / np.maximum(sizes, 1), _MOST_IMPORTANCE)
    importances = (importances * np.where(single, balanced, 1)[labels]).astype(np.float32)
    epochs = min(_MOST_EPOCHS, _STEPS_A_ROUND // len(labelled) + 1)
    order = np.concatenate([random.permutation(labelled) for _ in range(epochs)])[:_STEPS_A_ROUND].astype(np.int32)
    linear.fit_steps(weights, vectors, order, labels, importances, _RATE, _DAMPING)
