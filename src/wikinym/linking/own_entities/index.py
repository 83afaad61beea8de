# cython: language_level=3
"""A user's entities in memory, with their names in the same kind of index as the wiki's."""

import re
from array import array

import cython
from cython.cimports.libc.stdint import uint8_t, uint32_t, uint64_t
from cython.cimports.wikinym.kb import names as records
from cython.cimports.wikinym.kb.entities import EntityTable, Identity
from cython.cimports.wikinym.kb.names import NameIndex
from cython.cimports.wikinym.linking.spans import NONE
from cython.cimports.wikinym.text import traits
from cython.cimports.wikinym.text.tokens import Tokens
from msgspec.structs import replace

from wikinym.errors import WikinymError
from wikinym.kb.entities import TYPE_NAMES
from wikinym.kb.names import insert_groups, name_keys
from wikinym.kb.store import KnowledgeBase
from wikinym.linking.own_entities.reading import EntityList, Row
from wikinym.linking.references.lexicon import head_word

_MOST_CLUES = 32
_may_be_lower_case = re.compile(r"^[^A-Z]|\d").search
_FIELDS = ("title", "type", "fine_type", "description", "gender", "wiki")


class OwnEntities:
    """Nothing changes after loading, so threads share one. A sense of a name holds an entity's number in the list.

    In spans, an entity has the wiki's row if it is one of the wiki's, a row past the wiki's last if not, and NONE if
    it stands for blocked names.
    """

    def __init__(self, kb: KnowledgeBase, listed: EntityList) -> None:
        self.wiki, self.tokens, self.file = EntityTable(kb), Tokens(kb.language), listed.file
        self.rows: list[Row] = []
        self.numbers: dict[object, int] = {}
        self.number_of_wiki_entity: dict[int, int] = {}
        rows = listed.rows
        numbers = [self._enter(row) for row in rows]
        self._describe(kb)
        shared = self._index(
            [name for row in rows for name in row.names],
            [number for row, number in zip(rows, numbers, strict=True) for _ in row.names],
            [row.place for row in rows for _ in row.names],
        )
        self._gather_clues(shared)

    def identity(self, entity: cython.int) -> Identity:
        """Of any entity, the wiki's too."""
        if entity >= self.wiki.count:
            row = self.rows[entity - self.wiki.count]
            title = " ".join((row.title or row.names[0]).split())
            return Identity(row.id, title, row.type or None, row.fine_type or None, None, None)
        known: Identity = self.wiki.identity(entity)
        if entity in self.number_of_wiki_entity:
            row = self.rows[self.number_of_wiki_entity[entity]]
            known.id, known.type = row.id or known.id, row.type or known.type
            known.fine_type = row.fine_type or known.fine_type
        return known

    def entities_of(self, name: int) -> list[int]:
        """A blocked name has none."""
        entities = [self.entity[cython.cast(cython.int, sense["entity"])] for sense in self.names.senses_of(name)]
        return [entity for entity in entities if entity != NONE]

    def find(self, id: str) -> int | None:
        """The entity that the list gives this id."""
        return self.entity[cython.cast(cython.int, self.numbers[id])] if id in self.numbers else None

    def row_of(self, id: object) -> Row | None:
        return self.rows[self.numbers[id]] if id and id in self.numbers else None

    def _error(self, place: str, problem: str) -> WikinymError:
        return WikinymError(f"{self.file}, {place}: {problem}")

    def _enter(self, row: Row) -> int:
        """Rows with one id are one entity, and so are all rows that block."""
        number = self.numbers.setdefault(None if row.block else row.id or (row.wiki,), len(self.rows))
        if number == len(self.rows):
            self.rows.append(row)
        elif not row.block:
            first = self.rows[number]
            for field in _FIELDS:
                old, new = getattr(first, field), getattr(row, field)
                if old and new and old != new:
                    raise self._error(row.place, f"{row.id or row.wiki!r} has another {field} on {first.place}.")
            self.rows[number] = replace(first, **{each: getattr(first, each) or getattr(row, each) for each in _FIELDS})
        return number

    def _describe(self, kb: KnowledgeBase) -> None:
        self.entity = array("i", [self._entity(kb, number) for number in range(len(self.rows))])
        self.type = bytearray([TYPE_NAMES.index(row.type or None) for row in self.rows])
        self.gender = bytearray([row.gender for row in self.rows])
        head_first = kb.language.references.head_first
        nouns = {kind: head_word(self.tokens, kind, head_first) for kind in {row.fine_type for row in self.rows}}
        self.noun = array("Q", [nouns[row.fine_type] for row in self.rows])

    def _entity(self, kb: KnowledgeBase, number: cython.int) -> int:
        row = self.rows[number]
        if row.block or not row.wiki:
            return NONE if row.block else self.wiki.count + number
        entity = kb.find_wikidata(row.wiki)
        if entity is None and (entity := kb.find_entity(row.wiki)) is None:
            raise self._error(row.place, f"the wiki has no title or Wikidata id {row.wiki!r}.")
        other = self.rows[self.number_of_wiki_entity.setdefault(entity, number)]
        if row.id and other.id not in ("", row.id):
            raise self._error(row.place, f"{row.wiki!r} has the id {other.id!r} on {other.place}.")
        if row.id:
            self.number_of_wiki_entity[entity] = number
        return entity

    def _index(self, names: list[str], numbers: list[int], places: list[str]) -> set[int]:
        """Make the index of names, and return the entities that share one."""
        keys = name_keys(self.tokens, names)
        if 0 in keys["length"]:
            bad = keys["length"].index(0)
            raise self._error(
                places[bad],
                f"{names[bad][:80]!r} cannot be a name. A name has a letter or digit, "
                f"and has at most {records.MAX_NAME_TOKENS} words and marks.",
            )
        self.has_lower_case = any(map(_may_be_lower_case, names))
        exact: uint64_t[::1] = keys["exact"]
        folded: uint64_t[::1] = keys["folded"]
        spelling: uint8_t[::1] = keys["spelling"]
        # Both sorts are stable, so the senses of a name stay in the order of the file.
        order = sorted(range(len(names)), key=keys["exact"].__getitem__)
        order.sort(key=keys["folded"].__getitem__)

        name_rows = bytearray((len(names) + 1) * cython.sizeof(records.Name))
        sense_rows = bytearray((len(names) + 1) * cython.sizeof(records.Sense))
        slots = array("Q", [0]) * (2 * sum(keys["length"]) + 8)
        self.names, self.spellings = NameIndex(slots, name_rows, sense_rows), []
        name = cython.cast(cython.pointer[records.Name], self.names.names)
        senses = cython.cast(cython.pointer[records.Sense], self.names.senses)
        count: cython.Py_ssize_t = 0
        row: cython.Py_ssize_t = -1
        previous: cython.Py_ssize_t = -1
        index: cython.Py_ssize_t
        group_rows = array("I")
        shared: set[int] = set()
        owners: set[int] = set()
        for index in order:
            if row < 0 or exact[index] != exact[previous]:
                if row < 0 or folded[index] != folded[previous]:
                    group_rows.append(row + 1)
                else:
                    name[row].spelling &= ~cython.cast(uint32_t, records.LAST_OF_GROUP)
                row += 1
                name[row].check, name[row].first_sense, name[row].sources = exact[index] >> 32, count, records.TITLE
                name[row].spelling = spelling[index] | records.LAST_OF_GROUP
                # Of the spellings that differ from a text's in case, the earliest in the file is taken.
                name[row].links = len(names) - index
                self.spellings.append(names[index])
                owners.clear()
            elif numbers[index] in owners:
                continue
            else:
                pair = numbers[previous], numbers[index]
                if self.rows[pair[0]].block or self.rows[pair[1]].block:
                    problem = f"{names[index]!r} is both blocked and a name, here and on {places[previous]}."
                    raise self._error(places[index], problem)
                shared.update(pair)
            owners.add(numbers[index])
            senses[count].entity, senses[count].sources = numbers[index], records.TITLE
            count, previous = count + 1, index
        name[row + 1].first_sense = count
        insert_groups(slots, self.tokens, [self.spellings[first] for first in group_rows], group_rows)
        return shared

    def _gather_clues(self, shared: set[int]) -> None:
        """The words of a description tell apart the entities that share a name."""
        starts, clues = array("I", [0]), array("Q")
        index: cython.int
        for number, row in enumerate(self.rows):
            if number in shared:
                self.tokens.load(f"{row.fine_type} {row.description}")
                words: list[int] = []
                for index in range(self.tokens.count):
                    token: traits.Token = self.tokens.items[index]
                    if token.end - token.start > 2 and not self.tokens.is_starter(index):
                        words.append(token.folded)
                clues.extend(list(dict.fromkeys(words))[:_MOST_CLUES])
            starts.append(len(clues))
        self.clue_starts, self.clues = starts, clues
