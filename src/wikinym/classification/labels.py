"""The five classes, and what is known of an entity before the classifier has seen it.

A label is a set of classes, one bit each, since much evidence only narrows the choice: a capital letter says "one of
the four types", and two rules that disagree say "one of these two". The empty set says nothing.
"""

import enum
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wikinym.documents import ENTITY_TYPES
from wikinym.errors import WikinymError

Labels = NDArray[np.uint8]
Rows = NDArray[np.integer]

# A class's position here is its bit in a label, and its value in the array `entity_type`.
CLASSES = ("concept", *ENTITY_TYPES)
CONCEPT, PER, ORG, LOC, MISC = (1 << position for position in range(len(CLASSES)))
NAME = PER | ORG | LOC | MISC
ANY = CONCEPT | NAME

# By label: which classes it holds, and the position of its one class, or -1.
MEMBERS = (np.arange(ANY + 1)[:, None] >> np.arange(len(CLASSES)) & 1).astype(bool)
ONLY_CLASS = np.where(MEMBERS.sum(axis=1) == 1, MEMBERS.argmax(axis=1), -1).astype(np.int8)

# By their value in the array `entity_gender`.
GENDERS = (None, "male", "female", "other")
MOST_FINE_TYPES = 30_000


class Source(enum.IntEnum):
    """Where a label came from. A later source overrules an earlier one."""

    CLASSIFIER = 0
    BOOTSTRAPPING = 1
    RULES = 2
    OTHER_WIKI = 3
    WIKIDATA = 4
    DBPEDIA = 5
    SEEDS = 6
    PAGE_KIND = 7


class Known:
    """What the sources say of each entity, in arrays by entity row."""

    def __init__(self, entity_count: int) -> None:
        self.labels = np.zeros(entity_count, np.uint8)
        self.sources = np.zeros(entity_count, np.uint8)
        self.genders = np.zeros(entity_count, np.uint8)
        self.fine_types = np.zeros(entity_count, np.uint16)
        self.fine_type_rows = {"": 0}

    def add_labels(self, entities: Rows, labels: Labels, source: Source) -> None:
        """Narrow the entities' labels by these. Where no class would be left, the stronger source wins."""
        entities, labels = entities[labels != 0], labels[labels != 0]
        known = self.labels[entities]
        stronger = self.sources[entities] <= source.value
        shared = known & labels
        merged = np.where(shared != 0, shared, np.where(stronger, labels, known))
        self.labels[entities] = merged
        self.sources[entities[(merged == labels) & stronger | (merged != known)]] = source

    def add_fine_types(self, entities: Rows, rows: Rows, names: Sequence[str]) -> None:
        """Give each entity the name at its row of `names`, unless that is empty."""
        own_rows = [self.fine_type_rows.setdefault(name, len(self.fine_type_rows)) for name in names]
        if len(self.fine_type_rows) > MOST_FINE_TYPES:
            raise WikinymError(f"The sources of types name more than {MOST_FINE_TYPES:,} fine types.")
        fine_types = np.array(own_rows, np.uint16)[rows]
        self.fine_types[entities[fine_types != 0]] = fine_types[fine_types != 0]

    def add_genders(self, entities: Rows, genders: Rows) -> None:
        self.genders[entities[genders != 0]] = genders[genders != 0]


def label_of(class_name: str) -> int:
    return 1 << CLASSES.index(class_name)
