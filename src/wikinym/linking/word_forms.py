# cython: language_level=3
"""What the script, the prefix and the inflection of a name mean for its mention, once it has been linked or not."""

import cython
from cython.cimports.libc.stdint import int32_t, int64_t, uint8_t, uint32_t, uint64_t
from cython.cimports.wikinym.kb.names import LAST_OF_GROUP
from cython.cimports.wikinym.kb.profiles import word_id
from cython.cimports.wikinym.linking import word_forms as kinds
from cython.cimports.wikinym.linking.spans import NAME, Span, SpanList
from cython.cimports.wikinym.spotting.name_forms import MAX_FORMS
from cython.cimports.wikinym.spotting.spotter import Spotter
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.key_table import KeyTable
from cython.cimports.wikinym.text.memory import Buffer

from wikinym.kb.scripts import Scripts
from wikinym.kb.store import KnowledgeBase

# Characters from this code point on are rare, and count as having no script.
_CODE_POINTS = cython.declare(uint32_t, 0x10000)


class WordForms:
    def __init__(self, kb: KnowledgeBase, spotter: Spotter) -> None:
        self.tokens, self.spotter, self.name_forms = spotter.tokens, spotter, spotter.name_forms
        self.title_words, self.last_words = kb.groups("title_words"), KeyTable()
        self.scripts, self.script_memory = Scripts(kb), Buffer()
        self.script_of = cython.cast(cython.pointer[uint8_t], self.script_memory.zeroed(_CODE_POINTS))

    def finish(self, spans: SpanList, given: cython.bint) -> cython.int:
        """The spans have their keys. Those that the caller has `given` keep their bounds, and stay."""
        index: cython.int
        for index in range(0 if given else spans.count):
            span: cython.pointer[Span] = spans.items + index
            if span.settled or span.first == span.end:
                continue
            if span.may_be_unknown and self._is_foreign(span):
                # The tagger takes any word that it has never seen for a name. Only a link can show that this is one.
                span.may_be_unknown = False
            if self.spotter.endings.has_prefixes and 0 <= span.entity < self.title_words.offsets.shape[0] - 1:
                self._cut_prefix(span)
        return self._join_inflections(spans) if self.name_forms.inflect else 0

    def _is_foreign(self, span: cython.pointer[cython.const[Span]]) -> cython.bint:
        """Whether it has letters, and all are of scripts that the wiki hardly uses."""
        is_foreign: cython.bint = False
        at: cython.int
        for at in range(span.start, span.stop):
            code: uint32_t = self.tokens.text[at]
            if code >= _CODE_POINTS:
                continue
            if self.script_of[code] == kinds.NOT_YET_SEEN:
                with cython.gil:
                    self.script_of[code] = self._script(code)
            if self.script_of[code] == kinds.OF_THE_WIKI:
                return False
            is_foreign |= self.script_of[code] == kinds.FOREIGN
        return is_foreign

    def _script(self, code: uint32_t) -> cython.int:
        is_used = self.scripts.uses(chr(code))
        return kinds.NO_SCRIPT if is_used is None else kinds.OF_THE_WIKI if is_used else kinds.FOREIGN

    def _cut_prefix(self, span: cython.pointer[Span]) -> cython.void:
        """A preposition is no part of a name. What only looks like one is in the title too."""
        token: cython.pointer[traits.Token] = self.tokens.items + span.first
        if self._is_word_of_title(token.folded, span.entity):
            return
        cut: cython.int = self.spotter.endings.next_cut(self.tokens, span.first, token.start)
        index: cython.int
        while cut:
            word: uint64_t = self.tokens.folded_hash(cut, token.end)
            if self._is_word_of_title(word, span.entity):
                span.start = cut
                return
            key: uint64_t = mix(0, word)
            for index in range(span.first + 1, span.end):
                if not self.tokens.items[index].flags & traits.DASH:
                    key = mix(key, self.tokens.items[index].folded)
            if self._is_name_of(key, span.entity):
                span.start = cut
            cut = self.spotter.endings.next_cut(self.tokens, span.first, cut)

    def _is_word_of_title(self, folded: uint64_t, entity: cython.int) -> cython.bint:
        place: int64_t
        for place in range(self.title_words.offsets[entity], self.title_words.offsets[entity + 1]):
            if self.title_words.members[place] >> 8 == word_id(folded):
                return True
        return False

    def _is_name_of(self, key: uint64_t, entity: cython.int) -> cython.bint:
        name: cython.int = self.spotter.names.group(key)
        sense: uint32_t
        while name >= 0:
            for sense in range(
                self.spotter.names.names[name].first_sense, self.spotter.names.names[name + 1].first_sense
            ):
                if self.spotter.names.senses[sense].entity == entity:
                    return True
            name = -1 if self.spotter.names.names[name].spelling & LAST_OF_GROUP else name + 1
        return False

    def _join_inflections(self, spans: SpanList) -> cython.int:
        """Give names that differ only in inflection one key, and so one cluster if they have no link."""
        self.last_words.clear(MAX_FORMS * cython.cast(cython.Py_ssize_t, spans.count))
        forms = cython.declare(uint64_t[MAX_FORMS])
        index: cython.int
        number: cython.int
        for index in range(spans.count):
            span: cython.pointer[Span] = spans.items + index
            if span.kind != NAME or span.first == span.end:
                continue
            # The length and the first letter keep most relatives apart, so that each finds its own first mention.
            start: cython.int = self.tokens.items[span.first].start
            is_long: cython.bint = span.end - span.first > 1 and not self.spotter.endings.has_prefixes
            salt: uint64_t = mix(span.end - span.first, self.tokens.folded_hash(start, start + is_long))
            is_joined: cython.bint = False
            for number in range(self.name_forms.of(span.end - 1, forms)):
                first: cython.pointer[int32_t] = self.last_words.at(mix(salt, forms[number]))
                if first[0] and not is_joined and self._are_alike(span, spans.items + first[0] - 1):
                    span.key, is_joined = spans.items[first[0] - 1].key, True
                first[0] = first[0] or index + 1
        return 0

    def _are_alike(
        self, span: cython.pointer[cython.const[Span]], other: cython.pointer[cython.const[Span]]
    ) -> cython.bint:
        if span.key == other.key:
            return True
        if span.type != other.type or span.end - span.first != other.end - other.first:
            return False
        index: cython.int
        for index in range(span.end - span.first):
            if not self.name_forms.are_alike(span.first + index, other.first + index):
                return False
        return True
