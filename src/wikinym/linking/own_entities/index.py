# cython: language_level=3
"""A user's entities in memory, with their names in the same kind of index as the wiki's."""

import re
from array import array

import cython
from cython.cimports.libc.math import logf
from cython.cimports.libc.stdint import uint8_t, uint32_t, uint64_t
from cython.cimports.wikinym.kb import names as records
from cython.cimports.wikinym.kb.entities import MISC, EntityTable, Identity
from cython.cimports.wikinym.kb.names import NameIndex
from cython.cimports.wikinym.kb.words import WordIndex
from cython.cimports.wikinym.linking.own_entities.index import ALWAYS, IS_FULL_NAME, IS_GENERIC, QUALIFIED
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

_MOST_CLUES = cython.declare(cython.int, 32)
# A word is rare if no more than this share of the articles have it.
_RARE = cython.declare(cython.float, 0.005)
_has_qualifier = re.compile(r"\w, (?!\w{1,4}\.?$)|\w \(").search
_has_joiner = re.compile(r" [a-z]{2,4} ").search
_may_be_lower_case = re.compile(r"^[^A-Z]|\d").search
_FIELDS = ("title", "type", "fine_type", "description", "gender", "wiki")


def _is_generic(name: str, row: Row) -> bool:
    """True for the "Senate" of a "Senate of Ruritania", which many others share, but not for "Acme" of "Acme Corp"."""
    before, found, after = (row.title or next(iter(row.names), "")).partition(name)
    return bool(found) and _has_joiner(f"{before} {after}") is not None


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
        self._correct_types()
        self._index(
            [name for row in rows for name in row.names],
            [number for row, number in zip(rows, numbers, strict=True) for _ in row.names],
            [row for row in rows for _ in row.names],
        )
        self._gather_clues(WordIndex(kb))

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

    def corrected(self, entity: cython.int, type: cython.int) -> cython.int:
        """The type for a mention of one of the wiki's entities. An adjective stays MISC."""
        stored: cython.int = self.stored_type[entity]
        return type if stored == self.wiki.type[entity] or (type == MISC != stored) else self.wiki.type[entity]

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
        titles = [row.title or next(iter(row.names), "") for row in self.rows]
        self.title_key = name_keys(self.tokens, titles)["folded"]
        self.traits = bytearray([QUALIFIED if _has_qualifier(title) else 0 for title in titles])
        self.gender = bytearray([row.gender for row in self.rows])
        head_first = kb.language.references.head_first
        nouns = {kind: head_word(self.tokens, kind, head_first) for kind in {row.fine_type for row in self.rows}}
        self.noun = array("Q", [nouns[row.fine_type] for row in self.rows])

    def _correct_types(self) -> None:
        """In a copy of the wiki's column, so that every step sees the right type."""
        self.stored_type, corrected = self.wiki.type, None
        number: cython.int
        for number in range(len(self.rows)):
            entity: cython.int = self.entity[number]
            if 0 <= entity < self.wiki.count and self.type[number] not in (0, self.stored_type[entity]):
                corrected = corrected or bytearray(self.stored_type)
                corrected[entity] = self.type[number]
        if corrected:
            self.wiki.type, self.corrects_types = corrected, True
        for number in range(len(self.rows)):
            if 0 <= self.entity[number] < self.wiki.count:
                self.type[number] = self.wiki.type[self.entity[number]]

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

    def _index(self, names: list[str], numbers: list[int], rows: list[Row]) -> None:
        """Make the index of names. Each has its entity's number and the row that lists it."""
        keys = name_keys(self.tokens, names)
        if 0 in keys["length"]:
            bad = keys["length"].index(0)
            raise self._error(
                rows[bad].place,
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
        self.name_key = array("Q", [0]) * len(names)
        lengths = keys["length"]
        owners: dict[int, int] = {}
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
                self.name_key[row] = folded[index]
                owners.clear()
            elif numbers[index] in owners:
                senses[cython.cast(cython.int, owners[numbers[index]])].count |= ALWAYS * rows[index].always
                continue
            else:
                pair = numbers[previous], numbers[index]
                if self.rows[pair[0]].block or self.rows[pair[1]].block:
                    problem = f"{names[index]!r} is both blocked and a name, here and on {rows[previous].place}."
                    raise self._error(rows[index].place, problem)
            owners[numbers[index]] = count
            is_title: cython.bint = folded[index] == self.title_key[cython.cast(cython.int, numbers[index])]
            senses[count].count = ALWAYS * rows[index].always | IS_FULL_NAME * (is_title and lengths[index] > 1)
            if not is_title and _is_generic(names[index], self.rows[numbers[index]]):
                senses[count].count |= IS_GENERIC
            senses[count].entity, senses[count].sources = numbers[index], records.TITLE
            count, previous = count + 1, index
        name[row + 1].first_sense = count
        insert_groups(slots, self.tokens, [self.spellings[first] for first in group_rows], group_rows)

    def _gather_clues(self, words: WordIndex) -> None:
        """The words of an entity's description and title. One counts 1 if it is rare, and 0 if all articles have it."""
        starts, clues, weights = array("I", [0]), array("Q"), array("f")
        index: cython.int
        for row in self.rows:
            if row.description or row.title or row.fine_type:
                self.tokens.load(f"{row.title} {row.fine_type} {row.description}")
                found: dict[int, float] = {}
                for index in range(self.tokens.count):
                    token: traits.Token = self.tokens.items[index]
                    is_word: cython.bint = token.end - token.start > 2 or token.flags & traits.UNSPACED != 0
                    if is_word and len(found) < _MOST_CLUES and not self.tokens.is_starter(index):
                        word: cython.int = words.find(token.folded)
                        share: cython.float = words.words[word].documents / (words.articles + 1) if word >= 0 else 0
                        found[token.folded] = min(logf(share + 1e-9) / logf(_RARE), 1) ** 3
                clues.extend(found)
                weights.extend(found.values())
            starts.append(len(clues))
        self.clue_starts, self.clues, self.clue_weights = starts, clues, weights
