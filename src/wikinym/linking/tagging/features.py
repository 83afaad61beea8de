# cython: language_level=3
"""The tagger's features, each hashed to a row of weights.

A new feature is one more `_put`. Stored models depend on what the others compute, so a change needs a new name.
The name has "known" in it if the feature reads the gazetteers, and "class" if it reads the classes of words.
"""

import zlib
from typing import Any

import cython
from cython.cimports.libc.stdint import uint16_t, uint32_t, uint64_t
from cython.cimports.wikinym.kb import gazetteer as codes
from cython.cimports.wikinym.kb.gazetteer import ANYWHERE, AS_FIRST, AS_LAST, outline, top_class
from cython.cimports.wikinym.linking.tagging import survey as kinds
from cython.cimports.wikinym.linking.tagging.features import Cursor, Menu, View
from cython.cimports.wikinym.linking.tagging.survey import (
    FINE_BITS,
    IS_FIRST_WORD,
    OPENS_SENTENCE,
    STARTS,
    Survey,
    TokenFacts,
    slot_profile,
    word_profile,
)
from cython.cimports.wikinym.spotting.spotter import Spot
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix, prefetch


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
def _put(out: cython.pointer[Cursor], name: cython.p_const_char, value: uint64_t) -> cython.void:
    """Add a feature's row, if the model has that feature."""
    if out.menu.chosen[out.place]:
        key: uint64_t = (value + out.menu.salts[out.place]) * cython.cast(uint64_t, 0x5851F42D4C957F2D)
        key = (key ^ key >> 32) * cython.cast(uint64_t, 0x2545F4914F6CDD1D) >> out.shift
        prefetch(out.weights + key * out.row_bytes)
        out.row[0] = key
        out.row += 1
    else:
        out.menu.names[out.place] = name
    out.place += 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_chosen(out: cython.pointer[Cursor]) -> cython.bint:
    """Whether the model has the next feature. It saves computing a costly one that it lacks."""
    return out.menu.chosen[out.place]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _beside(survey: Survey, index: cython.int, step: cython.int) -> View:
    """The view of the token that many steps away."""
    fact: cython.pointer[TokenFacts] = survey.facts + index
    is_inside: cython.bint = (fact.after if step > 0 else fact.before) >= abs(step)
    return _view(survey, index + step if is_inside else -1)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _view(survey: Survey, index: cython.int) -> View:
    view = cython.declare(View)
    fact: cython.pointer[TokenFacts] = survey.facts + index
    view.index, view.shape = index, fact.shape
    view.kind, view.word = fact.kind, fact.word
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
def _hump(survey: Survey, index: cython.int) -> uint64_t:
    """How many letters stand before a capital inside the word, or 0. A surname has few, and an identifier more."""
    token: cython.pointer[traits.Token] = survey.tokens.items + index
    place: cython.int
    for place in range(token.start + 1, token.end - 1 if survey.facts[index].shape == kinds.CAPITAL else 0):
        if survey.tokens.characters[survey.tokens.text[place]].flags & traits.HAS_UPPER:
            return min(place - token.start, 4)
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _cover(survey: Survey, index: cython.int) -> uint64_t:
    """The type of the longest known name over the token, and the token's place in it."""
    number: cython.int = survey.facts[index].cover - 1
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
    if survey.facts[index].shape != kinds.LOWER:
        return 0
    return word_profile(survey, index)[codes.IN_LOWER_CASE] >> codes.DESCRIBES_SHIFT


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _definition(survey: Survey, index: cython.int) -> uint64_t:
    """What follows a name, past any brackets: the first word, and the type that a noun soon after it suggests."""
    index += 1
    if survey.facts[index].roles & STARTS:
        return 0
    limit: cython.int = index + 30
    if survey.facts[index].shape == kinds.OPENING:
        while index < limit and survey.facts[index - 1].shape != kinds.CLOSING and index < survey.tokens.count:
            index += 1
    link: uint64_t = survey.tokens.items[index].folded
    type: uint64_t = 0
    limit = index + 8
    while index < limit and not survey.facts[index].roles & OPENS_SENTENCE:
        noun: uint64_t = _describes(survey, index)
        if type and not noun:
            break
        type = noun
        index += 1
    return _pair(link, type)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _class_of(survey: Survey, view: View) -> uint64_t:
    """The class of a neighbour as it is spelt, or as it usually is where capitals say nothing. Else its shape."""
    fact: cython.pointer[TokenFacts] = survey.facts + view.index
    goes_by_habit: cython.bint = (fact.casing > kinds.CARELESS) | (fact.roles & IS_FIRST_WORD != 0)
    has_capital: cython.bint = fact.share > 4 if goes_by_habit else fact.shape != kinds.LOWER
    return fact.classes[has_capital] or view.shape + 128 << FINE_BITS


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _stem(survey: Survey, index: cython.int) -> cython.int:
    """The slot of the longest known word that the token becomes without its last letters, or -1."""
    token: cython.pointer[traits.Token] = survey.tokens.items + index
    end: cython.int
    for end in range(token.end - 1, max(token.start + 3, token.end - 4), -1):
        slot: cython.int = survey.words.find(survey.tokens.folded_hash(token.start, end))
        if slot >= 0:
            return slot
    return -1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _describe_token(survey: Survey, index: cython.int, out: cython.pointer[Cursor]) -> cython.void:
    left: View = _beside(survey, index, -1)
    right: View = _beside(survey, index, 1)
    far_left: View = _beside(survey, index, -2)
    far_right: View = _beside(survey, index, 2)
    own: View = _view(survey, index)
    token: cython.pointer[traits.Token] = survey.tokens.items + index
    casing: uint64_t = survey.facts[index].casing
    profile: cython.pointer[cython.const[uint16_t]] = word_profile(survey, index)
    documents: uint32_t = survey.words.words[token.word].documents if token.word >= 0 else 0
    rarity: uint64_t = (documents > 1) + (documents > 5) + (documents > 30) + (documents > 200) + (documents > 1500)
    company: uint64_t = (survey.facts[left.index].roles & STARTS) << 1 | survey.facts[right.index].roles & STARTS
    notes: uint64_t = survey.elsewhere.get(mix(0, token.folded))
    length: uint64_t = min(token.end - token.start, 8)

    # The word itself.
    _put(out, b"shape_in_company", own.shape << 8 | casing << 4 | company)
    _put(out, b"kind_and_rarity", own.kind << 8 | casing << 4 | rarity)
    _put(out, b"kind_in_company", own.kind << 8 | casing << 4 | company)
    _put(out, b"word", own.word)
    _put(out, b"word_and_shape", _pair(own.word, own.shape << 1 | own.kind >> 8))
    _put(out, b"suffix_2", _ending(survey, index, 2))
    _put(out, b"suffix_3", _ending(survey, index, 3))
    _put(out, b"suffix_4", _ending(survey, index, 4) if _is_chosen(out) else 0)
    _put(out, b"prefix_3", survey.tokens.folded_hash(token.start, min(token.end, token.start + 3)))
    _put(out, b"last_letter_and_length", _pair(_ending(survey, index, 1), own.shape << 4 | length))
    _put(out, b"inner_capital", _hump(survey, index) << 4 | rarity)
    _put(out, b"kind_in_register", (own.kind << 8 | casing << 4 | company) << 2 | survey.register)
    # What the gazetteers and the rest of the text say of it.
    _put(out, b"known_as_first", profile[AS_FIRST])
    _put(out, b"known_as_last", profile[AS_LAST])
    _put(out, b"known_anywhere", profile[ANYWHERE])
    _put(out, b"known_as_first_in_company", outline(profile[AS_FIRST]) << 2 | company)
    _put(out, b"known_as_last_in_company", outline(profile[AS_LAST]) << 2 | company)
    _put(out, b"known_anywhere_and_share", outline(profile[ANYWHERE]) << 4 | survey.facts[index].share)
    _put(out, b"known_cover", _cover(survey, index) << 8 | casing << 4 | company)
    _put(out, b"capitals_elsewhere", (notes & 3) << 16 | own.kind << 4 | casing)
    _put(out, b"known_names_elsewhere", notes >> 2 << 4 | company)
    # The words around it.
    _put(out, b"left_word", left.word)
    _put(out, b"right_word", right.word)
    _put(out, b"second_left_word", far_left.word)
    _put(out, b"second_right_word", far_right.word)
    _put(out, b"left_pair", _pair(far_left.word, left.word))
    _put(out, b"right_pair", _pair(right.word, far_right.word))
    _put(out, b"left_and_own_word", _pair(left.word, own.word))
    _put(out, b"own_and_right_word", _pair(own.word, right.word))
    _put(out, b"left_word_and_kind", _pair(left.word, own.kind))
    _put(out, b"right_word_and_kind", _pair(right.word, own.kind))
    _put(out, b"third_left_word", _beside(survey, index, -3).word)
    _put(out, b"third_right_word", _beside(survey, index, 3).word)
    _put(out, b"fourth_right_word", _pair(_beside(survey, index, 4).word, right.shape))
    _put(out, b"fifth_right_word", _pair(_beside(survey, index, 5).word, right.shape))
    _put(out, b"right_suffix", _pair(_ending(survey, right.index, 2), right.shape) if _is_chosen(out) else 0)
    _put(out, b"left_suffix", _pair(_ending(survey, left.index, 2), left.shape) if _is_chosen(out) else 0)
    # Their shapes, and the names that they belong to.
    _put(out, b"left_kind", left.kind << 16 | own.shape << 4 | casing)
    _put(out, b"right_kind", right.kind << 16 | own.shape << 4 | casing)
    _put(out, b"shapes_before", far_left.shape << 24 | left.shape << 16 | own.shape << 8 | right.shape)
    _put(out, b"shapes_after", left.shape << 24 | own.shape << 16 | right.shape << 8 | far_right.shape)
    _put(out, b"known_left_as_first", outline(word_profile(survey, left.index)[AS_FIRST]) << 8 | left.shape)
    _put(out, b"known_right_as_last", outline(word_profile(survey, right.index)[AS_LAST]) << 8 | right.shape)
    _put(out, b"known_beyond_left_word", _pair(left.word, _cover(survey, far_left.index)))
    _put(out, b"known_beyond_right_word", _pair(right.word, _cover(survey, far_right.index)))
    _put(
        out,
        b"known_covers",
        _cover(survey, left.index) << 16 | _cover(survey, index) << 8 | _cover(survey, right.index),
    )
    # Nouns that say what it is: "the band X", "the town of X", "X is a small river".
    near: uint64_t = _describes(survey, left.index) << 4 | _describes(survey, right.index)
    _put(out, b"defining_noun", near or _pair(left.word, _describes(survey, far_left.index)))
    _put(out, b"definition", _definition(survey, index))
    # The classes of words, which let a rare one borrow what common ones have taught.
    as_name: uint64_t = survey.facts[index].classes[1]
    as_word: uint64_t = survey.facts[index].classes[0]
    _put(out, b"name_class", as_name << 1 | (company > 0))
    _put(out, b"word_class", as_word << 1 | (own.shape == kinds.LOWER))
    _put(out, b"broad_name_class", (as_name >> FINE_BITS << 4 | rarity) << 2 | company)
    _put(
        out,
        b"broad_class_and_kind",
        (as_word >> FINE_BITS or as_name >> FINE_BITS) << 16 | own.kind << 4 | casing,
    )
    _put(out, b"left_class", _class_of(survey, left))
    _put(out, b"right_class", _class_of(survey, right))
    _put(out, b"left_word_after_class", _pair(_class_of(survey, far_left), left.word))
    _put(out, b"right_word_before_class", _pair(_class_of(survey, far_right), right.word))
    earlier: cython.int = survey.facts[index].earlier
    later: cython.int = survey.facts[index].later
    _put(out, b"earlier_class", survey.facts[earlier].classes[0])
    _put(out, b"later_class", survey.facts[later].classes[0])
    # A rare word may be another with an ending.
    stem: cython.int = _stem(survey, index) if rarity < 2 and _is_chosen(out) else -1
    _put(out, b"known_stem", outline(slot_profile(survey, stem)[ANYWHERE]) << 4 | rarity if stem >= 0 else 0)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _describe_span(survey: Survey, first: cython.int, end: cython.int, out: cython.pointer[Cursor]) -> cython.void:
    left: View = _beside(survey, first, -1)
    right: View = _beside(survey, end - 1, 1)
    head: View = _view(survey, first)
    tail: View = _view(survey, end - 1)
    casing: uint64_t = survey.facts[first].casing
    company: uint64_t = (survey.facts[left.index].roles & STARTS) << 1 | survey.facts[right.index].roles & STARTS
    number: cython.int = survey.spot_of(first, end)
    profile: uint64_t = survey.profiles[number] if number >= 0 else 0
    match: uint64_t = survey.spotter.spots[number].match + 1 if number >= 0 else 0
    top: uint64_t = top_class(profile)
    # Small words count by their spelling, the others by their shape, and a run of one shape counts once.
    pattern: uint64_t = 0
    index: cython.int
    for index in range(first, end):
        if not survey.facts[index].roles & STARTS:
            pattern = _pair(pattern, _view(survey, index).word)
        elif index == first or survey.facts[index].shape != survey.facts[index - 1].shape:
            pattern = _pair(pattern, survey.facts[index].shape)
    as_first: uint64_t = outline(word_profile(survey, first)[AS_FIRST])
    as_last: uint64_t = outline(word_profile(survey, end - 1)[AS_LAST])

    _put(out, b"span_known_types", profile & codes.BLEND_MASK)
    _put(out, b"span_known_sureness", outline(profile) << 8 | (profile >> codes.SURE_SHIFT & 7) << 2 | match)
    _put(
        out,
        b"span_known_linking",
        (profile >> codes.LINKED_SHIFT & 0xC7) << 16 | top << 12 | match << 8 | casing << 4 | head.kind >> 8,
    )
    _put(out, b"span_known_and_first_kind", head.kind << 16 | top << 12 | match << 8 | casing)
    _put(out, b"span_known_in_company", top << 12 | match << 8 | casing << 4 | company)
    _put(out, b"span_pattern", _pair(pattern, casing << 1 | (match > 0)))
    _put(out, b"span_neighbours", _pair(left.word, right.word))
    _put(
        out,
        b"span_known_ends",
        (as_first >> 5 << 2 | as_first & 3) << 16 | (as_last >> 5 << 2 | as_last & 3) << 8 | top,
    )
    _put(out, b"span_known_and_suffix", _pair(_ending(survey, tail.index, 2), top))
    _put(out, b"span_known_and_left_word", _pair(left.word, top))
    _put(out, b"span_known_in_register", (head.shape << 16 | top << 12 | match << 8 | casing) << 2 | survey.register)
    last_class: uint64_t = survey.facts[end - 1].classes[1] >> FINE_BITS
    _put(out, b"span_known_and_classes", (last_class << 8 | top) << 4 | profile >> codes.COUNT_SHIFT & 7)
    _put(out, b"span_known_and_right_word", _pair(right.word, top << 1 | head.kind >> 8))
    _put(out, b"span_neighbour_kinds", left.kind << 24 | right.kind << 8 | head.shape)
    _put(out, b"span_end_kinds", (head.kind << 16 | tail.kind) << 8 | casing << 4 | survey.register << 1 | (match > 0))


class Features:
    """Describes the tokens and spans of the survey's text, each as a list of rows, by the features that are chosen."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.token_menu: Any
        self.span_menu: Any
        self.start: Any
        # While none is chosen, describing any text lists their names.
        survey.look_at("A")
        self.first_of_span = self.describe_token(0, cython.NULL)
        span_count: cython.int = self.describe_span(0, 1, cython.NULL)
        self.names = [self.token_menu.names[place].decode() for place in range(self.first_of_span)]
        self.names += [self.span_menu.names[place].decode() for place in range(span_count)]

    def choose(self, numbers: list[int], row_bits: int, salted_by_position: bool = False) -> None:
        """`numbers` are places in `names`. A salt keeps the rows of one feature apart from those of the others."""
        self.token_count = self.span_count = 0
        self.start.shift = 64 - row_bits
        for number, name in enumerate(self.names):
            is_of_span = number >= self.first_of_span
            menu: cython.pointer[Menu] = (
                cython.address(self.span_menu) if is_of_span else cython.address(self.token_menu)
            )
            place: cython.int = number - is_of_span * self.first_of_span
            menu.chosen[place] = number in numbers
            if menu.chosen[place]:
                salt: uint64_t = numbers.index(number) if salted_by_position else zlib.crc32(name.encode())
                menu.salts[place] = salt * cython.cast(uint64_t, 0x632BE59BD9B4E019)
                self.span_count += is_of_span
                self.token_count += not is_of_span

    def prefetch_from(self, weights: cython.p_const_void, row_bytes: cython.size_t) -> cython.void:
        self.start.weights, self.start.row_bytes = cython.cast(cython.p_const_char, weights), row_bytes

    def describe_token(self, index: cython.int, rows: cython.pointer[uint32_t]) -> cython.int:
        cursor: Cursor = self.start
        cursor.menu, cursor.place, cursor.row = cython.address(self.token_menu), 0, rows
        _describe_token(self.survey, index, cython.address(cursor))
        return cursor.place

    def describe_span(self, first: cython.int, end: cython.int, rows: cython.pointer[uint32_t]) -> cython.int:
        cursor: Cursor = self.start
        cursor.menu, cursor.place, cursor.row = cython.address(self.span_menu), 0, rows
        _describe_span(self.survey, first, end, cython.address(cursor))
        return cursor.place
