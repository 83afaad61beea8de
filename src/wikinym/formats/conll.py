"""Reading files with a token a line: CoNLL in any tagging scheme, Universal NER, KLUE, and ours with links."""

import re
from collections.abc import Iterable, Iterator

from wikinym.documents import Document
from wikinym.errors import WikinymError
from wikinym.formats.tags import TAG, Sentence, TaggedToken, assemble

DOCUMENT_START = "-DOCSTART-"
LINKS_HEADER = "# global.columns = FORM NER LINK"
_COMMENT = re.compile(r"#\s*(newdoc(?: id)?|sent_id|text)\b\s*(?:= ?(.*))?")
_SPACES = re.compile(" +")


def split_row(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("\t")] if "\t" in line.strip() else _SPACES.split(line.strip())


def read(lines: Iterable[str], name: str) -> Iterator[Document]:
    """Documents start at `-DOCSTART-` or `# newdoc`. Without these, each sentence is a document."""
    sentences: list[Sentence] = []
    document_id = None
    has_marks = False
    for sentence, comments in _sentences(lines, name):
        has_marks = has_marks or "newdoc" in comments
        if "newdoc" in comments or not has_marks:
            if sentences:
                yield assemble(sentences, document_id)
            sentences, document_id = [], comments.get("newdoc", comments.get("sent_id")) or None
        sentences.append(sentence)
    if sentences:
        yield assemble(sentences, document_id)


def _sentences(lines: Iterable[str], name: str) -> Iterator[tuple[Sentence, dict[str, str]]]:
    rows: list[tuple[list[str], int]] = []
    comments: dict[str, str] = {}
    has_links = False
    for number, line in enumerate(_then_blank(lines), 1):
        cells = split_row(line)
        if not line.strip() or cells[0] == DOCUMENT_START:
            if rows:
                yield Sentence(_tokens(rows, has_links, name), comments.get("text")), comments
                rows, comments = [], {}
            if cells[0] == DOCUMENT_START:
                comments["newdoc"] = ""
        elif comment := _COMMENT.fullmatch(line.rstrip("\r\n")) if not _is_tagged(cells) or " = " in line else None:
            comments[comment[1].removesuffix(" id")] = comment[2] or ""
        elif line.startswith("#") and not rows and not _is_tagged(cells):
            has_links = has_links or line.strip() == LINKS_HEADER
        else:
            rows.append((cells, number))


def _then_blank(lines: Iterable[str]) -> Iterator[str]:
    yield from lines
    yield ""


def _is_tagged(cells: list[str]) -> bool:
    """Tells the token `#` from a comment."""
    return any(TAG.fullmatch(cell) for cell in cells[1:])


def _tokens(rows: list[tuple[list[str], int]], has_links: bool, name: str) -> list[TaggedToken]:
    first = rows[0][0]
    # Universal NER numbers its tokens and has the tag third of five. Elsewhere the tag comes after any other columns.
    is_numbered = len(first) == 5 and first[0] == "1" and TAG.fullmatch(first[2]) and not TAG.fullmatch(first[4])
    token_column = 1 if is_numbered else 0
    tag_columns = [index for index, cell in enumerate(first) if index > token_column and TAG.fullmatch(cell)]
    tag_column = 1 if has_links else 2 if is_numbered else max(tag_columns, default=1)
    tokens = []
    for cells, number in rows:
        if len(cells) <= tag_column or not TAG.fullmatch(cells[tag_column]) or not cells[token_column]:
            raise WikinymError(
                f"{name}, line {number}: expected a token and a tag such as O, B-PER or I-PER, "
                f"not {' '.join(cells)[:80]!r}."
            )
        entity = cells[2] if has_links and len(cells) > 2 and cells[2] != "-" else ""
        tokens.append(TaggedToken(cells[token_column], cells[tag_column], entity))
    return tokens


def read_klue(lines: Iterable[str], name: str) -> Iterator[Document]:
    """KLUE has a row for each character, spaces included, and each of its sentences is a document."""
    tokens: list[TaggedToken] = []
    sentence_id = None
    for number, line in enumerate(_then_blank(lines), 1):
        character, _, tag = line.rstrip().partition("\t")
        if line.startswith("##"):
            sentence_id = character.removeprefix("##").strip()
        elif len(character) <= 1 and TAG.fullmatch(tag):
            # Editors trim the space that stands for a space.
            tokens.append(TaggedToken(character or " ", tag))
        elif line.strip():
            raise WikinymError(f"{name}, line {number}: expected a character, a tab and a tag, not {line[:80]!r}.")
        elif tokens:
            yield assemble([Sentence(tokens, "".join(token.text for token in tokens))], sentence_id)
            tokens, sentence_id = [], None
