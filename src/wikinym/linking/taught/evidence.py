# cython: language_level=3
"""What the knowledge base knows of a token or an entity, in terms that hold in any other build of the wiki.

Rows and slots differ from build to build, so a feature has the hash of a word or a title in their place.
"""

from typing import Any

import cython
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.stdint import int64_t, uint16_t, uint32_t, uint64_t
from cython.cimports.wikinym.kb.entities import NAME_GRADE, EntityTable
from cython.cimports.wikinym.kb.gazetteer import WORD_PROFILE_WIDTH, outline
from cython.cimports.wikinym.kb.lookup import StringTable, hash_bytes
from cython.cimports.wikinym.kb.profiles import IN_QUALIFIER
from cython.cimports.wikinym.linking.tagging import survey as kinds
from cython.cimports.wikinym.linking.tagging.survey import Survey, TokenFacts
from cython.cimports.wikinym.linking.taught.evidence import NO_WORD, Look
from cython.cimports.wikinym.linking.taught.table import Features, put, put_amount
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.traits import Token

from wikinym.kb.store import KnowledgeBase


class Evidence:
    def __init__(self, kb: KnowledgeBase, survey: Survey, entities: EntityTable, class_map: Any, vectors: Any) -> None:
        """`class_map` turns this build's word classes into the model's. `vectors` may be empty."""
        self.tokens, self.survey, self.entities, self.class_map = survey.tokens, survey, entities, class_map
        self.word_profiles = kb.array("gazetteer_words").cast("B").cast("H")
        self.head_noun, self.head_nouns = kb.array("entity_head_noun"), kb.strings("head_nouns")
        self.infobox, self.infoboxes = kb.array("entity_infobox"), kb.strings("infoboxes")
        self.title_words, self.context_words = kb.groups("title_words"), kb.groups("context_words")
        self.vectors, self.dimensions = vectors, len(vectors) // max(kb.entity_count, 1)

    def look(self, index: cython.int) -> Look:
        fact: cython.pointer[TokenFacts] = self.survey.facts + index
        look = cython.declare(Look)
        is_number: cython.bint = fact.shape in (kinds.YEAR, kinds.NUMBER)
        is_first: cython.bint = fact.roles & kinds.IS_FIRST_WORD != 0
        says_nothing: cython.bint = is_first or fact.casing > kinds.CARELESS
        look.word = fact.shape if is_number else self.tokens.items[index].folded
        look.shape, look.kind = fact.shape, fact.shape | fact.share << 5 | says_nothing << 8
        look.word_class = self.word_class(index, fact.share > 4 if says_nothing else fact.shape != kinds.LOWER)
        return look

    def beside(self, index: cython.int, step: cython.int) -> Look:
        """The token that many steps away, if it is in the same sentence."""
        between: cython.int
        for between in range(min(index, index + step) + 1, max(index, index + step) + 1):
            if between <= 0 or self.survey.facts[between].roles & kinds.OPENS_SENTENCE:
                return Look(NO_WORD, kinds.EDGE, kinds.EDGE, 0)
        return self.look(index + step)

    def word_class(self, index: cython.int, has_capital: cython.bint) -> uint16_t:
        slot: cython.int = self.tokens.items[index].word
        if slot < 0 or not self.survey.classes:
            return 0
        return self.class_map[self.survey.classes[2 * slot + has_capital] & kinds.SPOKEN - 1 | has_capital << 15]

    def word_profile(self, index: cython.int, place: cython.int) -> uint32_t:
        """The types of the known names that have the word in this place."""
        slot: cython.Py_ssize_t = self.tokens.items[index].word
        return outline(self.word_profiles[slot * WORD_PROFILE_WIDTH + place]) if slot >= 0 else 0

    def ending(self, index: cython.int, length: cython.int) -> uint64_t:
        token: cython.pointer[Token] = self.tokens.items + index
        return self.tokens.folded_hash(max(token.start, token.end - length), token.end)

    def pattern(self, first: cython.int, end: cython.int) -> uint64_t:
        """The shapes of the tokens, a run of one shape counting once. Marks and short words count by their spelling."""
        pattern: uint64_t = 0
        previous: uint64_t = 0
        index: cython.int
        for index in range(first, end):
            token: cython.pointer[Token] = self.tokens.items + index
            part: uint64_t = self.survey.facts[index].shape
            if part >= kinds.QUOTE_MARK or (part == kinds.LOWER and token.end - token.start < 4):
                part = token.folded
            if part != previous:
                pattern, previous = 31 * pattern + part, part
        return pattern

    def outline_entity(self, entity: cython.int, out: cython.pointer[Features]) -> cython.void:
        is_name: cython.bint = self.entities.is_name[entity] >= NAME_GRADE
        put(out, b"entity_type", self.entities.type[entity] << 1 | is_name)
        if self.head_noun[entity]:
            put(out, b"head_noun", _hash_of(self.head_nouns, self.head_noun[entity]))
        if self.entities.fine_type[entity]:
            put(out, b"fine_type", _hash_of(self.entities.fine_types, self.entities.fine_type[entity]))

    def describe_entity(self, entity: cython.int, out: cython.pointer[Features]) -> cython.void:
        self.outline_entity(entity, out)
        put(out, b"title", _hash_of(self.entities.titles, entity))
        if self.infobox[entity]:
            put(out, b"infobox", _hash_of(self.infoboxes, self.infobox[entity]))
        place: int64_t
        for place in range(self.title_words.offsets[entity], self.title_words.offsets[entity + 1]):
            item: uint32_t = self.title_words.members[place]
            if item & 255 == IN_QUALIFIER:
                put(out, b"qualifier_word", item >> 8)
            else:
                put_amount(out, b"title_word", item >> 8, 0.5)
        dimension: cython.Py_ssize_t
        start: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, entity) * self.dimensions
        for dimension in range(self.dimensions):
            put_amount(out, b"entity_vector", dimension, self.vectors[start + dimension] / 64.0)
        # The words around the links to it are all that is known of an entity without an article.
        total: cython.float = 0
        for place in range(self.context_words.offsets[entity], self.context_words.offsets[entity + 1]):
            total += self.context_words.members[place] & 255
        for place in range(self.context_words.offsets[entity], self.context_words.offsets[entity + 1]):
            item = self.context_words.members[place]
            if item:
                put_amount(out, b"context_word", item >> 8, sqrtf((item & 255) / (total + 5)))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _hash_of(strings: StringTable, row: cython.Py_ssize_t) -> uint64_t:
    start: int64_t = strings.offsets[row]
    length: int64_t = strings.offsets[row + 1] - start
    return mix(0, hash_bytes(cython.address(strings.content[start]), length)) if length else 0
