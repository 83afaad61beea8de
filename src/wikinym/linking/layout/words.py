# cython: language_level=3
"""What a reader sees but does not take as it stands: addresses, formulas, hashtags and footnote digits."""

import re
import unicodedata
from functools import cache

import cython
from cython.cimports.wikinym.linking.layout.edits import Edits
from cython.cimports.wikinym.linking.layout.scanner import Scanner
from cython.cimports.wikinym.linking.layout.signs import code_at, kind_at
from cython.cimports.wikinym.linking.layout.vocabulary import Vocabulary
from cython.cimports.wikinym.text import traits

from wikinym.linking.layout.scanner import ANY
from wikinym.linking.layout.tags import split_tag
from wikinym.text.code import PLACEHOLDER

# In these scripts the next word may follow an address or a number without a space.
_UNSPACED = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uff00-\uffef"
_IN_WORD = rf"[^\W{_UNSPACED}]"
_LETTER = rf"[^\W\d_{_UNSPACED}]"
_IN_FILE_NAME = rf"(?:{_IN_WORD}|[.+~-])"
_IN_FOLDER = r"[^\s\\/:*?\"<>|,;\u3000-\u303f\uff00-\uff20]"
_EXTENSION = (
    r"\.(?i:docx?|xlsx?|pptx?|od[tsp]|pdf|rtf|txt|md|rst|tex|[ct]sv|jsonl?|xml|ya?ml|toml|ini|cfg|conf|log|html?|php"
    r"|css|js|py|rb|rs|sh|java|cpp|sql|exe|dll|zip|gz|bz2|xz|tar|rar|7z|jpe?g|png|gif|svg|tiff?|mp[34]|mov|wav|eml)"
    rf"(?!{_IN_WORD})"
)
# Those of footnotes: "12", "3,4" or "5-7".
_NUMBERS = rf"\d{{1,3}}(?:[,–-]\d{{1,3}}){{0,20}}(?!{_IN_WORD}|[.,]\d)"
_KINDS = {
    # A URL, a mail address, a URL without its scheme, and a path as Unix has them.
    "address": rf"(?<![A-Za-z0-9])(?:[a-z]{{2,12}}://|www\.|mailto:)(?:[^\s<>\"{_UNSPACED}]|(?<=[/=])\w+)++"
    rf"|(?<!{_IN_FILE_NAME})@?{_IN_FILE_NAME}++@{_IN_WORD}{_IN_FILE_NAME}{{0,250}}\.{_LETTER}{{2,}}"
    rf"|(?<!{_IN_FILE_NAME}){_IN_FILE_NAME}{{1,80}}\.[a-z]{{2,4}}/[^\s<>\"{_UNSPACED}]+"
    rf"|(?<![^\s(\[\"'“‘=:{_UNSPACED}])(?:(?:~|\.\.?|\$\w+)/|/[a-zA-Z.]{_IN_FOLDER}*+/)(?:{_IN_FOLDER}|/)*+",
    # The start of a path as Windows has them.
    "drive": r"(?<![A-Za-z0-9])[A-Za-z]:[\\/]|(?<![\w\\])(?:\\|%\w+%|\.\.?)\\(?=\w)",
    "file": rf"(?<!{_IN_FILE_NAME})(?:{_IN_FILE_NAME}|[/\\]){{1,200}}{_EXTENSION}",
    # "reset()", "f(x)" and "std::sort", but not "author(s)".
    "code": r"(?<![\w.])[A-Za-z_][A-Za-z\d_.]*+(?:\((?:\)|[a-rt-z]\d?[,)])|(?:::\w+)+)",
    # "lastIndex" and "GetLastError".
    "identifier": r"(?<![\w#@])(?:[a-z]{2,}+|[A-Z][a-z\d]++[A-Z]++[a-z\d]++)[A-Z][A-Za-z\d]++(?!\w)",
    # After katakana, the sign joins the parts of a foreign name.
    "formula": "(?<![=\u30a1-\u30ff\uff66-\uff9f])=(?![=>])",
    "tag": rf"(?<!{_IN_WORD})(?<![&/#@])[#@＃](?=[\d_]{{0,9}}{_LETTER}){_IN_WORD}{{2,60}}(?!{_IN_WORD})",
    "repost": r"(?<![\w#@])RT(?!\w)",
    "footnote": rf"(?<={_LETTER}{{2}}){_NUMBERS}",
    "late_footnote": rf"(?<={_LETTER}{{4}}\.){_NUMBERS}(?=\s|$)",
    "ligature": "[\ufb00-\ufb06]",
}
# The names of folders and files may hold spaces.
_REST_OF_PATH = (
    rf"(?:{_IN_FOLDER}++(?: {_IN_FOLDER}++){{0,3}}\\+|{_IN_FOLDER}*+[\\/])*+"
    rf"(?:(?:{_IN_FOLDER}++ (?![a-z]+ )){{0,4}}?{_IN_FOLDER}{{1,100}}?{_EXTENSION}|{_IN_FOLDER}*)"
)
# A word of prose, with the marks that may stand around it.
_PROSE = re.compile(r"[(\[\"'“‘«]*[^\W\d_]{2,}(?:[-'’.&/][^\W\d_]+)*[)\]\"'”’».,;:!?]*")
_VARIABLE = re.compile(r"(?<![\w#@/=.-])(?:[a-z]{2,}+[A-Z]|[A-Za-z]{2,}+_)[A-Za-z_]++(?![\w@])")
_INSIDE_VARIABLE = cython.declare(Scanner, Scanner([("a-z", "A-Z"), ("A-Za-z", "_")]))
_LEAST_VARIABLES = 3
_LONGEST_NAME = 200
_SIGN_OF_A_POST = re.compile(r"(?<!\w)[#@]\w|^RT:|^RT if\b")

_ALPHABETS = "A-Za-z\xc0-\u0dff\u10a0-\u1fff"
# Each of the kinds holds one of these pairs.
_SIGNS = cython.declare(
    Scanner,
    Scanner(
        [
            (ANY, "#@＃=\\\ufb00-\ufb06"),
            (_ALPHABETS, "(0-9"),
            (".", _ALPHABETS + "0-9"),
            (f"\0- (['\"“‘:~.A-Z{_UNSPACED}", "/"),
            ("R", "T"),
            ("a-z", "A-Z"),
            (":", ":"),
        ]
    ),
)


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Compiled at first need, since that takes as long as linking a hundred sentences."""
    return re.compile("|".join([f"(?P<{kind}>{each})" for kind, each in _KINDS.items()])), re.compile(_REST_OF_PATH)


def read_words(text: str, vocabulary: Vocabulary) -> Edits | None:
    at: cython.Py_ssize_t = _next_sign(text, 0)
    if at == len(text):
        return None
    edits: Edits = Edits(text)
    pattern, rest_of_path = _patterns()
    is_post = is_about_code = None
    done: cython.Py_ssize_t = 0
    while at < len(text):
        # The patterns are slow, so they see only the characters between the spaces around a sign.
        start: cython.Py_ssize_t = at
        end: cython.Py_ssize_t = at + 1
        while start > done and not kind_at(text, start - 1) & (traits.SPACE | traits.UNSPACED):
            start -= 1
        has_slash: cython.bint = code_at(text, at) == "/"
        while not kind_at(text, end) & (traits.SPACE if has_slash else traits.SPACE | traits.UNSPACED):
            has_slash |= code_at(text, end) == "/"
            end += 1
        done = start
        while done < end and (found := pattern.search(text, done, end)):
            start, done = found.span()
            kind = found.lastgroup
            if kind == "drive":
                done = rest_of_path.match(text, done).end()  # type: ignore[union-attr]
            elif kind == "formula":
                start, done = _formula(text, start, edits.done)
            if kind in ("address", "drive", "file", "code", "formula"):
                string = text[start:done] if kind == "code" else text[start:done].rstrip(".,;:!?)]'”’")
                if len(string) > _LONGEST_NAME or not vocabulary.links(string, True):
                    edits.replace(start, start + len(string), PLACEHOLDER)
            elif kind == "identifier":
                # The name of a product can be spelt so too, but a text has many such words only if it is about code.
                is_about_code = _is_about_code(text, vocabulary) if is_about_code is None else is_about_code
                if is_about_code and not vocabulary.links(found[0]):
                    edits.replace(start, done, PLACEHOLDER)
            elif kind == "tag" and not vocabulary.links(found[0], True):
                split_tag(text, start, done, edits, vocabulary)
            elif kind == "repost":
                is_post = _SIGN_OF_A_POST.search(text) is not None if is_post is None else is_post
                if is_post:
                    edits.replace(start, done, PLACEHOLDER)
            elif kind == "footnote":
                _drop_footnote(text, start, done, edits, vocabulary)
            elif kind == "late_footnote":
                edits.replace(start, done, "")
            elif kind == "ligature":
                edits.replace(start, done, unicodedata.normalize("NFKC", found[0]))
        done = max(done, end)
        at = _next_sign(text, done)
    return edits


@cython.cfunc
def _next_sign(text: str, start: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """The next character that hints at one of the kinds, or the end of the text. Clean prose has few."""
    at: cython.Py_ssize_t = _SIGNS.next(text, start)
    while at < len(text) and _is_ordinary(text, at):
        at = _SIGNS.next(text, at + 1)
    return at


@cython.cfunc
def _is_ordinary(text: str, at: cython.Py_ssize_t) -> cython.bint:
    """Whether the pair is that of a number, of initials, or of a name such as "McAdam" or "iPod"."""
    if kind_at(text, at - 1) & traits.HAS_LOWER and kind_at(text, at) & traits.HAS_UPPER:
        start: cython.Py_ssize_t = at - 1
        while at - start < 40 and kind_at(text, start - 1) & traits.HAS_LOWER:
            start -= 1
        if not kind_at(text, start - 1) & traits.HAS_UPPER:
            return at - start < 2
        return not kind_at(text, start - 2) & (traits.LETTER | traits.DIGIT)
    if code_at(text, at - 1) != ".":
        return False
    if kind_at(text, at) & traits.DIGIT:
        return not kind_at(text, at - 2) & traits.LETTER
    return kind_at(text, at) & traits.LETTER and not kind_at(text, at + 1) & (traits.LETTER | traits.DIGIT)


@cython.cfunc
def _formula(text: str, at: cython.Py_ssize_t, earliest: cython.Py_ssize_t) -> tuple[int, int]:
    """The terms around an equals sign, up to the first word of prose or line break on each side."""
    start, end = _term_edge(text, at, -1, earliest), _term_edge(text, at + 1, 1, len(text))
    while start > earliest and code_at(text, start - 1) == " ":
        edge = _term_edge(text, start - 1, -1, earliest)
        if _PROSE.fullmatch(text, edge, start - 1) or code_at(text, start - 2) in ".!?":
            break
        start = edge
    while end < len(text) and code_at(text, end) == " " and code_at(text, end - 1) not in ".!?":
        edge = _term_edge(text, end + 1, 1, len(text))
        if _PROSE.fullmatch(text, end + 1, edge):
            break
        end = edge
    return start, end


@cython.cfunc
def _term_edge(text: str, at: cython.Py_ssize_t, step: cython.int, limit: cython.Py_ssize_t) -> cython.Py_ssize_t:
    while at != limit and not kind_at(text, at - (step < 0)) & (traits.SPACE | traits.UNSPACED | traits.SYLLABLE):
        at += step
    return at


def _is_about_code(text: str, vocabulary: Vocabulary) -> bool:
    """Whether it has several unknown words such as "lastIndex" and "MAX_SIZE"."""
    unknown: set[str] = set()
    at: cython.Py_ssize_t = _INSIDE_VARIABLE.next(text, 0)
    while at < len(text) and len(unknown) < _LEAST_VARIABLES:
        start: cython.Py_ssize_t = at - 1
        while kind_at(text, start - 1) & traits.LETTER:
            start -= 1
        if (found := _VARIABLE.match(text, start)) and not vocabulary.links(found[0]):
            unknown.add(found[0])
        while kind_at(text, at) & traits.LETTER:
            at += 1
        at = _INSIDE_VARIABLE.next(text, at + 1)
    return len(unknown) == _LEAST_VARIABLES


def _drop_footnote(text: str, start: int, end: int, edits: Edits, vocabulary: Vocabulary) -> None:
    """Digits after a known word with a capital, unless the wiki knows the two together, as it does a gene's name."""
    first: cython.Py_ssize_t = start
    while kind_at(text, first - 1) & (traits.HAS_LOWER | traits.HAS_UPPER | traits.MARK) and start - first < 40:
        first -= 1
    word, number = text[first:start], text[start:end]
    if not word[:1].isupper() or kind_at(text, first - 1) & traits.DIGIT or code_at(text, first - 1) == "_":
        return
    if word.isupper() and number[:3].isdigit() and len(number) > 2:  # the name of a model
        return
    if vocabulary.articles_with(word + number) or vocabulary.name_across(word + number[:1], text[start + 1 : end + 20]):
        return
    if vocabulary.links(f"{word} {number}") > 2:
        edits.replace(start, start, " ")
    elif vocabulary.is_frequent(word) if word.isupper() or len(word) < 4 else vocabulary.articles_with(word):
        edits.replace(start, end, "")
