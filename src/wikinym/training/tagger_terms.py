# cython: language_level=3
"""Articles as a stream of terms. A term is a word with or without a capital, or a mark."""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.stdint import int32_t
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.tagging.survey import in_quotes
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.kb.articles import ArticleStore
from wikinym.kb.store import KnowledgeBase

# The terms below this stand for the edge of a sentence, numbers, unknown words and marks. From here on, each slot of
# the table of words has two: without a capital and with one.
FIRST_WORD_TERM = 64
_FIRST_WORD_TERM = cython.declare(cython.int, FIRST_WORD_TERM)
_EDGE = cython.declare(cython.int, 0)
_NUMBER = cython.declare(cython.int, 1)
_YEAR = cython.declare(cython.int, 2)
_UNKNOWN = cython.declare(cython.int, 3)
_FIRST_MARK = cython.declare(cython.int, 5)


def read_terms(kb: KnowledgeBase, rows: list[int]) -> Any:
    """A term inside quotation marks has its bits inverted."""
    tokens: Tokens = Tokens(kb.language)
    words: WordIndex = WordIndex(kb)
    streams = [np.zeros(0, np.int32)]
    index: cython.int
    for batch in ArticleStore(kb).select(rows, ["text"]):
        for text in batch["text"].to_pylist():
            tokens.load(text)
            words.look_up(tokens)
            stream = np.empty(2 * tokens.count, np.int32)
            terms: int32_t[::1] = stream
            count: cython.int = 0
            is_quoted: cython.bint = False
            for index in range(tokens.count):
                is_quoted = in_quotes(tokens.items + index, is_quoted)
                if tokens.items[index].flags & traits.SENTENCE_START:
                    terms[count] = _EDGE
                    count += 1
                terms[count] = _term(words, tokens.items + index) ^ -cython.cast(int32_t, is_quoted)
                count += 1
            streams.append(stream[:count].copy())
    return np.concatenate(streams)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _term(words: WordIndex, token: cython.pointer[traits.Token]) -> int32_t:
    if not token.flags & (traits.LETTER | traits.DIGIT):
        return _FIRST_MARK + token.folded % (_FIRST_WORD_TERM - _FIRST_MARK)
    if not token.flags & traits.LETTER:
        return _YEAR if token.end - token.start == 4 else _NUMBER
    has_capital: cython.bint = token.flags & traits.HAS_UPPER != 0
    if has_capital and token.flags & traits.FIRST_WORD:
        has_capital = words.capital_share(token) > 0.6
    return (_FIRST_WORD_TERM + 2 * token.word if token.word >= 0 else _UNKNOWN) + has_capital
