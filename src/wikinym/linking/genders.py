# cython: language_level=3
"""Whether a name is a man's or a woman's, where that is plain."""

from typing import Any

import cython
from cython.cimports.libc.stdint import int32_t
from cython.cimports.wikinym.kb.entities import EntityTable
from cython.cimports.wikinym.linking.genders import FEMALE, MALE, UNKNOWN
from cython.cimports.wikinym.linking.own_entities.index import OwnEntities
from cython.cimports.wikinym.linking.spans import NONE, Span, SpanList
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.key_table import KeyTable
from cython.cimports.wikinym.text.tokens import Tokens
from cython.cimports.wikinym.text.word_set import WordSet

from wikinym.kb.store import KnowledgeBase

# A given name tells a gender if fewer of its bearers than this, out of 256, have the other.
FEW_BEARERS = 48
_FEW = cython.declare(cython.int, FEW_BEARERS)


class Genders:
    def __init__(self, kb: KnowledgeBase, tokens: Tokens, entities: EntityTable, own: OwnEntities | None) -> None:
        self.tokens, self.entities = tokens, entities
        # Only an entity past the wiki's last is looked up there, and there is none without a list.
        self.own: OwnEntities = own
        rules = kb.language.references
        self.male_titles = WordSet(" ".join(rules.male_titles).split(), kb.language)
        self.female_titles = WordSet(" ".join(rules.female_titles).split(), kb.language)
        self.first_titles = KeyTable()
        self.surname_first = kb.language.names.surname_first
        self.stored = kb.array("entity_gender")
        # Given names are counted only for a language with pronouns.
        self.female_share: Any = kb.array("word_female_share") if kb.has("word_female_share") else b""

    def keep_apart(self, spans: SpanList) -> cython.int:
        """Give "Mrs Smith" another key than "Mr Smith", so that they are two people also where neither is linked."""
        self.first_titles.clear(spans.count)
        index: cython.int
        for index in range(spans.count):
            span: cython.pointer[Span] = spans.items + index
            title: cython.int = self.by_title(spans, index) if span.end - span.first == 1 else UNKNOWN
            if title:
                first_title: cython.pointer[int32_t] = self.first_titles.at(span.key)
                first_title[0] = first_title[0] or title
                if first_title[0] != title:
                    span.key = mix(span.key, title)
        return 0

    def by_title(self, spans: SpanList, index: cython.int) -> cython.int:
        """What a title such as "Mrs" says, right before the span or at its start."""
        span: cython.pointer[Span] = spans.items + index
        own: cython.int = self.of_title(span.first) if span.end - span.first > 1 else UNKNOWN
        if own or self.tokens.items[span.first].flags & traits.PARAGRAPH_START:
            return own
        # The last word of "Burger King" or "Notre Dame" is no title.
        if index and (span - 1).end == span.first and (span - 1).first < span.first - 1:
            return UNKNOWN
        return self.of_title(span.first - 1)

    def of_title(self, index: cython.int) -> cython.int:
        token: cython.pointer[traits.Token] = self.tokens.items + index
        if not token.flags & traits.CAPITALISED:
            return UNKNOWN
        if self.male_titles.has(token.folded):
            return MALE
        return FEMALE if self.female_titles.has(token.folded) else UNKNOWN

    def of_entity(self, entity: cython.int) -> cython.int:
        if entity == NONE:
            return UNKNOWN
        return self.stored[entity] if entity < self.entities.count else self.own.gender[entity - self.entities.count]

    def of_full_name(self, spans: SpanList, index: cython.int) -> cython.int:
        """By a sure link, else by its title, else by its given name."""
        span: cython.pointer[Span] = spans.items + index
        gender: cython.int = self.of_entity(span.entity if span.score >= 0.5 else NONE) or self.by_title(spans, index)
        word: cython.int = self.tokens.items[span.end - 1 if self.surname_first else span.first].word
        if gender or not 0 <= word < self.female_share.shape[0] or not self.female_share[word]:
            return gender
        return MALE if self.female_share[word] < _FEW else FEMALE if self.female_share[word] > 256 - _FEW else UNKNOWN
