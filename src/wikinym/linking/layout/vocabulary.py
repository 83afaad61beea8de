# cython: language_level=3
"""What the wiki, and the user's own entities, tell of a word or a name. For one thread."""

import cython
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.wikinym.kb.names import STARTS_LONGER_NAME, WITHOUT_CAPITAL, Name, NameIndex, probe
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.layout.signs import code_at
from cython.cimports.wikinym.spotting.spotter import EXACT, Spot, Spotter
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.characters import describe_in
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.kb.store import KnowledgeBase
from wikinym.spotting.spotter import open_spotter

_MOST_WORDS_IN_A_TAG = cython.declare(cython.int, 5)


class Vocabulary:
    def __init__(self, kb: KnowledgeBase, own_names: NameIndex | None) -> None:
        self.tokens, self.words = Tokens(kb.language), WordIndex(kb)
        wiki: Spotter = open_spotter(kb, self.tokens)
        self.spotters = [wiki]
        if own_names is not None:
            self.spotters.append(Spotter(self.tokens, own_names, wiki.endings))

    def folded(self, text: str, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> uint64_t:
        """The folded hash that this part of the text would have as one token."""
        folded: uint64_t = 0
        at: cython.Py_ssize_t
        for at in range(start, end):
            code: uint32_t = code_at(text, at)
            if not self.tokens.characters[code].flags:
                describe_in(self.tokens.characters, code)
            folded = folded * self.tokens.characters[code].folded_factor + self.tokens.characters[code].folded_term
        return folded

    def is_function_word(self, text: str, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
        """One that the language file lists, or a short one that most articles have."""
        folded: uint64_t = self.folded(text, start, end)
        if self.tokens.sentence_starters.has(folded):
            return True
        slot: cython.int = self.words.find(folded) if end - start <= 3 else -1
        return slot >= 0 and self.words.words[slot].documents > max(10, self.words.articles / 2)

    def articles_with(self, word: str) -> cython.int:
        """How many articles have the word. One that is only known from a name counts as in one."""
        folded: uint64_t = self.folded(word, 0, len(word))
        slot: cython.int = self.words.find(folded)
        if slot >= 0:
            return self.words.words[slot].documents
        spotter: Spotter
        for spotter in self.spotters:
            if probe(spotter.names, mix(0, folded)):
                return 1
        return self.links(word) > 0

    def is_frequent(self, word: str) -> cython.bint:
        return self.articles_with(word) > self.words.articles / 200

    def capital_share(self, word: str) -> cython.float:
        token = cython.declare(traits.Token)
        token.word = self.words.find(self.folded(word, 0, len(word)))
        return self.words.capital_share(cython.address(token))

    def links(self, name: str, exactly: cython.bint = False) -> cython.int:
        """One more than the links of this name, or 0 if it is none."""
        self.tokens.load(name)
        spotter: Spotter
        for spotter in self.spotters:
            spotter.match(0, self.tokens.count)
            if spotter.count and (not exactly or spotter.spots[0].match == EXACT):
                return spotter.names.names[spotter.spots[0].name].links + 1
        return 0

    def name_across(self, left: str, right: str) -> cython.int:
        """The words of the longest name that starts in `left` and ends in `right`, or 0 if there is none."""
        self.tokens.load(left + right)
        second: cython.int = self.tokens.first_ending_after(len(left))
        longest: cython.int = 0
        spotter: Spotter
        index: cython.int
        for spotter in self.spotters:
            spotter.scan(not self.tokens.flags_of(0, self.tokens.count) & traits.HAS_UPPER, False)
            for index in range(spotter.count):
                spot: cython.pointer[Spot] = spotter.spots + index
                if spot.first < second < spot.end:
                    start, end = self.tokens.items[spot.first].start, self.tokens.items[spot.end - 1].end
                    longest = max(longest, len((left + right)[start:end].split()))
        return longest

    def words_of_name(self, letters: str) -> list[str]:
        """The words of the name that is spelt so without its spaces, if there is one."""
        return self._cut(letters, 0, 0, _MOST_WORDS_IN_A_TAG)

    def _cut(self, letters: str, start: cython.int, key: uint64_t, words: cython.int) -> list[str]:
        """The index knows how names start, so few cuts are followed."""
        spotter: Spotter
        end: cython.int
        for end in range(len(letters), start + 1, -1):
            longer: uint64_t = mix(key, self.folded(letters, start, end))
            for spotter in self.spotters:
                if end == len(letters):
                    group: cython.int = spotter.names.group(longer)
                    name: cython.pointer[cython.const[Name]] = spotter.names.names + max(group, 0)
                    if group >= 0 and name.sources and not name.spelling & WITHOUT_CAPITAL:
                        return [letters[start:]]
                elif words > 1 and probe(spotter.names, longer) & STARTS_LONGER_NAME:
                    rest = self._cut(letters, end, longer, words - 1)
                    if rest:
                        return [letters[start:end], *rest]
        return []
