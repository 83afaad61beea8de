# cython: language_level=3
"""From the target of a link, as written, to a namespace and a title."""

import html
import re
import unicodedata
from urllib.parse import unquote

import cython
from cython.cimports.wikinym.wikitext.codes import ARTICLE, FILE, OTHER_LANGUAGE, OTHER_SITE

from wikinym.languages import Language

_MAX_TITLE_BYTES = cython.declare(cython.Py_ssize_t, 255)
_REFERENCE = re.compile(r"&#?\w{1,32};")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_SPACES = re.compile("[ _\xa0\u1680\u180e\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+")
_FORBIDDEN = re.compile(
    r"[<>\[\]{}|\x00-\x1f\x7f\ufffd\ud800-\udfff]|%[0-9A-Fa-f]{2}|&\w+;|~~~|(?:^|/)\.\.?(?:/|$)|^:|^(?i:https?|ftp)://",
)

_CLEANING = cython.declare(cython.uchar, 1)
_SPLITTING = cython.declare(cython.uchar, 2)
_CHECKING = cython.declare(cython.uchar, 4)


def _needs_by_character() -> bytearray:
    needs = bytearray([_CLEANING | _CHECKING]) * 0x10000
    # Latin, Cyrillic, punctuation, ideographs and Hangul: no normalisation changes these.
    for start, end in (0x20, 0x7F), (0xA1, 0x300), (0x400, 0x483), (0x2010, 0x2028), (0x4E00, 0xA000), (0xAC00, 0xD7A4):
        needs[start:end] = bytes(end - start)
    for need, chars in (_CLEANING, "_"), (_CLEANING | _CHECKING, "%&"), (_SPLITTING, ":#"), (_CHECKING, "<>[]{}|~/"):
        for char in chars:
            needs[ord(char)] = need
    return needs


_NEEDS_BY_CHARACTER = cython.declare(cython.uchar[::1], _needs_by_character())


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

    def __cinit__(self) -> None:
        self.namespace = ARTICLE
        self.title = self.language = ""
        self.is_escaped = False


@cython.final
@cython.cclass
class Titles:
    def __init__(
        self, language: Language, namespaces: dict[int, str], first_letter: bool, own_prefixes: tuple[str, ...]
    ) -> None:
        rules = language.wikitext
        local = rules.namespace_aliases | {name: number for number, name in namespaces.items() if name}
        self.namespaces = (
            dict.fromkeys(rules.site_prefixes, OTHER_SITE)
            | dict.fromkeys(rules.language_prefixes, OTHER_LANGUAGE)
            | {_cleaned(name).lower(): number for name, number in local.items()}
        )
        self.own_prefixes = own_prefixes
        self.file_endings = tuple([f".{extension}" for extension in rules.file_extensions])
        self.first_letter = first_letter
        self.dotted_i = language.code in rules.dotted_i_languages

    def resolve(self, raw: str) -> Target | None:
        """None where MediaWiki would make no link."""
        target: Target = Target.__new__(Target)
        target.title = raw
        if _needs(raw):
            title = _cleaned(raw)
            target.is_escaped = title.startswith(":")
            self._split_prefix(target, title[1:].lstrip(" ") if target.is_escaped else title)
            if target.namespace == OTHER_SITE:
                return target
            title, section, _ = target.title.partition("#")
            target.title = title = title.rstrip(" ")
            if not title:
                return (
                    target if target.namespace == OTHER_LANGUAGE or (section and target.namespace == ARTICLE) else None
                )
            if _needs(title) & (_CHECKING | _SPLITTING) and (
                _FORBIDDEN.search(title) or len(title.encode()) > _MAX_TITLE_BYTES
            ):
                return None
        if self.first_letter and target.namespace != OTHER_LANGUAGE:
            target.title = _capitalised(target.title, self.dotted_i)
        return target

    def _split_prefix(self, target: Target, title: str) -> cython.int:
        start: cython.Py_ssize_t = 0
        colon: cython.Py_ssize_t = title.find(":")
        while colon > start:
            prefix = title[start:colon].strip(" ").lower()
            namespace = self.namespaces.get(prefix)
            # "w:" leads to the English Wikipedia from every other one.
            if namespace in (OTHER_LANGUAGE, OTHER_SITE) and ("en" if prefix == "w" else prefix) in self.own_prefixes:
                target.is_escaped = True
                start = colon + 1
                colon = title.find(":", start)
                continue
            if namespace is None and title[colon + 1 : colon + 3] != "//" and title.lower().endswith(self.file_endings):
                namespace = FILE
            if namespace is not None:
                target.namespace = namespace
                target.language = prefix
                start = colon + 1
            break
        target.title = title[start:].lstrip(" ")
        return 0


@cython.cfunc
def _needs(title: str) -> cython.uchar:
    """The steps that a title has to go through. Nearly all need none."""
    # A character takes up to four bytes.
    needs: cython.uchar = _CHECKING if 4 * len(title) > _MAX_TITLE_BYTES or title.startswith(".") else 0
    after_space: cython.bint = True
    char: cython.Py_UCS4
    for char in title:
        code: cython.uint = char
        is_space: cython.bint = char == " "
        needs |= _NEEDS_BY_CHARACTER[min(code, 0xFFFF)] | _CLEANING * (is_space & after_space)
        after_space = is_space
    return needs | _CLEANING * after_space


@cython.cfunc
def _cleaned(title: str) -> str:
    title = title.replace("_", " ")  # mostly all that there is to do
    if not _needs(title) & _CLEANING:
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
