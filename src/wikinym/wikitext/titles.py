# cython: language_level=3
"""From the target of a link, as written, to a namespace and a title."""

import html
import re
import unicodedata
from urllib.parse import unquote

import cython
from cython.cimports.wikinym.wikitext.codes import FILE, OTHER_LANGUAGE, OTHER_SITE

from wikinym.languages import Language

_MAX_TITLE_BYTES = cython.declare(cython.Py_ssize_t, 255)
_REFERENCE = re.compile(r"&#?\w{1,32};")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_SPACES = re.compile("[ _\xa0\u1680\u180e\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+")
_FORBIDDEN = re.compile(
    r"[<>\[\]{}|\x00-\x1f\x7f\ufffd\ud800-\udfff]|%[0-9A-Fa-f]{2}|&\w+;|~~~|(?:^|/)\.\.?(?:/|$)|^:",
)


def normalise_title(raw: str, language: Language, first_letter: bool = True) -> str:
    """Spell a title as the wiki stores it, without its section. It is not checked, and any prefix stays."""
    title = _cleaned(raw).partition("#")[0].rstrip(" ")
    return _capitalised(title, language.code in language.wikitext.dotted_i_languages) if first_letter else title


@cython.final
@cython.cclass
class Target:
    """Where a link leads. The title is empty for a section of the same page.

    A link that `is_escaped` by a colon is shown as text, also where it leads to a file, category or language.
    """


@cython.final
@cython.cclass
class Titles:
    def __init__(self, language: Language, namespaces: dict[int, str], first_letter: bool) -> None:
        rules = language.wikitext
        local = rules.namespace_aliases | {name: number for number, name in namespaces.items() if name}
        self.namespaces = (
            dict.fromkeys(rules.site_prefixes, OTHER_SITE)
            | dict.fromkeys(rules.language_prefixes, OTHER_LANGUAGE)
            | {_cleaned(name).lower(): number for name, number in local.items()}
        )
        self.own_code = language.code
        self.file_endings = tuple([f".{extension}" for extension in rules.file_extensions])
        self.first_letter = first_letter
        self.dotted_i = language.code in rules.dotted_i_languages

    def resolve(self, raw: str) -> Target | None:
        """None where MediaWiki would make no link."""
        target: Target = Target.__new__(Target)
        target.title = raw
        if not _is_ordinary(raw):
            title = _cleaned(raw)
            target.is_escaped = title.startswith(":")
            self._with_prefix(target, title[1:].lstrip(" ") if target.is_escaped else title)
            if target.namespace == OTHER_SITE:
                return target
            title, section, _ = target.title.partition("#")
            target.title = title = title.rstrip(" ")
            if not title:
                return target if target.namespace == OTHER_LANGUAGE or (section and not target.namespace) else None
            if not _is_ordinary(title) and (_FORBIDDEN.search(title) or len(title.encode()) > _MAX_TITLE_BYTES):
                return None
        if self.first_letter and target.namespace != OTHER_LANGUAGE:
            target.title = _capitalised(target.title, self.dotted_i)
        return target

    def _with_prefix(self, target: Target, title: str) -> Target:
        start: cython.Py_ssize_t = 0
        colon: cython.Py_ssize_t = title.find(":")
        while colon > start:
            prefix = title[start:colon].strip(" ").lower()
            namespace = self.namespaces.get(prefix)
            # "w:" leads to the English Wikipedia from every other one.
            if namespace in (OTHER_LANGUAGE, OTHER_SITE) and self.own_code == ("en" if prefix == "w" else prefix):
                target.is_escaped = True
                start = colon + 1
                colon = title.find(":", start)
                continue
            if namespace is None and title.lower().endswith(self.file_endings):
                namespace = FILE
            if namespace is not None:
                target.namespace = namespace
                target.language = prefix
                start = colon + 1
            break
        target.title = title[start:].lstrip(" ")
        return target


@cython.cfunc
def _is_ordinary(title: str) -> cython.bint:
    """Whether a title is valid and has nothing to clean, as nearly all do."""
    previous: cython.Py_UCS4 = " "
    size: cython.Py_ssize_t = 0
    char: cython.Py_UCS4
    for char in title:
        if char < "\x7f":
            if char < " " or char in ":#%&_<>[]{}|~" or (char == " " and previous == " "):
                return False
            if char == "." and (size == 0 or previous == "/"):
                return False
            size += 1
        elif "\xa1" <= char <= "\u02ff" or "\u0400" <= char <= "\u0482":
            size += 2
        elif "\u2010" <= char <= "\u2027" or "\u4e00" <= char <= "\u9fff" or "\uac00" <= char <= "\ud7a3":
            size += 3
        else:
            return False
        previous = char
    return previous != " " and size <= _MAX_TITLE_BYTES


@cython.cfunc
def _cleaned(title: str) -> str:
    if _is_ordinary(title.replace(":", "-").replace("#", "-")):
        return title
    if "%" in title:
        title = unquote(title)
    if "&" in title:
        title = _REFERENCE.sub(_decoded, title)
    return unicodedata.normalize("NFC", _SPACES.sub(" ", _DIRECTION_MARKS.sub("", title)).strip(" "))


def _decoded(reference: re.Match[str]) -> str:
    return html.unescape(reference[0])


@cython.cfunc
def _capitalised(title: str, dotted_i: cython.bint) -> str:
    if not title:
        return title
    first: cython.Py_UCS4 = title[0]
    if not first.islower():
        return title
    capital = "İ" if dotted_i and first == "i" else title[:1].title()
    # "ß" and ligatures have no capital of one letter, and stay.
    return capital + title[1:] if len(capital) == 1 else title
