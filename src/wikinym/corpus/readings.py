# cython: language_level=3
# mypy: disable-error-code="attr-defined"
"""Chooses among the entities that an unlinked mention may stand for, or leaves the choice open."""

# Only the .pxd file can declare the array `items`.
# mypy: disable-error-code=attr-defined

import cython
from cython.cimports.wikinym.corpus.conventions import Conventions
from cython.cimports.wikinym.corpus.readings import MOST_READINGS, UNKNOWN, Reading
from cython.cimports.wikinym.corpus.surroundings import Surroundings
from cython.cimports.wikinym.kb.entities import LOC
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.tokens import Tokens

# Weights are log odds. A reading that is not this far behind the best keeps the mention open.
_MARGIN = cython.declare(cython.float, 1.5)
_DESCRIBED = cython.declare(cython.float, 3)
_DESCRIPTION_TOKENS = cython.declare(cython.int, 2)


class Readings:
    """Set `count` to 0 for each mention."""

    def __init__(self, conventions: Conventions, surroundings: Surroundings, title: Tokens) -> None:
        """`title` is scratch space."""
        self.tokens, self.conventions, self.surroundings = conventions.tokens, conventions, surroundings
        self.title, self.count = title, 0

    def add(self, entity: cython.int, origin: cython.int, weight: cython.float) -> cython.void:
        """An entity keeps the weightiest of the reasons given for it."""
        reading: cython.pointer[Reading] = self.items
        while reading < self.items + self.count and reading.mark.entity != entity:
            reading += 1
        if reading == self.items + self.count:
            if self.count == MOST_READINGS:
                return
            self.count += 1
        elif reading.weight >= weight:
            return
        reading.mark.entity, reading.mark.origin, reading.weight = entity, origin, weight

    def choose(self, first: cython.int, end: cython.int) -> cython.pointer[Reading]:
        """The best reading of these tokens. A close rival leaves its entity open, and its type too if that differs."""
        best: cython.pointer[Reading] = self.items
        reading: cython.pointer[Reading]
        for reading in self.items[: self.count]:
            entity: cython.int = reading.mark.entity
            last: cython.int = end
            reading.first = first
            reading.is_name = self.conventions.narrow(
                cython.address(reading.first), cython.address(last), entity
            ) and self.conventions.classify(cython.address(reading.mark), reading.first, last, entity)
            if self.count > 1:
                if reading.is_name:
                    reading.weight += self.surroundings.fit(self.tokens, reading.first, last, reading.mark.type)
                if entity >= 0 and self._is_described(first, end, entity):
                    reading.weight += _DESCRIBED
            if reading.weight > best.weight:
                best = reading
        for reading in self.items[: self.count]:
            if reading != best and reading.weight > best.weight - _MARGIN:
                best.mark.is_open = True
                if reading.is_name and reading.mark.type and reading.mark.type != best.mark.type:
                    best.mark.type = 0
        if best.mark.entity == UNKNOWN:
            best.mark.is_open = True
        elif best.is_name and best.mark.entity >= 0 and best.mark.type == LOC:
            # A place that stood for an event in a link need not do so again.
            best.mark.is_open |= self.conventions.entities.type[best.mark.entity] != LOC
        return best

    def _is_described(self, first: cython.int, end: cython.int, entity: cython.int) -> cython.bint:
        """Whether a further word of the entity's title stands near, as "film" may for "Heat (film)"."""
        self.title.load(self.conventions.entities.titles.get(entity))
        index: cython.int
        word: cython.int
        for word in range(self.title.count):
            token: cython.pointer[traits.Token] = self.title.items + word
            if token.end - token.start < 4 or self.title.is_starter(word):
                continue
            is_near: cython.bint = False
            for index in range(max(first - _DESCRIPTION_TOKENS, 0), min(end + _DESCRIPTION_TOKENS, self.tokens.count)):
                if self.tokens.items[index].folded == token.folded:
                    is_near = not first <= index < end
                    if not is_near:
                        break
            if is_near:
                return True
        return False
