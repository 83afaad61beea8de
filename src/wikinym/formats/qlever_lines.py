# cython: language_level=3
"""The lines of QLever's wordsfile and docsfile. A record is a sentence.

Record ids run through a whole file, and a worker cannot know its first. So lines are made with a mark in place of the
id, and `numbered` puts the ids in. The marks are control characters, which are never written as text.
"""

import cython
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.libc.stdint import uint8_t, uint32_t
from cython.cimports.libc.string import memcpy
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.languages import Language

_ID = cython.declare(uint8_t, 1)
_RECORD_END = cython.declare(uint8_t, 2)
# QLever sums a token's scores within a record, in 16 bits.
_HIGHEST_SUM = cython.declare(cython.int, 65535)
_MOST_WORDS = cython.declare(cython.int, 1000)
_WORD_TAIL = cython.declare(bytes, b"\t0\t\x01\t1\n")


@cython.final
@cython.cclass
class _Output:
    """Call `make_room` before each write."""

    memory: Buffer
    data: cython.pointer[uint8_t]
    size: cython.Py_ssize_t

    def __init__(self) -> None:
        self.memory = Buffer()
        self.make_room(0)

    @cython.cfunc
    def make_room(self, size: cython.Py_ssize_t) -> cython.int:
        self.data = cython.cast(cython.pointer[uint8_t], self.memory.reserve(self.size + size))
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def put(self, byte: uint8_t) -> cython.void:
        self.data[self.size] = byte
        self.size += 1

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def put_bytes(self, content: bytes) -> cython.void:
        memcpy(self.data + self.size, cython.cast(cython.p_char, content), len(content))
        self.size += len(content)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def put_character(self, code: uint32_t) -> cython.void:
        if code < 0x80:
            self.put(code)
            return
        following: cython.int = 1 if code < 0x800 else 2 if code < 0x10000 else 3
        self.put(0xFF80 >> following | code >> 6 * following)
        while following:
            following -= 1
            self.put(0x80 | code >> 6 * following & 0x3F)

    @cython.cfunc
    def taken(self) -> bytes:
        size, self.size = self.size, 0
        return PyBytes_FromStringAndSize(cython.cast(cython.p_char, self.data), size)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_in_word(code: uint32_t) -> cython.bint:
    """A letter or a decimal digit, which is where QLever's own tokeniser does not cut."""
    if code < 0x80:
        return (code | 32) - 97 < 26 or code - 48 < 10
    character: cython.Py_UCS4 = code
    return character.isalpha() or character.isdecimal()


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_blank(code: uint32_t) -> cython.bint:
    """A space, or what could break a line or has no UTF-8."""
    return code <= 32 or (code >= 0x7F and (code < 0xA0 or code in (0x2028, 0x2029) or 0xD800 <= code < 0xE000))


@cython.final
@cython.cclass
class RecordLines:
    """Collects the lines of texts. For one thread."""

    count = cython.declare(cython.Py_ssize_t, visibility="readonly")
    tokens: Tokens
    words: _Output
    docs: _Output

    def __init__(self, language: Language) -> None:
        self.tokens = Tokens(language)
        self.words, self.docs = _Output(), _Output()

    def add(self, text: str, mentions: list[tuple[int, int, bytes, int]]) -> None:
        """`mentions` are sorted, and each is a start, an end, an IRI in angle brackets and a score."""
        tokens: Tokens = self.tokens
        tokens.load(text)
        scores: dict[bytes, int] = {}
        start: cython.int = tokens.items[0].start
        at: cython.int = start
        words: cython.int = 0
        mention: cython.int = 0
        mention_end: cython.int = 0
        token: cython.int
        for token in range(1, tokens.count + 1):
            if not tokens.items[token].flags & traits.SENTENCE_START:
                continue
            end: cython.int = tokens.items[token].start
            while at < end:
                at = self._write_words(at, end, cython.address(words))
                while mention < len(mentions) and mentions[mention][0] < at:
                    _, stop, iri, score = mentions[mention]
                    scores[iri] = scores.get(iri, 0) + score
                    mention_end = max(mention_end, stop)
                    mention += 1
                # A sentence without words could not be found, so it joins the next. So does one that ends in a name.
                if words >= _MOST_WORDS or (words and mention_end <= at):
                    self._end_record(start, at, scores)
                    start, words = at, 0

    def take(self) -> tuple[bytes, bytes]:
        """What has been collected for the wordsfile and for the docsfile."""
        self.count = 0
        return self.words.taken(), self.docs.taken()

    @cython.cfunc
    def _write_words(self, at: cython.int, end: cython.int, words: cython.p_int) -> cython.int:
        """Write words until `end` or until the record is full, and return where they stop."""
        output: _Output = self.words
        text: cython.pointer[cython.const[uint32_t]] = self.tokens.text
        output.make_room(4 * cython.cast(cython.Py_ssize_t, end - at) + _MOST_WORDS * len(_WORD_TAIL))
        while at < end and words[0] < _MOST_WORDS:
            if not _is_in_word(text[at]):
                at += 1
                continue
            while at < end and _is_in_word(text[at]):
                output.put_character(text[at])
                at += 1
            output.put_bytes(_WORD_TAIL)
            words[0] += 1
        return at

    @cython.cfunc
    def _end_record(self, start: cython.int, end: cython.int, scores: dict[bytes, int]) -> cython.int:
        iri: bytes
        score: cython.longlong
        for iri, score in scores.items():
            self.words.make_room(len(iri) + 16)
            self.words.put_bytes(iri)
            self.words.put_bytes(b"\t1\t\x01\t")
            self.words.size += _write_number(self.words.data + self.words.size, min(score, _HIGHEST_SUM))
            self.words.put(10)
        scores.clear()
        self.words.make_room(1)
        self.words.put(_RECORD_END)

        docs: _Output = self.docs
        text: cython.pointer[cython.const[uint32_t]] = self.tokens.text
        while _is_blank(text[start]):
            start += 1
        while _is_blank(text[end - 1]):
            end -= 1
        docs.make_room(4 * cython.cast(cython.Py_ssize_t, end - start) + 4)
        docs.put_bytes(b"\x01\t")
        at: cython.int
        for at in range(start, end):
            docs.put_character(32 if _is_blank(text[at]) else text[at])
        docs.put_bytes(b"\n\x02")
        self.count += 1
        return 0


@cython.cfunc
@cython.exceptval(check=False)
def _write_number(digits: cython.pointer[uint8_t], number: cython.longlong) -> cython.int:
    length: cython.int = _write_number(digits, number // 10) if number >= 10 else 0
    digits[length] = 48 + number % 10
    return length + 1


def numbered(lines: bytes, first: cython.longlong) -> bytes:
    """The lines as they go into a file, with their records counted from `first`."""
    digits = cython.declare(uint8_t[24])
    length: cython.int = _write_number(digits, first)
    output: _Output = _Output()
    source: cython.pointer[cython.const[uint8_t]] = lines
    end: cython.pointer[cython.const[uint8_t]] = source + len(lines)
    while source < end:
        # In blocks, so that the inner loop need not look for room.
        stop: cython.pointer[cython.const[uint8_t]] = source + min(end - source, 4096)
        output.make_room(4096 * cython.sizeof(digits))
        target: cython.pointer[uint8_t] = output.data + output.size
        while source < stop:
            if source[0] > _RECORD_END:
                target[0] = source[0]
                target += 1
            elif source[0] == _ID:
                memcpy(target, digits, cython.sizeof(digits))
                target += length
            else:
                first += 1
                length = _write_number(digits, first)
            source += 1
        output.size = target - output.data
    return output.taken()
