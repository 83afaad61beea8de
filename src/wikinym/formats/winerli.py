"""WiNERLi's table: a token, the title it links to and its category. A row with a title alone starts a page."""

from collections.abc import Iterable, Iterator

from wikinym.documents import Document
from wikinym.errors import WikinymError
from wikinym.formats.tags import UNTYPED, TaggedToken, assemble


def read(lines: Iterable[str], name: str) -> Iterator[Document]:
    """A document for each page. Neighbouring tokens with one title and category are one mention."""
    tokens: list[TaggedToken] = []
    page = None
    for number, line in enumerate(lines, 1):
        cells = [cell.strip() for cell in line.rstrip().split("\t")]
        if len(cells) > 3:
            raise WikinymError(f"{name}, line {number}: expected a token, a title and a category, not {line!r}.")
        token, title, category = [*cells, "", ""][:3]
        if token:
            tokens.append((token, f"I-{category or UNTYPED}" if title or category else "O", title))
        elif title:
            # Plain lines above the first page are a title or notes.
            if tokens and (page or any(tag != "O" for _, tag, _ in tokens)):
                yield assemble([(tokens, None)], page)
            tokens, page = [], title.replace("_", " ")
    if tokens:
        yield assemble([(tokens, None)], page)
