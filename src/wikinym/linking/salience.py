"""How much each entity matters to its document: a logistic regression on where and how it is mentioned.

The wiki teaches it, since what the lead of an article links is what matters in its body.
"""

from collections.abc import Sequence
from math import exp, log
from operator import mul

from wikinym.documents import Mention
from wikinym.kb.models import open_model
from wikinym.kb.store import KnowledgeBase
from wikinym.linking.relatedness import related_counts

# Each feature, with its weight in a knowledge base that has no model. These are the English wiki's, rounded.
_DEFAULT_WEIGHTS = {
    "bias": -1.6,
    "mentions": 0.2,
    "is_repeated": 0.6,
    "share_of_most_mentioned": 0.5,
    "is_most_mentioned": -0.1,
    "entities": -0.5,
    "order": -0.2,
    "first_place": 0.2,
    "spread": 0.9,
    "stretches": 0.4,
    "opens_sentences": 0.2,
    "in_lists": -0.2,
    "spellings": -0.2,
    "score": 1.6,
    "confidence": 0.2,
    "popularity": -0.8,
    "popularity_if_repeated": -0.6,
    "related_entities": 0.3,
    "is_person": -0.5,
    "is_place": -0.2,
    "is_organisation": -0.3,
}
FEATURE_NAMES = tuple(_DEFAULT_WEIGHTS)
_STRETCHES = 10
_SENTENCE_ENDS = frozenset(".!?\n。！？।؟")
_LIST_MARKS = frozenset(",;(、，،")


class Salience:
    def __init__(self, kb: KnowledgeBase) -> None:
        self._links, self._neighbours = kb.array("entity_links"), kb.groups("neighbours")
        self._weights = list(_DEFAULT_WEIGHTS.values())
        if model := open_model(kb, "salience"):
            stored = dict(
                zip(model.numbers(FEATURE_NAMES), model.array("weights", "f", len(model.features)), strict=True)
            )
            self._weights = [stored.get(number, 0.0) for number in range(len(FEATURE_NAMES))]

    def scores(self, text: str, groups: Sequence[list[Mention]], entities: Sequence[int | None]) -> list[float]:
        """A probability for each group of mentions. `entities` are their rows in the wiki."""
        log_odds = (sum(map(mul, row, self._weights)) for row in self.features(text, groups, entities))
        return [round(1 / (1 + exp(-max(each, -30))), 4) for each in log_odds]

    def features(
        self, text: str, groups: Sequence[list[Mention]], entities: Sequence[int | None]
    ) -> list[tuple[float, ...]]:
        """A row for each group, in the order of FEATURE_NAMES."""
        # Pronouns do not count, so that asking for references changes no salience.
        named = [[each for each in group if each.kind in ("name", "concept")] or group for group in groups]
        most, length = max(map(len, named), default=1), len(text) or 1
        related = related_counts(self._neighbours, entities)
        rows: list[tuple[float, ...]] = []
        for order, (mentions, entity) in enumerate(zip(named, entities, strict=True)):
            first, count = mentions[0], len(mentions)
            marks = [text[max(each.start - 2, 0) : each.start].strip(" ")[-1:] for each in mentions if each.start]
            popularity = 0.0 if entity is None else log(1 + self._links[entity]) / log(2 + self._links[0])
            rows.append(
                (
                    1.0,
                    log(count),
                    count > 1,
                    count / most,
                    count == most > 1,
                    log(len(groups)),
                    log(1 + order),
                    first.start / length,
                    (mentions[-1].start - first.start) / length,
                    log(len({each.start * _STRETCHES // length for each in mentions})),
                    log(1 + (first.start == 0) + sum(map(_SENTENCE_ENDS.__contains__, marks))),
                    sum(map(_LIST_MARKS.__contains__, marks)) / count,
                    log(len({each.text for each in mentions})),
                    first.score if first.id else 0.0,
                    max(each.confidence for each in mentions),
                    popularity,
                    popularity * (count > 1),
                    log(1 + related[order]),
                    first.type == "PER",
                    first.type == "LOC",
                    first.type == "ORG",
                )
            )
        return rows
