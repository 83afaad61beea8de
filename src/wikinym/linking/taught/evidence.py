# cython: language_level=3
"""What the knowledge base knows of a token or an entity, in terms that hold in any other build of the wiki.

Rows and slots differ from build to build, so a feature has the hash of a word or a title in their place.
"""

from array import array
from typing import Any

import cython
from cython.cimports.libc.stdint import int64_t, uint32_t, uint64_t
from cython.cimports.wikinym.kb.entities import NAME_GRADE, EntityTable
from cython.cimports.wikinym.kb.lookup import StringTable, hash_bytes
from cython.cimports.wikinym.kb.profiles import IN_QUALIFIER, word_id
from cython.cimports.wikinym.linking.ranking.vectors import Vectors
from cython.cimports.wikinym.linking.tagging import survey as kinds
from cython.cimports.wikinym.linking.tagging.survey import Survey
from cython.cimports.wikinym.linking.taught.table import Features, put
from cython.cimports.wikinym.text.hashing import mix, prefetch
from cython.cimports.wikinym.text.traits import Token

from wikinym.kb.models import open_model
from wikinym.kb.store import KnowledgeBase


class Evidence:
    def __init__(self, kb: KnowledgeBase, survey: Survey, entities: EntityTable, class_map: Any) -> None:
        """`class_map` turns this build's word classes into the model's."""
        self.tokens, self.survey, self.entities, self.class_map = survey.tokens, survey, entities, class_map
        self.head_noun, self.head_nouns = kb.array("entity_head_noun"), kb.strings("head_nouns")
        self.infobox, self.infoboxes = kb.array("entity_infobox"), kb.strings("infoboxes")
        self.head_words = kb.array("head_nouns_words") if kb.has("head_nouns_words") else array("Q")
        self.title_words = kb.groups("title_words")
        model = open_model(kb, "vectors")
        self.vectors = None if model is None else Vectors(kb, model, survey.tokens, survey.words)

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

    def expect_entity(self, entity: cython.int) -> cython.void:
        """Ask for the memory that describing it will read."""
        prefetch(cython.address(self.head_noun[entity]))
        prefetch(cython.address(self.infobox[entity]))
        prefetch(cython.address(self.entities.fine_type[entity]))
        prefetch(cython.address(self.entities.titles.offsets[entity]))
        prefetch(cython.address(self.title_words.offsets[entity]))

    def outline_entity(self, entity: cython.int, out: cython.pointer[Features]) -> cython.void:
        is_name: cython.bint = self.entities.is_name[entity] >= NAME_GRADE
        put(out, b"entity_type", self.entities.type[entity] << 1 | is_name)
        if self.head_noun[entity]:
            put(out, b"head_noun", _hash_of(self.head_nouns, self.head_noun[entity]))
        if self.entities.fine_type[entity]:
            put(out, b"fine_type", _hash_of(self.entities.fine_types, self.entities.fine_type[entity]))

    def describe_entity(self, entity: cython.int, out: cython.pointer[Features]) -> cython.void:
        """A `term` says what something is. It has one weight, in a name, before it or in a definition."""
        self.outline_entity(entity, out)
        put(out, b"title", _hash_of(self.entities.titles, entity))
        if self.infobox[entity]:
            put(out, b"infobox", _hash_of(self.infoboxes, self.infobox[entity]))
        if self.head_noun[entity] and len(self.head_words):
            put(out, b"term", word_id(self.head_words[self.head_noun[entity]]))
        place: int64_t
        for place in range(self.title_words.offsets[entity], self.title_words.offsets[entity + 1]):
            item: uint32_t = self.title_words.members[place]
            if item & 255 == IN_QUALIFIER:
                put(out, b"qualifier_word", item >> 8)
                put(out, b"term", item >> 8)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _hash_of(strings: StringTable, row: cython.Py_ssize_t) -> uint64_t:
    start: int64_t = strings.offsets[row]
    length: int64_t = strings.offsets[row + 1] - start
    return mix(0, hash_bytes(cython.address(strings.content[start]), length)) if length else 0
