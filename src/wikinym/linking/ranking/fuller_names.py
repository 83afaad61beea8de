# cython: language_level=3
"""The longer names in a document that a mention may be short for. Whether it is, the ranker decides."""

import cython
from cython.cimports.libc.stdint import int32_t, uint64_t
from cython.cimports.wikinym.linking.ranking import fuller_names as records
from cython.cimports.wikinym.linking.spans import NAME, NONE, Span, SpanList
from cython.cimports.wikinym.spotting.name_forms import MAX_FORMS, NameForms
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.key_table import KeyTable
from cython.cimports.wikinym.text.memory import Buffer

_MOST_TOKENS = cython.declare(cython.int, 16)


class FullerNames:
    """After `read`, go through the spans in order: `find` for each, and then `pass_by`."""

    def __init__(self, forms: NameForms) -> None:
        self.tokens, self.forms = forms.tokens, forms
        self.name_numbers, self.bearer_numbers = KeyTable(), KeyTable()
        self.name_memory, self.span_memory, self.bearer_memory = Buffer(), Buffer(), Buffer()

    def read(self, spans: SpanList) -> cython.int:
        self.name_count = self.bearer_count = 0
        self.spans = spans.items
        self.name_of_span = cython.cast(cython.pointer[int32_t], self.span_memory.reserve(4 * spans.count))
        memory: cython.p_void = self.name_memory.reserve(spans.count * cython.sizeof(records.FullName))
        self.names = cython.cast(cython.pointer[records.FullName], memory)
        self.name_numbers.clear(spans.count)
        keys: cython.Py_ssize_t = 0
        index: cython.int
        for index in range(spans.count):
            span: cython.pointer[Span] = spans.items + index
            self.name_of_span[index] = NONE
            if span.kind != NAME or not 1 < span.end - span.first <= _MOST_TOKENS:
                continue
            number: cython.pointer[int32_t] = self.name_numbers.at(self.tokens.folded_key(span.first, span.end))
            if not number[0]:
                self.names[self.name_count] = records.FullName(index, 0, NONE)
                number[0] = self.name_count = self.name_count + 1
                keys += (span.end - span.first) * (MAX_FORMS if self.forms.inflect else 1) + 1
            self.name_of_span[index] = number[0] - 1
            self.names[number[0] - 1].mentions += 1
        self.bearer_numbers.clear(keys)
        memory = self.bearer_memory.reserve(keys * cython.sizeof(records.Bearers))
        self.bearers = cython.cast(cython.pointer[records.Bearers], memory)
        for index in range(self.name_count):
            self._enter(index, False)
        return 0

    def pass_by(self, index: cython.int) -> cython.void:
        name: cython.int = self.name_of_span[index]
        if name != NONE:
            self.names[name].span = index
            self._enter(name, True)

    def find(self, first: cython.int, end: cython.int, matches: cython.pointer[records.Match]) -> cython.int:
        """Put up to MOST_FULLER_NAMES into `matches`, the last one mentioned first, and return how many."""
        forms = cython.declare(uint64_t[MAX_FORMS])
        count: cython.int = 0
        form: cython.int
        index: cython.int
        for form in range(self.forms.of(end - 1, forms) if first < end else 0):
            number: cython.int = self.bearer_numbers.get(mix(0, forms[form]))
            bearers: cython.pointer[records.Bearers] = self.bearers + number - 1
            for index in range(bearers.count if number else 0):
                name: cython.pointer[records.FullName] = self.names + bearers.names[index]
                place: cython.int = 0
                while place < count and matches[place].name != name:
                    place += 1
                if place < count or count == records.MOST_FULLER_NAMES:
                    continue
                matches[count].name, matches[count].span = name, name.span
                if self._match(first, end, matches + count):
                    if bearers.first_meant == NONE:
                        bearers.first_meant = bearers.names[index]
                    matches[count].had_it_first = bearers.first_meant == bearers.names[index]
                    count += 1
        return count

    def _match(self, first: cython.int, end: cython.int, match: cython.pointer[records.Match]) -> cython.bint:
        items: cython.pointer[traits.Token] = self.tokens.items
        full: cython.pointer[Span] = self.spans + match.span
        length: cython.int = end - first
        if length >= full.end - full.first:
            return False
        start: cython.int
        index: cython.int
        for start in range(full.end - length, full.first - 1, -1):
            for index in range(length):
                if not self.forms.are_alike(start + index, first + index):
                    break
            else:
                if not items[start].flags & traits.INSIDE_WORD:
                    match.form, match.first = records.PART, start
                    return True
        match.first = full.first
        if length == 1:
            match.form = records.INITIALS
            is_acronym: cython.bint = items[first].flags & traits.ALL_CAPITALS != 0
            return is_acronym and self.tokens.initials(full.first, full.end) == items[first].folded
        match.form = records.WITHOUT_MIDDLE
        return length == 2 and self.forms.are_alike(first, full.first) and self.forms.are_alike(end - 1, full.end - 1)

    def _enter(self, name: cython.int, in_front: cython.bint) -> cython.void:
        """Under each form of the last token of each of its words, and under its initials."""
        span: cython.pointer[Span] = self.spans + self.names[name].span
        forms = cython.declare(uint64_t[MAX_FORMS])
        index: cython.int
        number: cython.int
        for index in range(span.first, span.end):
            token: cython.pointer[traits.Token] = self.tokens.items + index
            ends_word: cython.bint = index + 1 == span.end or not (token + 1).flags & traits.INSIDE_WORD
            if ends_word and not token.flags & (traits.PUNCTUATION | traits.UNSPACED):
                for number in range(self.forms.of(index, forms)):
                    self._enter_under(forms[number], name, in_front)
        initials: uint64_t = self.tokens.initials(span.first, span.end)
        if initials:
            self._enter_under(initials, name, in_front)

    def _enter_under(self, folded: uint64_t, name: cython.int, in_front: cython.bint) -> cython.void:
        key: uint64_t = mix(0, folded)
        # Another spelling of a name may have other initials, for which no room was made.
        if in_front and not self.bearer_numbers.get(key):
            return
        number: cython.pointer[int32_t] = self.bearer_numbers.at(key)
        if not number[0]:
            self.bearers[self.bearer_count].count, self.bearers[self.bearer_count].first_meant = 0, NONE
            number[0] = self.bearer_count = self.bearer_count + 1
        bearers: cython.pointer[records.Bearers] = self.bearers + number[0] - 1
        place: cython.int = 0
        while place < bearers.count and bearers.names[place] != name:
            place += 1
        if place == records.MOST_FULLER_NAMES:
            if not in_front:
                return
            # A story goes on calling someone by a surname, though it names relatives in full on the way.
            place -= 1 + (bearers.names[place - 1] == bearers.first_meant)
        bearers.count = max(bearers.count, place + 1)
        while in_front and place:
            bearers.names[place] = bearers.names[place - 1]
            place -= 1
        bearers.names[place] = name
