# cython: language_level=3
"""The people and things of a document: which pronouns each agrees with, and which nouns describe it."""

import cython
from cython.cimports.libc.stdint import int32_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.wikinym.kb.entities import ORG, PER, EntityTable
from cython.cimports.wikinym.linking.genders import FEMALE, MALE, Genders
from cython.cimports.wikinym.linking.own_entities.index import OwnEntities
from cython.cimports.wikinym.linking.references import lexicon as grammar
from cython.cimports.wikinym.linking.references.phrases import (
    BEFORE_PLURAL_VERB,
    HAS_ARTICLE,
    HAS_TITLE,
    IN_LIST,
    Phrase,
)
from cython.cimports.wikinym.linking.references.referents import MOST_NOUNS, NOUN_SLOTS, Referent
from cython.cimports.wikinym.linking.references.words import Words
from cython.cimports.wikinym.linking.spans import NAME, NONE, Span
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.key_table import KeyTable
from cython.cimports.wikinym.text.memory import Buffer

from wikinym.kb.store import KnowledgeBase
from wikinym.linking.options import DEFAULT_THRESHOLD

# The chance that a person of whom nothing is known is called "she".
FEMALE_PRIOR = 0.35
_FEMALE_PRIOR = cython.declare(cython.float, FEMALE_PRIOR)
_LINKED = cython.declare(cython.float, DEFAULT_THRESHOLD)
_THINGS = cython.declare(cython.int, 1 << grammar.MASCULINE | 1 << grammar.FEMININE | 1 << grammar.NEUTER)
_PLURAL = cython.declare(cython.int, 1 << grammar.PLURAL)
# What is left for a class that the evidence speaks against.
_DOUBT = cython.declare(cython.float, 0.01)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _spread(referent: cython.pointer[Referent], mask: cython.int, probability: cython.float) -> cython.void:
    """Share a probability evenly among the classes of a mask."""
    count: cython.int = 0
    each: cython.int
    for each in range(grammar.CLASSES):
        count += mask >> each & 1
    for each in range(grammar.CLASSES):
        if mask >> each & 1:
            referent.agrees[each] += probability / count


class Referents:
    def __init__(
        self, kb: KnowledgeBase, words: Words, entities: EntityTable, own: OwnEntities | None, genders: Genders
    ) -> None:
        self.words, self.lexicon, self.entities = words, words.lexicon, entities
        # Only an entity past the wiki's last is looked up there, and there is none without a list.
        self.own: OwnEntities = own
        self.genders = genders
        self.female_share, self.given_share = kb.array("word_female_share"), kb.array("word_given_share")
        self.infobox, self.infobox_words = kb.array("entity_infobox"), kb.array("infoboxes_words")
        self.head_noun, self.head_noun_words = kb.array("entity_head_noun"), kb.array("head_nouns_words")
        self.fine_type_words = kb.array("fine_types_words")
        self.named_nouns = bytearray(NOUN_SLOTS)
        self.memory, self.numbers = Buffer(), KeyTable()

    def clear(self, phrases: cython.int) -> cython.int:
        self.items = cython.cast(cython.pointer[Referent], self.memory.reserve(phrases * cython.sizeof(Referent)))
        self.count = self.named_marks = 0
        memset(cython.address(self.named_nouns[0]), 0, NOUN_SLOTS)
        return self.numbers.clear(self.words.spans.count)

    def of(self, phrase: cython.pointer[cython.const[Phrase]]) -> cython.int:
        """The number of what a name, concept or common noun stands for. Ask once for each phrase."""
        if phrase.span == NONE:
            self._common(self._new(NONE), phrase)
            return self.count - 1
        root: cython.int = phrase.span
        spans: cython.pointer[Span] = self.words.spans.items
        for _ in range(3):
            root = root if spans[root].antecedent == NONE else spans[root].antecedent
        name: cython.pointer[Span] = spans + root
        is_linked: cython.bint = name.entity != NONE and name.score >= _LINKED
        key: uint64_t = mix(1, name.entity) if is_linked else name.key
        known: cython.pointer[int32_t] = self.numbers.at(key)
        if not known[0]:
            if name.kind == NAME:
                self._named(self._new(root), phrase, name)
            else:
                self._common(self._new(root), phrase)
            known[0] = self.count
        self.items[known[0] - 1].span = root
        if phrase.flags & HAS_TITLE:
            self.describe(known[0] - 1, phrase.noun)
        first: cython.int = spans[phrase.span].first
        if name.type == PER and phrase.end - first > 1 and self.words.items[first].entry.noun & grammar.PEOPLE:
            self.describe(known[0] - 1, first)  # "Mrs Dalloway"
        return known[0] - 1

    def describe(self, number: cython.int, token: cython.int) -> cython.void:
        """The text calls the referent by this noun."""
        referent: cython.pointer[Referent] = self.items + number
        classes: cython.int = self._add_noun(referent, self.words.tokens.items[token].folded)
        if classes & grammar.PEOPLE:
            self.observe(number, classes, 0.95)

    def observe(self, number: cython.int, agreement: cython.int, certainty: cython.float) -> cython.void:
        """A word of these classes has stood for the referent, which makes them likelier."""
        referent: cython.pointer[Referent] = self.items + number
        total: cython.float = 0
        each: cython.int
        for each in range(grammar.CLASSES):
            total += referent.agrees[each] if agreement >> each & 1 else 0
        for each in range(grammar.CLASSES):
            share: cython.float = referent.agrees[each] / total if total and agreement >> each & 1 else 0
            referent.agrees[each] += certainty * (share - referent.agrees[each]) if total else 0

    def agreement(self, number: cython.int, mask: cython.int) -> cython.float:
        total: cython.float = 0
        each: cython.int
        for each in range(grammar.CLASSES):
            total += self.items[number].agrees[each] if mask >> each & 1 else 0
        return total

    def may_fit(self, token: cython.int) -> cython.bint:
        """False for most nouns, which describe no name in the text."""
        noun: uint64_t = self.words.tokens.items[token].folded
        return self.named_nouns[noun % NOUN_SLOTS] or self.words.items[token].entry.describes & self.named_marks != 0

    def fit(self, number: cython.int, token: cython.int) -> cython.float:
        """How well a noun describes the referent: as its own noun, as a related one, or only by its type."""
        referent: cython.pointer[Referent] = self.items + number
        entry: cython.pointer[cython.const[grammar.Entry]] = self.words.items[token].entry
        index: cython.int
        for index in range(min(referent.noun_count, MOST_NOUNS)):
            if referent.nouns[index] == self.words.tokens.items[token].folded:
                return 0.95
        if not entry.describes or (entry.noun & grammar.PEOPLE and self.agreement(number, entry.noun) < 0.1):
            return 0
        if referent.type == PER and not entry.noun & grammar.PEOPLE:
            return 0
        if entry.describes & referent.marks:
            return 0.8
        return 0.6 if not referent.marks and entry.describes & self.lexicon.marks_of_type[referent.type] else 0

    def _new(self, span: cython.int) -> cython.pointer[Referent]:
        referent: cython.pointer[Referent] = self.items + self.count
        self.count += 1
        memset(referent, 0, cython.sizeof(Referent))
        referent.span = span
        return referent

    def _common(self, referent: cython.pointer[Referent], phrase: cython.pointer[cython.const[Phrase]]) -> cython.void:
        classes: cython.int = self.words.items[phrase.noun].entry.noun
        if phrase.noun != NONE:
            self._add_noun(referent, self.words.tokens.items[phrase.noun].folded)
        if not classes and self.words.has(phrase.noun, grammar.PLURAL_NOUN):
            classes = _PLURAL
        if not classes and phrase.flags & BEFORE_PLURAL_VERB and not phrase.flags & IN_LIST:
            classes = _PLURAL
        _spread(referent, classes or phrase.agreement or self.lexicon.unknown_nouns, 1)

    def _named(
        self,
        referent: cython.pointer[Referent],
        phrase: cython.pointer[cython.const[Phrase]],
        name: cython.pointer[cython.const[Span]],
    ) -> cython.void:
        # What the text alone suggests. The link then counts for as much as its score.
        slot: cython.int = self.words.tokens.items[name.first].word
        given: cython.float = self.given_share[slot] / 255.0 if slot >= 0 else 0
        person: cython.float = 0.97 if name.type == PER else (0.1 if name.type else 0.4) + 0.4 * given
        if phrase.flags & HAS_ARTICLE and name.type != PER:
            person *= 0.2
        female: cython.float = self._female_share(name)
        nouns_classes: cython.int = 0
        referent.type, referent.is_name = name.type, True
        if name.entity != NONE:
            is_own: cython.bint = name.entity >= self.entities.count
            own_number: cython.int = name.entity - self.entities.count
            type: cython.int = self.own.type[own_number] if is_own else self.entities.type[name.entity]
            gender: cython.int = self.genders.of_entity(name.entity)
            # A lone surname is too often another bearer's for its link to be trusted fully.
            is_surname: cython.bint = name.end - name.first == 1 and name.type == PER and not name.settled
            trust: cython.float = name.score * (0.85 if is_surname else 1)
            if type or gender:
                person += trust * ((1 - _DOUBT if type == PER or gender else 0) - person)
            if gender in (MALE, FEMALE):
                female += trust * ((1 - _DOUBT if gender == FEMALE else _DOUBT) - female)
            if name.score >= _LINKED:
                referent.type = name.type or type
                nouns_classes = self._add_known_nouns(referent, name.entity)
        self.named_marks |= self.lexicon.marks_of_type[referent.type]
        if referent.type != PER:
            nouns_classes = self._add_head_of_name(referent, name) or nouns_classes
        referent.agrees[grammar.MAN], referent.agrees[grammar.WOMAN] = person * (1 - female), person * female

        thing: cython.float = 1 - person
        looks_plural: cython.bint = (
            self.words.has(name.end - 1, grammar.PLURAL_NOUN) and phrase.flags & HAS_ARTICLE != 0
        )
        plural: cython.float = 0.6 if looks_plural else 0
        if phrase.agreement == _PLURAL or phrase.flags & (BEFORE_PLURAL_VERB | IN_LIST) == BEFORE_PLURAL_VERB:
            plural = 0.9
        elif self.lexicon.plural_organisations and referent.type == ORG:
            plural = max(plural, 0.35)
        _spread(referent, _PLURAL, thing * plural)
        thing *= 1 - plural
        nouns_classes &= _THINGS
        if phrase.agreement & _THINGS:
            _spread(referent, phrase.agreement & nouns_classes or phrase.agreement & _THINGS, thing)
        else:
            # Berlin is "es" by its name, and "sie" as a "Stadt".
            _spread(referent, self.lexicon.bare_names, thing * 0.4)
            _spread(referent, nouns_classes or self.lexicon.bare_names, thing * 0.6)

    def _female_share(self, name: cython.pointer[cython.const[Span]]) -> cython.float:
        first: cython.int = name.first
        while first < name.end - 1 and self.words.items[first].entry.noun & grammar.PEOPLE:
            first += 1 + self.words.is_marked(first + 1, traits.PUNCTUATION)
        slot: cython.int = self.words.tokens.items[name.end - 1 if self.genders.surname_first else first].word
        if slot < 0 or not self.female_share[slot]:
            return _FEMALE_PRIOR
        # A word by itself may be a surname, which says nothing.
        given: cython.float = self.given_share[slot] / 255.0 if name.end - first == 1 else 1
        return _FEMALE_PRIOR + given * (self.female_share[slot] / 256.0 - _FEMALE_PRIOR)

    def _add_known_nouns(self, referent: cython.pointer[Referent], entity: cython.int) -> cython.int:
        if entity >= self.entities.count:
            return self._add_noun(referent, self.own.noun[entity - self.entities.count])
        self._add_noun(referent, self.fine_type_words[self.entities.fine_type[entity]])
        infobox: uint64_t = self.infobox_words[self.infobox[entity]]
        entry: cython.pointer[grammar.Entry] = self.lexicon.find(mix(0, infobox))
        classes: cython.int = 0
        # An infobox may be named after a field: an actor is no "cinéma", and a footballer no "biography".
        if entry.flags & grammar.NOUN or not (entry.marks or referent.type == PER):
            classes = self._add_noun(referent, infobox)
        else:
            self._add_marks(referent, entry.marks)
        return self._add_noun(referent, self.head_noun_words[self.head_noun[entity]]) or classes

    def _add_head_of_name(
        self, referent: cython.pointer[Referent], name: cython.pointer[cython.const[Span]]
    ) -> cython.int:
        """The "Bank" of "Bank of Scotland", the "School" of "Harvard Law School" and the "Lake" of "Lake Michigan"."""
        if name.end - name.first < 2:
            return 0
        classes: cython.int = 0
        if self.lexicon.head_first or self.words.has(name.first, grammar.NOUN):
            classes = self._add_noun(referent, self.words.tokens.items[name.first].folded)
        if self.lexicon.head_first:
            return classes
        last: cython.int = name.first
        while last + 1 < name.end and not self.words.items[last + 1].entry.flags & grammar.PREPOSITION:
            last += 1
        return self._add_noun(referent, self.words.tokens.items[last].folded) or classes

    def _add_marks(self, referent: cython.pointer[Referent], marks: uint64_t) -> cython.void:
        referent.marks |= marks
        self.named_marks |= marks if referent.is_name else 0

    def _add_noun(self, referent: cython.pointer[Referent], noun: uint64_t) -> cython.int:
        """Returns the classes that the noun agrees with. The oldest noun gives way when there are too many."""
        if not noun:
            return 0
        entry: cython.pointer[grammar.Entry] = self.lexicon.find(mix(0, noun))
        self._add_marks(referent, entry.marks)
        self.named_nouns[noun % NOUN_SLOTS] |= referent.is_name
        index: cython.int
        for index in range(min(referent.noun_count, MOST_NOUNS)):
            if referent.nouns[index] == noun:
                return entry.noun
        referent.nouns[referent.noun_count % MOST_NOUNS] = noun
        referent.noun_count += 1
        return entry.noun
