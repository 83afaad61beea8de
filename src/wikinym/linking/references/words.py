# cython: language_level=3
"""What each token of a text is, as far as word lists and endings can tell."""

import cython
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.wikinym.linking.references import lexicon as grammar
from cython.cimports.wikinym.linking.references import words as records
from cython.cimports.wikinym.linking.references.lexicon import Lexicon
from cython.cimports.wikinym.linking.spans import NAME, NONE, Span, SpanList
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.hashing import mix
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens

_LONGEST_BRACKET = cython.declare(cython.int, 30)


class Words:
    def __init__(self, tokens: Tokens, spans: SpanList, lexicon: Lexicon) -> None:
        self.tokens, self.spans, self.lexicon = tokens, spans, lexicon
        self.memory = Buffer()

    def read(self) -> cython.int:
        count: cython.int = self.tokens.count
        memory: cython.p_void = self.memory.reserve((count + 2 * records.MARGIN) * cython.sizeof(records.Word))
        self.items = cython.cast(cython.pointer[records.Word], memory) + records.MARGIN
        blank: cython.pointer[grammar.Entry] = self.lexicon.find(0)
        index: cython.int
        for index in range(-records.MARGIN, count + records.MARGIN):
            word: cython.pointer[records.Word] = self.items + index
            word.entry, word.flags, word.span = blank, records.STARTS_SENTENCE, NONE
            if not 0 <= index < count:
                continue
            token: cython.pointer[traits.Token] = self.tokens.items + index
            word.entry = self.lexicon.find(mix(0, token.exact))
            word.flags = word.entry.flags
            if token.flags & (traits.CAPITALISED | traits.FIRST_WORD) == traits.CAPITALISED:
                word.flags &= grammar.NOUN  # "May", "It" and the polite "Sie" are not the words that they look like
            if token.flags & traits.PUNCTUATION:
                word.flags |= records.IS_COMMA if self.tokens.text[token.start] == traits.COMMA else 0
            elif not word.flags & (grammar.FUNCTION_WORD | grammar.VERB):
                word.flags |= records.CONTENT | (0 if word.flags & grammar.NOUN else self._guess(index))
            if token.flags & traits.SENTENCE_START:
                word.flags |= records.STARTS_SENTENCE
        for index in range(self.spans.count):
            self._cover(index)
        return 0

    def _guess(self, index: cython.int) -> uint32_t:
        flags: uint32_t = self.lexicon.flags_by_ending(self.tokens, index)
        if self.is_marked(index, traits.CAPITALISED) and not self.is_marked(index, traits.FIRST_WORD):
            return flags & grammar.PLURAL_NOUN
        return flags

    def _cover(self, number: cython.int) -> cython.void:
        span: cython.pointer[Span] = self.spans.items + number
        is_blocked: cython.bint = span.settled and span.entity == NONE
        is_pronoun: cython.bint = span.end - span.first == 1 and self.has(span.first, grammar.PRONOUN)
        if is_blocked or (is_pronoun and not span.settled) or self.items[span.first].span != NONE:
            return
        index: cython.int
        for index in range(span.first, span.end):
            self.items[index].span = number

    def has(self, index: cython.int, flags: uint32_t) -> cython.bint:
        """Whether the word has any of these flags of the lexicon. Inside a span, only a noun keeps its flags."""
        if self.items[index].span != NONE:
            flags &= grammar.NOUN | grammar.PLURAL_NOUN | records.STARTS_SENTENCE
        return self.items[index].flags & flags != 0

    def is_marked(self, index: cython.int, flags: uint32_t) -> cython.bint:
        """Whether the token has any of these flags of the tokeniser."""
        return 0 <= index < self.tokens.count and self.tokens.items[index].flags & flags != 0

    def is_name(self, index: cython.int) -> cython.bint:
        return self.items[index].span != NONE and self.spans.items[self.items[index].span].kind == NAME

    def before(self, index: cython.int) -> cython.int:
        """The word before this one, over an apostrophe or an opening quotation mark. -1 at a sentence's start."""
        if self.has(index, records.STARTS_SENTENCE):
            return -1
        return index - 2 if self.is_marked(index - 1, traits.APOSTROPHE | traits.QUOTE) else index - 1

    def after(self, index: cython.int) -> cython.int:
        """The word after this one, over the apostrophe of "l'a" or "it's"."""
        elides: cython.bint = self.is_marked(index + 1, traits.APOSTROPHE) and self.is_marked(index + 2, traits.GLUED)
        return min(index + 1 + elides, self.tokens.count)

    def past_brackets(self, index: cython.int) -> cython.int:
        end: cython.int
        if self.is_marked(index, traits.OPENER):
            for end in range(index, min(index + _LONGEST_BRACKET, self.tokens.count)):
                if self.is_marked(end, traits.CLOSER):
                    return end + 1
        return index

    def past(self, index: cython.int, flags: uint32_t) -> cython.int:
        """The first word from here that has none of these flags, a few words on at most."""
        for _ in range(4):
            if self.has(index, flags) and not self.has(index, records.STARTS_SENTENCE):
                index = self.after(index)
        return index

    def past_possessive(self, index: cython.int) -> cython.int:
        """Where the possessed starts if a name before this token is a possessor, else NONE."""
        if not (self.lexicon.has_possessive_marker and self.is_marked(index, traits.APOSTROPHE)):
            return NONE
        if self.is_marked(index + 1, traits.GLUED):
            return index + 2 if self.has(index + 1, grammar.POSSESSIVE_MARKER) else NONE
        return index + 1 if self.is_marked(index, traits.GLUED) and self.has(index + 1, records.CONTENT) else NONE

    def starts_noun_phrase(self, index: cython.int) -> cython.bint:
        """Tells "her book" from "met her", and "sein Buch" from "kann sein"."""
        if self.has(index, records.STARTS_SENTENCE):
            return False
        if self.items[index].span != NONE:
            return True
        if not self.lexicon.capitalises_nouns:
            index = self.past(index + self.is_marked(index, traits.QUOTE), grammar.ADVERB)
            return not self.has(index, records.STARTS_SENTENCE) and (
                self.has(index, records.CONTENT) or self.items[index].span != NONE
            )
        ahead: cython.int
        for ahead in range(index, index + 3):
            if not self.items[ahead].flags & records.CONTENT:
                break
            if self.is_marked(ahead, traits.CAPITALISED):
                return True
        return False

    def is_impersonal(self, index: cython.int) -> cython.bint:
        """True for the pronoun of "it rains", "gibt es", "it is clear that" and "it was Curie who"."""
        if not self.has(index, grammar.DUMMY):
            return False
        verb: cython.int = self.before(index)
        if self.has(verb - self.is_marked(verb, traits.DASH), grammar.IMPERSONAL):
            return True
        at: cython.int = self.after(index)
        for _ in range(5):
            following: cython.int = self.after(at)
            if self.has(at, records.STARTS_SENTENCE):
                return False
            if self.has(at, grammar.IMPERSONAL):
                return True
            if self.lexicon.find(self.tokens.exact_key(at, min(at + 2, self.tokens.count))).flags & grammar.IMPERSONAL:
                return True
            if self.has(at, grammar.IMPERSONAL_BEFORE_CLAUSE):
                following += self.has(following, records.IS_COMMA)
                return self.has(following, grammar.SUBORDINATOR | grammar.INFINITIVE)
            if self.has(at, grammar.COPULA) and self.is_name(following):
                return self.has(
                    self.spans.items[self.items[following].span].end, grammar.RELATIVE | grammar.SUBORDINATOR
                )
            if not self.has(at, grammar.COPULA | grammar.AUXILIARY | grammar.ADVERB):
                break
            at = following
        return False
