"""What is kept of a wiki's Template pages."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from wikinym.languages.wikitext import WikitextRules

# Longer templates are boxes, tables or programs.
LONGEST_BODY = 20_000
# Markup that makes a box, a table, a list, a heading or a paragraph.
BLOCK = re.compile(
    r"<(?:div|table|tr|td|center|blockquote|ul|ol|hr|h\d)\b|^\s*\{\||^[*#:;]|^==|^----|\n[ \t]*\n", re.I | re.M
)

_MOST_CALLS = 4
# A pattern that may also end with the text takes linear time on tags that never close.
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<noinclude\s*/>|<noinclude\s*>.*?(?:</noinclude\s*>|\Z)", re.I | re.S)
_ONLY = re.compile(r"<onlyinclude>(.*?)(?:</onlyinclude>|\Z)", re.S)
_INCLUDE_TAG = re.compile(r"</?includeonly\s*/?>", re.I)
_CALL_AT_LINE_START = re.compile(r"^\{\{\s*+([^{}|\n]{1,200}+)\s*+[|}]", re.M)
_DISAMBIGUATION_BOX = re.compile(r"""\bid\s*+=\s*+["']?(?:disambig|disambigbox|setindexbox)["'\s>]""")


class TemplatePage(NamedTuple):
    # The template that this one redirects to, and its namesake on the English Wikipedia. No title has a namespace.
    redirect: str | None = None
    english: str | None = None
    # The wikitext that a call stands for, unless it cannot be a run of words.
    body: str | None = None
    # The names of the first templates that it calls at the start of a line, with `|` between them.
    calls: str = ""
    disambiguates: bool = False


# Finds a page by its normalised title.
TemplatePages = Callable[[str], TemplatePage | None]


def disambiguation_switches(rules: WikitextRules) -> tuple[str, ...]:
    return ("__DISAMBIG__", *(local for local, name in rules.magic_words.items() if name == "__DISAMBIG__"))


def read_template_page(wikitext: str, switches: Iterable[str] = ("__DISAMBIG__",)) -> TemplatePage:
    """`switches` are the wiki's words that make a disambiguation page."""
    shown = "".join(_ONLY.findall(wikitext)) if "<onlyinclude>" in wikitext else wikitext
    body = _INCLUDE_TAG.sub("", _HIDDEN.sub("", shown)).rstrip("\n")
    may_be_words = 0 < len(body) <= LONGEST_BODY and not BLOCK.match(body)
    return TemplatePage(
        body=body if may_be_words else None,
        calls="|".join(name.strip() for name in _CALL_AT_LINE_START.findall(body)[:_MOST_CALLS]),
        disambiguates=any(switch in body for switch in switches) or bool(_DISAMBIGUATION_BOX.search(body)),
    )
