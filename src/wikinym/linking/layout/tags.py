"""Splits hashtags and handles into their words."""

import re
from itertools import pairwise

from wikinym.linking.layout.edits import Edits
from wikinym.linking.layout.vocabulary import Vocabulary

_BEFORE_TAG = re.compile(r"(\S+) $")


def split_tag(text: str, start: int, end: int, edits: Edits, vocabulary: Vocabulary) -> None:
    """Write a hashtag or a handle as the words that it is made of, with the capitals that they would have in prose."""
    tag = text[start + 1 : end]
    words = _words_of_tag(tag, vocabulary)
    if not _gains(tag, words, text[start] == "@", vocabulary):
        return
    # A comma keeps the tag from running into a name beside it.
    before = _BEFORE_TAG.search(text, max(0, start - 40), start)
    edits.replace(start, start + 1, ", " if before and before[1][-1].isalnum() and not _is_lower(before[1]) else "")
    at = start + 1
    for number, word in enumerate(words):
        first = at
        while text[at] == "_":
            at += 1
        edits.replace(first, at, " " if number else "")
        edits.replace(at, at + len(word), word)
        at += len(word)
    edits.replace(at, end, "," if text[end : end + 1] == " " and text[end + 1 : end + 2].isupper() else "")


def _is_lower(word: str) -> bool:
    return word.islower() and word[0].isalpha()


def _gains(tag: str, words: list[str], is_handle: bool, vocabulary: Vocabulary) -> bool:
    """Most handles are made up, and their pieces would pass for names. So only one that spells a name is split."""
    if len(words) == 1:
        return not tag.isupper() and words[0] != words[0].lower() and vocabulary.links(words[0], True) > 1
    if not is_handle:
        return True
    pairs = [" ".join(pair) for pair in pairwise(words) if pair[0].istitle()]
    if any(vocabulary.links(name, True) > 1 for name in [" ".join(words), *pairs] if not name.islower()):
        return True
    return len(words) == 2 and all(word.istitle() for word in words) and vocabulary.articles_with(words[0]) > 0


def _words_of_tag(tag: str, vocabulary: Vocabulary) -> list[str]:
    """Each word is as long as its part of the tag."""
    words = [word for part in tag.split("_") for word in _cut_at_capitals(part, vocabulary)]
    if tag.islower() or tag.isupper():
        name = words if len(words) > 1 else vocabulary.words_of_name(words[0])
        spelt = [_recased(word, word.capitalize()) for word in name]
        if len(name) > 1 and vocabulary.links(" ".join(spelt), True) > 1:
            return spelt
        if len(name) > 2 and vocabulary.links(" ".join(spelt)) > 1 and vocabulary.capital_share(name[-1]) > 0.5:
            return spelt
        if len(name) == 1 and tag.islower() and len(tag) > 3 and vocabulary.capital_share(tag) > 0.9:
            return spelt
        return words
    # Every word of a tag has a capital, so that only those of a known name and of rare words mean something.
    in_name = [False] * len(words)
    for first in range(len(words)):
        for end in range(first + 2, min(first + 6, len(words)) + 1):
            if vocabulary.links(" ".join(words[first:end])) > 1 and _is_proper(words[first:end], vocabulary):
                in_name[first:end] = [True] * (end - first)
    return [
        word if is_kept or word.isupper() or vocabulary.capital_share(word) > 0.5 else _recased(word, word.lower())
        for word, is_kept in zip(words, in_name, strict=True)
    ]


def _is_proper(words: list[str], vocabulary: Vocabulary) -> bool:
    return bool(vocabulary.links(" ".join(words), True)) or vocabulary.capital_share(words[-1]) > 0.5


def _recased(word: str, other: str) -> str:
    """A few letters change their number with their case, as "ß" does."""
    return other if len(other) == len(word) else word


def _cut_at_capitals(part: str, vocabulary: Vocabulary) -> list[str]:
    """At each capital that starts a word, and around numbers. Pieces that make a known word, as "YouTube", stay one."""
    cuts = [0]
    for at in range(1, len(part)):
        before, letter = part[at - 1], part[at]
        starts_word = letter.isupper() and (before.islower() or part[at + 1 : at + 2].islower())
        if starts_word or before.isdigit() != letter.isdigit():
            cuts.append(at)
    words: list[str] = []
    for start, end in zip(cuts, [*cuts[1:], len(part)], strict=True):
        word = part[start:end]
        if words and vocabulary.links(words[-1] + word, True) > vocabulary.links(f"{words[-1]} {word}", True):
            word = words.pop() + word
        words.append(word)
    return words if part else []
