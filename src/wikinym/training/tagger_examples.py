"""The tagger's training texts: excerpts of labelled articles."""

from collections.abc import Iterable
from random import Random
from typing import NamedTuple

from wikinym.corpus.articles import Numbers, read_articles
from wikinym.corpus.labeller import Labeller
from wikinym.kb.store import KnowledgeBase

_LEAST_TYPE_CONFIDENCE = 0.6
# In sentences. Texts to link are of every length, and short ones lack the evidence of the rest of the text.
_EXCERPT_LENGTHS = (1, 1, 2, 3, 5, 8, 12, 20, 30)


class Example(NamedTuple):
    text: str
    # Rows of start, end, state and type.
    labels: Numbers

    def part(self, start: int, end: int) -> "Example":
        """No label may run over either end."""
        labels = self.labels[slice(*self.labels[:, 0].searchsorted((start, end)))].copy()
        labels[:, :2] -= start
        return Example(self.text[start:end], labels)


def excerpts(kb: KnowledgeBase, rows: Iterable[int]) -> list[Example]:
    labeller, random = Labeller(kb, _LEAST_TYPE_CONFIDENCE), Random(0)
    found = []
    for article in read_articles(kb, rows):
        labeller.label(article)
        whole, sentences = Example(article.text, labeller.labels()), labeller.sentences()
        first = 0
        while first < len(sentences):
            last = min(first + random.choice(_EXCERPT_LENGTHS), len(sentences)) - 1
            found.append(whole.part(sentences[first][0], sentences[last][1]))
            first = last + 1
    return found
