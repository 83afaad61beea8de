# cython: language_level=3
"""Writing files with a token a line."""

from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import cython

from wikinym.documents import Document, Mention
from wikinym.formats.annotated import DEFAULT_WIKI, Span, TokenisedDocument, WriteOptions, Writer, without_overlaps
from wikinym.formats.conll import DOCUMENT_START, LINKS_HEADER
from wikinym.formats.iris import entity_iri
from wikinym.formats.tags import UNTYPED
from wikinym.languages import load_language
from wikinym.text.morphemes import analyser, whole_words
from wikinym.text.tokens import Tokens

# Its tokens and its mentions.
_Sentence = tuple[list[Span], list[Mention]]


def iob2_writer(options: WriteOptions) -> Writer:
    return _writer(partial(_encode_conll, iob1=False), options)


def iob1_writer(options: WriteOptions) -> Writer:
    return _writer(partial(_encode_conll, iob1=True), options)


def links_writer(options: WriteOptions) -> Writer:
    return _writer(partial(_encode_links, options=options), options, f"{LINKS_HEADER}\n")


def uner_writer(options: WriteOptions) -> Writer:
    return _writer(_encode_uner, options)


def klue_writer(options: WriteOptions) -> Writer:
    return Writer(partial(_encode_klue, splitter=_Splitter(options, False)))


def _writer(encode: Callable[..., bytes], options: WriteOptions, header: str = "") -> Writer:
    return Writer(partial(encode, splitter=_Splitter(options, True)), header.encode())


class _Splitter:
    """Cuts documents into sentences. It keeps its tokeniser, which takes longer to make than a sentence to write."""

    def __init__(self, options: WriteOptions, writes_tokens: bool) -> None:
        language = options.language or load_language(DEFAULT_WIKI)
        self._options = options
        self._tokeniser = Tokens(language)
        self._in_morphemes = writes_tokens and bool(language.corpus.morphemes)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Splitter, (self._options, self._in_morphemes)

    def sentences(self, document: Document, mentions: list[Mention]) -> list[_Sentence]:
        """No sentence ends inside a mention, and no token is blank."""
        text: str = document.text
        given = document.sentences if isinstance(document, TokenisedDocument) else self._tokenised(text, mentions)
        starts = [mention.start for mention in mentions]
        sentences, tokens, first = [], [], 0
        for number, sentence in enumerate(given, 1):
            for token in sentence:
                if not _is_blank(text, token):
                    tokens.append(token)
            if not tokens:
                continue
            end = tokens[len(tokens) - 1][1]
            stop = bisect_right(starts, end - 1)
            if stop == first or mentions[stop - 1].end <= end or number == len(given):
                sentences.append((tokens, mentions[first:stop]))
                tokens, first = [], stop
        return sentences

    def _tokenised(self, text: str, mentions: list[Mention]) -> list[list[Span]]:
        """The linker's tokens or a corpus's morphemes, cut wherever a mention starts or ends inside one."""
        self._tokeniser.load(text)
        spans: list[Span] = self._tokeniser.spans()
        cuts: list[int] = [position for mention in mentions for position in (mention.start, mention.end)]
        if self._in_morphemes:
            spans = whole_words(text, spans)
            cuts = sorted(cuts + [morpheme.start for morpheme in analyser().tokenize(text)])
        cuts.append(len(text))
        sentences = []
        token: cython.Py_ssize_t = 0
        cut: cython.Py_ssize_t = 0
        for _, sentence_end in self._tokeniser.sentences():
            tokens = []
            while token < len(spans) and spans[token][0] < sentence_end:
                start, end = span = spans[token]
                while cuts[cut] < end:
                    if cuts[cut] > start:
                        tokens.append((start, cuts[cut]))
                        start, _ = span = cuts[cut], end
                    cut += 1
                tokens.append(span)
                token += 1
            sentences.append(tokens)
        return sentences


def _encode_conll(document: Document, splitter: _Splitter, iob1: bool) -> bytes:
    pieces = [f"{DOCUMENT_START}\tO\n\n"]
    for tokens, mentions in splitter.sentences(document, _names(document)):
        _add_rows(pieces, [_words(document.text, tokens), _tags(tokens, mentions, iob1)])
    return "".join(pieces).encode()


def _encode_links(document: Document, splitter: _Splitter, options: WriteOptions) -> bytes:
    pieces, wiki = [f"{DOCUMENT_START}\tO\t-\n\n"], options.wiki
    for tokens, mentions in splitter.sentences(document, without_overlaps(document.mentions)):
        links = ["-"] * len(tokens)
        for mention, first, stop in _token_ranges(tokens, mentions):
            links[first:stop] = [entity_iri(mention, options.namespace, wiki) or "-"] * (stop - first)
        _add_rows(pieces, [_words(document.text, tokens), _tags(tokens, mentions, False), links])
    return "".join(pieces).encode()


def _encode_uner(document: Document, splitter: _Splitter) -> bytes:
    name = _one_line(document.id)
    pieces = [f"# newdoc id = {name}\n" if name else "# newdoc\n"]
    for number, (tokens, mentions) in enumerate(splitter.sentences(document, _names(document)), 1):
        text = _one_line(document.text[tokens[0][0] : tokens[len(tokens) - 1][1]])
        pieces.append(f"# sent_id = {name or 'sentence'}-{number:04}\n# text = {text}\n")
        numbers, blanks = list(map(str, range(1, len(tokens) + 1))), ["-\t-"] * len(tokens)
        _add_rows(pieces, [numbers, _words(document.text, tokens), _tags(tokens, mentions, False), blanks])
    return "".join(pieces).encode()


def _encode_klue(document: Document, splitter: _Splitter) -> bytes:
    pieces, name = [], _one_line(document.id)
    for tokens, mentions in splitter.sentences(document, _names(document)):
        start, end = tokens[0][0], tokens[len(tokens) - 1][1]
        text: str = document.text[start:end]
        characters = [" " if character.isspace() else character for character in text]
        pieces.append(f"## {name}\t{''.join(characters)}\n")
        _add_rows(pieces, [characters, _tags(list(pairwise(range(start, end + 1))), mentions, False)])
    return "".join(pieces).encode()


@cython.cfunc
def _add_rows(pieces: list[str], columns: list[list[str]]) -> cython.int:
    """A tab-separated line for each token, and the blank line that ends a sentence."""
    row: cython.Py_ssize_t
    column: list[str]
    for row in range(len(columns[0])):
        for column in columns:
            pieces.append(column[row])
            pieces.append("\t")
        pieces[len(pieces) - 1] = "\n"
    pieces.append("\n")
    return 0


@cython.cfunc
def _tags(tokens: list[Span], mentions: list[Mention], iob1: cython.bint) -> list[str]:
    tags = ["O"] * len(tokens)
    for mention, first, stop in _token_ranges(tokens, mentions):
        type = "_".join((mention.type or UNTYPED).split())
        tags[first:stop] = [f"I-{type}"] * (stop - first)
        if not iob1 or (first > 0 and tags[first - 1][2:] == type):
            tags[first] = f"B-{type}"
    return tags


@cython.cfunc
def _token_ranges(tokens: list[Span], mentions: list[Mention]) -> list[tuple[Mention, int, int]]:
    """Each mention with the range of tokens that it touches, and that no earlier one has. It may have none."""
    ranges = []
    first: cython.Py_ssize_t = 0
    for mention in mentions:
        start, end = mention.start, mention.end
        while first < len(tokens) and tokens[first][1] <= start:
            first += 1
        stop: cython.Py_ssize_t = first
        while stop < len(tokens) and tokens[stop][0] < end:
            stop += 1
        if stop > first:
            ranges.append((mention, first, stop))
        first = stop
    return ranges


@cython.cfunc
def _names(document: Document) -> list[Mention]:
    return without_overlaps([mention for mention in document.mentions if mention.kind == "name"])


@cython.cfunc
def _words(text: str, tokens: list[Span]) -> list[str]:
    """A cell must hold no tab or line end."""
    words = []
    start: cython.Py_ssize_t
    end: cython.Py_ssize_t
    for start, end in tokens:
        word: str = text[start:end]
        for character in word:
            if character <= " " or (character > "~" and character.isspace()):
                word = _one_line(word)
                break
        words.append(word)
    return words


@cython.cfunc
def _is_blank(text: str, span: Span) -> cython.bint:
    start: cython.Py_ssize_t = span[0]
    return text[start : start + 1].isspace() and text[start : span[1]].isspace()


@cython.cfunc
def _one_line(value: object) -> str:
    return "" if value is None else " ".join(str(value).split())
