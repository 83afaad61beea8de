# cython: language_level=3
"""Mends words that were broken at a line's end. The wiki's words and names tell which hyphens belong to them."""

import re

import cython
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.wikinym.linking.layout.edits import Edits
from cython.cimports.wikinym.linking.layout.scanner import Scanner
from cython.cimports.wikinym.linking.layout.signs import code_at, is_hyphen, kind_at
from cython.cimports.wikinym.linking.layout.vocabulary import Vocabulary
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.key_table import KeyTable

_AFTER_HYPHENS = cython.declare(Scanner, Scanner([("\u2010\u00ad\u058a¬-", " \n")]))
_IN_WORD = cython.declare(uint32_t, traits.LETTER | traits.MARK)
_LONGEST_WORD = cython.declare(cython.int, 40)
_KEY_FACTOR = cython.declare(uint64_t, 0x9E3779B97F4A7C15)
_AFTER_WORD = re.compile(r"[\w,] $")


def mend_hyphens(text: str, vocabulary: Vocabulary) -> Edits | None:
    """A hyphen is followed by a line break, or by a space where some program has joined the lines."""
    at: cython.Py_ssize_t = _next_break(text, 0)
    if at == len(text):
        return None
    breaks = []
    start: cython.Py_ssize_t
    end: cython.Py_ssize_t
    while at < len(text):
        start = at
        while at - start < _LONGEST_WORD and kind_at(text, start - 1) & _IN_WORD:
            start -= 1
        # In a narrow column one word may be broken several times.
        hyphens, parts = [], [text[start:at]]
        while True:
            end = at + 2
            while end - at < _LONGEST_WORD and kind_at(text, end) & _IN_WORD and not _is_break(text, end):
                end += 1
            hyphens.append(at)
            parts.append(text[at + 2 : end])
            if not _is_break(text, end):
                break
            at = end
        is_one_word = len(parts) > 2 and vocabulary.articles_with("".join(parts))
        breaks += [(hyphen, parts[number], parts[number + 1], is_one_word) for number, hyphen in enumerate(hyphens)]
        at = _next_break(text, end)
    edits: Edits = Edits(text)
    judge = _Judge(text, vocabulary, _Spellings(text, breaks))
    for hyphen, left, right, is_one_word in breaks:
        edits.replace(hyphen, hyphen + 2, "" if is_one_word else judge.joint(hyphen, left, right))
    return edits


@cython.cfunc
def _is_break(text: str, at: cython.Py_ssize_t) -> cython.bint:
    if not is_hyphen(code_at(text, at)) or code_at(text, at + 1) not in " \n":
        return False
    before: uint32_t = kind_at(text, at - 1)
    # After a digit or a dot, the line break still has to go.
    return kind_at(text, at + 2) & traits.LETTER != 0 and (before & _IN_WORD != 0 or code_at(text, at + 1) == "\n")


@cython.cfunc
def _next_break(text: str, start: cython.Py_ssize_t) -> cython.Py_ssize_t:
    at: cython.Py_ssize_t = _AFTER_HYPHENS.next(text, start + 1)
    while at < len(text) and (kind_at(text, at - 2) & traits.SPACE or not _is_break(text, at - 1)):
        at = _AFTER_HYPHENS.next(text, at + 1)
    return at - 1 if at < len(text) else len(text)


@cython.cfunc
def _key(word: str) -> uint64_t:
    key: uint64_t = 0
    at: cython.Py_ssize_t
    for at in range(len(word)):
        key = key * _KEY_FACTOR + ord(code_at(word, at))
    return key


@cython.final
@cython.cclass
class _Spellings:
    """How the text itself spells its broken words elsewhere. A name that the wiki lacks is often unbroken there."""

    text: str
    breaks: list[tuple[int, str, str, bool]]
    seen: KeyTable

    def __init__(self, text: str, breaks: list[tuple[int, str, str, bool]]) -> None:
        self.text, self.breaks = text, breaks

    def has_word(self, word: str) -> bool:
        return self._has(mix(0, _key(word)))

    def has_pair(self, left: str, right: str) -> bool:
        """Whether it has the two with a hyphen between them."""
        return self._has(mix(mix(0, _key(left)), _key(right)))

    @cython.cfunc
    def _has(self, key: uint64_t) -> cython.bint:
        if self.seen is None:
            self._search()
        return self.seen.get(key) > 0

    @cython.cfunc
    def _search(self) -> cython.int:
        """One pass over the text answers for all the breaks. A spelling is -1 while it is only sought."""
        self.seen = KeyTable()
        self.seen.clear(8 * len(self.breaks))
        for _, left, right, _ in self.breaks:
            self.seen.at(mix(0, _key(left + right)))[0] = self.seen.at(mix(mix(0, _key(left)), _key(right)))[0] = -1
        text: str = self.text
        key: uint64_t = 0
        before_hyphen: uint64_t = 0
        at: cython.Py_ssize_t
        for at in range(len(text) + 1):
            if kind_at(text, at) & (_IN_WORD | traits.DIGIT):
                key = key * _KEY_FACTOR + ord(code_at(text, at))
                continue
            if key:
                self._note(mix(0, key))
                if before_hyphen:
                    self._note(mix(before_hyphen, key))
            before_hyphen, key = mix(0, key) if key and code_at(text, at) == "-" else 0, 0
        return 0

    @cython.cfunc
    def _note(self, key: uint64_t) -> cython.int:
        if self.seen.get(key):
            self.seen.at(key)[0] = 1
        return 0


class _Judge:
    def __init__(self, text: str, vocabulary: Vocabulary, spellings: _Spellings) -> None:
        self.text, self.vocabulary, self.spellings = text, vocabulary, spellings

    def joint(self, at: int, left: str, right: str) -> str:
        """What stands between the parts: nothing, a hyphen, or a hyphen and a space as in "pre- and post-war"."""
        text: str = self.text
        vocabulary: Vocabulary = self.vocabulary
        if not left:
            return "-"
        if text[at] in "\u00ad¬":
            return ""
        at_line_end, word = text[at + 1] == "\n", left + right
        as_it_stands = "-" if at_line_end else "- "
        articles = vocabulary.articles_with(word)
        before, after = text[max(0, at - _LONGEST_WORD) : at], text[at + 2 : at + _LONGEST_WORD]
        if right[0].isupper() and not (word.isupper() and len(left) > 1):
            # Few words have a capital inside, as "McAdam" has.
            links = vocabulary.links(word, True) or len(left) <= 3
            if articles and links > vocabulary.links(f"{left}-{right}", True):
                return ""
            if at_line_end:
                return "" if not articles and self.spellings.has_word(word) else "-"
            return "-" if vocabulary.links(f"{left}-{right}", True) else "- "
        if not at_line_end and (len(left) == 1 or (articles < 3 and vocabulary.is_function_word(right, 0, len(right)))):
            return "- "
        if articles:
            is_compound = vocabulary.links(f"{left}-{right}", True) > articles + 1 and vocabulary.articles_with(left)
            if not is_compound and not (articles < 3 and self.spellings.has_pair(left, right)):
                return ""
        if self.spellings.has_word(word):
            return ""
        if self.spellings.has_pair(left, right) or vocabulary.name_across(before + "-", after):
            return "-"
        if vocabulary.is_function_word(right, 0, len(right)) and vocabulary.is_frequent(left) and len(right) > 2:
            return "-" if after[len(right) : len(right) + 1] == "-" else "- "
        if left.isupper() and right.islower():
            return as_it_stands
        if self._is_compound(before[: len(before) - len(left)], left, right, after[len(right) :]):
            return as_it_stands
        return "" if at_line_end or not vocabulary.articles_with(left) or not vocabulary.articles_with(right) else "- "

    def _is_compound(self, before: str, left: str, right: str, after: str) -> bool:
        """For two parts that nothing knows together: whether they are two words, as in "Kyoto-based"."""
        vocabulary: Vocabulary = self.vocabulary
        if vocabulary.articles_with(left) < 2 or not vocabulary.is_frequent(right):
            return False
        if before.endswith("-") or after.startswith(("-", "'", "’")):
            return True
        if len(left) < 3 or len(right) < 3 or vocabulary.capital_share(right) > 0.5:
            return False
        # A common word with a capital in mid-sentence is the start of a name, such as "Stock-" of "Stockwell".
        return not (left[0].isupper() and _AFTER_WORD.search(before) and vocabulary.capital_share(left) < 0.5)
