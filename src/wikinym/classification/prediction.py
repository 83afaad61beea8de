"""Scoring every entity with the fitted classifier, and deciding between it and the seeds."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from wikinym.classification import linear
from wikinym.classification.company import company_scores
from wikinym.classification.evidence import VIEWS, EvidenceFolder, View, entity_blocks
from wikinym.classification.labels import CLASSES, ONLY_CLASS, Source, Votes, elected
from wikinym.classification.training import Examples, Floats, Model, probabilities
from wikinym.kb.entities import NAME_GRADE
from wikinym.runner import Runner

# The views overlap in what they know, so the sum of their scores is too sure of itself.
_TEMPERATURE = 1.8
# A task opens every file of its view, so it should have some work to do.
_BLOCKS_A_TASK = 6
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
    folder.save("gap_weights", model.gap_weights)
    scores = folder.new_array("scores", np.float32, count, len(CLASSES))
    blocks = entity_blocks(count)
    runs = [blocks[first : first + _BLOCKS_A_TASK] for first in range(0, len(blocks), _BLOCKS_A_TASK)]
    tasks = [(view, run) for run in runs for view in VIEWS]
    for (_, run), part in zip(tasks, runner.map(partial(_score_blocks, folder), tasks, ""), strict=True):
        scores[run[0].start : run[-1].stop] += part
    return scores


def _score_blocks(folder: EvidenceFolder, task: tuple[View, list[slice]]) -> Floats:
    view, blocks = task
    weights, beliefs, parts = folder.load("weights"), folder.load("beliefs"), folder.read(view)
    scores = []
    for block in blocks:
        examples = Examples(parts, np.r_[block])
        scores.append(linear.scores_of(weights, examples.vectors(beliefs)))
        if view == "links":
            scores[-1] += company_scores(examples.company(), folder.load("gap_weights"), beliefs)
    return np.concatenate(scores)


def decide(scores: Floats, votes: Votes, sources: NDArray[np.uint8], *, guess_types: bool) -> Decisions:
    shares = probabilities((scores + votes) / _TEMPERATURE)
    name_grades = np.rint(255 * (1 - shares[:, 0]))
    rows, best = np.arange(len(shares)), shares[:, 1:].argmax(axis=1) + 1
    classes = np.where(name_grades >= NAME_GRADE, best, 0)
    sources = sources[rows, classes]
    types = np.where((sources != Source.CLASSIFIER.value) | guess_types, classes, 0).astype(np.uint8)
    return Decisions(name_grades, types, np.rint(255 * shares[rows, best]) * (types != 0), sources)
