"""From examples to the parts of a model."""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from wikinym.kb.entities import EntityTable
from wikinym.kb.store import KnowledgeBase
from wikinym.linking.taught.finder import PLACES  # type: ignore[attr-defined]
from wikinym.linking.taught.model import LEXICON_WIDTH, EntityName, Parts, Rows, Sense
from wikinym.linking.taught.table import WEIGHT_STEPS, Table, key_of
from wikinym.linking.taught.transfer import anchors_of
from wikinym.training.teaching.examples import Example
from wikinym.training.teaching.learners import BoundsLearner, LabelLearner
from wikinym.training.teaching.lexicon import Lesson, make_lexicon
from wikinym.training.teaching.recorder import Recorder, Regions

Weights = npt.NDArray[np.float32]

# With this share of mentions in lower case, looking up every word of a text is worth its time.
_LOWER_CASE_SHARE = 0.02
_LEXICON_PARTS = 4
# Before any example, the built-in names and those that the user has marked are likely, and nothing else is.
_START = {("is_built_in", 1): 3.0, ("is_taught", 1): 2.0} | {("length", length): -2.0 for length in range(1, 9)}
_BOUNDS_RATE, _BOUNDS_DROPOUT = 0.12, 0.2
_LABEL_RATE, _LABEL_DROPOUT, _UNLINKED = 0.2, 0.35, 0.2
# What a word that is like a label's name says for that label, before any example.
_NAMESAKE = 4.0
# A few texts are a poor guide to how common each label is, so this much of what they say on it is taken back.
_EVENING_OUT = 0.4
_EPOCHS = 16
# A row whose weights are all smaller is left out.
_LEAST_WEIGHT = 0.02


class Fitter:
    """Reads the examples once, and then fits a model to any of them."""

    def __init__(self, kb: KnowledgeBase, examples: Sequence[Example], labels: Sequence[str]) -> None:
        initials = [example.text[mark.start] for example in examples for mark in example.marks]
        self._lower_case = sum(map(str.islower, initials)) > _LOWER_CASE_SHARE * len(initials)
        self._recorder, self._anchors = Recorder(kb, self._lower_case), anchors_of(kb)
        self._entities, self._label_count = EntityTable(kb), len(labels)
        numbers: dict[str | None, int] = {label: number for number, label in enumerate(labels)}
        self._namesakes = [(self._recorder.term_key(word), number) for word, number in _namesakes(labels, examples)]
        self.lessons = []
        for example in examples:
            reading = self._recorder.read(example)
            found = [numbers.get(example.marks[mark].label, -1) for mark, *_ in reading.mentions]
            self.lessons.append(Lesson(example, reading, found))

    def fit(self, lessons: Sequence[Lesson]) -> Parts:
        bounds, labels, senses = self._fit_bounds(lessons), self._fit_labels(lessons), self._senses(lessons)
        return Parts(self._lower_case, make_lexicon(lessons), bounds, labels, senses, self._anchors)

    def _fit_bounds(self, lessons: Sequence[Lesson]) -> Rows:
        # A text that found its own names in the lexicon would teach that no other name is a mention.
        regions = Regions()
        for part in range(_LEXICON_PARTS):
            lexicon = make_lexicon([each for number, each in enumerate(lessons) if number % _LEXICON_PARTS != part])
            examples = [lesson.example for lesson in lessons[part::_LEXICON_PARTS]]
            self._recorder.add_regions(examples, Table(lexicon.keys, lexicon.rows, LEXICON_WIDTH), regions)
        start = np.array([key_of(*feature) for feature in _START], np.uint64)
        keys, features = _numbered(np.concatenate([start, np.frombuffer(regions.keys, np.uint64)]))
        weights = np.zeros((len(keys), PLACES), np.float32)
        weights[features[: len(start)], 0] = list(_START.values())
        learner = BoundsLearner(regions, features[len(start) :], weights, _BOUNDS_RATE, _unmarked(lessons))
        mean = _averaged(lambda order: learner.learn(order, _BOUNDS_DROPOUT), len(regions.sizes) // 3, weights)
        return _stored(keys, mean)

    def _fit_labels(self, lessons: Sequence[Lesson]) -> Rows:
        bounds, labels, offset = [], [], 0
        for _, reading, found in lessons:
            starts, unmarked = [0, *reading.ends], [self._label_count] * (len(reading.ends) - len(found))
            rows = zip(starts, reading.entity_starts, reading.ends, found + unmarked, strict=False)
            for start, middle, end, label in rows:
                if label >= 0:
                    bounds.append((offset + start, offset + middle, offset + end))
                    labels.append(label)
            offset += len(reading.keys)
        if not self._label_count or not labels:
            return Rows()
        namesakes = array("Q", [key for key, _ in self._namesakes])
        keys, features = _numbered(
            np.frombuffer(b"".join([*(each.reading.keys for each in lessons), namesakes]), np.uint64)
        )
        amounts = np.frombuffer(b"".join(each.reading.amounts for each in lessons), np.float32)
        weights = np.zeros((len(keys), self._label_count + 1), np.float32)
        weights[features[len(amounts) :], [label for _, label in self._namesakes]] = _NAMESAKE
        learner = LabelLearner(
            features, amounts, np.array(bounds, np.int64), np.array(labels, np.int64), weights, _LABEL_RATE
        )
        mean = _averaged(lambda order: learner.learn(order, _LABEL_DROPOUT, _UNLINKED), len(labels), weights)
        shares = np.log(np.bincount(labels, minlength=self._label_count)[: self._label_count] + 3)
        mean[keys == key_of("bias", 0), :-1] -= _EVENING_OUT * (shares - shares.max())
        return _stored(keys, mean)

    def _senses(self, lessons: Sequence[Lesson]) -> list[Sense]:
        counts = Counter(
            (name, label, entity)
            for example, reading, labels in lessons
            for (mark, name, _, _), label in zip(reading.mentions, labels, strict=True)
            if (entity := example.marks[mark].entity) is not None
        )
        senses = []
        # In order of key, since the order of the names would tell of the texts.
        for (name, label, entity), count in sorted(counts.items()):
            identity = self._entities.identity(entity)
            senses.append(Sense(name, label, EntityName(identity.id, identity.title), count))
        return senses


def _namesakes(labels: Sequence[str], examples: Sequence[Example]) -> Iterator[tuple[str, int]]:
    """Words that a label's name ends in, with or without an ending, as "rivers" for "major_river"."""
    names = [label.lower() for label in labels]
    texts = " ".join([*names, *(example.text.lower() for example in examples)])
    for word in sorted(set(re.findall(r"[^\W\d_]{4,}", texts))):
        stems = (word, word[:-1]) if len(word) > 4 else (word,)
        yield from ((word, number) for number, name in enumerate(names) if name.endswith(stems))


def _unmarked(lessons: Sequence[Lesson]) -> float:
    """The share of their mentions that the partly labelled texts leave out, judged by the built-in names in them.

    It errs on the high side, since too low a share would teach that a mention is as rare as a mark.
    """
    partial = [lesson.example for lesson in lessons if lesson.example.is_partial]
    marked = sum(len(example.marks) for example in partial) / max(1, sum(example.names for example in partial))
    return min(0.85, max(0.5, 1 - 0.8 * marked))


def _numbered(keys: npt.NDArray[np.uint64]) -> tuple[npt.NDArray[np.uint64], npt.NDArray[np.int32]]:
    distinct, numbers = np.unique(keys, return_inverse=True)
    return distinct, numbers.astype(np.int32)


def _averaged(learn: Callable[[Any], None], count: int, weights: Weights) -> Weights:
    """The mean of the weights after each of the later epochs."""
    random, total = np.random.default_rng(0), np.zeros_like(weights)
    for epoch in range(_EPOCHS):
        learn(random.permutation(count))
        if epoch >= _EPOCHS // 2:
            total += weights
    return total / np.float32(_EPOCHS - _EPOCHS // 2)


def _stored(keys: npt.NDArray[np.uint64], weights: Weights) -> Rows:
    is_kept = np.abs(weights).max(axis=1) >= _LEAST_WEIGHT
    steps = np.rint(weights[is_kept] * WEIGHT_STEPS).clip(-32767, 32767).astype(np.int16)
    return Rows(keys[is_kept].tobytes(), steps.tobytes())
