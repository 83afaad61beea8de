"""A worker's part of training the ranker: examples from withheld articles, made to look like running text."""

import random
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from wikinym.corpus.articles import Article, read_articles
from wikinym.corpus.labeller import Labeller
from wikinym.kb.store import TRAINING, KnowledgeBase
from wikinym.kb.writing import Array
from wikinym.linking.engine import Engine
from wikinym.linking.ranking.features import FEATURE_COUNT

# Long articles would otherwise fill the sample with a few topics.
_MOST_SENTENCES = 100
_SHORT_TEXTS_PER_SENTENCE = 0.3


@dataclass
class Examples:
    """A row for each candidate. The rows of a mention are adjacent, and at most one of them is right."""

    features: Array
    right: Array
    sizes: Array

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(
            *(np.concatenate([getattr(part, name) for part in parts]) for name in ("features", "right", "sizes"))
        )


class _Labelled(NamedTuple):
    start: int
    end: int
    entity: int


def make_examples(kb: KnowledgeBase, rows: list[int]) -> Examples:
    """Labels come from the whole knowledge base, and features from one that has never seen these articles."""
    labeller, engine, folds = Labeller(kb), Engine(kb.withheld(), dictionary_only=False), kb.array("article_fold")
    features, right, sizes = [], [], []
    for article in read_articles(kb, rows):
        labeller.label(article)
        mentions = _mentions(article, labeller)
        # The tagger learnt from the training articles, so on them its types are better than they ever will be.
        typed = folds[article.row] != TRAINING
        for start, end, text in _excerpts(article, labeller.sentences()):
            inside = mentions[bisect_left(mentions, (start,)) : bisect_left(mentions, (end,))]
            inside = [mention for mention in inside if mention.end <= end]
            spans = [(mention.start - start, mention.end - start) for mention in inside]
            for index, candidates, values in engine.examples(text, spans, typed):
                if candidates:
                    features.append(values)
                    right += [candidate == inside[index].entity for candidate in candidates]
                    sizes.append(len(candidates))
    matrix = np.frombuffer(b"".join(features), np.float32).reshape(-1, FEATURE_COUNT)
    return Examples(matrix, np.array(right, np.float32), np.array(sizes, np.int64))


def _mentions(article: Article, labeller: Labeller) -> list[_Labelled]:
    """The editors' links, concepts and red links among them, and the names that they left unlinked."""
    links = zip(article.link_starts.tolist(), article.link_ends.tolist(), article.link_entities.tolist(), strict=True)
    recovered = (
        (mention.start, mention.end, mention.entity)
        for mention in labeller.mentions()
        if mention.sure and mention.origin != "link"
    )
    return sorted(map(_Labelled._make, (*links, *recovered)))


def _excerpts(article: Article, sentences: list[tuple[int, int, bool]]) -> Iterator[tuple[int, int, str]]:
    """Stretches as long as a news story, and single sentences, some in one case as queries and headlines are."""
    chance = random.Random(article.row)
    if len(sentences) > _MOST_SENTENCES:
        middle = chance.randrange(_MOST_SENTENCES // 2, len(sentences) - _MOST_SENTENCES // 2)
        sentences = sentences[: _MOST_SENTENCES // 2] + sentences[middle : middle + _MOST_SENTENCES // 2]
    for first in range(0, len(sentences), _MOST_SENTENCES // 2):
        start, end = sentences[first][0], sentences[first : first + _MOST_SENTENCES // 2][-1][1]
        yield start, end, article.text[start:end]
    for start, end, _ in chance.sample(sentences, int(len(sentences) * _SHORT_TEXTS_PER_SENTENCE)):
        text = article.text[start:end]
        recased = chance.choices((text, text.lower(), text.upper()), (75, 20, 5))[0]
        yield start, end, recased if len(recased) == len(text) else text
