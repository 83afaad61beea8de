"""Scoring every entity with the fitted classifier, and deciding between it and the seeds."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wikinym.classification import linear
from wikinym.classification.evidence import VIEWS, EvidenceFolder, View, read_evidence
from wikinym.classification.labels import CLASSES, MEMBERS, ONLY_CLASS, Labels, Rows, Source
from wikinym.classification.training import Floats, Model, evidence_of, probabilities, with_neighbours
from wikinym.runner import Runner

# The views overlap in what they know, so the sum of their scores is too sure of itself.
_TEMPERATURE = 1.5
# How far a source's label is ahead before the classifier speaks, in log odds.
_TRUST = {
    Source.CLASSIFIER: 0,
    Source.BOOTSTRAPPING: 1.5,
    Source.RULES: 4,
    Source.OTHER_WIKI: 8,
    Source.WIKIDATA: 20,
    Source.DBPEDIA: 20,
    Source.SEEDS: 100,
    Source.PAGE_KIND: 100,
}
# With fewer types to choose from, every name would be forced into one of them.
_LEAST_TYPES = 3
_LEAST_SEEDS_OF_A_TYPE = 3


@dataclass
class Decisions:
    """By entity. A concept, and a name of unknown type, has the type 0."""

    name_probabilities: Floats
    types: NDArray[np.uint8]
    confidences: Floats
    sources: NDArray[np.uint8]


def can_guess_types(labels: Labels) -> bool:
    seeds = np.bincount(labels, minlength=len(ONLY_CLASS))[ONLY_CLASS > 0]
    return bool((seeds >= _LEAST_SEEDS_OF_A_TYPE).sum() >= _LEAST_TYPES)


def score_entities(folder: EvidenceFolder, model: Model, runner: Runner) -> Floats:
    """A row of class scores for each entity."""
    count = len(model.beliefs) - 1
    folder.save("weights", model.weights)
    folder.save("beliefs", model.beliefs)
    scores = folder.new_table("scores", count, len(CLASSES))
    sums = folder.new_table("sums", count, len(CLASSES) + 1)
    for view in VIEWS:
        sums[:] = 0
        for entities, part in runner.map(partial(_score_file, folder, view), folder.files(view), ""):
            sums[entities] += part
        for start in range(0, count, 1 << 18):
            scores[start : start + (1 << 18)] += evidence_of(sums[start : start + (1 << 18)])
    return scores


def _score_file(folder: EvidenceFolder, view: View, path: Path) -> tuple[Rows, Floats]:
    rows = read_evidence(path)
    entities, owners = np.unique(rows["entity"].to_numpy(), return_inverse=True)
    offsets, features = rows["features"].offsets.to_numpy(), rows["features"].values.to_numpy()
    if view == "links":
        neighbours = rows["before"].to_numpy(), rows["after"].to_numpy()
        features = with_neighbours(features, offsets[:-1], *neighbours, folder.load("beliefs"))
    sums = linear.new_table(len(entities))
    linear.add_scores(folder.load("weights"), offsets, features, owners.astype(np.int32), sums)
    return entities, sums


def decide(scores: Floats, labels: Labels, sources: NDArray[np.uint8], *, guess_types: bool) -> Decisions:
    trust = np.array([_TRUST[source] for source in Source], np.float32)[sources]
    shares = probabilities(scores / _TEMPERATURE + MEMBERS[labels] * trust[:, None])
    best = shares[:, 1:].argmax(axis=1) + 1
    is_name = shares[:, 0] <= 0.5
    as_seeded = ONLY_CLASS[labels] == np.where(is_name, best, 0)
    types = np.where(is_name & (as_seeded | guess_types), best, 0).astype(np.uint8)
    confidences = np.where(types, shares[np.arange(len(best)), best], 0)
    return Decisions(1 - shares[:, 0], types, confidences, sources * as_seeded)
