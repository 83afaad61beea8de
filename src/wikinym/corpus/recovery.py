# cython: language_level=3
"""Recovers the mentions that the editors of an article left unlinked."""

import cython
from cython.cimports.libc.math import log10f, logf
from cython.cimports.libc.stdint import int32_t, uint32_t, uint64_t
from cython.cimports.wikinym.corpus import marks as kinds
from cython.cimports.wikinym.corpus.conventions import Conventions
from cython.cimports.wikinym.corpus.marks import OUTSIDE, Mark, claim, is_free
from cython.cimports.wikinym.corpus.readings import UNKNOWN, Reading, Readings
from cython.cimports.wikinym.corpus.surroundings import Surroundings
from cython.cimports.wikinym.kb.entities import LOC, MISC, ORG, PER
from cython.cimports.wikinym.kb.names import ANCHOR, DISAMBIGUATION, REDIRECT, TITLE, Sense
from cython.cimports.wikinym.spotting.short_forms import FIRST_PART, INITIALS, LAST_PART, NO_FORM, ShortForm, ShortForms
from cython.cimports.wikinym.spotting.spotter import Spot, Spotter
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.key_table import KeyTable
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.corpus.articles import Article

_MOST_SENSES = cython.declare(uint32_t, 48)
_MOST_RIVAL_SENSES = cython.declare(uint32_t, 3)
_CASED = cython.declare(uint32_t, traits.HAS_UPPER | traits.HAS_LOWER)

# What each reason for a reading weighs, in log odds. Editors link the exceptions and leave the subject unlinked, so a
# link that is spelt like the subject says little about the mentions that have none.
_TITLE = cython.declare(cython.float, 8)
# A work often has the name of its hero or its setting.
_TITLE_OF_WORK = cython.declare(cython.float, 6.5)
_SUBJECTS_SURNAME = cython.declare(cython.float, 6.5)
_SUBJECTS_NAME = cython.declare(cython.float, 5.5)
_ANCHOR_AND_NAME = cython.declare(cython.float, 3.5)
_LINKED_NAME = cython.declare(cython.float, 2.5)
_EARLIER_FULL_NAME = cython.declare(cython.float, 2.5)
_ANCHOR_ONLY = cython.declare(cython.float, 2)
_MOST_FOR_USUAL_SENSE = cython.declare(cython.float, 1.8)
_LATER_FULL_NAME = cython.declare(cython.float, 0.5)
# Added to those.
_SAME_PARAGRAPH = cython.declare(cython.float, 1)
_GIVEN_NAME = cython.declare(cython.float, -1.5)
_IN_PASSING = cython.declare(cython.float, -2.5)
_ALL_LINKS = cython.declare(cython.float, 1.5)


class Recovery:
    def __init__(
        self, spotter: Spotter, conventions: Conventions, surroundings: Surroundings, title: Tokens, fine_types: bool
    ) -> None:
        """`title` is scratch space."""
        self.spotter, self.tokens, self.names, self.title = spotter, spotter.tokens, spotter.names, title
        self.conventions, self.entities, self.fine_types = conventions, conventions.entities, fine_types
        self.readings = Readings(conventions, surroundings, title)
        self.first_forms = ShortForms(self.tokens, spotter.name_forms)
        self.latest_forms = ShortForms(self.tokens, spotter.name_forms)
        self.linked, self.anchors, self.targets, self.namesakes = KeyTable(), KeyTable(), KeyTable(), KeyTable()

    def run(self, marks: cython.pointer[Mark], article: Article) -> cython.int:
        """`marks` has the links. Single words wait for the second pass, since they may be parts of longer names."""
        self.marks, self.subject = marks, article.entity
        name: str = self.conventions.name_rules.without_qualifier(article.title)
        if self.subject >= 0 and self.entities.type[self.subject] == LOC:
            name = name.partition(", ")[0]
        self.title.load(name)
        self.subject_name = self.names.group(self.title.folded_key(0, self.title.count)) if self.subject >= 0 else -1
        self._note_links(article)
        self._recover(False)
        self._collect_forms()
        return self._recover(True)

    def _note_links(self, article: Article) -> cython.int:
        links = cython.declare(cython.const[cython.int][::1], article.link_entities)
        starts = cython.declare(cython.const[cython.int][::1], article.link_starts)
        ends = cython.declare(cython.const[cython.int][::1], article.link_ends)
        others = cython.declare(cython.const[cython.int][::1], article.other_entities)
        self.linked.clear(links.shape[0] + others.shape[0] + 1)
        self.anchors.clear(links.shape[0])
        self.targets.clear(links.shape[0])
        self.places_as_teams = 0
        self.linked.at(mix(1, self.subject))[0] = 1
        index: cython.int
        for index in range(links.shape[0]):
            self.linked.at(mix(1, links[index]))[0] = 1
            self.targets.at(mix(mix(0, starts[index]), ends[index]))[0] = links[index] + 2
        for index in range(others.shape[0]):
            self.linked.at(mix(1, others[index]))[0] = 1
        for index in range(self.tokens.count):
            if self.marks[index].end:
                if self.marks[index].type == ORG:
                    name: cython.int = self.conventions.name_of(index, self.marks[index].end)
                    self.places_as_teams += self.conventions.usual_place(name) >= 0
                key: uint64_t = self.tokens.folded_key(index, self.marks[index].end)
                anchor: cython.pointer[int32_t] = self.anchors.at(key)
                while anchor[0] and self.marks[anchor[0] - 1].entity != self.marks[index].entity:
                    key = mix(key, 0)
                    anchor = self.anchors.at(key)
                anchor[0] = anchor[0] or index + 1
        return 0

    def _collect_forms(self) -> cython.int:
        """The article's subject comes first, so that a surname is theirs rather than a relative's."""
        count: cython.int = 0
        index: cython.int
        for index in range(self.tokens.count):
            count += self.marks[index].end - index > 1
        self.first_forms.clear(count)
        self.latest_forms.clear(count)
        self.namesakes.clear(self.tokens.count)
        own: cython.int
        for own in range(1, -1, -1):
            for index in range(self.tokens.count):
                mark: cython.pointer[Mark] = self.marks + index
                if mark.end and (mark.entity == self.subject) == own:
                    self.first_forms.add(index, mark.end, index, mark.type == PER, False)
        return 0

    def _recover(self, has_forms: cython.bint) -> cython.int:
        number: cython.int = 0
        claimed_end: cython.int = 0
        index: cython.int
        for index in range(self.tokens.count):
            first_spot: cython.int = number
            while number < self.spotter.count and self.spotter.spots[number].first == index:
                number += 1
            if not index or self.tokens.items[index].flags & traits.LINE_START:
                self.paragraph = index
            mark: cython.pointer[Mark] = self.marks + index
            if index < claimed_end:
                continue
            if mark.state == OUTSIDE:
                claimed_end = self._recover_at(index, self.spotter.spots + first_spot, number - first_spot, has_forms)
            elif mark.end:
                if self.linked.get(mix(1, mark.entity)):
                    self.linked.at(mix(1, mark.entity))[0] = index + 2
                if has_forms:
                    self.latest_forms.add(index, mark.end, index, mark.type == PER, True)
        return 0

    def _recover_at(
        self, first: cython.int, spots: cython.pointer[cython.const[Spot]], count: cython.int, has_forms: cython.bint
    ) -> cython.int:
        """Claim the longest mention that starts at this token, as the spots do. Return its end, or 0."""
        end: cython.int = spots[count - 1].end if count else first
        if has_forms and (self.tokens.items[first].flags | self.tokens.items[first + 1].flags) & traits.CAPITALISED:
            end = max(end, min(first + 3, self.tokens.count))
        for end in range(end, first + (not has_forms), -1):  # noqa: B020
            spot: cython.pointer[cython.const[Spot]] = cython.NULL
            if count and spots[count - 1].end == end:
                count -= 1
                spot = spots + count
            if (spot == cython.NULL and not has_forms) or not is_free(self.marks, self.tokens.items, first, end):
                continue
            if spot != cython.NULL and self.fine_types and self._recover_fine_type(spot):
                return end
            if spot != cython.NULL and not self.conventions.looks_like_name(spot):
                spot = cython.NULL
            self.readings.count = 0
            if spot:
                self._add_anchors(first, end)
                self._add_linked_senses(spot)
            if has_forms and self._may_be_short_form(first, end):
                self._add_full_names(first, end)
            if spot != cython.NULL and (self.readings.count or self._has_one_sense(spot)):
                self._add_usual_senses(spot)
                self._add_team(spot)
            if has_forms and end == first + 1:
                self._add_namesake(first)
            if self.readings.count:
                best: cython.pointer[Reading] = self.readings.choose(first, end)
                if best.is_name:
                    if best.mark.origin == kinds.ONLY_SENSE:
                        best.mark.is_open |= not self._is_proven(spot.name, best.mark.entity)
                    # An editor may have linked these very words to something that is no name.
                    place: uint64_t = mix(mix(0, self.tokens.items[first].start), self.tokens.items[end - 1].end)
                    best.mark.is_open |= self.targets.get(place) not in (0, best.mark.entity + 2)
                    claim(self.marks, best.first, best.mark, best.mark.origin)
                    return best.mark.end
        return 0

    def _recover_fine_type(self, spot: cython.pointer[cython.const[Spot]]) -> cython.bint:
        """Case says nothing about such words, so only the usual name of the subject or of a link's target counts."""
        entity: cython.int = self.conventions.main_sense(spot.name).entity
        if not self.conventions.has_only_fine_type(entity) or not self.linked.get(mix(1, entity)):
            return False
        mark: Mark = Mark(spot.end, entity, MISC, 255, 0, 0, False)
        claim(self.marks, spot.first, mark, kinds.OWN_NAME if entity == self.subject else kinds.REPEAT)
        return True

    def _add_anchors(self, first: cython.int, end: cython.int) -> cython.int:
        """What the article's links of this spelling lead to."""
        key: uint64_t = self.tokens.folded_key(first, end)
        anchor: cython.int = self.anchors.get(key)
        while anchor:
            link: Mark = self.marks[anchor - 1]
            weight: cython.float = _ANCHOR_ONLY + self._nearness(link.entity)
            if link.entity >= 0 and link.type == LOC and self.entities.type[link.entity] != LOC:
                weight += _IN_PASSING
            self.readings.add(link.entity, kinds.OWN_NAME if link.entity == self.subject else kinds.REPEAT, weight)
            key = mix(key, 0)
            anchor = self.anchors.get(key)
        return 0

    def _add_linked_senses(self, spot: cython.pointer[cython.const[Spot]]) -> cython.void:
        """The subject and what the article links, where the spot is one of their names."""
        anchored: cython.int = self.readings.count
        if spot.group == self.subject_name:
            is_work: cython.bint = self.entities.type[self.subject] == MISC
            self.readings.add(self.subject, kinds.OWN_NAME, _TITLE_OF_WORK if is_work else _TITLE)
        first: uint32_t = self.names.names[spot.name].first_sense
        row: uint32_t
        for row in range(first, min(self.names.names[spot.name + 1].first_sense, first + _MOST_SENSES)):
            sense: Sense = self.names.senses[row]
            entity: cython.int = sense.entity
            if not sense.sources & ~(ANCHOR | DISAMBIGUATION) and 10 * sense.count < self.names.names[spot.name].links:
                continue
            if entity == self.subject:
                is_place: cython.bint = (
                    self.entities.type[entity] == MISC and self.conventions.usual_place(spot.name) >= 0
                )
                self.readings.add(entity, kinds.OWN_NAME, _LINKED_NAME if is_place else _SUBJECTS_NAME)
            elif self.linked.get(mix(1, entity)):
                weight: cython.float = _LINKED_NAME
                index: cython.int
                for index in range(anchored):
                    if self.readings.items[index].mark.entity == entity:
                        weight = _ANCHOR_AND_NAME
                weight += _ALL_LINKS * sense.count / (self.names.names[spot.name].links + 3)
                self.readings.add(entity, kinds.REPEAT, weight + self._nearness(entity))

    def _add_usual_senses(self, spot: cython.pointer[cython.const[Spot]]) -> cython.void:
        """What the rest of the wiki links this name to. Editors leave the obvious unlinked."""
        first: uint32_t = self.names.names[spot.name].first_sense
        end: uint32_t = min(self.names.names[spot.name + 1].first_sense, first + _MOST_RIVAL_SENSES)
        is_alone: cython.bint = not self.readings.count
        row: uint32_t
        for row in range(first, first + 1 if is_alone else end):
            sense: Sense = self.names.senses[row]
            if is_alone or sense.count >= 3:
                share: cython.float = (sense.count + 1.0) / (self.names.names[spot.name].links + 1)
                weight: cython.float = min(0.8 * log10f(sense.count + 1), _MOST_FOR_USUAL_SENSE) + logf(share)
                self.readings.add(sense.entity, kinds.ONLY_SENSE, weight)

    def _add_team(self, spot: cython.pointer[cython.const[Spot]]) -> cython.void:
        """Where editors link the names of places to teams, an unlinked one may be a team too."""
        if self.places_as_teams < 3 or self.conventions.usual_place(spot.name) < 0:
            return
        weight: cython.float = -1
        index: cython.int
        for index in range(self.readings.count):
            entity: cython.int = self.readings.items[index].mark.entity
            if entity >= 0 and self.entities.type[entity] == ORG and self.readings.items[index].weight >= _ANCHOR_ONLY:
                return
            weight = max(weight, min(self.readings.items[index].weight, _ANCHOR_AND_NAME))
        first: uint32_t = self.names.names[spot.name].first_sense
        row: uint32_t
        for row in range(first, min(self.names.names[spot.name + 1].first_sense, first + _MOST_SENSES)):
            if self.entities.type[self.names.senses[row].entity] == ORG:
                self.readings.add(self.names.senses[row].entity, kinds.ONLY_SENSE, weight - 0.5)
                return

    def _add_full_names(self, first: cython.int, end: cython.int) -> cython.void:
        """The names in the article of which these tokens are the surname, the given name or the initials."""
        is_latest: cython.int
        for is_latest in range(2):
            form: ShortForm = (self.latest_forms if is_latest else self.first_forms).find(first, end)
            length: cython.int = self.tokens.items[end - 1].end - self.tokens.items[first].start
            if form.form == NO_FORM or length < 3 - (form.form == INITIALS):
                continue
            if form.form == LAST_PART and self._is_place_of(form.owner, first, end):
                continue
            entity: cython.int = self.marks[form.owner].entity
            weight: cython.float = _EARLIER_FULL_NAME if form.owner < first else _LATER_FULL_NAME
            if entity == self.subject:
                weight = _SUBJECTS_SURNAME
            elif self.paragraph <= form.owner < first:
                weight += _SAME_PARAGRAPH
            if form.form == FIRST_PART:
                weight += _GIVEN_NAME
            self.readings.add(entity, kinds.ACRONYM if form.form == INITIALS else kinds.PARTIAL_NAME, weight)
            if self.marks[form.owner].is_open:
                self.readings.add(UNKNOWN, kinds.PARTIAL_NAME, weight - 0.1)

    def _is_place_of(self, owner: cython.int, first: cython.int, end: cython.int) -> cython.bint:
        """Whether these tokens are a place, and follow a small word in the full name, as in "Anne of Cleves"."""
        if self.tokens.items[self.marks[owner].end - (end - first) - 1].flags & traits.HAS_UPPER:
            return False
        return self.conventions.usual_place(self.conventions.name_of(first, end)) >= 0

    def _add_namesake(self, index: cython.int) -> cython.int:
        """A word that has ended an unknown name may be short for that, rather than for anyone who is known."""
        token: cython.pointer[traits.Token] = self.tokens.items + index
        if not token.flags & traits.CAPITALISED or not self.readings.count:
            return 0
        earlier: cython.pointer[int32_t] = self.namesakes.at(mix(0, token.folded))
        if (
            (token - 1).flags & (traits.CAPITALISED | traits.HAS_LOWER | traits.DOTTED)
            == traits.CAPITALISED | traits.HAS_LOWER
            and not token.flags & traits.SENTENCE_START
            and self.marks[index - 1].state == OUTSIDE
            and self.conventions.capital_share(index - 1) > 0.9
            and not self.conventions.is_plain(index - 1)
            and not self.conventions.is_derived(index - 1)
        ):
            earlier[0] = index
        if earlier[0]:
            weight: cython.float = _EARLIER_FULL_NAME + (_SAME_PARAGRAPH if earlier[0] >= self.paragraph else -1)
            self.readings.add(UNKNOWN, kinds.PARTIAL_NAME, weight)
        return 0

    def _may_be_short_form(self, first: cython.int, end: cython.int) -> cython.bint:
        token: cython.pointer[traits.Token] = self.tokens.items + first
        if end - first > 3 or not self.tokens.items[end - 1].flags & traits.CAPITALISED:
            return False
        if self.tokens.is_starter(first) or token.flags & traits.PUNCTUATION:
            return False
        beside: uint32_t = (token - 1).flags | (token + 1).flags
        return end > first + 1 or not (
            (self.conventions.is_plain(first) and beside & (traits.DIGIT | traits.CAPITALISED))
            or (token.flags & traits.FIRST_WORD and self.conventions.capital_share(first) < 0.05)
        )

    def _has_one_sense(self, spot: cython.pointer[cython.const[Spot]]) -> cython.bint:
        """Whether the spot is a name of one type wherever it stands."""
        links: uint32_t = self.names.names[spot.name].links
        probability: cython.float = self.names.link_probability(spot.name)
        is_word: cython.bint = spot.end - spot.first == 1
        if is_word and self.conventions.is_derived(spot.first):
            return links >= 3  # "French" is MISC, whether it is the country's or the language.
        if self.conventions.type_share(spot.name) < 0.8:
            return False
        if not self.tokens.flags_of(spot.first, spot.end) & _CASED or self.conventions.capitalises_nouns:
            return probability >= 0.15 or (links >= 20 and probability >= 0.04)
        is_person: cython.bint = self.entities.type[self.conventions.main_sense(spot.name).entity] == PER
        # Where the capital itself shows a name, few links are enough to show which. But a surname has many bearers.
        is_known: cython.bint = probability >= 0.02 and (links >= 2 and not is_person if is_word else links >= 1)
        if is_known and self.conventions.has_telling_capital(spot.first):
            return True
        if not is_word:
            return probability >= 0.05 and (links >= 3 or self._has_rare_word(spot))
        if self.tokens.items[spot.first].flags & traits.ALL_CAPITALS and links < 10:
            return False
        is_capitalised: cython.bint = self.conventions.capital_share(spot.first) > 0.8
        return links >= 3 and is_capitalised and probability >= (0.2 if is_person else 0.03)

    def _has_rare_word(self, spot: cython.pointer[cython.const[Spot]]) -> cython.bint:
        """Common words with capitals, such as "Second Floor", may be anything."""
        index: cython.int
        for index in range(spot.first, spot.end):
            token: cython.pointer[traits.Token] = self.tokens.items + index
            if (
                token.end - token.start > 1
                and token.flags & traits.HAS_UPPER
                and self.conventions.capital_share(index) > 0.5
            ):
                return True
        return False

    def _is_proven(self, name: cython.int, entity: cython.int) -> cython.bint:
        """Whether the wiki leaves little doubt that the name is this entity's. One stray link does not show that."""
        sense: cython.pointer[cython.const[Sense]] = self.conventions.main_sense(name)
        if cython.cast(cython.int, sense.entity) != entity or 10 * sense.count < 7 * self.names.names[name].links:
            return False
        return sense.count >= 5 or sense.sources & (TITLE | REDIRECT) != 0

    def _nearness(self, entity: cython.int) -> cython.float:
        return _SAME_PARAGRAPH if self.linked.get(mix(1, entity)) - 2 >= self.paragraph else 0
