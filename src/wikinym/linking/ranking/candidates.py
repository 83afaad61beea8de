# cython: language_level=3
"""The entities that a mention may stand for, judged by its spelling alone."""

from typing import Any

import cython
from cython.cimports.libc.stdint import int64_t, uint32_t, uint64_t
from cython.cimports.wikinym.kb import profiles
from cython.cimports.wikinym.kb.entities import PER, EntityTable
from cython.cimports.wikinym.kb.names import LAST_OF_GROUP, Sense
from cython.cimports.wikinym.kb.profiles import MOST_TITLES_FOR_KEY
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.ranking import candidates as records
from cython.cimports.wikinym.spotting.spotter import EXACT, INFLECTED, Spot
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix, prefetch
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.kb.models import open_model
from wikinym.kb.store import KnowledgeBase
from wikinym.spotting.spotter import open_spotter

# A name with this many links has shown all the senses that matter.
_WELL_KNOWN_LINKS = cython.declare(cython.uint, 12)
_WELL_KNOWN_LINKS_IF_LONG = cython.declare(cython.uint, 4)
# A sense with a smaller share of its name's links than one in this many hardly ever wins.
_RAREST_SENSE = cython.declare(cython.uint, 100)
_MOST_UNEVEN_SPLIT = cython.declare(cython.uint, 4)
_MOST_SENSES = cython.declare(cython.int, 10)
_MOST_INNER_TOKENS = cython.declare(cython.int, 6)
_LONGEST_ENDING = cython.declare(cython.int, 5)
_SHORTEST_STEM = cython.declare(cython.int, 4)


def canonical_entities(kb: KnowledgeBase) -> Any:
    """For each entity the one that it most likely redirects to, or itself. Empty if the wiki has all its redirects."""
    model = open_model(kb, "redirects")
    return model.array("targets", "i", kb.entity_count) if model else memoryview(b"").cast("i")


class CandidateFinder:
    """It tokenises each mention afresh, since a caller's span may cut through a token of the text."""

    def __init__(self, kb: KnowledgeBase, words: WordIndex, entities: EntityTable) -> None:
        self.tokens = Tokens(kb.language)
        self.spotter = open_spotter(kb, self.tokens)
        self.names, self.words, self.entities = self.spotter.names, words, entities
        self.titles = profiles.TitleIndex(kb.array("title_slots"))
        self.title_words = kb.groups("title_words")
        self.canonical = canonical_entities(kb)
        # Its ranker must get the candidates that it was trained on.
        self.is_format_1 = kb.manifest.wikinym_format == 1
        self.word_ids: list[int]  # a C array

    def find(
        self,
        text: cython.pointer[cython.const[uint32_t]],
        length: cython.int,
        items: cython.pointer[records.CandidateEntity],
    ) -> cython.int:
        """Put the mention's candidates into `items`, which has room for MOST_CANDIDATES."""
        self.items, self.count, self.name, self.links, self.word_count = items, 0, -1, 0, 0
        self.tokens.split(text, length)
        first: cython.int = 0
        end: cython.int = self.tokens.count
        while first < end and self.tokens.items[first].flags & traits.PUNCTUATION:
            first += 1
        index: cython.int
        for index in range(first, end):
            if self.word_count == records.MOST_MENTION_WORDS:
                break
            if not self.tokens.items[index].flags & traits.PUNCTUATION and not self.tokens.is_starter(index):
                self.word_ids[self.word_count] = profiles.word_id(self.tokens.items[index].folded)
                self.word_count += 1
        # A name may start with a mark of its own, as a file's suffix or a bracket.
        if first and not self.tokens.items[0].flags & traits.DASH:
            self._add_names(0, end, records.AS_SPELT)
        if not self.count:
            self._add_names(first, end, records.AS_SPELT)
        while self.count == 0 and first < end and self.tokens.items[end - 1].flags & traits.PUNCTUATION:
            end -= 1
            self._add_names(first, end, records.AS_SPELT)
        for index in range(self.count):
            self.links += self.items[index].count
        is_long: cython.bint = self.word_count > 1 and not self.is_format_1
        if first < end and self.links < (_WELL_KNOWN_LINKS_IF_LONG if is_long else _WELL_KNOWN_LINKS):
            if self.links < 2:
                self._add_shorter_names(first, end)
            self._add_titles(first, end)
            if not (self.is_format_1 or self.links):
                self._add_last_resorts(text, first, end)
        if self.canonical.shape[0]:
            self._join_redirects()
        return 0

    def _join_redirects(self) -> cython.void:
        """Where a name's links are split between an entity and what seems to be a redirect to it, they are one sense.

        Where nearly all go to the second, it stays: a wrong guess would then cost the name its only sense.
        """
        index: cython.int
        other: cython.int
        for index in range(self.count - 1, -1, -1):
            redirect: records.CandidateEntity = self.items[index]
            entity: cython.int = self.canonical[redirect.entity]
            for other in range(self.count if entity != redirect.entity else 0):
                target: cython.pointer[records.CandidateEntity] = self.items + other
                is_split: cython.bint = _MOST_UNEVEN_SPLIT * (target.count + 1) > redirect.count
                if target.entity == entity and (is_split or self._is_plainly(entity)):
                    target.count, target.articles = target.count + redirect.count, target.articles + redirect.articles
                    target.exact_articles += redirect.exact_articles
                    target.route, target.sources = min(target.route, redirect.route), target.sources | redirect.sources
                    self.count -= 1
                    self.items[index] = self.items[self.count]
                    break
            else:
                if entity != redirect.entity and self._is_plainly(entity):
                    self.items[index].entity = entity

    def _is_plainly(self, entity: cython.int) -> cython.bint:
        """Whether to join a redirect to it in any case: its title has just the mention's words, or it is a person,
        whom a text gives in several forms that must all agree."""
        words: int64_t = self.title_words.offsets[entity + 1] - self.title_words.offsets[entity]
        return self.entities.type[entity] == PER or self._words_in_title(entity) == self.word_count == words

    def add_qualified(self, key: uint64_t) -> cython.int:
        """After `find`: add the main sense of a longer name, such as "Paris, Texas", and return it or -1."""
        name: cython.int = self.names.group(key)
        if name < 0 or self.names.names[name].first_sense == self.names.names[name + 1].first_sense:
            return -1
        sense: Sense = self.names.senses[self.names.names[name].first_sense]
        if not sense.sources:
            return -1
        # The longer name may be a redirect to a sense that the mention has anyway.
        entity: cython.int = self.canonical[sense.entity] if self.canonical.shape[0] else sense.entity
        index: cython.int
        for index in range(self.count):
            if self.items[index].entity == sense.entity:
                entity = sense.entity
        return entity if self._candidate(entity, records.WITH_NEXT_NAME) else -1

    def add_namesakes(self, type: cython.int) -> cython.void:
        """After `find`: if no sense of a single word has this type, add well-known entities whose titles have both."""
        if self.tokens.count != 1 or self.links < _WELL_KNOWN_LINKS:
            return
        of_type: uint32_t = 0
        index: cython.int
        for index in range(self.count):
            of_type += self.items[index].count if self.entities.type[self.items[index].entity] == type else 0
        if 3 * of_type > self.links:
            return
        found = cython.declare(cython.int[MOST_TITLES_FOR_KEY])
        wanted: cython.int = self.count + 2
        for index in range(self.titles.find(profiles.WORD_OF_TITLE, self.tokens.items[0].folded, found)):
            if self.count < wanted and self.entities.type[found[index]] == type:
                self._candidate(found[index], records.IN_TITLE)

    def closest_name(self, text: cython.pointer[cython.const[uint32_t]], length: cython.int) -> cython.int:
        """The row of the name that best fits the whole mention, or -1."""
        self.tokens.split(text, length)
        self.spotter.match(0, self.tokens.count)
        return self.spotter.spots[0].name if self.spotter.count else -1

    def _add_names(self, first: cython.int, end: cython.int, route: cython.int) -> cython.int:
        self.spotter.match(first, end)
        index: cython.int
        for index in range(min(self.spotter.count, 4)):
            spot: Spot = self.spotter.spots[index]
            if route != records.AS_SPELT:
                self._add_group(spot.group, -1, route, 3)
            elif spot.match == INFLECTED:
                self._add_group(spot.group, -1, records.OTHER_ENDING, 5)
            else:
                self.name = spot.name if spot.match == EXACT else -1
                self._add_group(spot.group, self.name, records.OTHER_SPELLING, _MOST_SENSES)
        return 0

    def _add_group(self, group: cython.int, exact_name: cython.int, route: cython.int, most: cython.int) -> cython.void:
        name: cython.int = group
        index: uint32_t
        while True:
            taken: cython.int = 0
            for index in range(self.names.names[name].first_sense, self.names.names[name + 1].first_sense):
                sense: Sense = self.names.senses[index]
                if not sense.sources:
                    continue
                if taken == most or ((sense.count + 1) * _RAREST_SENSE < self.names.names[group].links and self.count):
                    break
                taken += 1
                candidate = self._candidate(sense.entity, records.AS_SPELT if name == exact_name else route)
                if candidate != cython.NULL:
                    candidate.count += sense.count
                    candidate.articles += sense.articles
                    candidate.exact_articles += sense.articles if name == exact_name else 0
                    candidate.sources |= sense.sources
            if self.names.names[name].spelling & LAST_OF_GROUP:
                return
            name += 1

    def _add_shorter_names(self, first: cython.int, end: cython.int) -> cython.int:
        """For a name with a middle initial, an article or a title before it, or a legal form or "'s" after it."""
        items: cython.pointer[traits.Token] = self.tokens.items
        if end - first > 2:
            group: cython.int = self.names.group(mix(mix(0, items[first].folded), items[end - 1].folded))
            if group >= 0:
                self._add_group(group, -1, records.WITHOUT_MIDDLE, 3)
        if end - first > 1:
            self._add_names(first + 1 + (items[first + 1].flags & traits.PUNCTUATION != 0), end, records.WITHOUT_START)
            self._add_names(first, end - 1 - (items[end - 2].flags & traits.PUNCTUATION != 0), records.WITHOUT_END)
        return 0

    def _add_last_resorts(
        self, text: cython.pointer[cython.const[uint32_t]], first: cython.int, end: cython.int
    ) -> cython.int:
        """The name before a bracket or comma, else the longest name inside, else the start of a common word."""
        items: cython.pointer[traits.Token] = self.tokens.items
        index: cython.int
        size: cython.int
        for index in range(first + 1, end - 1):
            if items[index].flags & traits.OPENER or text[items[index].start] == traits.COMMA:
                self._add_names(first, index, records.BEFORE_QUALIFIER)
                break
        # A single word of a long name says too little.
        for size in range(min(end - first - 2, _MOST_INNER_TOKENS), 1, -1):
            for index in range(end - size, first - 1, -1):
                if self.count:
                    return 0
                if items[index].flags & items[index + size - 1].flags & traits.LETTER:
                    self._add_names(index, index + size, records.INNER_NAME)
        if end - first > 1 or items[first].flags & traits.HAS_UPPER:
            return 0
        start: cython.int = items[first].start
        length: cython.int = items[first].end - start
        for size in range(length - 1, max(length - _LONGEST_ENDING, _SHORTEST_STEM) - 1, -1):
            if self.count:
                break
            self.tokens.split(text + start, size)
            self._add_names(0, self.tokens.count, records.STEM)
        return 0

    def _add_titles(self, first: cython.int, end: cython.int) -> cython.void:
        found = cython.declare(cython.int[MOST_TITLES_FOR_KEY])
        together: uint64_t = profiles.run_together(self.tokens, first, end)
        rarest: cython.int = self._rarest_word(first, end)
        if rarest >= 0:
            self.titles.prefetch_word(profiles.WORD_OF_TITLE, self.tokens.items[rarest].folded)
        index: cython.int
        for index in range(min(3, self.titles.find(profiles.TITLE_RUN_TOGETHER, together, found))):
            self._candidate(found[index], records.RUN_TOGETHER)
        if end - first == 1 and self.tokens.items[first].flags & traits.ALL_CAPITALS:
            for index in range(min(4, self.titles.find(profiles.INITIALS_OF_TITLE, together, found))):
                self._candidate(found[index], records.AS_INITIALS)

        # Titles that hold all the mention's words, looked for among those with its rarest word.
        if rarest < 0:
            return
        wanted: cython.int = self.count + (2 if self.links > 2 else 6)
        titles: cython.int = self.titles.find(profiles.WORD_OF_TITLE, self.tokens.items[rarest].folded, found)
        for index in range(titles):
            prefetch(cython.address(self.title_words.members[0]) + self.title_words.offsets[found[index]])
        for index in range(titles):
            if self.count < wanted and self._words_in_title(found[index]) >= self.word_count - (self.word_count > 2):
                self._candidate(found[index], records.IN_TITLE)

    def _rarest_word(self, first: cython.int, end: cython.int) -> cython.int:
        rarest: cython.int = -1
        fewest: uint32_t = 0xFFFFFFFF
        index: cython.int
        for index in range(first, end):
            if self.tokens.items[index].flags & traits.LETTER and not self.tokens.is_starter(index):
                word: cython.int = self.words.find(self.tokens.items[index].folded)
                documents: uint32_t = self.words.words[word].documents if word >= 0 else 0
                if documents < fewest:
                    rarest, fewest = index, documents
        return rarest

    def _candidate(self, entity: cython.int, route: cython.int) -> cython.pointer[records.CandidateEntity]:
        """The entity's place in the list, made if need be. NULL if there is no room, or the entity is withheld."""
        index: cython.int
        for index in range(self.count):
            if self.items[index].entity == entity:
                self.items[index].route = min(route, self.items[index].route)
                return self.items + index
        # The last place is kept for what the document suggests.
        if self.count == records.MOST_CANDIDATES - 1:
            return cython.NULL
        if route > records.WITHOUT_MIDDLE and self.entities.links[entity] == 0 and self.entities.article[entity] < 0:
            return cython.NULL
        self.items[self.count] = records.CandidateEntity(entity, route, 0, 0, 0, 0)
        prefetch(cython.address(self.entities.links[entity]))
        if self.canonical.shape[0]:
            prefetch(cython.address(self.canonical[entity]))
        prefetch(cython.address(self.title_words.offsets[entity]))
        self.count += 1
        return self.items + self.count - 1

    def _words_in_title(self, entity: cython.int) -> cython.int:
        shared: cython.int = 0
        word: cython.int
        place: int64_t
        for word in range(self.word_count):
            for place in range(self.title_words.offsets[entity], self.title_words.offsets[entity + 1]):
                if self.title_words.members[place] >> 8 == self.word_ids[word]:
                    shared += 1
                    break
        return shared
