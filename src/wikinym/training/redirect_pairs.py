# cython: language_level=3
"""Pairs of entities that may be one thing under two titles, with what speaks for and against that."""

import cython
import numpy as np
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.wikinym.kb.entities import PER, EntityTable
from cython.cimports.wikinym.kb.lookup import Groups
from cython.cimports.wikinym.kb.profiles import IN_QUALIFIER, entity_id
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.ranking.candidates import (
    MOST_CANDIDATES,
    RUN_TOGETHER,
    WITHOUT_MIDDLE,
    CandidateEntity,
    CandidateFinder,
)
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import copy_text

from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import Array


def title_senses(kb: KnowledgeBase, count: cython.int) -> Array:
    """For the first `count` entities, a row for each other entity that the title may name.

    A row has both entities, the candidate's route, its links by that name, and all links by that name.
    """
    entities: EntityTable = EntityTable(kb)
    finder: CandidateFinder = CandidateFinder(kb, WordIndex(kb), entities)
    memory: Buffer = Buffer()
    candidates = cython.declare(CandidateEntity[MOST_CANDIDATES])
    rows = []
    entity: cython.int
    index: cython.int
    for entity in range(count):
        title: str = entities.titles.get(entity)
        copy_text(title, memory, 0)
        finder.find(cython.cast(cython.pointer[uint32_t], memory.data), len(title), candidates)
        for index in range(min(finder.count, 6)):
            candidate: CandidateEntity = candidates[index]
            # Only people drop the middle of their names.
            is_close = candidate.route <= RUN_TOGETHER and (
                candidate.route != WITHOUT_MIDDLE or entities.type[entity] == PER
            )
            if is_close and candidate.entity != entity:
                rows.append((entity, candidate.entity, candidate.route, candidate.count, finder.links))
    return np.array(rows, np.int64).reshape(-1, 5)


def likeness(kb: KnowledgeBase, pairs: int64_t[:, ::1]) -> Array:
    """How the title and the surroundings of the first entity of each pair compare with those of the second."""
    titles: Groups = kb.groups("title_words")
    neighbours: Groups = kb.groups("neighbours")
    found = np.zeros((pairs.shape[0], 8), np.float32)
    rows: cython.float[:, ::1] = found
    index: cython.Py_ssize_t
    side: cython.int
    place: int64_t
    for index in range(pairs.shape[0]):
        for side in range(2):
            one: int64_t = pairs[index, side]
            other: int64_t = pairs[index, 1 - side]
            # The words that only this title has, and those of them in a qualifier.
            for place in range(titles.offsets[one], titles.offsets[one + 1]):
                word: uint32_t = titles.members[place] >> 8
                if not _has(titles, other, word):
                    rows[index, 3 * side] += 1
                    rows[index, 3 * side + 1] += titles.members[place] & IN_QUALIFIER != 0
            # Editors do not link one thing twice in a row.
            rows[index, 3 * side + 2] = _has(neighbours, one, entity_id(other))
        rows[index, 6] = titles.offsets[pairs[index, 0] + 1] - titles.offsets[pairs[index, 0]] - rows[index, 0]
        rows[index, 7] = _overlap(neighbours, pairs[index, 0], pairs[index, 1])
    return found


@cython.cfunc
@cython.exceptval(check=False)
def _has(profiles: Groups, entity: int64_t, id: uint32_t) -> cython.bint:
    place: int64_t
    for place in range(profiles.offsets[entity], profiles.offsets[entity + 1]):
        if profiles.members[place] >> 8 == id:
            return True
    return False


@cython.cfunc
@cython.exceptval(check=False)
def _overlap(profiles: Groups, one: int64_t, other: int64_t) -> cython.float:
    """The share of the smaller profile that the other has too."""
    if profiles.offsets[one + 1] - profiles.offsets[one] > profiles.offsets[other + 1] - profiles.offsets[other]:
        one, other = other, one
    shared: cython.float = 0
    total: cython.float = 1
    place: int64_t
    for place in range(profiles.offsets[one], profiles.offsets[one + 1]):
        if profiles.members[place]:
            total += 1
            shared += _has(profiles, other, profiles.members[place] >> 8)
    return shared / total
