# cython: language_level=3
"""Mends words that were broken at a line's end. The wiki's words and names tell which hyphens belong to them."""

import re
from functools import cached_property

import cython
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.wikinym.linking.layout.edits import Edits
from cython.cimports.wikinym.linking.layout.scanner import Scanner
from cython.cimports.wikinym.linking.layout.signs import code_at, is_hyphen, kind_at
from cython.cimports.wikinym.linking.layout.vocabulary import Vocabulary
from cython.cimports.wikinym.text import traits

_AFTER_HYPHENS = cython.declare(Scanner, Scanner([("\u2010\u00ad\u058a¬-", " \n")]))
_IN_WORD = cython.declare(uint32_t, traits.LETTER | traits.MARK)
_LONGEST_WORD = cython.declare(cython.int, 40)
_WORD = re.compile(r"\w+")
_AFTER_WORD = re.compile(r"[\w,] $")
_WORD_BEFORE_HYPHEN = re.compile(r"\b(\w+)-(?=(\w+))")


def mend_hyphens(text: str, vocabulary: Vocabulary) -> Edits | None:
    """A hyphen is followed by a line break, or by a space where some program has joined the lines."""
    at: cython.Py_ssize_t = _next_break(text, 0)
    if at == len(text):
        return None
    edits: Edits = Edits(text)
    judge = _Judge(text, vocabulary)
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
        for number, hyphen in enumerate(hyphens):
            joint = "" if is_one_word else judge.joint(hyphen, parts[number], parts[number + 1])
            edits.replace(hyphen, hyphen + 2, joint)
        at = _next_break(text, end)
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


class _Judge:
    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self.text, self.vocabulary = text, vocabulary

    @cached_property
    def spellings(self) -> set[str]:
        """The text's own words, and pairs with a hyphen. A name that the wiki lacks is often unbroken elsewhere."""
        return {*_WORD.findall(self.text), *map("-".join, _WORD_BEFORE_HYPHEN.findall(self.text))}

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
                return "" if not articles and word in self.spellings else "-"
            return "-" if vocabulary.links(f"{left}-{right}", True) else "- "
        if not at_line_end and (len(left) == 1 or (articles < 3 and vocabulary.is_function_word(right, 0, len(right)))):
            return "- "
        if articles:
            is_compound = vocabulary.links(f"{left}-{right}", True) > articles + 1 and vocabulary.articles_with(left)
            if not is_compound and not (articles < 3 and f"{left}-{right}" in self.spellings):
                return ""
        if word in self.spellings:
            return ""
        if f"{left}-{right}" in self.spellings or vocabulary.name_across(before + "-", after):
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
