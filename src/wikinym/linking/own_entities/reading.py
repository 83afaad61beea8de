"""Reads a list of entities from a table or from JSON Lines."""

import ast
import contextlib
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from wikinym.documents import ENTITY_TYPES
from wikinym.errors import WikinymError
from wikinym.files.inputs import InputFile
from wikinym.files.locations import display_name, split_name
from wikinym.files.reading import open_text
from wikinym.formats.records import BadRecord, Reading, layout_of_name, read_chunks
from wikinym.formats.tables import NoHeaderError, Table

_NAME_COLUMNS = ("name", "names", "alias", "aliases")
_TEXT_COLUMNS = ("id", "title", "type", "fine_type", "description", "gender", "wiki", "block", "always")
# Not the comma, which many names contain.
_split_names = re.compile(r"[|;\r\n]").split
_LIST_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|None""")
_TYPE_OF_WORD = {
    word: type
    for type, words in {
        "PER": "per person people",
        "ORG": "org organisation organization company",
        "LOC": "loc location place gpe city country",
        "MISC": "misc",
    }.items()
    for word in words.split()
}
_GENDERS = {"": 0, "male": 1, "m": 1, "man": 1, "female": 2, "f": 2, "woman": 2, "other": 3, "x": 3}
_ANSWERS = dict.fromkeys(("", "no", "n", "false", "0"), False) | dict.fromkeys(("yes", "y", "true", "1", "x"), True)


class Row(msgspec.Struct, gc=False):
    # Such as "line 7".
    place: str
    names: list[str]
    id: str
    title: str
    type: str
    fine_type: str
    description: str
    # As in the array `entity_gender`.
    gender: int
    # The title or Wikidata id of the wiki's entity that this one is.
    wiki: str
    block: bool
    # Its names are never weighed against anything else.
    always: bool


class EntityList(msgspec.Struct):
    file: str
    rows: list[Row]


def read_entity_list(location: str) -> EntityList:
    return EntityList(display_name(location), list(_rows(location)))


def _rows(location: str) -> Iterator[Row]:
    for place, record in _records(location):
        try:
            yield _row(place, record)
        except ValueError as error:
            raise WikinymError(f"{display_name(location)}, {place}: {error}") from error


def _records(location: str) -> Iterator[tuple[str, Any]]:
    name = display_name(location)
    if split_name(name)[1] in (".xlsx", ".xls", ".ods"):
        raise WikinymError(f"{name} is a workbook. Save it as CSV.")
    if layout_of_name(name) == "jsonl":
        for chunk in read_chunks(InputFile(location, name), Reading("jsonl")):
            yield from ((f"{chunk.unit} {line}", record) for line, record in chunk.records())
        return
    with open_text(location) as file:
        table = _table(list(file), name)
        if not {*_NAME_COLUMNS, "wiki"} & set(table.columns):
            raise WikinymError(f"{name} has no column 'names', only {', '.join(map(repr, table.columns))}.")
        yield from ((f"line {line}", row) for line, row in table)


def _table(lines: list[str], name: str) -> Table:
    """A list that only corrects the wiki needs no ids."""
    columns = [*_NAME_COLUMNS, *_TEXT_COLUMNS]
    try:
        return Table(lines, name, ["id"], columns)
    except NoHeaderError:
        with contextlib.suppress(NoHeaderError):
            return Table(lines, name, ["wiki"], columns)
        raise


def _row(place: str, record: Any) -> Row:
    if not isinstance(record, dict):
        expected = 'a record must be a JSON object, such as {"id": "7", "names": ["Acme"]}.'
        raise ValueError(record.error if isinstance(record, BadRecord) else expected)
    id, title, type, fine_type, description, gender, wiki, block, always = [
        _text(column, record[column]) if column in record else "" for column in _TEXT_COLUMNS
    ]
    names = [name for column in _NAME_COLUMNS if column in record for name in _names(column, record[column])]
    if not (names or (wiki and not block)):
        raise ValueError("the row has no name.")
    blocks = _answer("block", block)
    if (gender_number := _GENDERS.get(gender.lower())) is None:
        raise ValueError(f"'gender' is male, female, other or empty, not {gender!r}.")
    if not (id or wiki or blocks):
        raise ValueError(f"{names[0]!r} has no id. To keep a name from being linked, put yes in a column 'block'.")
    if type and type not in ENTITY_TYPES:
        if type.upper() not in ENTITY_TYPES:
            fine_type = fine_type or type
        type = _TYPE_OF_WORD.get(type.lower(), "MISC")
    return Row(
        place, names, id, title, type, fine_type, description, gender_number, wiki, blocks, _answer("always", always)
    )


def _answer(column: str, cell: str) -> bool:
    if cell.lower() not in _ANSWERS:
        raise ValueError(f"{column!r} is yes, no or empty, not {cell!r}.")
    return _ANSWERS[cell.lower()]


def _text(column: str, value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list | dict):
        raise ValueError(f"{column!r} must be text, not {msgspec.json.encode(value).decode()[:60]}.")
    return "" if value is None else str(value)


def _names(column: str, value: Any) -> list[str]:
    if isinstance(value, str) and value.startswith(("['", '["', "[]")):
        value = _listed(value)
    names = [_text(column, name) for name in value] if isinstance(value, list) else _split_names(_text(column, value))
    return list(filter(None, map(str.strip, names)))


def _listed(cell: str) -> Any:
    """pandas and databases write a list into a cell as Python or JSON does, and an array without the commas."""
    try:
        return msgspec.json.decode(cell)
    except (msgspec.DecodeError, RecursionError):
        items = _LIST_ITEM.findall(cell)
    is_list = cell.rstrip().endswith("]") and not _LIST_ITEM.sub("", cell).strip("[], \r\n")
    with contextlib.suppress(SyntaxError):
        if is_list:
            return list(map(ast.literal_eval, items))
    raise ValueError(f"{cell[:60]!r} starts like a list of names, but is none.")
