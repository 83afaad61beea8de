# cython: language_level=3
"""How closely each entity of a document belongs with the others, by the wiki's links."""

from collections.abc import Sequence

import cython
from cython.cimports.libc.stdint import int64_t
from cython.cimports.wikinym.kb.lookup import Groups
from cython.cimports.wikinym.kb.profiles import entity_id


def related_counts(neighbours: Groups, entities: Sequence[int | None]) -> list[int]:
    """For each entity, how many of the others it has as neighbours or is a neighbour of."""
    places = {entity_id(entity): place for place, entity in enumerate(entities) if entity is not None}
    pairs = set()
    row: cython.int
    at: int64_t
    for place in places.values():
        row = cython.cast(cython.int, entities[place])
        for at in range(neighbours.offsets[row], neighbours.offsets[row + 1]):
            other = places.get(neighbours.members[at] >> 8, place)
            if other != place:
                pairs.add((min(place, other), max(place, other)))
    counts = [0] * len(entities)
    for one, other in pairs:
        counts[one] += 1
        counts[other] += 1
    return counts
