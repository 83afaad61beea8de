"""The sentence with which an article defines its subject."""

import re

from wikinym.text.tokens import Tokens
from wikinym.wikitext.page import ParsedPage

_LONGEST = 1000
_BRACKETS = (("(", ")"), ("（", "）"), ("[", "]"), ("«", "»"))
# One letter and a dot, as the "s." of a village or the "г." of a year, which no language file may have listed.
_LAST_LETTER = re.compile(r"[ (](\w)\.")


def first_sentence(page: ParsedPage, tokens: Tokens) -> str:
    """It ends neither within brackets, a link or the subject's name, nor after an abbreviation of one letter."""
    line = page.text[page.opening : page.opening + _LONGEST].partition("\n")[0]
    sentence = tokens.first_sentence(line)
    while len(sentence) < len(line) and _goes_on(page, line, len(sentence)):
        rest = line[len(sentence) :].lstrip()
        if not (following := tokens.first_sentence(rest)):
            break
        sentence = line[: len(line) - len(rest) + len(following)]
    return sentence


def _goes_on(page: ParsedPage, line: str, end: int) -> bool:
    for opener, closer in _BRACKETS:
        # A bracket that its author never closed would take in the whole paragraph.
        depth = line.count(opener, 0, end) - line.count(closer, 0, end)
        if depth > 0 and line.count(closer, end) > line.count(opener, end):
            return True
    if (letter := _LAST_LETTER.fullmatch(line, max(end - 3, 0), end)) and not letter[1].isdecimal():
        # After a number it is a unit, as in "12 m.".
        return not letter[1].isupper() and not line[: end - 3][-1:].isdecimal()
    for start, link_end in zip(page.link_starts, page.link_ends, strict=True):
        if link_end > page.opening + end:
            if start < page.opening + end:
                return True
            break
    return any(0 <= (start := line.find(name)) < end <= start + len(name) for name in page.bold_names)
