# cython: language_level=3
"""Where the name in a link begins and ends, and which type it has there, by the conventions of CoNLL."""

import cython
from cython.cimports.libc.stdint import int32_t, uint32_t, uint64_t
from cython.cimports.wikinym.corpus.marks import Mark
from cython.cimports.wikinym.kb.entities import LOC, MISC, NAME_GRADE, NO_TYPE, ORG, PER, EntityTable
from cython.cimports.wikinym.kb.names import TITLE, VARIANT, WITHOUT_CAPITAL, NameIndex, Sense
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.spotting.spotter import FOLDED, Spot
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.key_table import KeyTable
from cython.cimports.wikinym.text.tokens import Tokens
from cython.cimports.wikinym.text.word_set import WordSet

from wikinym.corpus.articles import Article
from wikinym.languages import Language

LONGEST_ENDING = cython.declare(cython.int, 9)
_LEAST_WORDS_WITH_ENDING = cython.declare(cython.int, 2)
MOST_LEARNT_WORDS = 1000

# What the senses of a word say of it.
_IS_TITLE = cython.declare(cython.int, 1)  # of a person, an organisation or a place
_LEADS_TO_PLACE = cython.declare(cython.int, 2)  # that is called otherwise
_HAS_ROOT = cython.declare(cython.int, 4)  # in that place's name
_NAMES_PEOPLE = cython.declare(cython.int, 8)  # or their language, or the like


class Conventions:
    def __init__(
        self, tokens: Tokens, names: NameIndex, words: WordIndex, entities: EntityTable, language: Language
    ) -> None:
        self.tokens, self.names, self.words, self.entities = tokens, names, words, entities
        rules = language.corpus
        self.titles, self.plain_words = WordSet(rules.titles, language), WordSet(rules.plain_words, language)
        self.derived_endings, self.particles = (
            WordSet(rules.derived_endings, language),
            WordSet(rules.particles, language),
        )
        self.text, self.named_after, self.learnt_endings = "", KeyTable(), KeyTable()
        self.learnt_endings.clear(2 * MOST_LEARNT_WORDS)
        self.learnt_words = 0
        self.name_rules, self.possessives = language.names, tuple(language.names.possessives)
        self.title_case, self.capitalises_nouns = rules.title_case, language.text.capitalises_nouns

    def read(self, article: Article) -> cython.int:
        """Start on the article whose text the tokens hold."""
        entities = cython.declare(cython.const[cython.int][::1], article.link_entities)
        italics = cython.declare(cython.const[cython.uchar][::1], article.link_italics)
        self.text = article.text
        self.named_after.clear(entities.shape[0] + 1)
        self.named_after.at(mix(0, article.entity))[0] = True
        link: cython.Py_ssize_t
        for link in range(entities.shape[0]):
            if italics[link]:
                self.named_after.at(mix(0, entities[link]))[0] = True
        return 0

    def narrow(self, first: cython.p_int, end: cython.p_int, entity: cython.int) -> cython.bint:
        """Shrink a range of tokens to the entity's name in it. False if they are a description rather than a name."""
        items: cython.pointer[traits.Token] = self.tokens.items
        type: cython.int = self.entities.type[entity] if entity >= 0 else NO_TYPE
        index: cython.int
        while first[0] < end[0] and items[first[0]].flags & traits.PUNCTUATION:
            first[0] += 1
        for index in range(first[0] + 1, end[0]):
            qualifies: cython.bint = items[index].flags & (traits.OPENER | traits.GLUED) == traits.OPENER
            if qualifies or (self.tokens.text[items[index].start] == traits.COMMA and type in (LOC, PER)):
                end[0] = index
                break
        if end[0] - first[0] > 2 and items[end[0] - 2].flags & traits.APOSTROPHE:
            ending: str = self.spelling(end[0] - 2, end[0])
            if ending in self.possessives and not (
                entity >= 0 and self.spelling(end[0] - 3, end[0] - 2) + "'" in self.entities.titles.get(entity)
            ):
                end[0] -= 2
        while end[0] > first[0] and items[end[0] - 1].flags & traits.PUNCTUATION:
            if entity >= 0 and self.entities.titles.get(entity).endswith(self.spelling(first[0], end[0])):
                break
            end[0] -= 1
        if first[0] == end[0] or self.is_in_currency_sign(end[0] - 1):
            return False
        seen: uint32_t = self.tokens.flags_of(first[0], end[0])
        if not seen & (traits.HAS_UPPER | traits.HAS_LOWER):
            return seen & traits.LETTER != 0
        if seen & (traits.UNSPACED | traits.SYLLABLE):
            return True
        if not seen & traits.HAS_UPPER:
            return False

        if type == PER:
            index = first[0]
            while index < end[0] - 1 and self.is_title(index):
                index += 1
            if items[index].flags & traits.CAPITALISED:
                first[0] = index
            elif index > first[0]:
                return False  # "King of Spain"
        is_complement: cython.bint = False
        start: cython.int = first[0]
        while not items[first[0]].flags & (traits.HAS_UPPER | traits.DIGIT):
            if type == PER and self.particles.has(items[first[0]].folded) and not self.tokens.is_starter(first[0]):
                break
            if (
                self.title_case
                and not self.tokens.is_starter(first[0])
                and not items[first[0] + 1].flags & traits.GLUED
            ):
                return False
            if self.title_case and items[first[0] + 1].flags & traits.GLUED:
                break  # "al-Qaeda"
            is_complement |= first[0] > start
            first[0] += 1
        # The city in "traité de Lyon" is not the treaty, while "département du Nord" is called "Nord".
        if is_complement and not (entity >= 0 and self._is_called(first[0], end[0], entity)):
            return False
        if self.title_case and not items[end[0] - 1].flags & (traits.HAS_UPPER | traits.DIGIT | traits.GLUED):
            return False
        for index in range(first[0], end[0]):
            if items[index].flags & traits.LETTER and not self.is_plain(index):
                return True
        return type == PER

    def _is_called(self, first: cython.int, end: cython.int, entity: cython.int) -> cython.bint:
        """Whether these words start the entity's title, or are mostly linked to it."""
        name: cython.int = self.name_of(first, end)
        if name >= 0 and cython.cast(cython.int, self.main_sense(name).entity) == entity:
            return True
        return self.entities.titles.get(entity).startswith(self.spelling(first, end))

    def classify(
        self, mark: cython.pointer[Mark], first: cython.int, end: cython.int, entity: cython.int
    ) -> cython.bint:
        """Fill in the mention of `entity` in these tokens. False if it is no name."""
        mark.end, mark.entity, mark.type, mark.confidence = end, entity, NO_TYPE, 0
        mark.is_open = False
        if entity < 0:
            return end - first > 1 or (self.capital_share(first) > 0.5 and not self.capitalises_nouns)
        mark.type, mark.confidence = self.entities.type[entity], self.entities.type_confidence[entity]
        if self.is_derived(end - 1) and end - first <= 3 and self._names_in_passing(first, end, entity):
            mark.type, mark.confidence = MISC, 255
            return True
        if not self.is_name(entity):
            return False
        if end - first == 1 and self.capital_share(first) < 0.5 and not self.has_telling_capital(first):
            # "[[Paris Opera|Opera]]", and any word that starts a sentence, may be a common noun.
            title: str = self.name_rules.without_qualifier(self.entities.titles.get(entity))
            if mark.type != PER and title.partition(",")[0] != self.spelling(first, end):
                return False
        if mark.type in (MISC, ORG) and not self.named_after.get(mix(0, entity)):
            # "[[Expo 92|Seville]]" is still a place, while "[[Brentford F.C.|Brentford]]" is a club.
            place: cython.int = self.usual_place(self.name_of(first, end))
            if place >= 0:
                title = self.entities.titles.get(entity)
                name: str = self.name_rules.without_qualifier(title)
                if mark.type == MISC and (name == title or name != self.spelling(first, end)):
                    mark.type, mark.confidence = LOC, self.entities.type_confidence[place]
        return True

    def usual_place(self, name: cython.int) -> cython.int:
        """The place that most links of this name lead to, or -1."""
        if name < 0:
            return -1
        sense: cython.pointer[cython.const[Sense]] = self.main_sense(name)
        is_usual: cython.bint = sense.count >= 5 and 2 * sense.count > self.names.names[name].links
        return cython.cast(cython.int, sense.entity) if is_usual and self.entities.type[sense.entity] == LOC else -1

    def _names_in_passing(self, first: cython.int, end: cython.int, entity: cython.int) -> cython.bint:
        """Whether the words are not the entity's own name, or the part of it that it goes by."""
        type: cython.int = self.entities.type[entity]
        if not self.is_name(entity):
            return end - first == 1 or self.is_derived(first)
        if type == MISC or (type != LOC and end - first > 1):
            return type == MISC
        title: str = self.name_rules.without_qualifier(self.entities.titles.get(entity)).partition(",")[0]
        words: str = self.spelling(end - 1, end)
        if title == words:
            return self.entities.article[entity] < 0
        return words not in title if type == PER else not title.endswith(words)

    def looks_like_name(self, spot: cython.pointer[cython.const[Spot]]) -> cython.bint:
        first: cython.pointer[traits.Token] = self.tokens.items + spot.first
        seen: uint32_t = self.tokens.flags_of(spot.first, spot.end)
        if not seen & (traits.HAS_UPPER | traits.HAS_LOWER):
            return spot.end - spot.first > 1 or not seen & (traits.UNSPACED | traits.SYLLABLE)
        if not seen & traits.HAS_UPPER or self.names.names[spot.name].spelling & WITHOUT_CAPITAL:
            return False
        if not first.flags & (traits.HAS_UPPER | traits.DIGIT) and self.tokens.is_starter(spot.first):
            return False
        if spot.end - spot.first > 1:
            inner: uint32_t = self.tokens.flags_of(spot.first + 1, spot.end)
            if first.flags & traits.FIRST_WORD and self.capital_share(spot.first) < 0.5:
                # The "The" of "The Army" is the sentence's, and that of "The Doors" is the band's.
                usual: cython.bint = self.names.link_probability(spot.name) > 0.3 and spot.match != FOLDED
                return inner & traits.HAS_UPPER != 0 and (usual or not self.tokens.is_starter(spot.first))
            return spot.match != FOLDED or inner & traits.HAS_UPPER != 0
        if first.end - first.start < 2 or self.is_plain(spot.first) or spot.match == FOLDED:
            return False
        return not first.flags & traits.FIRST_WORD or self.capital_share(spot.first) > 0.3

    def is_derived(self, index: cython.int) -> cython.bint:
        """Whether the word is an adjective or a demonym."""
        token: cython.pointer[traits.Token] = self.tokens.items + index
        if token.flags & (traits.CAPITALISED | traits.ALL_CAPITALS) != traits.CAPITALISED:
            return False
        is_listed: cython.bint = False
        cut: cython.int
        for cut in range(max(token.start, token.end - LONGEST_ENDING), token.end):
            if self.derived_endings.has(self.tokens.folded_hash(cut, token.end)):
                if cut == token.start:
                    return True
                is_listed = True
        signs: cython.int = self._signs_of_derivation(index)
        if signs < 0:
            return False
        if signs & _NAMES_PEOPLE and signs & _LEADS_TO_PLACE:
            return not token.flags & traits.FIRST_WORD or self.capital_share(index) >= 0.6
        if self.capital_share(index) < 0.6:
            return False
        if signs & _HAS_ROOT:
            return is_listed or self.learnt_endings.get(self._ending(index)) >= _LEAST_WORDS_WITH_ENDING
        return is_listed and not signs & _IS_TITLE

    def learn_ending(self, index: cython.int) -> cython.void:
        """Count the word's ending if the wiki's links show it to be a demonym, and it is new."""
        signs: cython.int = self._signs_of_derivation(index)
        if signs >= 0 and signs & _NAMES_PEOPLE and signs & _LEADS_TO_PLACE and self.learnt_words < MOST_LEARNT_WORDS:
            seen: cython.pointer[int32_t] = self.learnt_endings.at(mix(1, self.tokens.items[index].folded))
            if not seen[0]:
                seen[0] = True
                self.learnt_words += 1
                self.learnt_endings.at(self._ending(index))[0] += 1

    def _ending(self, index: cython.int) -> uint64_t:
        token: cython.pointer[traits.Token] = self.tokens.items + index
        return mix(0, self.tokens.folded_hash(max(token.start, token.end - 3), token.end))

    def _signs_of_derivation(self, index: cython.int) -> cython.int:
        """What the word's senses show, or -1 if it has none.

        Editors link "Danish" to "Denmark" and to "Danish language". An inflected form of a place's name is linked to
        the place too, but starts no title.
        """
        name: cython.int = self.name_of(index, index + 1)
        if name < 0:
            return -1
        first: uint32_t = self.names.names[name].first_sense
        links: uint32_t = self.names.names[name].links
        word: str = self.spelling(index, index + 1)
        signs: cython.int = 0
        row: uint32_t
        for row in range(first, self.names.names[name + 1].first_sense):
            sense: cython.pointer[cython.const[Sense]] = self.names.senses + row
            if 50 * sense.count < links:
                break
            type: cython.int = self.entities.type[sense.entity]
            is_common: cython.bint = 8 * sense.count >= links
            if sense.sources & (TITLE | VARIANT) and PER <= type <= LOC:
                signs |= _IS_TITLE if is_common else 0
            elif type == LOC and is_common:
                title: str = self.entities.titles.get(sense.entity)
                if f" {word} " not in f" {title.replace(',', '')} ":
                    signs |= _LEADS_TO_PLACE | (_HAS_ROOT if title[:3] == word[:3] else 0)
            elif type in (MISC, NO_TYPE) and sense.count:
                title = self.entities.titles.get(sense.entity)
                rest: str = title[len(word) :]
                if title.startswith(word) and (
                    len(rest) <= 1 or (rest.islower() and rest.count(" ") == 1 and "(" not in rest)
                ):
                    signs |= _NAMES_PEOPLE
        return signs

    def is_attribute(self, index: cython.int, entity: cython.int) -> cython.bint:
        """Whether the word is an adjective made from the entity's title, or is that title without its noun."""
        word: str = self.spelling(index, index + 1)
        title: str = self.name_rules.without_qualifier(self.entities.titles.get(entity))
        first, _, rest = title.partition(" ")
        return word[:3] == first[:3] and (rest.islower() if rest else len(word) >= len(first) + 3)

    def has_telling_capital(self, index: cython.int) -> cython.bint:
        """Whether it has a capital in the middle of a sentence, in a language that gives those to little but names."""
        token: cython.pointer[traits.Token] = self.tokens.items + index
        if self.title_case or self.capitalises_nouns or token.flags & traits.FIRST_WORD:
            return False
        return (token - 1).flags & (traits.HAS_UPPER | traits.HAS_LOWER) == traits.HAS_LOWER

    def is_in_currency_sign(self, index: cython.int) -> cython.bint:
        """As the letters of "HK$" are."""
        token: cython.pointer[traits.Token] = self.tokens.items + index
        if token.end - token.start > 3 or not (token + 1).flags & traits.GLUED or index + 1 == self.tokens.count:
            return False
        return self.text[token.end] in "$£¥"

    def is_plain(self, index: cython.int) -> cython.bint:
        return self.plain_words.has(self.tokens.items[index].folded) or self.is_title(index)

    def is_title(self, index: cython.int) -> cython.bint:
        return self.titles.has(self.tokens.items[index].folded)

    def is_name(self, entity: cython.int) -> cython.bint:
        return self.entities.is_name[entity] >= NAME_GRADE

    def has_only_fine_type(self, entity: cython.int) -> cython.bint:
        return entity >= 0 and self.entities.fine_type[entity] and not self.entities.type[entity]

    def capital_share(self, index: cython.int) -> cython.float:
        """As `WordIndex.capital_share`, but 1 where the spelling itself is no common word's."""
        token: cython.pointer[traits.Token] = self.tokens.items + index
        if token.flags & traits.ALL_CAPITALS or not token.flags & (traits.HAS_UPPER | traits.HAS_LOWER):
            return 1
        return self.words.capital_share(token)

    def type_share(self, name: cython.int) -> cython.float:
        """The share of the name's links that go to entities of the same type as its main sense."""
        first: uint32_t = self.names.names[name].first_sense
        end: uint32_t = self.names.names[name + 1].first_sense
        type: cython.int = self.entities.type[self.names.senses[first].entity]
        agreeing: cython.float = 0
        row: uint32_t
        for row in range(first, min(end, first + 8)):
            if self.entities.type[self.names.senses[row].entity] == type:
                agreeing += self.names.senses[row].count + 0.1
        return agreeing / (self.names.names[name].links + 0.1 * (end - first))

    def name_of(self, first: cython.int, end: cython.int) -> cython.int:
        """The row of the name with this very spelling, or -1."""
        group: cython.int = self.names.group(self.tokens.folded_key(first, end))
        return self.names.variant(group, self.tokens.exact_key(first, end)) if group >= 0 else -1

    def main_sense(self, name: cython.int) -> cython.pointer[cython.const[Sense]]:
        return self.names.senses + self.names.names[name].first_sense

    def spelling(self, first: cython.int, end: cython.int) -> str:
        return self.text[self.tokens.items[first].start : self.tokens.items[end - 1].end]
