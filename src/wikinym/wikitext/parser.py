# cython: language_level=3
"""Runs the passes over a page, and reads off what kind of page it is."""

import re
from typing import Any

import cython
from cython.cimports.wikinym.wikitext.buffer import Buffer
from cython.cimports.wikinym.wikitext.codes import (
    ARTICLE,
    DISAMBIGUATION,
    INFOBOX,
    LENGTH_MASK,
    OTHER_LANGUAGE,
    OTHER_SITE,
    UNKNOWN_ROLE,
)
from cython.cimports.wikinym.wikitext.links import Links
from cython.cimports.wikinym.wikitext.renderer import Renderer
from cython.cimports.wikinym.wikitext.rulebook import Rulebook, Template
from cython.cimports.wikinym.wikitext.structure import Structure
from cython.cimports.wikinym.wikitext.templates import Templates
from cython.cimports.wikinym.wikitext.tidy import Prose
from cython.cimports.wikinym.wikitext.titles import Target, Titles

from wikinym.errors import WikinymError
from wikinym.languages import Language
from wikinym.wikitext.names import bold_names, field_names
from wikinym.wikitext.page import PageKind, ParsedPage
from wikinym.wikitext.rulebook import borrowed_rules
from wikinym.wikitext.template_pages import TemplatePages

# Four times what MediaWiki lets anyone save. With its expansions, a page this long still fits a length in codes.pxd.
MAX_PAGE_LENGTH = 1 << 23
# An unknown template in the lead is an infobox if it has this many named fields that start a line.
_INFOBOX_FIELDS = 4
# Room for an article or a title before the bold name that a paragraph defines.
_MOST_BEFORE_SUBJECT = 12

_REDIRECT = re.compile(r"\s*+([#＃][^\s\[:]++)\s*+:?\s*+\[\[([^\[\]|\n]++)(?:\|[^\[\]\n]*+)?\]\]")
# After a redirect word that the language file lacks, this tells a redirect from a numbered list.
_NO_MORE_TEXT = re.compile(r"\s*+(?:$|\[\[|\{\{|<!--)")


@cython.final
@cython.cclass
class Parser:
    """Turns the pages of one wiki into prose and links. It keeps its buffers between pages: use one a thread."""

    _source: Buffer
    _titles: Titles
    _structure: Structure
    _templates: Templates
    _links: Links
    _renderer: Renderer
    _prose: Prose
    _redirect_words: set[str]
    _disambiguation_endings: tuple[str, ...]
    _list_prefixes: tuple[str, ...]
    _list_suffixes: tuple[str, ...]
    # Whether each field of names may hold several.
    _name_fields: dict[str, bool]

    def __init__(
        self,
        language: Language,
        namespaces: dict[int, str],
        first_letter: bool = True,
        own_prefixes: tuple[str, ...] = (),
        template_pages: TemplatePages | None = None,
    ) -> None:
        """A link with one of `own_prefixes` stays in the wiki. The default is the language's code."""
        rules = language.wikitext
        self._source = Buffer()
        self._titles = Titles(language, namespaces, first_letter, own_prefixes or (language.code,))
        self._structure = Structure(self._source, language.code in rules.converter_languages)
        self._templates = Templates(Rulebook(language, self._titles, template_pages), self._structure)
        self._links = Links(rules, self._templates)
        self._renderer = Renderer(self._links)
        self._prose = Prose(self._renderer.draft)
        self._redirect_words = {word.lower() for word in rules.redirect_words}
        self._disambiguation_endings = tuple([f"({word.lower()})" for word in rules.disambiguation_qualifiers])
        self._list_prefixes = tuple(rules.list_prefixes)
        self._list_suffixes = tuple(rules.list_suffixes)
        self._name_fields = {}
        for each in (borrowed_rules(rules), rules):
            self._name_fields |= {_field(name): False for name in each.infobox_name_fields}
            self._name_fields |= {_field(name): True for name in each.infobox_name_list_fields}

    def title(self, raw: str) -> tuple[int, str] | None:
        """The namespace and the normalised title without its prefix, or None if `raw` names no page of this wiki."""
        target: Target = self._titles.resolve(raw)
        if target is None or not target.title or target.namespace in (OTHER_LANGUAGE, OTHER_SITE):
            return None
        return target.namespace, target.title

    def redirect(self, wikitext: str) -> str | None:
        """The target, as written, if this is the text of a redirect."""
        match = self._redirect(wikitext)
        return match[2] if match else None

    def parse(self, title: str, wikitext: str) -> ParsedPage:
        if len(wikitext) > MAX_PAGE_LENGTH:
            raise WikinymError(
                f"The page {title!r} has {len(wikitext):,} characters, and the limit is {MAX_PAGE_LENGTH:,}."
            )
        links: Links = self._links
        prose: Prose = self._prose
        redirect = self._redirect(wikitext)

        self._source.length = 0
        self._source.add_text(wikitext)
        self._structure.mark(0, len(wikitext))
        self._templates.start_page(title)
        links.start_page(title)
        self._renderer.render(redirect.end() if redirect else 0, len(wikitext), True)
        if redirect:
            # Only its categories count.
            self._renderer.render(0, 0, False)
        prose.tidy()

        page = ParsedPage(
            kind="redirect" if redirect else self._kind(title),
            redirect=self._article_title(redirect[2]) if redirect else None,
            text=prose.text,
            heading_starts=prose.heading_starts,
            item_starts=prose.item_starts,
            gaps=prose.gaps,
            link_starts=prose.link_starts,
            link_ends=prose.link_ends,
            link_targets=_without(self._renderer.targets, prose.empty_links),
            link_italics=_without(self._renderer.italics, prose.empty_links),
            other_anchors=links.anchors,
            other_targets=links.targets,
            other_fields=links.fields,
            categories=list(links.categories),
            templates=self._template_titles(),
            language_codes=list(links.languages),
            language_titles=list(links.languages.values()),
            infobox=None,
            infobox_names=[],
            bold_names=bold_names(prose.text, prose.bold_spans),
            opening=self._opening(),
        )
        # The buffers are free now, for the labels and fields that have markup of their own.
        links.is_collecting = False
        self._add_infobox(page)
        self._finish_other_links(page)
        return page

    @cython.cfunc
    def _opening(self) -> int:
        prose: Prose = self._prose
        if prose.bold_spans:
            bold = prose.bold_spans[0][0]
            line = prose.text.rfind("\n", 0, bold) + 1
            # Further into a later paragraph, bold text is only another name.
            if bold - line <= _MOST_BEFORE_SUBJECT:
                return line
        return max(prose.opening, 0)

    @cython.cfunc
    def _finish_other_links(self, page: ParsedPage) -> cython.void:
        empty: list[int] = []
        for row, start, end in self._links.marked_up_labels:
            page.other_anchors[row] = self._rendered(start, end).replace("\n", " ") + page.other_anchors[row]
            if not page.other_anchors[row]:
                empty.append(row)
        page.other_anchors = _without(page.other_anchors, empty)
        page.other_targets = _without(page.other_targets, empty)
        page.other_fields = _without(page.other_fields, empty)

    @cython.cfunc
    def _redirect(self, wikitext: str) -> re.Match[str] | None:
        match = _REDIRECT.match(wikitext)
        if match is None or self._titles.resolve(match[2]) is None:
            return None
        is_known = match[1].lower() in self._redirect_words
        return match if is_known or _NO_MORE_TEXT.match(wikitext, match.end()) else None

    @cython.cfunc
    def _article_title(self, raw: str) -> str | None:
        found = self.title(raw)
        return found[1] if found and found[0] == ARTICLE else None

    @cython.cfunc
    def _template_titles(self) -> list[str]:
        template: Template
        titles: dict[str, bool] = {}
        for template in self._renderer.first_calls:
            if template.title:
                titles[template.title] = True
        return list(titles)

    @cython.cfunc
    def _kind(self, title: str) -> PageKind:
        if self._renderer.has_disambiguation_switch or title.lower().endswith(self._disambiguation_endings):
            return "disambiguation"
        template: Template
        for template in self._renderer.first_calls:
            if template.role == DISAMBIGUATION:
                return "disambiguation"
        return "list" if title.startswith(self._list_prefixes) or title.endswith(self._list_suffixes) else "article"

    @cython.cfunc
    def _add_infobox(self, page: ParsedPage) -> cython.void:
        template: Template = self._infobox()
        if template is None:
            return
        page.infobox = template.stem.lower()
        start = self._renderer.first_calls[template]
        # Further down, a box is often about something else, such as the soundtrack of a film.
        if start > self._renderer.lead_end:
            return
        values = []
        for key, span in self._templates.arguments(template, start, self._end_of(start)).items():
            is_list = self._name_fields.get(_field(key)) if isinstance(key, str) else None
            if is_list is not None:
                value = self._rendered(span[0], span[1])
                if not self._prose.gaps:
                    values.append((value, is_list))
        page.infobox_names = field_names(values)

    @cython.cfunc
    def _infobox(self) -> Template | None:
        """The first template with the name of an infobox, or else the first in the lead with the shape of one."""
        template: Template
        for template in self._renderer.first_calls:
            if template.role == INFOBOX:
                return template
        for template, start in self._renderer.first_calls.items():
            is_candidate = template.role == UNKNOWN_ROLE and template.title and start < self._renderer.lead_end
            if is_candidate and self._fields_on_own_lines(start) >= _INFOBOX_FIELDS:
                return template
        return None

    @cython.cfunc
    def _fields_on_own_lines(self, start: cython.Py_ssize_t) -> cython.Py_ssize_t:
        end: cython.Py_ssize_t = self._end_of(start)
        count: cython.Py_ssize_t = 0
        line: cython.Py_ssize_t = self._source.find("\n", start + 2, end)
        while line < end:
            line_end: cython.Py_ssize_t = self._source.find("\n", line + 1, end)
            count += self._source.find("=", line, line_end) < line_end
            line = line_end
        return count

    @cython.cfunc
    def _end_of(self, start: cython.Py_ssize_t) -> cython.Py_ssize_t:
        code: cython.uint = self._source.chars[start]
        return start + (code & LENGTH_MASK)

    @cython.cfunc
    def _rendered(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> str:
        self._renderer.render(start, end, False)
        self._prose.tidy()
        return self._prose.text


@cython.cfunc
def _without(values: list[Any], rows: list[int]) -> list[Any]:
    unwanted = set(rows)
    return [value for row, value in enumerate(values) if row not in unwanted] if rows else values


@cython.cfunc
def _field(name: str) -> str:
    return name.lower().replace("_", " ")
