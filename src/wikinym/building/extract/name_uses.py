# cython: language_level=3
"""Every name that a page gives for a title: a row for each link, bold name and infobox name."""

import cython
import pyarrow as pa
from cython.cimports.wikinym.building.extract.columns import Column, Rows
from cython.cimports.wikinym.kb.names import ANCHOR, BOLD, DISAMBIGUATION, INFOBOX

from wikinym.languages import Language
from wikinym.text.folding import folding_of
from wikinym.wikitext.page import ParsedPage

_SCHEMA = pa.schema(
    {
        "name": pa.string(),
        "target": pa.string(),
        "count": pa.uint32(),
        "source": pa.uint32(),
        "draw": pa.uint32(),
        # Whether this is the first link in its article's prose with this name and target.
        "first_in_prose": pa.bool_(),
    }
)


@cython.final
@cython.cclass
class NameUses(Rows):
    draw: cython.uint
    language: Language

    def __init__(self, language: Language) -> None:
        super().__init__(_SCHEMA)
        self.language = language

    def add_page(self, title: str, page: ParsedPage, draw: int) -> None:
        self.draw = draw
        text: str = page.text
        starts: list[int] = page.link_starts
        ends: list[int] = page.link_ends
        targets: list[str] = page.link_targets
        seen: set[tuple[str, str]] = set()
        link: cython.Py_ssize_t
        for link in range(len(targets)):
            anchor = text[starts[link] : ends[link]]
            known: cython.Py_ssize_t = len(seen)
            seen.add((anchor, targets[link]))
            self._add(anchor, targets[link], ANCHOR, len(seen) > known)
        anchors: list[str] = page.other_anchors
        targets = page.other_targets
        for link in range(len(targets)):
            self._add(anchors[link], targets[link], ANCHOR, False)
        if page.kind == "disambiguation":
            for target in _disambiguation_entries(title, page, self.language):
                self._add(title, target, DISAMBIGUATION, False)
        elif page.kind == "article":
            for name in page.bold_names:
                self._add(name, title, BOLD, False)
            for name in page.infobox_names:
                self._add(name, title, INFOBOX, False)

    @cython.cfunc
    def _add(self, name: str, target: str, source: cython.uint, first_in_prose: cython.bint) -> cython.int:
        cython.cast(Column, self.columns[0]).add_string(name)
        cython.cast(Column, self.columns[1]).add_string(target)
        cython.cast(Column, self.columns[2]).add_number(source == ANCHOR)
        cython.cast(Column, self.columns[3]).add_number(source)
        cython.cast(Column, self.columns[4]).add_number(self.draw)
        return cython.cast(Column, self.columns[5]).add_boolean(first_in_prose)


def _disambiguation_entries(title: str, page: ParsedPage, language: Language) -> list[str]:
    """The links that start a list item or hold the ambiguous name. The others only describe an entry."""
    fold = folding_of(language).fold
    name, items = fold(language.names.without_qualifier(title)), set(page.item_starts)
    links = zip(page.link_starts, page.link_targets, strict=True)
    return [target for start, target in links if start in items or start - 1 in items or name in fold(target)]
