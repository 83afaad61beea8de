"""The tagger's training texts: excerpts of labelled articles, some of them rewritten as text outside a wiki is."""

import re
from collections.abc import Callable, Iterable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from wikinym.corpus.articles import Numbers, read_articles
from wikinym.corpus.labeller import LABELLED_STATE, Labeller
from wikinym.documents import ENTITY_TYPES
from wikinym.kb.store import KnowledgeBase
from wikinym.languages.corpus import CorpusRules

_LEAST_TYPE_CONFIDENCE = 0.6
# In sentences. Texts to link are of every length, and short ones lack the evidence of the rest of the text.
_EXCERPT_LENGTHS = (1, 1, 2, 3, 5, 8, 12, 20, 30)
_LONGEST_TO_RESTYLE = 500
_NO_LABELS = np.zeros((0, 4), np.int32)
_WORD = re.compile(r"[^\W\d_]+")
_SLOT = re.compile(r"\{(\w+)\}")


class Example(NamedTuple):
    text: str
    # Rows of start, end, state and type.
    labels: Numbers


def excerpts(kb: KnowledgeBase, rows: Iterable[int]) -> list[Example]:
    labeller, random = Labeller(kb, _LEAST_TYPE_CONFIDENCE), Random(0)
    found = []
    for article in read_articles(kb, rows):
        labeller.label(article)
        labels, sentences = labeller.labels(), labeller.sentences()
        first = 0
        while first < len(sentences):
            last = min(first + random.choice(_EXCERPT_LENGTHS), len(sentences)) - 1
            start, end = sentences[first][0], sentences[last][1]
            inside = labels[slice(*labels[:, 0].searchsorted((start, end)))]
            found.append(_moved(Example(article.text[start:end], inside), -start))
            first = last + 1
    return found


def _moved(example: Example, distance: int) -> Example:
    labels = example.labels.copy()
    labels[:, :2] += distance
    return Example(example.text, labels)


def _joined(parts: Iterable[Example]) -> Example:
    text, labels = "", []
    for part in parts:
        labels.append(_moved(part, len(text)).labels)
        text += part.text
    return Example(text, np.concatenate(labels))


class Restyler:
    """Makes headlines, careless typing, letters and datelines out of encyclopedic text."""

    def __init__(self, examples: list[Example], rules: CorpusRules) -> None:
        self._random = Random(0)
        self._rules = rules
        self._short = [example for example in examples if len(example.text) <= _LONGEST_TO_RESTYLE]
        self._names: dict[str, list[str]] = {type: [] for type in ENTITY_TYPES}
        for text, labels in examples[::4]:
            for start, end, _, type in labels[labels[:, 3] > 0].tolist():
                self._names[ENTITY_TYPES[type - 1]].append(text[start:end])
        people = [name.split() for name in self._names["PER"] if " " in name and name.istitle()]
        self._names |= {"GIVEN": [words[0] for words in people], "SURNAME": [words[-1] for words in people]}
        self._phrases = [
            phrase for phrase in rules.phrases if all(self._names.get(slot, True) for slot in _SLOT.findall(phrase))
        ]

    def examples(self, count: int) -> Iterator[Example]:
        styles: list[Callable[[Example], Example]] = [
            self._lower_case,
            self._lower_case_names,
            self._upper_case,
            self._headline,
            self._stray_capitals,
            self._stray_capitals,
        ]
        for _ in range(count if self._short else 0):
            example = self._random.choice(self._short)
            if self._phrases and self._random.random() < 0.4:
                example = self._phrase(self._random.choice(self._phrases), example)
                if self._random.random() < 0.7:
                    yield example
                    continue
            restyled = self._random.choice(styles)(example)
            # A few letters change their length with their case, which would shift the labels.
            if len(restyled.text) == len(example.text):
                yield self._cut_short(restyled) if self._random.random() < 0.4 else restyled

    def _phrase(self, phrase: str, sentence: Example) -> Example:
        parts = []
        for number, piece in enumerate(_SLOT.split(phrase)):
            if number % 2 == 0:
                parts.append(Example(piece, _NO_LABELS))
            elif piece == "TITLE":
                parts.append(Example(self._random.choice(self._rules.titles), _NO_LABELS))
            elif piece in self._names:
                name = self._random.choice(self._names[piece])
                if piece == "LOC" and phrase.startswith("{LOC}") and self._random.random() < 0.6:
                    name = name.upper()  # as in a dateline
                type = ENTITY_TYPES.index(piece if piece in ENTITY_TYPES else "PER") + 1
                parts.append(Example(name, np.array([[0, len(name), LABELLED_STATE, type]], np.int32)))
            else:
                parts.append(sentence)
        return _joined(parts)

    def _cut_short(self, example: Example) -> Example:
        """Headlines and queries are a few words with no full stop."""
        text, labels = example
        end = text.find(" ", self._random.randrange(15, 70))
        if end < 0:
            return example
        labels = labels[labels[:, 0] < end]
        return Example(text[: max(end, labels[:, 1].max(initial=0))], labels)

    def _lower_case(self, example: Example) -> Example:
        return Example(example.text.lower(), example.labels)

    def _lower_case_names(self, example: Example) -> Example:
        text = example.text
        for start, end, *_ in example.labels.tolist():
            if self._random.random() < 0.5:
                text = text[:start] + text[start:end].lower() + text[end:]
        return Example(text, example.labels)

    def _upper_case(self, example: Example) -> Example:
        return Example(example.text.upper(), example.labels)

    def _headline(self, example: Example) -> Example:
        shortest = self._random.choice((1, 4, 4))
        text = _WORD.sub(lambda word: _capitalised(word[0]) if len(word[0]) >= shortest else word[0], example.text)
        return Example(text, example.labels)

    def _stray_capitals(self, example: Example) -> Example:
        def stressed(word: re.Match[str]) -> str:
            draw = self._random.random()
            return word[0].upper() if draw < 0.04 else _capitalised(word[0]) if draw < 0.14 else word[0]

        return Example(_WORD.sub(stressed, example.text), example.labels)


def _capitalised(word: str) -> str:
    return word[0].upper() + word[1:]
