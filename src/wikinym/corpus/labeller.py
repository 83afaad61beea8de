# cython: language_level=3
"""Finds the names of one article: its links, what its editors left unlinked, and what stays in doubt."""

from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.libc.stdint import int32_t, uint32_t
from cython.cimports.wikinym.corpus import labeller as records
from cython.cimports.wikinym.corpus import marks as kinds
from cython.cimports.wikinym.corpus.conventions import Conventions
from cython.cimports.wikinym.corpus.doubts import Doubts
from cython.cimports.wikinym.corpus.marks import LABELLED, OUTSIDE, Mark, set_state
from cython.cimports.wikinym.kb.entities import MISC, PER, EntityTable
from cython.cimports.wikinym.kb.names import ANCHOR, DISAMBIGUATION, Sense
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.spotting.short_forms import INITIALS, NO_FORM, ShortForm, ShortForms
from cython.cimports.wikinym.spotting.spotter import Spot
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.key_table import KeyTable
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.corpus.articles import Article, Numbers
from wikinym.corpus.settings import DEFAULT_MIN_CONFIDENCE
from wikinym.kb.store import KnowledgeBase
from wikinym.spotting.spotter import open_spotter

ORIGINS = ("link", "own_name", "repeat", "partial_name", "acronym", "only_sense")
LABELLED_STATE = int(LABELLED)

MOST_SENSES = cython.declare(uint32_t, 48)
CASED = cython.declare(uint32_t, traits.HAS_UPPER | traits.HAS_LOWER)


class SilverMention(NamedTuple):
    """Offsets are characters. `entity` is a row or -1, `type` is as in `entity_type`, `origin` is one of ORIGINS."""

    start: int
    end: int
    entity: int
    type: int
    origin: str
    # False where the words around it suggest that it is only a part of a longer name.
    sure: bool


class Labeller:
    """Holds the labels of one article at a time. `kb` must be whole, not withheld."""

    def __init__(
        self,
        kb: KnowledgeBase,
        min_confidence: float = DEFAULT_MIN_CONFIDENCE,
        *,
        links_only: bool = False,
        fine_types: bool = False,
    ) -> None:
        """`links_only` is the recipe of Hahm et al.: links as they are, their repeats and the article's title.

        With `fine_types`, an entity that has only a fine type, such as a disease, is labelled too, as MISC.
        """
        self.tokens = Tokens(kb.language)
        self.words = WordIndex(kb)
        self.spotter = open_spotter(kb, self.tokens)
        self.names, self.entities = self.spotter.names, EntityTable(kb)
        self.conventions = Conventions(self.tokens, self.names, self.words, self.entities, kb.language)
        self.doubts = Doubts(self.spotter, self.conventions)
        self.forms, self.known = ShortForms(self.tokens), KeyTable()
        self.mark_memory, self.sentence_memory = Buffer(), Buffer()
        self.least_confidence = round(255 * min_confidence)
        self.links_only, self.fine_types = links_only, fine_types

    def label(self, article: Article) -> cython.int:
        self.tokens.load(article.text)
        self.conventions.text, self.own_entity = article.text, article.entity
        # As with tokens, there is a blank before the first and after the last.
        memory: cython.p_void = self.mark_memory.zeroed((self.tokens.count + 2) * cython.sizeof(Mark))
        self.marks = cython.cast(cython.pointer[Mark], memory) + 1
        self.known.clear(2 * len(article.link_entities) + len(article.other_entities) + 1)
        self.spotter.scan(self.fine_types, self.links_only)
        if self.links_only:
            self._copy_links(article)
        else:
            self.words.look_up(self.tokens)
            self._mark_links(article)
            self._recover(False)
            self._collect_forms()
            self._recover(True)
            self.doubts.mark(self.marks)
        return self._split_sentences(article)

    def mentions(self) -> list[SilverMention]:
        """Every mention of a name, in complete sentences or not."""
        found = []
        index: cython.int
        for index in range(self.tokens.count):
            mark: Mark = self.marks[index]
            if mark.end:
                start, end = self.tokens.items[index].start, self.tokens.items[mark.end - 1].end
                sure = mark.state == LABELLED
                found.append(SilverMention(start, end, mark.entity, mark.type, ORIGINS[mark.origin], sure))
        return found

    def labels(self) -> Numbers:
        """For training on every sentence: the start, end, state and sure type of each mention and doubtful token."""
        table = np.empty((self.tokens.count, 4), np.int32)
        rows: cython.int[:, ::1] = table
        count: cython.int = 0
        index: cython.int = 0
        while index < self.tokens.count:
            mark: Mark = self.marks[index]
            end: cython.int = mark.end or index + 1
            if mark.state != OUTSIDE:
                rows[count, 0], rows[count, 1] = self.tokens.items[index].start, self.tokens.items[end - 1].end
                is_typed: cython.bint = mark.state == LABELLED and mark.confidence >= self.least_confidence
                rows[count, 2], rows[count, 3] = mark.state, mark.type if is_typed else 0
                count += 1
            index = end
        return table[:count]

    def sentences(self) -> list[tuple[int, int, bool]]:
        """The start and end of each sentence, and whether it is complete: prose with every likely name typed."""
        items: cython.pointer[traits.Token] = self.tokens.items
        return [
            (items[sentence.first].start, items[sentence.end - 1].end, not sentence.flaws)
            for sentence in self.sentence_items[: self.sentence_count]
        ]

    def _mark_links(self, article: Article) -> cython.int:
        """`known` gets each entity, as 1, and each anchor, as its first token plus one."""
        starts = cython.declare(cython.const[cython.int][::1], article.link_starts)
        ends = cython.declare(cython.const[cython.int][::1], article.link_ends)
        entities = cython.declare(cython.const[cython.int][::1], article.link_entities)
        others = cython.declare(cython.const[cython.int][::1], article.other_entities)
        mark = cython.declare(Mark)
        link: cython.Py_ssize_t
        self.known.at(mix(1, self.own_entity))[0] = 1
        for link in range(others.shape[0]):
            self.known.at(mix(1, others[link]))[0] = 1
        for link in range(starts.shape[0]):
            self.known.at(mix(1, entities[link]))[0] = 1
            first: cython.int = self.tokens.first_ending_after(starts[link])
            end: cython.int = min(self.tokens.first_ending_after(ends[link] - 1) + 1, self.tokens.count)
            if self._has_only_fine_type(entities[link]):
                mark.end, mark.entity, mark.type, mark.confidence = end, entities[link], MISC, 255
            elif not (
                self.conventions.narrow(cython.address(first), cython.address(end), entities[link])
                and self.conventions.classify(cython.address(mark), first, end, entities[link])
            ):
                continue
            if first < end and self._is_free(first, end):
                self._claim(first, mark, kinds.LINK)
                anchor: cython.pointer[int32_t] = self.known.at(self.tokens.folded_key(first, end))
                anchor[0] = anchor[0] or first + 1
        return 0

    def _has_only_fine_type(self, entity: cython.int) -> cython.bint:
        return self.fine_types and entity >= 0 and self.entities.fine_type[entity] and not self.entities.type[entity]

    def _recover_fine_type(self, spot: cython.pointer[cython.const[Spot]]) -> cython.bint:
        """Case says nothing about such words, so only the usual name of the subject or of a link's target counts."""
        mark = cython.declare(Mark)
        mark.entity, mark.state = self.conventions.main_sense(spot.name).entity, LABELLED
        if not self._has_only_fine_type(mark.entity) or not self.known.get(mix(1, mark.entity)):
            return False
        mark.end, mark.type, mark.confidence = spot.end, MISC, 255
        self._claim(spot.first, mark, kinds.OWN_NAME if mark.entity == self.own_entity else kinds.REPEAT)
        return True

    def _copy_links(self, article: Article) -> cython.int:
        mark = cython.declare(Mark)
        mark.confidence, mark.state = 255, LABELLED
        entity: cython.int
        for start, stop, entity in zip(article.link_starts, article.link_ends, article.link_entities, strict=True):
            first: cython.int = self.tokens.first_ending_after(start)
            mark.end = min(self.tokens.first_ending_after(stop - 1) + 1, self.tokens.count)
            if entity >= 0 and first < mark.end and self.entities.type[entity] and self._is_free(first, mark.end):
                mark.entity, mark.type = entity, self.entities.type[entity]
                self._claim(first, mark, kinds.LINK)
                self.known.at(self.tokens.folded_key(first, mark.end))[0] = first + 1
        title: str = article.title.partition(" (")[0]
        number: cython.int
        for number in range(self.spotter.count):
            spot: Spot = self.spotter.spots[number]
            if not self._is_free(spot.first, spot.end):
                continue
            if anchor := self.known.get(self.tokens.folded_key(spot.first, spot.end)):
                mark.entity, origin = self.marks[anchor - 1].entity, kinds.REPEAT
            elif self.own_entity >= 0 and self.conventions.spelling(spot.first, spot.end) == title:
                mark.entity, origin = self.own_entity, kinds.OWN_NAME
            else:
                continue
            mark.end, mark.type = spot.end, self.entities.type[mark.entity]
            if mark.type:
                self._claim(spot.first, mark, origin)
        return 0

    def _recover(self, has_forms: cython.bint) -> cython.int:
        """Claim the longest spot at each token. Single words wait for the second pass, since they may be surnames."""
        number: cython.int = 0
        index: cython.int
        for index in range(self.tokens.count):
            first_spot: cython.int = number
            while number < self.spotter.count and self.spotter.spots[number].first == index:
                number += 1
            if self.marks[index].state != OUTSIDE:
                continue
            longest: cython.int
            for longest in range(number - 1, first_spot - 1, -1):
                spot: cython.pointer[Spot] = self.spotter.spots + longest
                if not self._is_free(spot.first, spot.end):
                    continue
                if self.fine_types and self._recover_fine_type(spot):
                    break
                if not self.conventions.looks_like_name(spot):
                    continue
                if has_forms and self._recover_short_form(index, spot.end):
                    break
                if not has_forms and self._recover_known(spot):
                    break
                if has_forms and self._recover_short_form(index, spot.end - 1):
                    break
                if has_forms == (spot.end - spot.first == 1) and self._recover_only_sense(spot):
                    break
            else:
                if has_forms:
                    self._recover_short_form(index, index)
        return 0

    def _recover_known(self, spot: cython.pointer[cython.const[Spot]]) -> cython.bint:
        """The spot repeats an anchor, or is another name of the article's subject or of something that it links."""
        anchor: cython.int = self.known.get(self.tokens.folded_key(spot.first, spot.end))
        if anchor:
            mark: Mark = self.marks[anchor - 1]
            mark.end = spot.end
            self._claim(spot.first, mark, kinds.REPEAT)
            return True
        best: cython.int = -1
        first: uint32_t = self.names.names[spot.name].first_sense
        row: uint32_t
        for row in range(first, min(self.names.names[spot.name + 1].first_sense, first + MOST_SENSES)):
            sense: Sense = self.names.senses[row]
            if sense.sources & ~(ANCHOR | DISAMBIGUATION) or 10 * sense.count >= self.names.names[spot.name].links:
                if cython.cast(cython.int, sense.entity) == self.own_entity:
                    return self._claim_name(spot, self.own_entity, kinds.OWN_NAME, True)
                if best < 0 and self.known.get(mix(1, sense.entity)):
                    best = sense.entity
        return best >= 0 and self._claim_name(spot, best, kinds.REPEAT, True)

    def _recover_only_sense(self, spot: cython.pointer[cython.const[Spot]]) -> cython.bint:
        sense: cython.pointer[cython.const[Sense]] = self.conventions.main_sense(spot.name)
        links: uint32_t = self.names.names[spot.name].links
        probability: cython.float = self.names.link_probability(spot.name)
        is_word: cython.bint = spot.end - spot.first == 1
        is_usual: cython.bint
        if is_word and self.conventions.is_derived(spot.first):
            is_usual = links >= 3
        elif self.conventions.type_share(spot.name) < 0.8:
            return False
        elif not self.tokens.flags_of(spot.first, spot.end) & CASED or self.conventions.capitalises_nouns:
            is_usual = probability >= 0.15 or (links >= 20 and probability >= 0.04)
        elif is_word:
            is_usual = links >= 3 and probability >= 0.03 and self.conventions.capital_share(spot.first) > 0.8
            is_usual &= self.entities.type[sense.entity] != PER or probability >= 0.2
        else:
            is_usual = probability >= 0.05
        # "French" is MISC, whether it is the country's or the language.
        return is_usual and self._claim_name(spot, sense.entity, kinds.ONLY_SENSE, 10 * sense.count >= 7 * links)

    def _recover_short_form(self, first: cython.int, longer_than: cython.int) -> cython.bint:
        """Claim a surname, given name or acronym that starts at `first` and ends after the token `longer_than`."""
        token: cython.pointer[traits.Token] = self.tokens.items + first
        if not token.flags & traits.CAPITALISED and not self.tokens.items[first + 1].flags & traits.CAPITALISED:
            return False
        if self.tokens.is_starter(first) or token.flags & traits.PUNCTUATION:
            return False
        end: cython.int
        for end in range(min(first + 3, self.tokens.count), longer_than, -1):
            if not self.tokens.items[end - 1].flags & traits.CAPITALISED or not self._is_free(first, end):
                continue
            form: ShortForm = self.forms.find(first, end)
            if form.form == NO_FORM:
                continue
            beside: uint32_t = (token - 1).flags | (token + 1).flags
            if end == first + 1 and (
                token.end - token.start < 3 - (form.form == INITIALS)
                or (self.conventions.is_plain(first) and beside & (traits.DIGIT | traits.CAPITALISED))
                or (token.flags & traits.FIRST_WORD and self.conventions.capital_share(first) < 0.05)
            ):
                continue
            mark: Mark = self.marks[form.owner]
            mark.end = end
            self._claim(first, mark, kinds.ACRONYM if form.form == INITIALS else kinds.PARTIAL_NAME)
            return True
        return False

    def _collect_forms(self) -> cython.int:
        """The article's subject comes first, so that a surname is theirs rather than a relative's."""
        count: cython.int = 0
        index: cython.int
        for index in range(self.tokens.count):
            count += self.marks[index].end - index > 1
        self.forms.clear(count)
        own: cython.int
        for own in range(1, -1, -1):
            for index in range(self.tokens.count):
                mark: cython.pointer[Mark] = self.marks + index
                if mark.end and (mark.entity == self.own_entity) == own:
                    self.forms.add(index, mark.end, index, mark.type == PER, False)
        return 0

    def _claim_name(
        self, spot: cython.pointer[cython.const[Spot]], entity: cython.int, origin: cython.int, is_linked: cython.bint
    ) -> cython.bint:
        mark = cython.declare(Mark)
        first: cython.int = spot.first
        end: cython.int = spot.end
        if not self.conventions.narrow(cython.address(first), cython.address(end), entity):
            return False
        if not self.conventions.classify(cython.address(mark), first, end, entity):
            return False
        mark.entity = entity if is_linked else -1
        self._claim(first, mark, origin)
        return True

    def _claim(self, first: cython.int, mark: Mark, origin: cython.int) -> cython.void:
        mark.origin = origin
        self.marks[first] = mark
        set_state(self.marks, first, mark.end, LABELLED)

    def _is_free(self, first: cython.int, end: cython.int) -> cython.bint:
        index: cython.int
        for index in range(first, end):
            if self.marks[index].state != OUTSIDE or (
                index > first and self.tokens.items[index].flags & traits.LINE_START
            ):
                return False
        return True

    def _split_sentences(self, article: Article) -> cython.int:
        headings = cython.declare(cython.const[cython.int][::1], article.heading_starts)
        gaps = cython.declare(cython.const[cython.int][::1], article.gaps)
        items: cython.pointer[traits.Token] = self.tokens.items
        memory: cython.p_void = self.sentence_memory.reserve(self.tokens.count * cython.sizeof(records.Sentence))
        self.sentence_items, self.sentence_count = cython.cast(cython.pointer[records.Sentence], memory), 0
        heading: cython.Py_ssize_t = 0
        gap: cython.Py_ssize_t = 0
        index: cython.int = 0
        while index < self.tokens.count:
            sentence: cython.pointer[records.Sentence] = self.sentence_items + self.sentence_count
            self.sentence_count += 1
            sentence.first, sentence.flaws = index, 0
            while True:
                mark: cython.pointer[Mark] = self.marks + index
                if mark.state > LABELLED or (mark.end and (not mark.type or mark.confidence < self.least_confidence)):
                    sentence.flaws |= records.UNACCOUNTED
                index = mark.end or index + 1
                if items[index].flags & (traits.SENTENCE_START | traits.LINE_START):
                    break
            sentence.end = index
            while heading < headings.shape[0] and headings[heading] <= items[sentence.first].start:
                sentence.flaws |= records.HEADING
                heading += 1
            while gap < gaps.shape[0] and gaps[gap] < items[index].start:
                sentence.flaws |= records.LOST_WORDS
                gap += 1
        return 0
