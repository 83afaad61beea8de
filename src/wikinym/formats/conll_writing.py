# cython: language_level=3
"""Writing files with a token a line. An object for each token would take several times as long as linking it."""

from bisect import bisect_left
from typing import Any, Literal

import cython
from cython.cimports.cpython.unicode import PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from cython.cimports.wikinym.text.memory import Buffer
from cython.cimports.wikinym.text.tokens import Tokens

from wikinym.documents import Document, Mention
from wikinym.formats.annotated import DEFAULT_WIKI, TokenisedDocument, WriteOptions, Writer, without_overlaps
from wikinym.formats.conll import DOCUMENT_START, LINKS_HEADER
from wikinym.formats.iris import entity_iri
from wikinym.formats.tags import UNTYPED
from wikinym.languages import load_language
from wikinym.text.morphemes import analyser, whole_words

_Layout = Literal["iob2", "iob1", "links", "uner", "klue"]
# What follows the tag in a row that has no link.
_ROW_ENDS = {"links": "\t-\n", "uner": "\t-\t-\n"}


def iob2_writer(options: WriteOptions) -> Writer:
    return Writer(_Encoder("iob2", options))


def iob1_writer(options: WriteOptions) -> Writer:
    return Writer(_Encoder("iob1", options))


def links_writer(options: WriteOptions) -> Writer:
    return Writer(_Encoder("links", options), f"{LINKS_HEADER}\n".encode())


def uner_writer(options: WriteOptions) -> Writer:
    return Writer(_Encoder("uner", options))


def klue_writer(options: WriteOptions) -> Writer:
    return Writer(_Encoder("klue", options))


@cython.final
@cython.cclass
class _Text:
    """A text that grows."""

    memory: Buffer
    length: cython.Py_ssize_t

    def __init__(self) -> None:
        self.memory = Buffer()

    @cython.cfunc
    def add(self, text: str) -> cython.int:
        codes: cython.pointer[cython.Py_UCS4] = self._room(len(text))
        for character in text:
            codes[self.length] = character
            self.length += 1
        return 0

    @cython.cfunc
    def add_words(self, text: str, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.int:
        """That part of the text with single spaces between its words, since a cell must hold no tab or line end."""
        codes: cython.pointer[cython.Py_UCS4] = self._room(end - start)
        first: cython.Py_ssize_t = self.length
        at: cython.Py_ssize_t
        for at in range(start, end):
            if not text[at].isspace():
                if self.length > first and text[at - 1].isspace():
                    codes[self.length] = " "
                    self.length += 1
                codes[self.length] = text[at]
                self.length += 1
        return 0

    @cython.cfunc
    def encoded(self) -> bytes:
        return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, self._room(0), self.length).encode()

    @cython.cfunc
    def _room(self, more: cython.Py_ssize_t) -> cython.pointer[cython.Py_UCS4]:
        return cython.cast(cython.pointer[cython.Py_UCS4], self.memory.reserve(4 * (self.length + more)))


@cython.final
@cython.cclass
class _Spans:
    """Parts of one text, in order."""

    text: str
    memory: Buffer
    # The start and the end of each.
    bounds: cython.pointer[cython.Py_ssize_t]
    count: cython.Py_ssize_t

    def __init__(self, text: str) -> None:
        self.text, self.memory = text, Buffer()

    @cython.cfunc
    def add(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.int:
        if not 0 <= start <= end <= len(self.text):
            raise IndexError(f"The token {start}-{end} is outside its text.")
        memory: cython.p_void = self.memory.reserve(2 * (self.count + 1) * cython.sizeof(cython.Py_ssize_t))
        self.bounds = cython.cast(cython.pointer[cython.Py_ssize_t], memory)
        self.bounds[2 * self.count], self.bounds[2 * self.count + 1] = start, end
        self.count += 1
        return 0

    @cython.cfunc
    def add_unless_blank(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.int:
        self.add(start, end)
        while start < end and self.text[start].isspace():
            start += 1
        self.count -= start == end
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def start(self, index: cython.Py_ssize_t) -> cython.Py_ssize_t:
        return self.bounds[2 * index]

    @cython.cfunc
    @cython.exceptval(check=False)
    def end(self, index: cython.Py_ssize_t) -> cython.Py_ssize_t:
        return self.bounds[2 * index + 1]


@cython.final
@cython.cclass
class _Encoder:
    """For one thread. It keeps its tokeniser, which takes longer to make than a sentence to write."""

    layout: str
    options: Any
    tokeniser: Tokens
    in_morphemes: cython.bint
    row_end: str
    # Of the document that is being written.
    output: _Text

    def __init__(self, layout: _Layout, options: WriteOptions) -> None:
        language = options.language or load_language(DEFAULT_WIKI)
        self.layout, self.options, self.tokeniser = layout, options, Tokens(language)
        self.in_morphemes = layout != "klue" and bool(language.corpus.morphemes)
        self.row_end = _ROW_ENDS.get(layout, "\n")

    def __reduce__(self) -> tuple[Any, ...]:
        return _Encoder, (self.layout, self.options)

    def __call__(self, document: Document) -> bytes:
        document = document.readable()
        written = document.mentions if self.layout == "links" else [m for m in document.mentions if m.kind == "name"]
        mentions = without_overlaps(written)
        name = "" if document.id is None else " ".join(str(document.id).split())
        tokens: _Spans = _Spans(document.text)
        stops: list[int] = self._find_tokens(document, mentions, tokens)
        self.output = _Text()
        if self.layout == "uner":
            self.output.add(f"# newdoc id = {name}\n" if name else "# newdoc\n")
        elif self.layout != "klue":
            self.output.add(f"{DOCUMENT_START}\tO{self.row_end}\n")
        starts = [mention.start for mention in mentions]
        first = first_mention = number = 0
        for stop in stops:
            if stop == first:
                continue
            end = tokens.end(stop - 1)
            stop_mention = bisect_left(starts, end)
            # No sentence ends inside a mention.
            if stop_mention == first_mention or mentions[stop_mention - 1].end <= end or stop == tokens.count:
                number += 1
                self._add_sentence(tokens, first, stop, mentions[first_mention:stop_mention], name, number)
                first, first_mention = stop, stop_mention
        return self.output.encoded()

    @cython.cfunc
    def _find_tokens(self, document: Document, mentions: list[Mention], tokens: _Spans) -> list[int]:
        """Add the document's own tokens, or else the linker's or a corpus's morphemes, cut at the mentions' bounds.

        Returns the number of tokens up to the end of each sentence.
        """
        stops = []
        start: cython.Py_ssize_t
        end: cython.Py_ssize_t
        if isinstance(document, TokenisedDocument):
            for sentence in document.sentences:
                for start, end in sentence:
                    tokens.add_unless_blank(start, end)
                stops.append(tokens.count)
            return stops
        text: str = document.text
        self.tokeniser.load(text)
        cuts: list[int] = [position for mention in mentions for position in (mention.start, mention.end)]
        words: list[tuple[int, int]] = []
        if self.in_morphemes:
            words = whole_words(text, self.tokeniser.spans())
            cuts = sorted(cuts + [morpheme.start for morpheme in analyser().tokenize(text)])
        later_cuts = iter(cuts)
        cut: cython.Py_ssize_t = 0
        index: cython.Py_ssize_t = 0
        sentence_end: cython.Py_ssize_t
        for _, sentence_end in self.tokeniser.sentences():
            while index < (len(words) or self.tokeniser.count):
                if words:
                    start, end = words[index]
                else:
                    start, end = self.tokeniser.items[index].start, self.tokeniser.items[index].end
                if start >= sentence_end:
                    break
                while cut < end:
                    if cut > start:
                        tokens.add_unless_blank(start, cut)
                        start = cut
                    cut = next(later_cuts, len(text))
                tokens.add_unless_blank(start, end)
                index += 1
            stops.append(tokens.count)
        return stops

    @cython.cfunc
    def _add_sentence(
        self,
        tokens: _Spans,
        first: cython.Py_ssize_t,
        stop: cython.Py_ssize_t,
        mentions: list[Mention],
        name: str,
        number: int,
    ) -> cython.int:
        start: cython.Py_ssize_t = tokens.start(first)
        end: cython.Py_ssize_t = tokens.end(stop - 1)
        if self.layout == "uner":
            self.output.add(f"# sent_id = {name or 'sentence'}-{number:04}\n# text = ")
            self.output.add_words(tokens.text, start, end)
            self.output.add("\n")
        elif self.layout == "klue":
            self.output.add(f"## {name}\t")
            tokens, first, stop = _Spans(tokens.text), 0, end - start
            at: cython.Py_ssize_t
            for at in range(start, end):
                tokens.add(at, at + 1)
                self._add_token(tokens, at - start)
            self.output.add("\n")
        self._add_rows(tokens, first, stop, mentions)
        return self.output.add("\n")

    @cython.cfunc
    def _add_rows(
        self, tokens: _Spans, first: cython.Py_ssize_t, stop: cython.Py_ssize_t, mentions: list[Mention]
    ) -> cython.int:
        """A mention tags the tokens that it touches, and that no earlier one has. It may have none."""
        outside: str = f"\tO{self.row_end}"
        index: cython.Py_ssize_t = first
        previous_type = None
        for mention in mentions:
            start: cython.Py_ssize_t = mention.start
            end: cython.Py_ssize_t = mention.end
            while index < stop and tokens.end(index) <= start:
                index, previous_type = self._add_row(tokens, index, first, outside), None
            if index == stop or tokens.start(index) >= end:
                continue
            type, row_end = "_".join((mention.type or UNTYPED).split()), self.row_end
            if self.layout == "links":
                row_end = f"\t{entity_iri(mention, self.options.namespace, self.options.wiki) or '-'}\n"
            prefix = "I" if self.layout == "iob1" and type != previous_type else "B"
            index, previous_type = self._add_row(tokens, index, first, f"\t{prefix}-{type}{row_end}"), type
            while index < stop and tokens.start(index) < end:
                index = self._add_row(tokens, index, first, f"\tI-{type}{row_end}")
        while index < stop:
            index = self._add_row(tokens, index, first, outside)
        return 0

    @cython.cfunc
    def _add_row(
        self, tokens: _Spans, index: cython.Py_ssize_t, first: cython.Py_ssize_t, rest: str
    ) -> cython.Py_ssize_t:
        """Returns the next token's index."""
        if self.layout == "uner":
            self.output.add(f"{index - first + 1}\t")
        self._add_token(tokens, index)
        self.output.add(rest)
        return index + 1

    @cython.cfunc
    def _add_token(self, tokens: _Spans, index: cython.Py_ssize_t) -> cython.int:
        """Only in KLUE can it be blank, and there a space stands for it."""
        length: cython.Py_ssize_t = self.output.length
        self.output.add_words(tokens.text, tokens.start(index), tokens.end(index))
        return self.output.add(" ") if self.output.length == length else 0
