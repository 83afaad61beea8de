"""HTML whose links are the annotations."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from html import escape
from html.parser import HTMLParser
from typing import cast, get_args

from wikinym.documents import Document, Mention, MentionKind
from wikinym.formats.annotated import WriteOptions, Writer, checked, without_overlaps
from wikinym.formats.iris import entity_iri, name_entity
from wikinym.formats.outcomes import outcome

# The colours are translucent and the text keeps its own, so this reads on a light page and on a dark one.
STYLE = """\
.wikinym { white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: plaintext; line-height: 1.9; }
.wikinym :where(.mention, .key) { --hue: 128 128 128; background: rgb(var(--hue) / 0.24); color: inherit;
  padding: 0.1em 0.25em; border-radius: 0.25em; text-decoration: none; -webkit-box-decoration-break: clone;
  box-decoration-break: clone; border-bottom: 2px solid rgb(var(--hue)); }
.wikinym a.mention:hover, .wikinym a.mention:focus { background: rgb(var(--hue) / 0.45); }
.wikinym [data-type="PER"] { --hue: 51 136 238; }
.wikinym [data-type="ORG"] { --hue: 230 140 0; }
.wikinym [data-type="LOC"] { --hue: 0 168 120; }
.wikinym [data-type="MISC"] { --hue: 196 102 200; }
.wikinym [data-kind] { background: rgb(var(--hue) / 0.12); border-bottom-style: dotted; }
.wikinym [data-unlinked] { background: none; border: 1px solid rgb(var(--hue)); }
.wikinym [data-unlinked="not sure"] { border: 2px dashed rgb(var(--hue)); }
.wikinym :is([data-type], [data-unlinked="not sure"])::after { content: attr(data-type); unicode-bidi: isolate;
  padding-inline: 0.35em; font: 600 0.65em system-ui, sans-serif; opacity: 0.8; }
.wikinym [data-unlinked="not sure"]::after { content: attr(data-type) "\\a0?"; }
.wikinym.legend { display: flex; flex-wrap: wrap; gap: 0.4em 1.2em; font-size: 0.8rem; line-height: 1.8;
  white-space: normal; }
.wikinym .key { white-space: nowrap; }
"""
LEGEND = """\
<header class="wikinym legend" aria-label="Legend" lang="en" dir="ltr">
<span><span class="key" data-type="PER">person</span> <span class="key" data-type="ORG">organisation</span>
<span class="key" data-type="LOC">place</span> <span class="key" data-type="MISC">other name</span></span>
<span><span class="key">linked</span> to its entity</span>
<span><span class="key" data-unlinked="not sure">not sure</span> its best link scores under the threshold</span>
<span><span class="key" data-unlinked="no article">no article</span> a name that no entity fits</span>
<span><span class="key" data-kind="concept">pale</span> a concept, a pronoun or a description</span>
</header>
"""
PAGE_START = """\
<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; font-family: system-ui, sans-serif; }}
{style}</style>
</head>
<body>
"""
PAGE_END = "</body>\n</html>\n"
_PAGE_STYLE = """\
body { max-width: 52rem; margin: 0 auto; padding: 0 1rem; }
header, article { padding: 1.2rem 0; }
article { border-top: 1px solid #8884; }
"""

_BLOCK = re.compile(
    "address|aside|blockquote|[bht]r|d[dlt]|div|figcaption|figure|footer|h[1-6]|header|li|main|nav|[ou]l|p|pre|section"
    "|table|t[dh]"
)
_HIDDEN = frozenset(["title", "script", "style", "template"])
_LINE_END = re.compile(r"\r\n?")
_SPACES = re.compile(r"[ \t\r\n\f]+")


def render(document: Document, options: WriteOptions | None = None) -> str:
    """One `<article>`, for a page that includes `STYLE`."""
    options = options or WriteOptions()
    text, namespace, wiki = document.text, options.namespace, options.wiki
    pieces = [f'<article class="wikinym" dir="auto"{_attribute("data-id", document.id)}>']
    position = 0
    for mention in without_overlaps(document.mentions):
        element = _element(mention, _escaped(text[mention.start : mention.end]), entity_iri(mention, namespace, wiki))
        pieces += _escaped(text[position : mention.start]), element
        position = mention.end
    return "".join([*pieces, _escaped(text[position:]), "</article>\n"])


def _element(mention: Mention, content: str, iri: str | None) -> str:
    tag, target = ("a", "href") if iri and iri.startswith(("http://", "https://")) else ("mark", "data-entity")
    result, score = outcome(mention), f"{mention.score:.2f}"
    details: dict[str, list[str | None]] = {
        "linked": [mention.title or mention.id, mention.fine_type, score],
        "not sure": [result, f"the best link scores {score}"],
        "no article": [result],
    }
    hint = " · ".join(filter(None, details[result]))
    return (
        f'<{tag} class="mention"{_attribute(target, iri)}{_attribute("data-type", mention.type)}'
        f"{_attribute('data-kind', None if mention.kind == 'name' else mention.kind)}"
        f"{_attribute('data-unlinked', None if result == 'linked' else result)}"
        f"{_attribute('data-wikidata', mention.wikidata)}{_attribute('title', hint)}"
        f">{content}</{tag}>"
    )


def _attribute(key: str, value: object) -> str:
    return "" if value is None else f' {key}="{escape(str(value))}"'


def _escaped(text: str) -> str:
    # HTML parsers turn a bare carriage return into a line feed, which would move every later offset.
    return escape(text, quote=False).replace("\r", "&#13;")


def writer(options: WriteOptions) -> Writer:
    header = PAGE_START.format(title="wikinym", style=_PAGE_STYLE + STYLE) + LEGEND
    return Writer(partial(_encode, options=options), header.encode(), PAGE_END.encode())


def _encode(document: Document, options: WriteOptions) -> bytes:
    return render(document, options).encode()


def read(lines: Iterable[str], name: str) -> Iterator[Document]:
    """Each `<article>` is a document, and so is the text between them. Links to other sites are plain text."""
    parser = _Reader(name)
    for line in lines:
        parser.feed(_LINE_END.sub("\n", line))
        yield from parser.take_documents()
    parser.close()
    parser.end_document()
    yield from parser.take_documents()


class _Reader(HTMLParser):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name
        self._documents: list[Document] = []
        self._hidden_by: str | None = None
        self._begin_document({})

    def take_documents(self) -> list[Document]:
        documents, self._documents = self._documents, []
        return documents

    def _begin_document(self, attributes: dict[str, str]) -> None:
        self._id = attributes.get("data-id") or attributes.get("id")
        self._keeps_spaces = "wikinym" in attributes.get("class", "").split()
        self._pieces: list[str] = []
        self._length = 0
        self._gap = ""
        self._mentions: list[Mention] = []
        self._open: Mention | None = None

    def end_document(self) -> None:
        self._end_mention()
        if self._pieces or self._keeps_spaces:
            text = "".join(self._pieces)
            self._documents.append(Document(text, checked(self._mentions, text, self._name), self._id))
        self._begin_document({})

    def _begin_mention(self, attributes: dict[str, str]) -> None:
        self._end_mention()
        # The start is set by the first visible character.
        mention = Mention(-1, -1, type=attributes.get("data-type"))
        if attributes.get("data-kind") in get_args(MentionKind):
            mention.kind = cast(MentionKind, attributes["data-kind"])
        name_entity(mention, attributes.get("data-wikidata", ""))
        target = attributes.get("href", attributes.get("data-entity", "")).strip()
        if target.startswith("/wiki/"):
            # A page saved from a wiki does not say which one.
            name_entity(mention, "//en.wikipedia.org" + target)
            mention.url = None
        elif target.startswith(("http://", "https://", "//", "urn:")):
            name_entity(mention, "https:" + target if target.startswith("//") else target)
        is_marked = "mention" in attributes.get("class", "").split() or "/notInWiki/" in target
        if mention.id or mention.title or is_marked:
            self._open = mention

    def _end_mention(self) -> None:
        if self._open is not None and self._open.start >= 0:
            self._open.end = self._length
            self._mentions.append(self._open)
        self._open = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {key: value or "" for key, value in attrs}
        if tag in _HIDDEN or attributes.get("class") == "wikinym legend":
            self._hidden_by = self._hidden_by or tag
        elif tag == "article":
            self.end_document()
            self._begin_document(attributes)
        elif self._is_annotation(tag):
            self._begin_mention(attributes)
        elif _BLOCK.fullmatch(tag):
            self._gap = "\n"

    def handle_endtag(self, tag: str) -> None:
        if tag == self._hidden_by:
            self._hidden_by = None
        elif tag == "article":
            self.end_document()
        elif self._is_annotation(tag):
            self._end_mention()
        elif _BLOCK.fullmatch(tag):
            self._gap = "\n"

    def _is_annotation(self, tag: str) -> bool:
        return tag == "a" or (tag == "mark" and self._keeps_spaces)

    def handle_data(self, data: str) -> None:
        if self._hidden_by:
            return
        if self._keeps_spaces:
            self._append(data)
            return
        for index, word in enumerate(_SPACES.split(data)):
            if index:
                self._gap = self._gap or " "
            if word:
                self._append(word)

    def _append(self, text: str) -> None:
        gap, self._gap = self._gap if self._pieces else "", ""
        if self._open is not None and self._open.start < 0:
            self._open.start = self._length + len(gap)
        self._pieces.append(gap + text)
        self._length += len(gap) + len(text)
