# cython: language_level=3
"""The mapped table of words: how often each is capitalised, and in how many articles it occurs."""

from array import array
from collections.abc import Sequence
from typing import Any

import cython
from cython.cimports.libc.math import log2f
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.wikinym.kb import words as records
from cython.cimports.wikinym.text.hashing import AHEAD, home_slot, mix, prefetch, probe_from
from cython.cimports.wikinym.text.memory import address_of
from cython.cimports.wikinym.text.tokens import Tokens
from cython.cimports.wikinym.text.traits import PUNCTUATION, TELLING, Token

from wikinym.kb.store import KnowledgeBase


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _find_slot(words: cython.pointer[cython.const[records.Word]], size: uint64_t, key: uint64_t) -> uint64_t:
    return probe_from(home_slot(key, size), words, size, cython.sizeof(records.Word), 0xFFFFFFFF, key >> 32 | 1)


class WordIndex:
    def __init__(self, kb: KnowledgeBase) -> None:
        words, articles = kb.array("word_rows"), kb.manifest.counts["word_articles"]
        # Words such as "team" and "album" are in a third of all long articles. The ranker of format 1 never saw them.
        self.articles = articles
        self.most_documents = max(10, articles // (5 if kb.manifest.wikinym_format == 1 else 2))
        self.array = words
        self.words = cython.cast(cython.pointer[records.Word], address_of(words))
        self.size = len(words) // 4

    def find(self, folded: uint64_t) -> cython.int:
        """The slot of the word with this folded hash, or -1."""
        slot: uint64_t = _find_slot(self.words, self.size, mix(0, folded))
        return slot if self.words[slot].documents else -1

    def look_up(self, tokens: Tokens) -> cython.void:
        """Set `word` on every token but punctuation, and TELLING if that is known and not in very many articles."""
        items: cython.pointer[Token] = tokens.items
        count: cython.Py_ssize_t = tokens.count
        index: cython.Py_ssize_t
        for index in range(min(AHEAD, count)):
            prefetch(self.words + home_slot(mix(0, items[index].folded), self.size))
        for index in range(count):
            prefetch(self.words + home_slot(mix(0, items[min(index + AHEAD, count)].folded), self.size))
            token: cython.pointer[Token] = items + index
            slot: uint64_t = _find_slot(self.words, self.size, mix(0, token.folded))
            documents: uint32_t = self.words[slot].documents * (token.flags & PUNCTUATION == 0)
            token.word = cython.cast(cython.int, slot) | -(documents == 0)
            token.flags |= TELLING * ((documents >= 2) & (documents <= self.most_documents))

    def weight(self, word: cython.int) -> cython.float:
        """How much a telling word says."""
        return log2f(self.articles / (self.words[word].documents + self.articles / 2000) + 1)

    def capital_share(self, token: cython.pointer[cython.const[Token]]) -> cython.float:
        """How often the token's word is capitalised in mid-sentence. Most unseen words are names."""
        if token.word < 0:
            return 0.75
        word: records.Word = self.words[token.word]
        return (word.capitalised + 0.3) / (word.capitalised + word.lower + 0.5)

    def counts_of(self, tokens: Tokens, word: str) -> dict[str, int] | None:
        """`lower`, `capitalised` and `documents` for the first token of `word`."""
        tokens.load(word)
        slot: cython.int = self.find(tokens.items[0].folded) if tokens.count else -1
        return self.words[slot] if slot >= 0 else None


def find_words(index: WordIndex, tokens: Tokens, words: Sequence[str]) -> tuple[Any, Any]:
    """The slot or -1, and the key, of each word. One that is several tokens out of its context is taken whole."""
    arrays = array("i", [0]) * len(words), array("Q", [0]) * len(words)
    slots: cython.int[::1] = arrays[0]
    keys: uint64_t[::1] = arrays[1]
    row: cython.Py_ssize_t
    for row in range(len(words)):
        word: str = words[row]
        tokens.load(word)
        folded: uint64_t = tokens.items[0].folded if tokens.count == 1 else tokens.folded_hash(0, len(word))
        slots[row], keys[row] = index.find(folded), mix(0, folded)
    return arrays


def insert_words(table: Any, keys: Any) -> Any:
    """Claim a slot for each word, whose key is `mix(0, folded)`, and return the slots."""
    words = cython.cast(cython.pointer[records.Word], address_of(table))
    size: uint64_t = table.size // 4
    found = keys.copy()
    hashes: uint64_t[::1] = found
    index: cython.Py_ssize_t
    for index in range(hashes.shape[0]):
        key: uint64_t = hashes[index]
        hashes[index] = _find_slot(words, size, key)
        words[hashes[index]].check = cython.cast(uint32_t, key >> 32 | 1)
    return found
