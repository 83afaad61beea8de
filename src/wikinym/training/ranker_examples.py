"""A worker's part of training the ranker: what it would see of each labelled mention, and which rivals are right."""

import random
from dataclasses import dataclass
from typing import Self

import numpy as np

from wikinym.corpus.articles import read_articles
from wikinym.corpus.labeller import Labeller
from wikinym.kb.entities import TYPE_NAMES
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import Array
from wikinym.linking.engine import Engine
from wikinym.linking.ranking.candidates import canonical_entities
from wikinym.linking.ranking.features import FEATURE_NAMES
from wikinym.training.ranker_texts import NO_ARTICLE, OPEN, Labelled, Texts

# The tagger has learnt from these articles, so its types are better here than they will ever be elsewhere.
_SHARE_MISTYPED = 0.06


@dataclass
class Examples:
    """A row for each rival. The rows of a mention are adjacent. Where none is right, it has no article."""

    features: Array
    right: Array
    sizes: Array
    # For each task, how often an entity of each type is mentioned as a name of each type.
    type_counts: Array

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in cls.__dataclass_fields__))


def make_examples(kb: KnowledgeBase, rows: list[int]) -> Examples:
    """Labels come from the whole knowledge base, and features from one that has never seen these articles."""
    labeller, engine = Labeller(kb), Engine(kb.withheld(), dictionary_only=False)
    texts, entity_types, canonical = Texts(), kb.array("entity_type"), canonical_entities(kb)
    type_counts = np.zeros((1, len(TYPE_NAMES), len(TYPE_NAMES)), np.int64)
    for article in read_articles(kb, rows):
        labeller.label(article)
        mentions = labeller.mentions()
        texts.add(article, mentions, labeller.sentences())
        for mention in mentions:
            if mention.sure and mention.entity >= 0:
                type_counts[0, entity_types[mention.entity], mention.type] += 1
    features, right, sizes, chance = [], [], [], random.Random(0)
    for text, labels, wanted in texts.all():
        mistyped = {
            index: chance.randrange(1, len(TYPE_NAMES))
            for index in range(len(labels))
            if chance.random() < _SHARE_MISTYPED
        }
        for index, entities, fuller, values in engine.examples(text, [label[:2] for label in labels], wanted, mistyped):
            label = labels[index]
            # The candidate may have been joined to the entity that it redirects to.
            is_joined = canonical and label.entity >= 0 and label.entity not in entities
            gold = canonical[label.entity] if is_joined else label.entity
            marks = [
                (gold >= 0 and entity == gold) or (full >= 0 and _is_short_for(label, labels[full]))
                for entity, full in zip(entities, fuller, strict=True)
            ]
            if any(marks) or not any(full >= 0 and labels[full].entity == OPEN for full in fuller):
                features.append(values)
                right += marks
                sizes.append(len(marks))
    matrix = np.frombuffer(b"".join(features), np.float32).reshape(-1, len(FEATURE_NAMES))
    return Examples(matrix, np.array(right, np.float32), np.array(sizes, np.int64), type_counts)


def _is_short_for(label: Labelled, fuller: Labelled) -> bool:
    return label.entity == fuller.entity and (label.entity != NO_ARTICLE or label.is_short_form)
