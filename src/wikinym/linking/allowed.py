"""The entities that `only=` names, as rows of a knowledge base."""

import csv
import os
from array import array
from collections.abc import Iterable

from wikinym.errors import WikinymError
from wikinym.formats.iris import parse_reference
from wikinym.kb.store import KnowledgeBase
from wikinym.linking.own_entities.index import OwnEntities

_ID_COLUMNS = ("id", "wikidata", "title")


def find_reference(kb: KnowledgeBase, own: OwnEntities | None, reference: str) -> int | None:
    """The row of the entity with this id, title or IRI. A user's own entities have rows past the wiki's last."""
    parsed = parse_reference(reference)
    searches = [
        (own.find, parsed.own_id or reference) if own else None,
        (kb.find_id, reference),
        (kb.find_entity, reference),
        (kb.find_wikidata, parsed.wikidata) if parsed.wikidata else None,
        (kb.find_entity, parsed.title) if parsed.wiki and parsed.title else None,
    ]
    return next((row for search, key in filter(None, searches) if (row := search(key)) is not None), None)


def as_ids(only: Iterable[str]) -> tuple[str, ...]:
    ids = None if isinstance(only, str | os.PathLike) else tuple(only)
    if ids is None or not all(isinstance(id, str) for id in ids):
        raise TypeError(
            "`only` takes a list of ids or titles, such as ['Q90', 'Oslo']. `load` also takes a file of them."
        )
    return ids


class Allowed:
    """`unknown` are the ids that name no entity. A list from Wikidata has many that one wiki lacks."""

    def __init__(
        self, kb: KnowledgeBase, own: OwnEntities | None, ids: tuple[str, ...], within: "Allowed | None" = None
    ) -> None:
        found = {id: find_reference(kb, own, id) for id in ids}
        self.ids, self.unknown = ids, [id for id, row in found.items() if row is None]
        rows = {row for row in found.values() if row is not None}
        if ids and not rows:
            raise WikinymError(f"`only` names no entity of this knowledge base. Its first id is {ids[0][:80]!r}.")
        self.rows: array[int] = array("i", sorted(rows if within is None else rows.intersection(within.rows)))


def read_ids(location: str) -> tuple[str, ...]:
    """One on each line, or the column 'id', 'wikidata' or 'title' of a table."""
    from wikinym.files.locations import display_name, split_name
    from wikinym.files.reading import open_text
    from wikinym.formats.tables import NoHeaderError, Table

    name = display_name(location)
    with open_text(location) as file:
        lines = list(file)
    is_table = split_name(name)[1] in (".csv", ".tsv")
    for column in _ID_COLUMNS if is_table else ():
        try:
            return tuple(filter(None, (row[column].strip() for _, row in Table(lines, name, [column]))))
        except NoHeaderError:
            continue
    if not is_table:
        return tuple(filter(None, map(str.strip, lines)))
    # A spreadsheet quotes a title that has a comma, unless its own delimiter is the semicolon.
    delimiter = "\t" if split_name(name)[1] == ".tsv" else ","
    rows = [[cell for cell in row if cell.strip()] for row in csv.reader(lines, delimiter=delimiter)]
    if any(rows) and all(len(row) > 1 and row[1] == row[1].lstrip() for row in rows if row):
        raise WikinymError(f"{name} has several columns. Give it a header, with 'id' or 'title' over the one to use.")
    return tuple(delimiter.join(row).strip() for row in rows if row)
