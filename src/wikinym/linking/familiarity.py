# cython: language_level=3
"""How much a text reads like a wiki, judged by the wiki's table of words."""

import cython
from cython.cimports.libc.math import logf
from cython.cimports.wikinym.kb.words import Word, WordIndex
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.kb.store import KnowledgeBase

# Words rarer than once in this many characters say little. So a large wiki gains little from knowing stray words.
_RARE = 3_000_000
# Names travel between languages, and other words do not.
_WEIGHT_OF_NAMES = cython.declare(cython.float, 0.3)


@cython.final
@cython.cclass
class Familiarity:
    """A naive Bayes model of words. One serves one thread."""

    tokens: Tokens
    words: WordIndex
    scale: cython.float

    def __init__(self, kb: KnowledgeBase) -> None:
        self.tokens, self.words = Tokens(kb.language), WordIndex(kb)
        counts = kb.manifest.counts
        # A large wiki counts the words of only some of its articles.
        self.scale = _RARE * counts["articles"] / max(counts["characters"] * counts["word_articles"], 1)

    def of(self, text: str) -> float:
        """Comparable between wikis. A word that the wiki lacks adds nothing."""
        self.tokens.load(text)
        self.words.look_up(self.tokens)
        total: cython.float = 0
        index: cython.int
        for index in range(self.tokens.count):
            token: cython.pointer[traits.Token] = self.tokens.items + index
            if token.word >= 0 and token.flags & (traits.LETTER | traits.DIGIT) == traits.LETTER:
                word: Word = self.words.words[token.word]
                is_name: cython.bint = token.flags & traits.HAS_UPPER and (
                    word.capitalised > word.lower or not token.flags & traits.FIRST_WORD
                )
                uses: cython.float = max(word.documents, cython.cast(cython.float, word.lower) + word.capitalised)
                total += logf(1 + uses * self.scale) * (_WEIGHT_OF_NAMES if is_name else 1)
        return total
