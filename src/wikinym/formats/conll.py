# cython: language_level=3
"""Reading files with a token a line: CoNLL in any tagging scheme, Universal NER, KLUE, and ours with links."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import cython

from wikinym.documents import Document
from wikinym.errors import WikinymError
from wikinym.formats.tags import Sentence, TaggedToken, assemble, is_tag

DOCUMENT_START = "-DOCSTART-"
LINKS_HEADER = "# global.columns = FORM NER LINK"
_COMMENT = re.compile(r"#\s*(newdoc(?: id)?|sent_id|text)\b\s*(?:= ?(.*))?")


def read(lines: Iterable[str], name: str) -> Iterator[Document]:
    """Documents start at `-DOCSTART-` or `# newdoc`. Without these, each sentence is a document."""
    sentences: list[Sentence] = []
    document_id = None
    has_marks = False
    for tokens, comments in _sentences(lines, name):
        has_marks = has_marks or "newdoc" in comments
        if "newdoc" in comments or not has_marks:
            if sentences:
                yield assemble(sentences, document_id)
            sentences, document_id = [], comments.get("newdoc", comments.get("sent_id")) or None
        sentences.append((tokens, comments.get("text")))
    if sentences:
        yield assemble(sentences, document_id)


def _sentences(lines: Iterable[str], name: str) -> Iterator[tuple[list[TaggedToken], dict[str, str]]]:
    rows: list[tuple[list[str], int]] = []
    comments: dict[str, str] = {}
    has_links = False
    line: str
    for number, line in enumerate(chain(lines, [""]), 1):
        cells = _cells(line)
        if not cells or cells[0] == DOCUMENT_START:
            if rows:
                yield _tokens(rows, has_links, name), comments
                rows, comments = [], {}
            if cells:
                comments["newdoc"] = ""
        elif not line.startswith("#"):
            rows.append((cells, number))
        elif (not _is_tagged(cells) or " = " in line) and (comment := _COMMENT.fullmatch(line.rstrip("\r\n"))):
            comments[comment[1].removesuffix(" id")] = comment[2] or ""
        elif not rows and not _is_tagged(cells):
            has_links = has_links or line.strip() == LINKS_HEADER
        else:
            rows.append((cells, number))


@cython.cfunc
def _cells(line: str) -> list[str]:
    """Tabs part them if there are any, and else spaces. A blank line has none."""
    content: str = line.strip()
    if "\t" in content:
        return [cell.strip() for cell in line.split("\t")]
    return [cell for cell in content.split(" ") if cell]


@cython.cfunc
def _is_tagged(cells: list[str]) -> cython.bint:
    """Tells the token `#` from a comment."""
    return any(map(is_tag, cells[1:]))


@cython.cfunc
def _tokens(rows: list[tuple[list[str], int]], has_links: cython.bint, name: str) -> list[TaggedToken]:
    first = rows[0][0]
    # Universal NER numbers its tokens and has the tag third of five. Elsewhere the tag comes after any other columns.
    is_numbered = len(first) == 5 and first[0] == "1" and is_tag(first[2]) and not is_tag(first[4])
    token_column: cython.Py_ssize_t = 1 if is_numbered else 0
    tag_columns = [index for index, cell in enumerate(first) if index > token_column and is_tag(cell)]
    tag_column: cython.Py_ssize_t = 1 if has_links else 2 if is_numbered else max(tag_columns, default=1)
    tokens = []
    cells: list[str]
    for cells, number in rows:
        if len(cells) <= tag_column or not is_tag(cells[tag_column]) or not cells[token_column]:
            raise WikinymError(
                f"{name}, line {number}: expected a token and a tag such as O, B-PER or I-PER, "
                f"not {' '.join(cells)[:80]!r}."
            )
        entity = cells[2] if has_links and len(cells) > 2 and cells[2] != "-" else ""
        tokens.append((cells[token_column], cells[tag_column], entity))
    return tokens


def read_klue(lines: Iterable[str], name: str) -> Iterator[Document]:
    """KLUE has a row for each character, spaces included, and each of its sentences is a document."""
    tokens: list[TaggedToken] = []
    sentence_id = None
    line: str
    for number, line in enumerate(chain(lines, [""]), 1):
        character, _, tag = line.rstrip().partition("\t")
        if line.startswith("##"):
            sentence_id = character.removeprefix("##").strip()
        elif len(character) <= 1 and is_tag(tag):
            # Editors trim the space that stands for a space.
            tokens.append((character or " ", tag, ""))
        elif line.strip():
            raise WikinymError(f"{name}, line {number}: expected a character, a tab and a tag, not {line[:80]!r}.")
        elif tokens:
            yield assemble([(tokens, "".join([token[0] for token in tokens]))], sentence_id)
            tokens, sentence_id = [], None
