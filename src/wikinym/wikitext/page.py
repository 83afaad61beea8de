"""What the scanner finds in one page."""

from typing import Literal

import msgspec

PageKind = Literal["article", "redirect", "disambiguation", "list"]


class ParsedPage(msgspec.Struct, gc=False):
    """Offsets are code points into `text`. Targets are normalised titles of the main namespace, without a section.

    Parallel lists stand in for lists of objects, since they go straight into Arrow columns.
    """

    kind: PageKind
    redirect: str | None
    # The prose: one paragraph, list item or heading a line, with no blank lines.
    text: str
    # Where each line that is a heading, or a list item, starts.
    heading_starts: list[int]
    item_starts: list[int]
    # Where words were lost to an unknown template, a formula or the like.
    gaps: list[int]
    # Links in the prose, sorted and never overlapping. The anchor is `text[start:end]`.
    link_starts: list[int]
    link_ends: list[int]
    link_targets: list[str]
    link_italics: list[bool]
    # Links in infoboxes, other templates, tables, captions and references.
    other_anchors: list[str]
    other_targets: list[str]
    # The name, in lower case, of the innermost named argument that holds the link, or "". `''` before it means italics.
    other_fields: list[str]
    # Names without their namespace.
    categories: list[str]
    # Each template that the page uses at its top level, once, as a normalised title without the namespace.
    templates: list[str]
    # Inline language links. The titles keep the other wiki's namespace prefix.
    language_codes: list[str]
    language_titles: list[str]
    # The first infobox's name in lower case without the word for "infobox", such as "person".
    infobox: str | None
    infobox_names: list[str]
    bold_names: list[str]
    # Where the text that defines the subject starts, after any heading, hatnote or epigraph.
    opening: int = 0
