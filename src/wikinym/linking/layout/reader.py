# cython: language_level=3
"""The passes in their order, and mentions and spans on their way through them."""

import re
from collections.abc import Callable, Sequence
from html import unescape
from typing import Any

import cython
from cython.cimports.wikinym.kb.names import NameIndex
from cython.cimports.wikinym.linking.layout.edits import AFTER, BEFORE, Edits
from cython.cimports.wikinym.linking.layout.hyphens import mend_hyphens
from cython.cimports.wikinym.linking.layout.vocabulary import Vocabulary
from cython.cimports.wikinym.linking.layout.words import read_words
from cython.cimports.wikinym.linking.layout.wrapping import Unwrapper
from msgspec.structs import replace

from wikinym.documents import Mention
from wikinym.kb.store import KnowledgeBase
from wikinym.linking.layout.edits import BOUND
from wikinym.linking.layout.html import is_html, read_html
from wikinym.text.code import PLACEHOLDER
from wikinym.text.tokens import check_length

_REFERENCE = re.compile(r"&(?:[A-Za-z][A-Za-z\d]{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_HIDDEN_CODE = re.compile(rf"{PLACEHOLDER}(?:[ \t]*{PLACEHOLDER})++")
_WORD_CHARACTER = re.compile(r"\w")


@cython.final
@cython.cclass
class View:
    """A document's text after some passes."""

    text = cython.declare(str, visibility="readonly")
    markup = cython.declare(str, visibility="readonly")
    source: str
    passes: list[Edits]

    @cython.cfunc
    def _span(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> tuple[cython.Py_ssize_t, cython.Py_ssize_t]:
        """Where a span of the source lies in the text."""
        edits: Edits
        for edits in self.passes:
            start, end = edits.moved(start, False, BEFORE), edits.moved(end, True, BEFORE)
        return start, max(start, end)

    def restore(self, mentions: list[Mention]) -> None:
        """Move mentions of the text to where they stand in the source."""
        edits: Edits
        for mention in mentions:
            start: cython.Py_ssize_t = mention.start
            end: cython.Py_ssize_t = mention.end
            for edits in reversed(self.passes):
                start, end = edits.moved(start, False, AFTER), edits.moved(end, True, AFTER)
            mention.start, mention.end, mention.text = start, end, self.source[start:end]

    def shown(self, mentions: list[Mention]) -> list[Mention]:
        """Copies of the source's mentions, as they stand in the text. Those that it does not show are left out."""
        copies = []
        for mention in mentions:
            start, end = self._span(mention.start, mention.end)
            if _WORD_CHARACTER.search(self.text, start, end) or self.text[start:end] == mention.text:
                copies.append(replace(mention, start=start, end=end, text=self.text[start:end]))
        return copies

    def link_spans(self, spans: Sequence[tuple[Any, ...]], link: Callable[..., list[Mention]]) -> list[Mention]:
        """A mention for each span of the source. `link` takes a text and its sorted spans."""
        pieces, length, moved = [self.text], len(self.text), []
        for number, span in enumerate(spans):
            start, end = self._span(span[0], span[1])
            if not _WORD_CHARACTER.search(self.text, start, end):
                # The caller may know of a name where a reader sees none, as in an attribute. It goes after the text.
                pieces += BOUND, self.source[span[0] : span[1]]
                start = length + len(BOUND)
                length = end = start + span[1] - span[0]
            moved.append((start, end, number))
        moved.sort()
        linked = link("".join(pieces), [(start, end, *spans[number][2:]) for start, end, number in moved])
        numbered = dict(zip([number for _, _, number in moved], linked, strict=True))
        mentions = [numbered[number] for number in range(len(spans))]
        clusters: dict[int | None, int] = {}
        for span, mention in zip(spans, mentions, strict=True):
            mention.start, mention.end, mention.text = span[0], span[1], self.source[span[0] : span[1]]
            mention.cluster = clusters.setdefault(mention.cluster, len(clusters))
        return mentions


@cython.final
@cython.cclass
class LayoutReader:
    """For one thread."""

    vocabulary: Vocabulary
    unwrapper: Unwrapper

    def __init__(self, kb: KnowledgeBase, own_names: NameIndex | None) -> None:
        self.vocabulary = Vocabulary(kb, own_names)
        self.unwrapper = Unwrapper(self.vocabulary)

    def views(self, texts: list[str], markup: str | None) -> tuple[list[str], list[tuple[int, View]]]:
        """The texts to link, and the number and the view of each that differs from its source."""
        shown, views = texts.copy(), []
        number: cython.Py_ssize_t
        for number in range(len(texts)):
            view: View | None = self.view(texts[number], markup, True)
            if view is not None:
                shown[number] = view.text
                views.append((number, view))
        return shown, views

    @cython.ccall
    def view(self, source: str, markup: str | None, for_linking: cython.bint) -> View | None:
        """None if the text needs no change. Only for linking are addresses, hashtags and the like rewritten."""
        if markup == "none":
            return None
        if len(source) > 1_000_000:
            check_length(source)
        if markup is None:
            markup = "html" if "<" in source and is_html(source) else "plain"
        passes: list[Edits] = []
        text = source
        if markup == "html":
            text = _after(read_html(text), text, passes)
        elif markup == "markdown":
            from wikinym.linking.layout.markdown import read_markdown

            text = _after(read_markdown(text), text, passes)
        elif "&" in text:
            text = _after(_decode_references(text), text, passes)
        text = _after(self.unwrapper.edits(text, markup), text, passes)
        text = _after(mend_hyphens(text, self.vocabulary), text, passes)
        if for_linking:
            if PLACEHOLDER in text:
                text = _after(_shorten_code(text), text, passes)
            text = _after(read_words(text, self.vocabulary), text, passes)
        if text is source:
            return None
        view: View = View()
        view.source, view.text, view.passes, view.markup = source, text, passes, markup
        return view


@cython.cfunc
def _after(edits: Edits | None, text: str, passes: list[Edits]) -> str:
    if edits is None or not edits.pieces:
        return text
    passes.append(edits)
    return edits.apply()


@cython.cfunc
def _shorten_code(text: str) -> Edits:
    """A PDF's code comes hidden character by character, which keeps the widths of lines. It counts as one word."""
    edits: Edits = Edits(text)
    for found in _HIDDEN_CODE.finditer(text):
        edits.replace(found.start(), found.end(), PLACEHOLDER)
    return edits


@cython.cfunc
def _decode_references(text: str) -> Edits:
    """Posts and scraped text often keep an "&amp;" from the page that they were in."""
    edits: Edits = Edits(text)
    for found in _REFERENCE.finditer(text):
        character = unescape(found[0])
        if len(character) <= 2:
            edits.replace(found.start(), found.end(), character)
    return edits
