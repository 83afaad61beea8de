"""Scoring every entity with the fitted classifier, and deciding between it and the seeds."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wikinym.classification import linear
from wikinym.classification.evidence import VIEWS, EvidenceFolder, View, entity_blocks, read_evidence
from wikinym.classification.labels import CLASSES, ONLY_CLASS, Rows, Source, Votes, elected
from wikinym.classification.training import Floats, Model, evidence_of, probabilities, with_neighbours
from wikinym.kb.entities import NAME_GRADE
from wikinym.runner import Runner

# The views overlap in what they know, so the sum of their scores is too sure of itself.
_TEMPERATURE = 1.8
# With fewer types to choose from, every name would be forced into one of them.
_LEAST_TYPES = 3
_LEAST_SEEDS_OF_A_TYPE = 3


@dataclass
class Decisions:
    """By entity. A concept, and a name of unknown type, has the type 0. Probabilities are times 255."""

    name_grades: Floats
    types: NDArray[np.uint8]
    confidences: Floats
    sources: NDArray[np.uint8]


def can_guess_types(votes: Votes) -> bool:
    seeds = np.bincount(elected(votes), minlength=len(ONLY_CLASS))[ONLY_CLASS > 0]
    return bool((seeds >= _LEAST_SEEDS_OF_A_TYPE).sum() >= _LEAST_TYPES)


def score_entities(folder: EvidenceFolder, model: Model, runner: Runner) -> Floats:
    """A row of class scores for each entity."""
    count = len(model.beliefs) - 1
    folder.save("weights", model.weights)
    folder.save("beliefs", model.beliefs)
    scores = folder.new_array("scores", np.float32, count, len(CLASSES))
    sums = folder.new_array("sums", np.float32, count, len(CLASSES) + 1)
    for view in VIEWS:
        sums[:] = 0
        for entities, part in runner.map(partial(_score_file, folder, view), folder.files(view), ""):
            sums[entities] += part
        for block in entity_blocks(count):
            scores[block] += evidence_of(sums[block])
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


def decide(scores: Floats, votes: Votes, sources: NDArray[np.uint8], *, guess_types: bool) -> Decisions:
    shares = probabilities((scores + votes) / _TEMPERATURE)
    name_grades = np.rint(255 * (1 - shares[:, 0]))
    rows, best = np.arange(len(shares)), shares[:, 1:].argmax(axis=1) + 1
    classes = np.where(name_grades >= NAME_GRADE, best, 0)
    sources = sources[rows, classes]
    types = np.where((sources != Source.CLASSIFIER.value) | guess_types, classes, 0).astype(np.uint8)
    return Decisions(name_grades, types, np.rint(255 * shares[rows, best]) * (types != 0), sources)
