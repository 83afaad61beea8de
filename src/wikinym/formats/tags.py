"""Tagged tokens to mentions and back."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from wikinym.documents import Mention
from wikinym.formats.annotated import Span, TokenisedDocument
from wikinym.formats.iris import name_entity

Scheme = Literal["iob1", "iob2"]
TAG = re.compile(r"O|[BIESLU]-\S+")
UNTYPED = "ENT"
"""A tag needs a type, so this one stands for none."""


class TaggedToken(NamedTuple):
    text: str
    tag: str
    entity: str = ""


class Sentence(NamedTuple):
    tokens: list[TaggedToken]
    text: str | None = None
    """The untokenised text, where the file gives it."""


def tags_of(tokens: Sequence[Span], mentions: Iterable[Mention], scheme: Scheme = "iob2") -> list[str]:
    """A tag for each token. The mentions are sorted and do not overlap; one that covers no token is passed over."""
    tags = ["O"] * len(tokens)
    for mention, first, stop in token_ranges(tokens, mentions):
        type = "_".join((mention.type or UNTYPED).split())
        tags[first:stop] = [f"I-{type}"] * (stop - first)
        if scheme == "iob2" or (first > 0 and tags[first - 1][2:] == type):
            tags[first] = f"B-{type}"
    return tags


def token_ranges(tokens: Sequence[Span], mentions: Iterable[Mention]) -> Iterator[tuple[Mention, int, int]]:
    """Each mention with the range of tokens that it touches, and that no earlier mention has."""
    first = 0
    for mention in mentions:
        while first < len(tokens) and tokens[first][1] <= mention.start:
            first += 1
        stop = first
        while stop < len(tokens) and tokens[stop][0] < mention.end:
            stop += 1
        if stop > first:
            yield mention, first, stop
        first = stop


def assemble(sentences: Iterable[Sentence], id: str | int | None) -> TokenisedDocument:
    """A document with a line for each sentence."""
    lines, spans, mentions = [], [], []
    offset = 0
    for sentence in sentences:
        line, tokens = _located(sentence.tokens, sentence.text, offset)
        lines.append(line)
        spans.append(tokens)
        mentions += _mentions(sentence.tokens, tokens)
        offset += len(line) + 1
    text = "\n".join(lines)
    for mention in mentions:
        mention.text = text[mention.start : mention.end]
    return TokenisedDocument(text, mentions, id, spans)


def _located(tokens: list[TaggedToken], text: str | None, offset: int) -> tuple[str, list[Span]]:
    """The sentence's own text if its tokens can be found in it, else the tokens with spaces between them."""
    line = " ".join(token.text for token in tokens) if text is None else text
    spans = []
    end = 0
    for token in tokens:
        start = line.find(token.text, end)
        if start < 0 or line[end:start].strip():
            return _located(tokens, None, offset)
        end = start + len(token.text)
        spans.append((offset + start, offset + end))
    return line, spans


def _mentions(tokens: list[TaggedToken], spans: list[Span]) -> list[Mention]:
    """Chunks as conlleval finds them, which is right for IOB1, IOB2, IOBES and BILOU alike."""
    mentions: list[Mention] = []
    continued = None
    for token, (start, end) in zip(tokens, spans, strict=True):
        prefix, _, type = token.tag.partition("-")
        if prefix in "IEL" and continued == (type, token.entity):
            mentions[-1].end = end
        elif prefix != "O":
            mentions.append(Mention(start, end, type=None if type == UNTYPED else type))
            name_entity(mentions[-1], token.entity)
        continued = (type, token.entity) if prefix in "BI" else None
    return mentions
