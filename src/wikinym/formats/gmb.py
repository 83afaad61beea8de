"""The table of the Groningen Meaning Bank: a sentence number, a word, its part of speech and its tag."""

from collections.abc import Iterable, Iterator

from wikinym.documents import Document
from wikinym.errors import WikinymError
from wikinym.formats.tables import Table
from wikinym.formats.tags import TaggedToken, assemble, is_tag


def read(lines: Iterable[str], name: str) -> Iterator[Document]:
    """A document for each sentence. The number may stand on each of its rows or on the first alone."""
    tokens: list[TaggedToken] = []
    current = None
    for line, row in Table(lines, name, ("Sentence #", "Word", "Tag")):
        number, tag = row["Sentence #"].strip(), row["Tag"].strip()
        if not is_tag(tag):
            raise WikinymError(f"{name}, line {line}: {tag!r} is not a tag such as O, B-per or I-per.")
        if number and number != current:
            if tokens:
                yield assemble([(tokens, None)], current)
            tokens, current = [], number
        if word := row["Word"].strip():
            tokens.append((word, tag, ""))
    if tokens:
        yield assemble([(tokens, None)], current)
