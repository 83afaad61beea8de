# cython: language_level=3
"""Cuts a mention's candidates down to those that the caller allows, before any of them is described."""

import cython
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.wikinym.kb.names import LAST_OF_GROUP, Sense
from cython.cimports.wikinym.linking.ranking.candidates import (
    AS_SPELT,
    MOST_CANDIDATES,
    OTHER_ENDING,
    OTHER_SPELLING,
    CandidateEntity,
    CandidateFinder,
)
from cython.cimports.wikinym.linking.steering import Steering
from cython.cimports.wikinym.spotting.spotter import INFLECTED, Spot


def restrict_candidates(finder: CandidateFinder, steering: Steering) -> cython.int:
    """Call it after `find`. Returns how many are left, with the allowed senses that were too rare to be candidates."""
    is_known: cython.bint = False
    index: cython.int
    for index in range(finder.count):
        is_known |= finder.items[index].route <= OTHER_ENDING
    kept: cython.int = 0
    for index in range(finder.count):
        # A known name of several words does not turn into a part of itself because its own entity is ruled out.
        is_close: cython.bint = finder.items[index].route <= OTHER_ENDING or not is_known or finder.tokens.count == 1
        if is_close and steering.allows(finder.items[index].entity):
            finder.items[kept] = finder.items[index]
            kept += 1
    finder.count = kept
    finder.spotter.match(0, finder.tokens.count)
    if finder.spotter.count:
        spot: Spot = finder.spotter.spots[0]
        name: cython.int = spot.group
        while True:
            route: cython.int = OTHER_ENDING if spot.match == INFLECTED else OTHER_SPELLING
            _add_senses(finder, steering, name, AS_SPELT if name == finder.name else route)
            if finder.names.names[name].spelling & LAST_OF_GROUP:
                break
            name += 1
    return finder.count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_senses(finder: CandidateFinder, steering: Steering, name: cython.int, route: cython.int) -> cython.void:
    number: uint32_t
    index: cython.int
    for number in range(finder.names.names[name].first_sense, finder.names.names[name + 1].first_sense):
        sense: Sense = finder.names.senses[number]
        if not sense.sources or finder.count == MOST_CANDIDATES - 1 or not steering.allows(sense.entity):
            continue
        for index in range(finder.count):
            if finder.items[index].entity == cython.cast(cython.int, sense.entity):
                break
        else:
            exact: uint32_t = sense.articles if route == AS_SPELT else 0
            finder.items[finder.count] = CandidateEntity(
                sense.entity, route, sense.count, sense.articles, exact, sense.sources
            )
            finder.count += 1
