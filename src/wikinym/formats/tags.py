# cython: language_level=3
"""Sentences of tagged tokens, made into a document with mentions."""

import re
from collections.abc import Iterable

import cython

from wikinym.documents import Mention
from wikinym.formats.annotated import Span, TokenisedDocument
from wikinym.formats.iris import name_entity

# A tag needs a type, so this one stands for none.
UNTYPED = "ENT"
_TYPED_TAG = re.compile(r"[BIESLU]-\S+")

# Its text, its tag, and its entity or "".
TaggedToken = tuple[str, str, str]
# Its tokens, and its untokenised text where the file gives that.
Sentence = tuple[list[TaggedToken], str | None]


def is_tag(cell: str) -> bool:
    return cell == "O" or (len(cell) > 2 and cell[1] == "-" and _TYPED_TAG.fullmatch(cell) is not None)


def assemble(sentences: Iterable[Sentence], id: str | int | None) -> TokenisedDocument:
    """A document with a line for each sentence."""
    lines, spans, mentions = [], [], []
    offset = 0
    for tokens, own_text in sentences:
        line, places = _located(tokens, own_text, offset)
        lines.append(line)
        spans.append(places)
        mentions += _mentions(tokens, places)
        offset += len(line) + 1
    text = "\n".join(lines)
    for mention in mentions:
        mention.text = text[mention.start : mention.end]
    return TokenisedDocument(text, mentions, id, spans)


@cython.cfunc
def _located(tokens: list[TaggedToken], text: str | None, offset: cython.Py_ssize_t) -> tuple[str, list[Span]]:
    """The sentence's own text if its tokens can be found in it, else the tokens with spaces between them."""
    line: str = " ".join([token[0] for token in tokens]) if text is None else text
    spans = []
    end: cython.Py_ssize_t = 0
    for token in tokens:
        word: str = token[0]
        start: cython.Py_ssize_t = line.find(word, end)
        if start < 0 or (start > end and not line[end:start].isspace()):
            return _located(tokens, None, offset)
        end = start + len(word)
        spans.append((offset + start, offset + end))
    return line, spans


@cython.cfunc
def _mentions(tokens: list[TaggedToken], spans: list[Span]) -> list[Mention]:
    """Chunks as conlleval finds them, which is right for IOB1, IOB2, IOBES and BILOU alike."""
    mentions: list[Mention] = []
    continued = None
    index: cython.Py_ssize_t
    for index in range(len(tokens)):
        _, tag, entity = tokens[index]
        if tag == "O":
            continued = None
            continue
        prefix, _, type = tag.partition("-")
        start, end = spans[index]
        if prefix in "IEL" and continued == (type, entity):
            mentions[len(mentions) - 1].end = end
        else:
            mentions.append(mention := Mention(start, end, type=None if type == UNTYPED else type))
            if entity:
                name_entity(mention, entity)
        continued = (type, entity) if prefix in "BI" else None
    return mentions
