# cython: language_level=3
"""The tagger's features, each hashed to a row of weights. Stored models depend on every line of this."""

import cython
from cython.cimports.libc.stdint import uint16_t, uint32_t, uint64_t
from cython.cimports.wikinym.kb import gazetteer as codes
from cython.cimports.wikinym.kb.gazetteer import ANYWHERE, AS_FIRST, AS_LAST, outline, top_class
from cython.cimports.wikinym.linking.tagging import survey as kinds
from cython.cimports.wikinym.linking.tagging.features import View
from cython.cimports.wikinym.linking.tagging.lattice import ROW_BITS, SPAN_FEATURES, TOKEN_FEATURES
from cython.cimports.wikinym.linking.tagging.survey import IS_FIRST_WORD, OPENS_SENTENCE, STARTS, Clue, Survey
from cython.cimports.wikinym.spotting.spotter import Spot
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _pair(left: uint64_t, right: uint64_t) -> uint64_t:
    return (left ^ left >> 29) * cython.cast(uint64_t, 0x2545F4914F6CDD1D) + right


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _hash(
    values: cython.pointer[uint64_t], count: cython.int, salt: uint64_t, rows: cython.pointer[uint32_t]
) -> cython.void:
    number: cython.int
    for number in range(count):
        key: uint64_t = (values[number] + (salt + number) * cython.cast(uint64_t, 0x632BE59BD9B4E019)) * cython.cast(
            uint64_t, 0x5851F42D4C957F2D
        )
        rows[number] = (key ^ key >> 32) * cython.cast(uint64_t, 0x2545F4914F6CDD1D) >> 64 - ROW_BITS


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _look(
    survey: Survey, index: cython.int, step: cython.int, count: cython.int, views: cython.pointer[View]
) -> cython.void:
    """The views of `count` tokens before or after the one at `index`, the nearest first."""
    inside: cython.bint = True
    number: cython.int
    for number in range(count):
        inside = inside and not survey.clues[index + (step > 0)].roles & OPENS_SENTENCE
        index += step
        if inside:
            views[number] = _view(survey, index)
        else:
            views[number].word = views[number].shape = views[number].kind = 0
            views[number].index = -1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _view(survey: Survey, index: cython.int) -> View:
    view = cython.declare(View)
    clue: cython.pointer[Clue] = survey.clues + index
    view.index, view.shape = index, clue.shape
    view.kind = clue.shape | clue.share << 5 | (clue.roles & IS_FIRST_WORD != 0) << 8
    view.word = clue.shape if clue.shape in (kinds.YEAR, kinds.NUMBER) else survey.tokens.items[index].folded
    return view


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _ending(survey: Survey, index: cython.int, length: cython.int) -> uint64_t:
    token: cython.pointer[traits.Token] = survey.tokens.items + index
    return survey.tokens.folded_hash(max(token.start, token.end - length), token.end)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _cover(survey: Survey, index: cython.int) -> uint64_t:
    """The type of the longest known name over the token, and the token's place in it."""
    number: cython.int = survey.clues[index].cover - 1
    if number < 0:
        return 0
    spot: cython.pointer[Spot] = survey.spotter.spots + number
    return top_class(survey.profiles[number]) << 2 | (spot.first == index) << 1 | (spot.end == index + 1)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _describes(survey: Survey, index: cython.int) -> uint64_t:
    """The type of what this common noun usually defines, or 0."""
    if survey.clues[index].shape != kinds.LOWER:
        return 0
    return survey.word_profile(index)[codes.IN_LOWER_CASE] >> codes.DESCRIBES_SHIFT


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _definition(survey: Survey, index: cython.int) -> uint64_t:
    """What follows a name, past any brackets: the first word, and the type that a noun soon after it suggests."""
    index += 1
    if survey.clues[index].roles & STARTS:
        return 0
    limit: cython.int = index + 30
    if survey.clues[index].shape == kinds.OPENING:
        while index < limit and survey.clues[index - 1].shape != kinds.CLOSING and index < survey.tokens.count:
            index += 1
    link: uint64_t = survey.tokens.items[index].folded
    type: uint64_t = 0
    limit = index + 8
    while index < limit and not survey.clues[index].roles & OPENS_SENTENCE:
        noun: uint64_t = _describes(survey, index)
        if type and not noun:
            break
        type = noun
        index += 1
    return _pair(link, type)


def describe_token(survey: Survey, index: cython.int, rows: cython.pointer[uint32_t]) -> cython.void:
    left = cython.declare(View[3])
    right = cython.declare(View[5])
    _look(survey, index, -1, 3, left)
    _look(survey, index, 1, 5, right)
    own: View = _view(survey, index)
    token: cython.pointer[traits.Token] = survey.tokens.items + index
    casing: uint64_t = survey.clues[index].casing
    profile: cython.pointer[cython.const[uint16_t]] = survey.word_profile(index)
    documents: uint32_t = survey.words.words[token.word].documents if token.word >= 0 else 0
    rarity: uint64_t = (documents > 1) + (documents > 5) + (documents > 30) + (documents > 200) + (documents > 1500)
    company: uint64_t = (survey.clues[left[0].index].roles & STARTS) << 1 | survey.clues[right[0].index].roles & STARTS
    notes: uint64_t = survey.elsewhere.get(mix(0, token.folded))
    length: uint64_t = min(token.end - token.start, 8)

    values = cython.declare(uint64_t[TOKEN_FEATURES])
    # The word itself.
    values[0] = own.shape << 8 | casing << 4 | company
    values[1] = own.kind << 8 | casing << 4 | rarity
    values[2] = own.kind << 8 | casing << 4 | company
    values[3] = own.word
    values[4] = _pair(own.word, own.shape << 1 | own.kind >> 8)
    values[5] = _ending(survey, index, 2)
    values[6] = _ending(survey, index, 3)
    values[7] = _ending(survey, index, 4)
    values[8] = survey.tokens.folded_hash(token.start, min(token.end, token.start + 3))
    values[9] = _pair(_ending(survey, index, 1), own.shape << 4 | length)
    # What the gazetteers and the rest of the text say of it.
    values[10] = profile[AS_FIRST]
    values[11] = profile[AS_LAST]
    values[12] = profile[ANYWHERE]
    values[13] = outline(profile[AS_FIRST]) << 2 | company
    values[14] = outline(profile[AS_LAST]) << 2 | company
    values[15] = outline(profile[ANYWHERE]) << 4 | survey.clues[index].share
    values[16] = _cover(survey, index) << 8 | casing << 4 | company
    values[17] = (notes & 3) << 16 | own.kind << 4 | casing
    values[18] = notes >> 2 << 4 | company
    # The words around it.
    values[19] = left[0].word
    values[20] = right[0].word
    values[21] = left[1].word
    values[22] = right[1].word
    values[23] = _pair(left[1].word, left[0].word)
    values[24] = _pair(right[0].word, right[1].word)
    values[25] = _pair(left[0].word, own.word)
    values[26] = _pair(own.word, right[0].word)
    values[27] = _pair(left[0].word, own.kind)
    values[28] = _pair(right[0].word, own.kind)
    values[29] = left[2].word
    values[30] = right[2].word
    values[31] = _pair(right[3].word, right[0].shape)
    values[32] = _pair(right[4].word, right[0].shape)
    values[33] = _pair(_ending(survey, right[0].index, 2), right[0].shape)
    values[34] = _pair(_ending(survey, left[0].index, 2), left[0].shape)
    # Their shapes, and the names that they belong to.
    values[35] = left[0].kind << 16 | own.shape << 4 | casing
    values[36] = right[0].kind << 16 | own.shape << 4 | casing
    values[37] = left[1].shape << 24 | left[0].shape << 16 | own.shape << 8 | right[0].shape
    values[38] = left[0].shape << 24 | own.shape << 16 | right[0].shape << 8 | right[1].shape
    values[39] = outline(survey.word_profile(left[0].index)[AS_FIRST]) << 8 | left[0].shape
    values[40] = outline(survey.word_profile(right[0].index)[AS_LAST]) << 8 | right[0].shape
    values[41] = _pair(left[0].word, _cover(survey, left[1].index))
    values[42] = _pair(right[0].word, _cover(survey, right[1].index))
    values[43] = _cover(survey, left[0].index) << 16 | _cover(survey, index) << 8 | _cover(survey, right[0].index)
    # Nouns that say what it is: "the band X", "the town of X", "X is a small river".
    near: uint64_t = _describes(survey, left[0].index) << 4 | _describes(survey, right[0].index)
    values[44] = near or _pair(left[0].word, _describes(survey, left[1].index))
    values[45] = _definition(survey, index)
    _hash(values, TOKEN_FEATURES, 0, rows)


def spot_of(survey: Survey, first: cython.int, end: cython.int) -> cython.int:
    """The number of the spot on exactly these tokens, or -1."""
    number: cython.int = survey.clues[first].first_spot
    while number < survey.spotter.count and survey.spotter.spots[number].first == first:
        if survey.spotter.spots[number].end == end:
            return number if survey.profiles[number] else -1
        number += 1
    return -1


def describe_span(survey: Survey, first: cython.int, end: cython.int, rows: cython.pointer[uint32_t]) -> cython.void:
    left = cython.declare(View)
    right = cython.declare(View)
    _look(survey, first, -1, 1, cython.address(left))
    _look(survey, end - 1, 1, 1, cython.address(right))
    head: View = _view(survey, first)
    tail: View = _view(survey, end - 1)
    casing: uint64_t = survey.clues[first].casing
    company: uint64_t = (survey.clues[left.index].roles & STARTS) << 1 | survey.clues[right.index].roles & STARTS
    number: cython.int = spot_of(survey, first, end)
    profile: uint64_t = survey.profiles[number] if number >= 0 else 0
    match: uint64_t = survey.spotter.spots[number].match + 1 if number >= 0 else 0
    top: uint64_t = top_class(profile)
    # Small words count by their spelling, the others by their shape, and a run of one shape counts once.
    pattern: uint64_t = 0
    index: cython.int
    for index in range(first, end):
        if not survey.clues[index].roles & STARTS:
            pattern = _pair(pattern, _view(survey, index).word)
        elif index == first or survey.clues[index].shape != survey.clues[index - 1].shape:
            pattern = _pair(pattern, survey.clues[index].shape)
    as_first: uint64_t = outline(survey.word_profile(first)[AS_FIRST])
    as_last: uint64_t = outline(survey.word_profile(end - 1)[AS_LAST])

    values = cython.declare(uint64_t[SPAN_FEATURES])
    values[0] = profile & codes.BLEND_MASK
    values[1] = outline(profile) << 8 | (profile >> codes.SURE_SHIFT & 7) << 2 | match
    values[2] = (profile >> codes.LINKED_SHIFT & 0xC7) << 16 | top << 12 | match << 8 | casing << 4 | head.kind >> 8
    values[3] = head.kind << 16 | top << 12 | match << 8 | casing
    values[4] = top << 12 | match << 8 | casing << 4 | company
    values[5] = _pair(pattern, casing << 1 | (match > 0))
    values[6] = _pair(left.word, right.word)
    values[7] = (as_first >> 5 << 2 | as_first & 3) << 16 | (as_last >> 5 << 2 | as_last & 3) << 8 | top
    values[8] = _pair(_ending(survey, tail.index, 2), top)
    values[9] = _pair(left.word, top)
    _hash(values, SPAN_FEATURES, TOKEN_FEATURES, rows)
