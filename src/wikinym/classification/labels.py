"""The five classes, and what is known of an entity before the classifier has seen it.

A label is a set of classes, one bit each, since much evidence only narrows the choice: a capital letter says "one of
the four types". The empty set says nothing. Each piece of evidence gives votes to the classes of its label.
"""

import enum
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wikinym.documents import ENTITY_TYPES
from wikinym.errors import WikinymError

Labels = NDArray[np.uint8]
Rows = NDArray[np.integer]
# A row for each entity and a column for each class.
Votes = NDArray[np.uint8]

# A class's position here is its bit in a label, and its value in the array `entity_type`.
CLASSES = ("concept", *ENTITY_TYPES)
CONCEPT, PER, ORG, LOC, MISC = (1 << position for position in range(len(CLASSES)))
NAME = PER | ORG | LOC | MISC
ANY = CONCEPT | NAME

# Both are indexed by label. `MEMBERS` says which classes it holds, and `ONLY_CLASS` which one, or -1 if not just one.
MEMBERS = (np.arange(ANY + 1)[:, None] >> np.arange(len(CLASSES)) & 1).astype(bool)
ONLY_CLASS = np.where(MEMBERS.sum(axis=1) == 1, MEMBERS.argmax(axis=1), -1).astype(np.int8)

MOST_FINE_TYPES = 30_000


class Source(enum.IntEnum):
    """Where a label came from, weakest first."""

    CLASSIFIER = 0
    BOOTSTRAPPING = 1
    RULES = 2
    SAME_TITLE = 3
    OTHER_WIKI = 4
    DBPEDIA = 5
    WIKIDATA = 6
    SEEDS = 7
    PAGE_KIND = 8


# However many rules agree, an outside source outvotes them. It takes rules and classifier together to overrule one.
MOST_RULE_VOTES = 9
_VOTES = {
    Source.BOOTSTRAPPING: 2,
    # A title may mean something else in the other language, so this counts only as much as one rule.
    Source.SAME_TITLE: 5,
    Source.OTHER_WIKI: 12,
    Source.DBPEDIA: 14,
    Source.WIKIDATA: 20,
    Source.SEEDS: 80,
    Source.PAGE_KIND: 120,
}
# A class stays in the elected label unless it is this far behind the best.
_MARGIN = 2


def votes_for(labels: Labels, weight: int) -> Votes:
    return (MEMBERS * np.uint8(weight)).take(labels, axis=0)


def elected(votes: Votes) -> Labels:
    """For each entity, the label of the classes that lead its votes."""
    columns = np.ascontiguousarray(votes.T)
    return packed((columns.max(axis=0) - columns < _MARGIN) & (columns > 0))


def packed(classes: NDArray[np.bool_]) -> Labels:
    """Labels from a row of truth values for each class."""
    return np.bitwise_or.reduce(classes.view(np.uint8) << np.arange(len(classes), dtype=np.uint8)[:, None])


class Known:
    """What the sources say of each entity, in arrays by entity row."""

    def __init__(self, entity_count: int) -> None:
        self.votes = np.zeros((entity_count, len(CLASSES)), np.uint8)
        # For each class, the strongest source that named it and no other.
        self.sources = np.zeros_like(self.votes)
        self.genders = np.zeros(entity_count, np.uint8)
        self.fine_types = np.zeros(entity_count, np.uint16)
        # What the source of the fine type had the entity for. The fine type goes if the decision is another class.
        self.fine_type_labels = np.zeros(entity_count, np.uint8)
        self.fine_type_rows = {"": 0}

    def add_labels(self, entities: Rows, labels: Labels, source: Source) -> None:
        """No entity may come twice from one source."""
        self.votes[entities] += votes_for(labels, _VOTES[source])
        self.credit(entities, labels, source)

    def credit(self, entities: Rows, labels: Labels, source: Source) -> None:
        """Note the source without giving it votes."""
        classes = ONLY_CLASS[labels]
        cells = entities[classes >= 0], classes[classes >= 0]
        self.sources[cells] = np.maximum(self.sources[cells], source.value)

    def add_fine_types(self, entities: Rows, rows: Rows, names: Sequence[str], labels: Labels) -> None:
        """Give each entity the name at its row of `names`, unless that is empty. `labels` are the same source's."""
        own_rows = [self.fine_type_rows.setdefault(name, len(self.fine_type_rows)) for name in names]
        if len(self.fine_type_rows) > MOST_FINE_TYPES:
            raise WikinymError(f"The sources of types name more than {MOST_FINE_TYPES:,} fine types.")
        fine_types = np.array(own_rows, np.uint16)[rows]
        named = fine_types != 0
        self.fine_types[entities[named]] = fine_types[named]
        self.fine_type_labels[entities[named]] = np.where(labels, labels, ANY)[named]

    def add_genders(self, entities: Rows, genders: Rows) -> None:
        self.genders[entities[genders != 0]] = genders[genders != 0]


def label_of(class_name: str) -> int:
    return 1 << CLASSES.index(class_name)
