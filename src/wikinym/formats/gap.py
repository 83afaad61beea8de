"""GAP's table of ambiguous pronouns, each with two names that it may refer to."""

from collections.abc import Iterable, Iterator

from wikinym.documents import Document, Mention
from wikinym.errors import WikinymError
from wikinym.formats.annotated import checked
from wikinym.formats.tables import Table

_COLUMNS = ("ID", "Text", "Pronoun", "Pronoun-offset", "A", "A-offset", "A-coref", "B", "B-offset", "B-coref")
_MASCULINE = ("he", "him", "his")


def read(lines: Iterable[str], name: str) -> Iterator[Document]:
    """A document a row. A name is in the pronoun's cluster, 0, if the pronoun refers to it."""
    for line, row in Table(lines, name, _COLUMNS):
        place = f"{name}, line {line}"
        pronoun, *names = (_mention(row, column, place) for column in ("Pronoun", "A", "B"))
        pronoun.kind, pronoun.cluster = "pronoun", 0
        for number, (column, mention) in enumerate(zip("AB", names, strict=True), 1):
            verdict = row[f"{column}-coref"].strip().upper()
            if verdict not in ("TRUE", "FALSE"):
                raise WikinymError(f"{place}: {column}-coref is {verdict!r}, not TRUE or FALSE.")
            mention.cluster = 0 if verdict == "TRUE" else number
        gender = "masculine" if pronoun.text.lower() in _MASCULINE else "feminine"
        yield Document(row["Text"], checked([pronoun, *names], row["Text"], place), row["ID"], {"gender": gender})


def _mention(row: dict[str, str], column: str, place: str) -> Mention:
    offset, text = row[f"{column}-offset"].strip(), row[column]
    if not offset.isdecimal() or not row["Text"].startswith(text, int(offset)):
        raise WikinymError(f"{place}: {text!r} is not at offset {offset} of its text.")
    return Mention(int(offset), int(offset) + len(text), text)
