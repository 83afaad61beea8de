# cython: language_level=3
"""The shorter forms that a document may use for its full names: surnames, first names and acronyms."""

import cython
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.wikinym.spotting import short_forms as records
from cython.cimports.wikinym.spotting.name_forms import MAX_FORMS, NameForms
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix, slot_by_key
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens

# A story that calls someone by a surname goes on doing so, though it names relatives in full on the way.
_CLAIM_TOKENS = cython.declare(cython.int, 500)
# Sets the keys of the forms that a word may have apart from those of words as they are written.
_ANY_INFLECTION = cython.declare(uint64_t, 1)


class ShortForms:
    """Only people go by a part of their name: "Scotland" is not short for "Bank of Scotland"."""

    def __init__(self, tokens: Tokens, name_forms: NameForms | None = None) -> None:
        """Without `name_forms`, a part must be spelt as it is in the full name."""
        self.tokens = tokens
        if name_forms is not None:
            self.name_forms, self.inflect, self.surname_first = name_forms, name_forms.inflect, name_forms.surname_first
        self.memory = Buffer()

    def clear(self, full_names: cython.int) -> cython.int:
        """Start a document in which at most this many different spans will be added."""
        self.size = (12 + 3 * MAX_FORMS * self.inflect) * cython.cast(uint64_t, full_names) + 1
        self.slots = cython.cast(
            cython.pointer[records.ShortForm], self.memory.zeroed(self.size * cython.sizeof(records.ShortForm))
        )
        return 0

    def add(
        self, first: cython.int, end: cython.int, owner: cython.int, is_person: cython.bint, replace: cython.bint
    ) -> cython.void:
        """Enter the short forms of the name in these tokens. With `replace`, it takes them over from other names."""
        items: cython.pointer[traits.Token] = self.tokens.items
        if end - first < 2 or items[first].flags & traits.UNSPACED:
            return
        replace_at: cython.int = first if replace else -1
        # The first token of each word. "al-Maliki" and "O'Brien" are one word each.
        words = cython.declare(cython.int[12])
        count: cython.int = 0
        index: cython.int
        for index in range(first, end):
            flags: uint32_t = items[index].flags
            if not flags & traits.PUNCTUATION and (index == first or not flags & traits.GLUED):
                if count == 11:
                    return
                words[count] = index
                count += 1
        if count < 2:
            return
        # Two letters are the initials of too many names, unless the text says so itself.
        initials: uint64_t = self.tokens.initials(first, end)
        if initials and (count > 2 or (items[end].flags & traits.OPENER and items[end + 1].folded == initials)):
            self._put(mix(0, initials), owner, records.INITIALS, replace_at)
        if not is_person:
            return
        # Where the surname comes first, foreign names keep their own order. So the last word may be one all the same.
        leading: cython.int = records.LAST_PART if self.surname_first else records.FIRST_PART
        self._put_word(first, words[1], owner, leading, replace_at)
        if count > 2:
            self._put(self.tokens.folded_key(first, words[count - 1]), owner, records.FIRST_PART, replace_at)
        # "Jr." and "III" are no surnames.
        if items[end - 1].flags & (traits.DOTTED | traits.ALL_CAPITALS) and items[first].flags & traits.HAS_LOWER:
            count -= 1
            end = words[count] - (items[words[count] - 1].flags & traits.PUNCTUATION != 0)
            if count == 1:
                return
        if count > 2:
            self._put(self.tokens.folded_key(words[count - 2], end), owner, records.LAST_PART, replace_at)
        self._put_word(words[count - 1], end, owner, records.LAST_PART, replace_at)
        if end - words[count - 1] > 2 and items[end - 2].flags & traits.DASH:
            self._put_word(end - 1, end, owner, records.LAST_PART, replace_at)

    def find(self, first: cython.int, end: cython.int) -> records.ShortForm:
        """The full name that these tokens may be short for. Its `form` is NO_FORM if there is none."""
        slot: cython.pointer[records.ShortForm] = self._slot(self.tokens.folded_key(first, end))
        if not slot.form and self.inflect and end - first == 1:
            slot = self._inflected_slot(first, slot)
        slot.used_until = end + _CLAIM_TOKENS
        found: records.ShortForm = slot[0]
        if found.form == records.INITIALS and not self.tokens.items[first].flags & traits.ALL_CAPITALS:
            found.form = records.NO_FORM
        return found

    def _slot(self, key: uint64_t) -> cython.pointer[records.ShortForm]:
        return self.slots + slot_by_key(self.slots, self.size, cython.sizeof(records.ShortForm), key)

    def _inflected_slot(
        self, index: cython.int, free: cython.pointer[records.ShortForm]
    ) -> cython.pointer[records.ShortForm]:
        """That of a part of a name which has a base in common with this token, a surname if there is one."""
        forms = cython.declare(uint64_t[MAX_FORMS])
        best: cython.pointer[records.ShortForm] = free
        number: cython.int
        for number in range(self.name_forms.of(index, forms)):
            slot: cython.pointer[records.ShortForm] = self._slot(mix(_ANY_INFLECTION, forms[number]))
            if slot.form and (not best.form or slot.form < best.form):
                best = slot
        return best

    def _put_word(
        self, first: cython.int, end: cython.int, owner: cython.int, form: cython.int, replace_at: cython.int
    ) -> cython.void:
        self._put(self.tokens.folded_key(first, end), owner, form, replace_at)
        forms = cython.declare(uint64_t[MAX_FORMS])
        number: cython.int
        if self.inflect and end - first == 1:
            for number in range(self.name_forms.of(first, forms)):
                self._put(mix(_ANY_INFLECTION, forms[number]), owner, form, replace_at)

    def _put(self, key: uint64_t, owner: cython.int, form: cython.int, replace_at: cython.int) -> cython.void:
        if not key:
            return  # that of mere dashes, and also the mark of a free slot
        slot: cython.pointer[records.ShortForm] = self._slot(key)
        # A surname outranks another person's first name, wherever each stands.
        if not slot.form or form < slot.form or (form == slot.form and replace_at >= slot.used_until):
            slot.key, slot.owner, slot.form, slot.used_until = key, owner, form, 0
