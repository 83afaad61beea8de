# cython: language_level=3
"""Fits the tagger's weights by AdaGrad, on texts whose labels are known only in part."""

from typing import Any, NamedTuple

import cython
import numpy as np
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.string import memset
from cython.cimports.wikinym.corpus.marks import CONCEPT_WORDS, DOUBTFUL, LABELLED, OUTSIDE, SOME_NAME, Mark
from cython.cimports.wikinym.kb import gazetteer as codes
from cython.cimports.wikinym.kb.entities import MISC, ORG
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.tagging.lattice import (
    MAX_SEGMENTS,
    TYPES,
    WIDTH,
    Lattice,
    Segment,
    length_column,
)
from cython.cimports.wikinym.linking.tagging.survey import (
    CAPITAL,
    IS_FIRST_WORD,
    MAX_REGION,
    STARTS,
    USUAL,
    Survey,
    TokenFacts,
    slot_profile,
)
from cython.cimports.wikinym.spotting.spotter import Spotter
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix, prefetch
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.kb.store import KnowledgeBase
from wikinym.spotting.spotter import open_spotter

# How often a known name is given a wrong type, by the confidence in its type, lowest first.
WRONG_TYPES = cython.declare(cython.double[4], [0.6, 0.33, 0.13, 0.03])
COMMON_WORD_COUNT = cython.declare(cython.int, 2048)
# Most regions are easy, and a gradient shorter than this is not worth an update every time.
SHORT_GRADIENT = cython.declare(cython.float, 0.15)
KEPT_SQUARES = 0.1

SpanErrors = cython.struct(values=cython.float[TYPES])
TokenErrors = cython.struct(values=cython.float[WIDTH])


class Noise(NamedTuple):
    """A silver label is the gazetteer's type by construction. So that context and spelling are learnt too, each text
    loses these shares of what is known of it."""

    unknown_words: float  # of the words of names
    common_words: float  # of the words of names, which become common words
    misspelt_words: float  # of the other words, in restyled text
    unknown_names: float
    wrong_types: float  # times WRONG_TYPES
    dropped_features: float
    # Labels have wrong types too. Allowing another type at these odds keeps the weights from bending to fit them.
    other_type: float = 0.002
    # The odds of a name among words that the labels leave in doubt. At 1, any stray capital would come to be one.
    name_in_doubt: float = 0.6
    # Text that is not restyled is most like edited prose, where the gazetteers fail less. It gets this much of the
    # unknown and common words and of the unknown names.
    plain_share: float = 0.4


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _uniform(key: uint64_t) -> cython.double:
    return (key >> 11) / 9007199254740992.0


@cython.final
@cython.cclass
class Learner:
    weights = cython.declare(object, visibility="readonly")
    features = cython.declare(list, visibility="readonly")
    values: cython.float[::1]
    squares: cython.float[::1]
    tokens: Tokens
    words: WordIndex
    spotter: Spotter
    survey: Survey
    lattice: Lattice
    marks: cython.pointer[Mark]
    mark_memory: Buffer
    common_words: uint64_t[::1]
    seed: uint64_t
    rate: cython.float
    rows: uint32_t
    draw: uint64_t
    unknown_words: cython.double
    common_share: cython.double
    misspelt_words: cython.double
    unknown_names: cython.double
    wrong_types: cython.double
    dropped_features: cython.double
    other_type: cython.double
    name_in_doubt: cython.double
    plain_share: cython.double
    share_of_noise: cython.double
    is_counted: cython.bint

    def __init__(self, kb: KnowledgeBase, classes: Any, row_bits: int) -> None:
        """`kb` must be withheld, so that no text finds itself in the statistics."""
        self.tokens, self.words = Tokens(kb.language), WordIndex(kb)
        self.spotter = open_spotter(kb, self.tokens)
        self.survey = Survey(kb, self.spotter, self.words, classes)
        self.survey.roles.has_long_tails = True
        self.lattice = Lattice(self.survey)
        self.features = self.lattice.features.names
        self.rows = 1 << row_bits
        # The row after the last stays zero, and stands in for a dropped feature.
        padded = np.zeros((self.rows + 2) * WIDTH, np.float32)
        padded = padded[-padded.ctypes.data % 64 // 4 :][: len(padded) - WIDTH]  # a row is one cache line
        self.values, self.weights = padded, padded[:-WIDTH].reshape(-1, WIDTH)
        self.lattice.features.prefetch_from(cython.address(self.values[0]), WIDTH * cython.sizeof(cython.float))
        self.squares = np.zeros(self.rows, np.float32)
        self.common_words = np.zeros(COMMON_WORD_COUNT, np.uint64)
        self.mark_memory = Buffer()

    def begin(self, features: list[str], noise: Noise, *, is_counted: bool = False) -> None:
        """Go on from the present weights with these features. Text that `is_counted` in the statistics would find
        itself there, so it is shown no name or word that the wiki knows from one place only."""
        self.lattice.features.choose(list(map(self.features.index, features)), int(self.rows).bit_length() - 1)
        # A row that earlier text has moved much goes on more slowly.
        self.squares = 1 + KEPT_SQUARES * np.asarray(self.squares)
        self.unknown_words, self.common_share = noise.unknown_words, noise.common_words
        self.misspelt_words, self.unknown_names = noise.misspelt_words, noise.unknown_names
        self.dropped_features, self.is_counted = noise.dropped_features, is_counted
        self.wrong_types, self.plain_share = noise.wrong_types, noise.plain_share
        self.other_type, self.name_in_doubt = noise.other_type, noise.name_in_doubt

    def learn(self, text: str, labels: Any, rate: cython.float, is_restyled: cython.bint) -> None:
        """`labels` are rows of start, end, state and type, as `Labeller.labels` gives them."""
        self.seed, self.rate = mix(self.seed, 1), rate
        self.share_of_noise = 1 if is_restyled else self.plain_share
        self.tokens.load(text)
        self.words.look_up(self.tokens)
        self._mark(labels)
        self._replace_words(is_restyled)
        self.spotter.scan(self.survey.read(), False)
        self.survey.read_spots()
        self._spoil_spots()
        self.survey.finish()
        self._doubt_common_words(is_restyled)
        first: cython.int = 0
        while first < self.tokens.count:
            end: cython.int = self.survey.region_end(first)
            if end > first:
                self._learn_region(first, end)
            first = max(end, first + 1)

    @cython.cfunc
    def _mark(self, labels: Any) -> cython.int:
        rows = cython.declare(cython.const[cython.int][:, ::1], labels)
        memory: cython.p_void = self.mark_memory.zeroed((self.tokens.count + 1) * cython.sizeof(Mark))
        self.marks = cython.cast(cython.pointer[Mark], memory)
        index: cython.int = 0
        row: cython.Py_ssize_t
        for row in range(rows.shape[0]):
            while index < self.tokens.count and self.tokens.items[index].end <= rows[row, 0]:
                index += 1
            first: cython.int = index
            while index < self.tokens.count and self.tokens.items[index].start < rows[row, 1]:
                self.marks[index].state = rows[row, 2]
                index += 1
            if rows[row, 2] == LABELLED and index > first:
                self.marks[first].end, self.marks[first].type = index, rows[row, 3]
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def _replace_words(self, is_restyled: cython.bint) -> cython.void:
        """Turn some words of names into unknown or common words, alike throughout the text. In restyled text, some
        other words become unknown too."""
        index: cython.int
        for index in range(self.tokens.count):
            token: cython.pointer[traits.Token] = self.tokens.items + index
            in_name: cython.bint = self.marks[index].state != OUTSIDE
            if self.is_counted and token.word >= 0 and self._is_known_once(token):
                token.word = -1
            if not (in_name or is_restyled) or token.word < 0 or token.end - token.start < 3:
                continue
            key: uint64_t = mix(self.seed, token.folded)
            draw: cython.double = _uniform(key) / self.share_of_noise
            if in_name and self.words.capital_share(token) < 0.9:
                continue
            # An unknown word with a capital is nearly always a name, so few of those may be misspelt.
            misspelt: cython.double = self.misspelt_words / (4 if token.flags & traits.HAS_UPPER else 1)
            if draw < (self.unknown_words if in_name else misspelt):
                token.folded, token.exact, token.word = key, key, -1
            elif in_name and token.flags & traits.CAPITALISED and draw < self.unknown_words + self.common_share:
                token.folded = token.exact = self.common_words[key % COMMON_WORD_COUNT]
                token.word = self.words.find(token.folded)
        for index in range(0, self.tokens.count, 8):
            token = self.tokens.items + index
            is_common: cython.bint = token.word >= 0 and not token.flags & traits.HAS_UPPER
            if is_common and token.end - token.start > 3 and self.words.capital_share(token) > 0.03:
                self.common_words[token.word % COMMON_WORD_COUNT] = token.folded

    @cython.cfunc
    @cython.exceptval(check=False)
    def _is_known_once(self, token: cython.pointer[traits.Token]) -> cython.bint:
        """Whether the word is in one article only, or is a word of names that only one name has."""
        if self.words.words[token.word].documents <= 1:
            return True
        blend: uint32_t = slot_profile(self.survey, token.word)[codes.ANYWHERE]
        return blend != 0 and not blend >> codes.COUNT_SHIFT & 7 and self.words.capital_share(token) > 0.6

    @cython.cfunc
    @cython.exceptval(check=False)
    def _spoil_spots(self) -> cython.void:
        number: cython.int
        for number in range(self.spotter.count):
            profile: uint32_t = self.survey.profiles[number]
            key: uint64_t = mix(self.seed, self.spotter.spots[number].group)
            top: uint32_t = codes.top_class(profile)
            uses: uint32_t = profile >> codes.COUNT_SHIFT & 7
            if (self.is_counted and not uses) or (
                _uniform(key) < self.share_of_noise * self.unknown_names and uses < 4
            ):
                self.survey.profiles[number] = 0
            elif (
                0 < top <= TYPES
                and _uniform(mix(key, 0)) < self.wrong_types * WRONG_TYPES[profile >> codes.SURE_SHIFT & 3]
            ):
                other: uint32_t = (top + key % (TYPES - 1)) % TYPES + 1
                swap: uint32_t = (profile >> 2 * (top - 1) ^ profile >> 2 * (other - 1)) & 3
                profile ^= swap << 2 * (top - 1) | swap << 2 * (other - 1) | (top ^ other) << codes.TOP_SHIFT
                self.survey.profiles[number] = profile

    @cython.cfunc
    @cython.exceptval(check=False)
    def _doubt_common_words(self, is_restyled: cython.bint) -> cython.void:
        """The labels take a common word with a capital for no name. But where an editor wrote that capital it may
        well be one, and a word that restyling gave its capital may thereby have become a known name."""
        index: cython.int
        for index in range(self.tokens.count):
            fact: cython.pointer[TokenFacts] = self.survey.facts + index
            if fact.shape == CAPITAL and fact.casing == USUAL and not fact.roles & IS_FIRST_WORD:
                profile: uint32_t = self.survey.profiles[fact.cover - 1] if fact.cover else 0
                top: uint32_t = codes.top_class(profile)
                if not is_restyled or top == ORG or (top != MISC and profile >> codes.COUNT_SHIFT & 7):
                    self.marks[index].state = self.marks[index].state or DOUBTFUL

    @cython.cfunc
    def _learn_region(self, first: cython.int, end: cython.int) -> cython.int:
        lattice: Lattice = self.lattice
        lattice.open(first, end)
        lattice.add_segments()
        self._score()
        lattice.forward_backward()
        errors = cython.declare(SpanErrors[MAX_SEGMENTS])
        segment: cython.pointer[Segment]
        number: cython.int
        type: cython.int
        for number in range(lattice.count):
            for type in range(TYPES):
                segment = lattice.segments + number
                errors[number].values[type] = segment.weights[type] * segment.surroundings
        self._constrain()
        if not lattice.forward_backward():
            return 0  # a labelled name is none of the segments

        by_token = cython.declare(TokenErrors[MAX_REGION])
        memset(by_token, 0, lattice.length * WIDTH * cython.sizeof(cython.float))
        index: cython.int
        for number in range(lattice.count):
            segment = lattice.segments + number
            error: cython.p_float = errors[number].values
            for type in range(TYPES):
                error[type] -= segment.weights[type] * segment.surroundings
                for index in range(segment.first, segment.end):
                    by_token[index].values[type] += error[type]
                by_token[segment.first].values[TYPES + type] += error[type]
                by_token[segment.end - 1].values[2 * TYPES + type] += error[type]
                if segment.end - segment.first == 1:
                    by_token[segment.first].values[3 * TYPES + type] += error[type]
            self._update(segment.rows, self.lattice.features.span_count, length_column(segment), error, TYPES)
        for index in range(lattice.length):
            self._update(
                lattice.positions[index].rows, self.lattice.features.token_count, 0, by_token[index].values, WIDTH
            )
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def _constrain(self) -> cython.void:
        """Leave weight only on the ways through the region that agree with the labels."""
        marks: cython.pointer[Mark] = self.marks + self.lattice.first
        length: cython.int = self.lattice.length
        index: cython.int
        # What may join a doubtful word to a name is doubtful too.
        for index in range(2 * length):
            here: cython.int = index if index < length else 2 * length - 1 - index
            beside: cython.int = here - 1 if index < length else here + 1
            if 0 <= beside < length and marks[beside].state >= DOUBTFUL and marks[here].state == OUTSIDE:
                flags: uint32_t = self.tokens.items[self.lattice.first + here].flags
                if not self.survey.facts[self.lattice.first + here].roles & STARTS or flags & traits.DIGIT:
                    marks[here].state = DOUBTFUL
        for index in range(length):
            self.lattice.positions[index].outside = marks[index].state not in (LABELLED, SOME_NAME)
        number: cython.int
        type: cython.int
        for number in range(self.lattice.count):
            segment: cython.pointer[Segment] = self.lattice.segments + number
            is_labelled: cython.bint = marks[segment.first].end == self.lattice.first + segment.end
            only_type: cython.int = marks[segment.first].type if is_labelled else 0
            is_free: cython.bint = True
            is_concept: cython.bint = True
            for index in range(segment.first, segment.end):
                is_free &= marks[index].state >= DOUBTFUL
                is_concept &= marks[index].state == CONCEPT_WORDS
            only_type = MISC if is_concept else only_type
            segment.weight = 0
            for type in range(TYPES):
                if not (is_free or is_labelled):
                    segment.weights[type] = 0
                elif only_type and only_type != type + 1:
                    segment.weights[type] *= self.other_type
                if is_free:
                    segment.weights[type] *= self.name_in_doubt
                segment.weight += segment.weights[type]

    @cython.cfunc
    @cython.exceptval(check=False)
    def _score(self) -> cython.void:
        index: cython.int
        for index in range(self.lattice.length):
            self._sum(
                self.lattice.positions[index].rows,
                self.lattice.features.token_count,
                0,
                self.lattice.positions[index].scores,
                WIDTH,
            )
        for index in range(self.lattice.count):
            segment: cython.pointer[Segment] = self.lattice.segments + index
            self._sum(segment.rows, self.lattice.features.span_count, length_column(segment), segment.scores, TYPES)
        self.lattice.weigh()

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _sum(
        self,
        rows: cython.pointer[uint32_t],
        count: cython.int,
        start: cython.int,
        out: cython.p_float,
        width: cython.int,
    ) -> cython.void:
        sums = cython.declare(cython.float[WIDTH])
        memset(sums, 0, WIDTH * cython.sizeof(cython.float))
        feature: cython.int
        column: cython.int
        # In a loop of its own, so that no branch stands between the reads of the weights.
        factor: uint32_t = cython.cast(uint32_t, self.seed | 1)
        limit: uint32_t = cython.cast(uint32_t, self.dropped_features * 4294967295.0)
        for feature in range(count):
            rows[feature] = self.rows if cython.cast(uint32_t, rows[feature] * factor) < limit else rows[feature]
        for feature in range(count):
            row: cython.p_float = cython.address(self.values[rows[feature] * WIDTH + start])
            for column in range(width):
                sums[column] += row[column]
        for column in range(width):
            out[column] = sums[column]

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _update(
        self,
        rows: cython.pointer[uint32_t],
        count: cython.int,
        start: cython.int,
        error: cython.p_float,
        width: cython.int,
    ) -> cython.void:
        gradient = cython.declare(cython.float[WIDTH])
        square: cython.float = 0
        feature: cython.int
        column: cython.int
        for column in range(width):
            gradient[column] = error[column]
            square += error[column] * error[column]
        if square < SHORT_GRADIENT * SHORT_GRADIENT:
            # Rather than take every small step, take some at full length.
            self.draw = mix(self.draw, 1)
            size: cython.float = sqrtf(square)
            if size <= SHORT_GRADIENT * _uniform(self.draw):
                return
            square = SHORT_GRADIENT * SHORT_GRADIENT
            for column in range(width):
                gradient[column] *= SHORT_GRADIENT / size
        for feature in range(count):
            prefetch(cython.address(self.squares[0]) + rows[feature])
        for feature in range(count):
            if rows[feature] < self.rows:
                self.squares[rows[feature]] += square
                step: cython.float = self.rate / sqrtf(self.squares[rows[feature]])
                row: cython.p_float = cython.address(self.values[rows[feature] * WIDTH + start])
                for column in range(width):
                    row[column] -= step * gradient[column]

    def scaled_weights(self) -> Any:
        """The weights for use with every feature present."""
        return self.weights * np.float32(1 - self.dropped_features)
