# cython: language_level=3
"""The tagger's gazetteers: which types each name stands for, and in which types' names each word occurs."""

from typing import Any

import cython
from cython.cimports.libc.stdint import uint8_t, uint16_t, uint32_t
from cython.cimports.wikinym.kb import gazetteer as codes
from cython.cimports.wikinym.kb.entities import NAME_GRADE, EntityTable
from cython.cimports.wikinym.kb.lookup import StringTable
from cython.cimports.wikinym.kb.names import ACRONYM, REDIRECT, TITLE, WITHOUT_CAPITAL, Name, NameIndex, Sense
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.tokens import Tokens

# For each word: five classes in each of three places, then its uses in lower case inside and at the end of names.
COUNTS_PER_WORD = 17
_COUNTS = cython.declare(cython.Py_ssize_t, COUNTS_PER_WORD)
_INSIDE = cython.declare(cython.int, 15)
_AT_END = cython.declare(cython.int, 16)
_MOST_SENSES = cython.declare(uint32_t, 24)


@cython.cfunc
@cython.exceptval(check=False)
def _blend(uses: cython.p_float) -> uint32_t:
    total: cython.float = uses[0] + uses[1] + uses[2] + uses[3] + uses[4]
    if total == 0:
        return 0
    blend: uint32_t = 0
    top: cython.int = 0
    index: cython.int
    for index in range(codes.CONCEPT_CLASS):
        share: cython.float = uses[index] / total
        blend |= ((share > 0.08) + (share > 0.4) + (share > 0.85)) << codes.SHARE_BITS * index
        top = index if uses[index] > uses[top] else top
    count: uint32_t = (total > 1.6) + (total > 3.6) + (total > 9.6) + (total > 30) + (total > 100)
    return blend | count << codes.COUNT_SHIFT | (top + 1) << codes.TOP_SHIFT


def profile_names(names: NameIndex, entities: EntityTable, first_row: cython.int, out: Any) -> None:
    """Fill `out` with the profiles of the names from `first_row` on."""
    profiles: uint32_t[::1] = out
    uses = cython.declare(cython.float[5])
    place: cython.int
    row: uint32_t
    index: cython.int
    for place in range(profiles.shape[0]):
        name: cython.pointer[cython.const[Name]] = names.names + first_row + place
        for index in range(codes.CONCEPT_CLASS):
            uses[index] = 0
        most: cython.float = 0
        confidence: cython.int = 0
        for row in range(name.first_sense, min((name + 1).first_sense, name.first_sense + _MOST_SENSES)):
            sense: Sense = names.senses[row]
            weight: cython.float = sense.count + 0.3 if sense.sources else 0
            if entities.is_name[sense.entity] < NAME_GRADE:
                uses[codes.CONCEPT_CLASS - 1] += weight
            elif entities.type[sense.entity]:
                uses[entities.type[sense.entity] - 1] += weight
            if weight > most:
                most, confidence = weight, entities.type_confidence[sense.entity]
        linked: cython.float = names.link_probability(first_row + place)
        level: uint32_t = (linked > 0.003) + (linked > 0.015) + (linked > 0.05) + (linked > 0.15) + (linked > 0.4)
        profile: uint32_t = _blend(uses) | (level + (linked > 0.65)) << codes.LINKED_SHIFT
        profile |= ((confidence > 150) + (confidence > 205) + (confidence > 240)) << codes.SURE_SHIFT
        profile |= codes.IS_TITLE if name.sources & (TITLE | REDIRECT) else 0
        profile |= codes.IS_LOWER_CASE if name.spelling & WITHOUT_CAPITAL else 0
        profiles[place] = (profile | (codes.IS_ACRONYM if name.spelling & ACRONYM else 0)) if name.sources else 0


def count_words(
    tokens: Tokens, words: WordIndex, spellings: StringTable, first_row: cython.int, profiles: Any, counts: Any
) -> None:
    """Count the words of the names from `first_row` on. `profiles` and `counts` have a row for each view of them."""
    name_profiles = cython.declare(cython.const[uint32_t][:, ::1], profiles)
    word_counts: uint8_t[:, ::1] = counts
    place: cython.int
    index: cython.int
    view: cython.Py_ssize_t
    for place in range(name_profiles.shape[1]):
        if not codes.top_class(name_profiles[0, place]):
            continue
        tokens.load(spellings.get(first_row + place))
        seen: uint32_t = tokens.flags_of(0, tokens.count)
        if seen & (traits.HAS_LOWER | traits.HAS_UPPER) == traits.HAS_LOWER:
            continue
        starts_with_capital: cython.bint = tokens.items[0].flags & traits.HAS_UPPER
        words.look_up(tokens)
        for view in range(name_profiles.shape[0]):
            profile: uint32_t = name_profiles[view, place]
            top: cython.int = codes.top_class(profile)
            for index in range(tokens.count if top else 0):
                token: cython.pointer[traits.Token] = tokens.items + index
                if token.word < 0:
                    continue
                row: cython.pointer[uint8_t] = cython.address(word_counts[view, token.word * _COUNTS])
                is_last: cython.bint = index == tokens.count - 1
                if token.flags & (traits.HAS_LOWER | traits.HAS_UPPER) == traits.HAS_LOWER:
                    # Only anchors show the inflected forms, but one may also start with a description.
                    if top != codes.CONCEPT_CLASS and (profile & codes.IS_TITLE or starts_with_capital):
                        cell: cython.int = _AT_END if is_last else _INSIDE
                        row[cell] += row[cell] < 255
                    continue
                _add(row + 5 * codes.ANYWHERE, top)
                if (index == 0) != is_last:
                    _add(row + 5 * (codes.AS_LAST if is_last else codes.AS_FIRST), top)


@cython.cfunc
@cython.exceptval(check=False)
def _add(classes: cython.pointer[uint8_t], top: cython.int) -> cython.void:
    """Halving keeps the shares within a byte. Names come in the order of their hashes, so it favours none."""
    index: cython.int
    if classes[top - 1] == 255:
        for index in range(codes.CONCEPT_CLASS):
            classes[index] //= 2
    classes[top - 1] += 1


def mark_head_nouns(tokens: Tokens, words: WordIndex, classes: dict[str, int], out: Any) -> None:
    profiles: uint16_t[::1] = out
    for noun, top in classes.items():
        tokens.load(noun)
        words.look_up(tokens)
        word: cython.Py_ssize_t = tokens.items[0].word
        if tokens.count == 1 and word >= 0:
            place: cython.Py_ssize_t = word * codes.WORD_PROFILE_WIDTH + codes.IN_LOWER_CASE
            if not profiles[place] >> codes.DESCRIBES_SHIFT:
                profiles[place] |= top << codes.DESCRIBES_SHIFT


def profile_words(counts: Any, out: Any) -> None:
    word_counts = cython.declare(cython.const[uint8_t][::1], counts)
    profiles: uint16_t[::1] = out
    uses = cython.declare(cython.float[5])
    word: cython.Py_ssize_t
    place: cython.int
    index: cython.int
    for word in range(word_counts.shape[0] // _COUNTS):
        row: cython.pointer[cython.const[uint8_t]] = cython.address(word_counts[word * _COUNTS])
        for place in range(codes.IN_LOWER_CASE):
            for index in range(codes.CONCEPT_CLASS):
                uses[index] = row[5 * place + index]
            profiles[word * codes.WORD_PROFILE_WIDTH + place] = _blend(uses)
        flags: uint16_t = codes.JOINS_NAMES if row[_INSIDE] >= 3 else 0
        flags |= codes.ENDS_NAMES if row[_AT_END] >= 2 else 0
        profiles[word * codes.WORD_PROFILE_WIDTH + codes.IN_LOWER_CASE] = flags
