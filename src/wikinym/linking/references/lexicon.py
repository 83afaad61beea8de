# cython: language_level=3
"""The word lists of a language's `[references]` section, as one table that is read by a token's hash."""

import re
from array import array
from collections.abc import Iterable
from typing import get_args

import cython
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.wikinym.linking.references import lexicon as grammar
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix, slot_by_key
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.documents import ENTITY_TYPES
from wikinym.errors import WikinymError
from wikinym.languages import Language
from wikinym.languages.references import Agreement, Forms, ReferenceRules

MAX_DESCRIPTIONS = 64
_ENDING = cython.declare(uint64_t, 1)
_FLAGS_OF_LIST = {
    "dummies": grammar.DUMMY,
    "impersonal_verbs": grammar.IMPERSONAL,
    "impersonal_before_clause": grammar.IMPERSONAL_BEFORE_CLAUSE,
    "definite_articles": grammar.DEFINITE | grammar.DETERMINER,
    "determiners": grammar.DETERMINER,
    "prepositions": grammar.PREPOSITION,
    "conjunctions": grammar.CONJUNCTION,
    "subordinators": grammar.SUBORDINATOR,
    "relative_pronouns": grammar.RELATIVE,
    "infinitive_markers": grammar.INFINITIVE,
    "possessive_markers": grammar.POSSESSIVE_MARKER,
    "copulas": grammar.COPULA | grammar.VERB,
    "auxiliaries": grammar.AUXILIARY | grammar.VERB,
    "adverbs": grammar.ADVERB,
    "restrictors": grammar.RESTRICTS,
    "speakers": grammar.SPEAKER,
    "verbs": grammar.VERB,
    "plural_verbs": grammar.PLURAL_VERB,
}
_FLAGS_OF_ENDINGS = {
    "verb_endings": grammar.VERB,
    "participle_endings": grammar.PARTICIPLE,
    "restrictor_endings": grammar.RESTRICTS,
    "plural_endings": grammar.PLURAL_NOUN,
}
# The field of an entry that each table of forms fills, and the flag that it sets.
_USES_OF_FORMS = {
    "subjects": ("subject", grammar.PRONOUN),
    "objects": ("object", grammar.PRONOUN),
    "possessives": ("possessive", grammar.PRONOUN),
    "reflexives": ("reflexive", grammar.PRONOUN),
    "subject_articles": ("subject_article", grammar.DETERMINER),
    "other_articles": ("other_article", grammar.DETERMINER),
    "nouns": ("noun", grammar.NOUN),
}


def head_word(tokens: Tokens, phrase: str, head_first: bool) -> int:
    """The folded hash of the noun in "musical artist", "SoccerClub" or "commune de France". 0 if there is none."""
    tokens.load(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", phrase))
    words = [
        tokens.items[index].folded
        for index in range(cython.cast(cython.int, tokens.count))
        if tokens.items[index].flags & traits.LETTER
    ]
    return words[0 if head_first else len(words) - 1] if words else 0


def _words(lines: Iterable[str]) -> list[str]:
    return " ".join(lines).split()


def _mask(classes: Iterable[Agreement]) -> int:
    return sum(1 << get_args(Agreement).index(each) for each in set(classes))


class Lexicon:
    """A word is found in lower case and with a first capital. Diacritics count: "à" is not "a"."""

    def __init__(self, language: Language) -> None:
        rules = language.references
        if not rules.subjects:
            raise WikinymError(
                f"References need the pronouns of the language, and the file for '{language.code}' has no "
                "[references] section. English, German and French have one. Add one to a file of your own, and build "
                "with --language FILE."
            )
        self.bare_names, self.unknown_nouns = _mask(rules.bare_names), _mask(rules.unknown_nouns)
        self.plural_organisations, self.has_possessive_marker = (
            rules.plural_organisations,
            bool(rules.possessive_markers),
        )
        self.head_first, self.verb_second = rules.head_first, rules.verb_second
        self.capitalises_nouns = language.text.capitalises_nouns
        self.tokens = Tokens(language)
        self.longest_ending = self.last_letters = 0
        self.marks_of_type = array("Q", [0]) * (len(ENTITY_TYPES) + 1)
        facts = self._grammar(rules) + self._descriptions(rules.descriptions)

        self.size, self.memory = 4 * len({fact[0] for fact in facts}) + 1, Buffer()
        self.entries = cython.cast(
            cython.pointer[grammar.Entry], self.memory.zeroed(self.size * cython.sizeof(grammar.Entry))
        )
        for key, field, bits in facts:
            slot: cython.pointer[grammar.Entry] = self._claim(key)
            entry: dict[str, int] = slot[0]
            entry[field] |= bits
            slot[0] = entry

    def _grammar(self, rules: ReferenceRules) -> list[tuple[int, str, int]]:
        """Facts about words: a key, a field of its entry, and bits to set there."""
        facts = []
        for name, flags in _FLAGS_OF_LIST.items():
            facts += [(key, "flags", flags) for key in self._keys(getattr(rules, name))]
        for name, flags in _FLAGS_OF_ENDINGS.items():
            for ending in _words(getattr(rules, name)):
                facts.append((mix(_ENDING, head_word(self.tokens, ending, True)), "flags", flags))
                self.last_letters |= cython.cast(uint64_t, 1) << ord(ending[len(ending) - 1]) % 64
                self.longest_ending = max(self.longest_ending, len(ending))
        for name, (field, flags) in _USES_OF_FORMS.items():
            forms: Forms = getattr(rules, name)
            for line, classes in forms.items():
                # An entity's own nouns come as folded hashes.
                keys = self._keys([line]) + (self._folded_keys(line) if field == "noun" else [])
                facts += [fact for key in keys for fact in ((key, field, _mask(classes)), (key, "flags", flags))]
        return facts

    def _descriptions(self, descriptions: dict[str, str]) -> list[tuple[int, str, int]]:
        if len(descriptions) > MAX_DESCRIPTIONS:
            raise WikinymError(f"[references.descriptions] may have {MAX_DESCRIPTIONS} lines, not {len(descriptions)}.")
        facts = []
        for number, (nouns, marks) in enumerate(descriptions.items()):
            bit = 2 ** int(number)
            for key in self._keys([nouns]):
                facts += [(key, "describes", bit), (key, "flags", grammar.NOUN)]
            for mark in marks.split():
                if mark in ENTITY_TYPES:
                    type: cython.int = ENTITY_TYPES.index(mark) + 1
                    self.marks_of_type[type] |= bit
                else:
                    facts += [(key, "marks", bit) for key in self._folded_keys(mark)]
        return facts

    def _keys(self, lines: Iterable[str]) -> list[int]:
        keys = []
        for word in _words(lines):
            for spelling in {word, word[0].upper() + word[1:]}:
                self.tokens.load(spelling.replace("_", " "))
                keys.append(self.tokens.exact_key(0, self.tokens.count))
        return keys

    def _folded_keys(self, line: str) -> list[int]:
        return [mix(0, head_word(self.tokens, word, True)) for word in line.split()]

    def _claim(self, key: uint64_t) -> cython.pointer[grammar.Entry]:
        entry: cython.pointer[grammar.Entry] = self.find(key)
        entry.key = key
        return entry

    def find(self, key: uint64_t) -> cython.pointer[grammar.Entry]:
        """The entry for the key of some tokens. It is all zeros for a word that is in no list."""
        return self.entries + slot_by_key(self.entries, self.size, cython.sizeof(grammar.Entry), key)

    def flags_by_ending(self, tokens: Tokens, index: cython.int) -> uint32_t:
        token: cython.pointer[traits.Token] = tokens.items + index
        flags: uint32_t = 0
        cut: cython.int
        last: uint32_t = tokens.text[token.end - 1]
        # "class" is no plural, and "red" no verb.
        if self.last_letters >> last % 64 & 1 and token.end - token.start > 3 and last != tokens.text[token.end - 2]:
            for cut in range(max(token.start + 2, token.end - self.longest_ending), token.end):
                flags |= self.find(mix(_ENDING, tokens.folded_hash(cut, token.end))).flags
        return flags
