"""Types carried over from the knowledge base of another language, by way of the table `outside_types`."""

from collections.abc import Iterator

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wikinym.classification.evidence import entity_blocks
from wikinym.classification.labels import CLASSES, NAME, Known, Rows, Source, label_of
from wikinym.documents import GENDERS
from wikinym.kb.sql import columns_of
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import mapped_rows, mapped_strings

OUTSIDE_TYPES = pa.schema(
    {"entity": pa.int32()} | dict.fromkeys(("source", "type", "fine_type", "gender"), pa.string())
)
# The values of its column `type`. "name" is any of the four types.
_LABELS: dict[str | None, int] = {name: label_of(name) for name in CLASSES}
_LABELS |= {"name": NAME, None: 0}
# A type that the other side only guessed is worth no more than a guess on this side.
_LEAST_CONFIDENCE = round(0.9 * 255)
# An entity's other names: its redirects, and those that its first sentence gives after the name of a language, as in
# "(Engl. Gulf of Riga)". The same brackets hold places of birth, but those have no such label.
_OTHER_NAMES = r"""
    SELECT entity, upper(name[1]) || name[2:] FROM (
        SELECT entity, trim(unnest(regexp_extract_all(
            regexp_extract(first_sentence, '^[^(]{0,80}(\([^()]*)', 1), '[(;,] ?[\pL ]{3,20}[:.] ([^,;:]{4,})', 1
        ))) AS name
        FROM entities JOIN articles USING (article)
        UNION ALL SELECT entity, title FROM redirects
    ) ORDER BY ALL"""
# Titles that have the form of a full name, and start with what is a given name on the other side.
_NAMESAKES = r"""
    WITH given AS (
        SELECT split_part(title, ' ', 1) AS name FROM their_titles
        WHERE ' ' IN title AND NOT ends_with(title, ')')
        GROUP BY name HAVING count(*) >= 4 AND avg(is_person::INTEGER) >= 0.9
    )
    SELECT entity FROM entities SEMI JOIN given ON name = split_part(title, ' ', 1)
    WHERE regexp_full_match(title, '\pL{3,}(?: \p{Lu}[\pL-]+){1,2}') ORDER BY entity"""


def types_from_other_wiki(
    sql: duckdb.DuckDBPyConnection, kb: KnowledgeBase, other: KnowledgeBase
) -> Iterator[list[pa.Array]]:
    """Rows for the entities that are on both sides. Unless `other` is slim, `sql` has `their_language_links`."""
    types, confidences, name_grades, genders, fine_types = (
        np.asarray(other.array(f"entity_{name}"))
        for name in ("type", "type_confidence", "is_name", "gender", "fine_type")
    )
    paired, place = np.zeros(kb.entity_count, bool), list(_LABELS).index
    for source, own, theirs in _pairs(sql, kb, other):
        fresh = (own >= 0) & (theirs >= 0) & ~paired[own]
        own, first = np.unique(own[fresh], return_index=True)
        theirs = theirs[fresh][first]
        paired[own] = True
        sure_of = [
            (types[theirs] != 0) & (confidences[theirs] >= _LEAST_CONFIDENCE),
            name_grades[theirs] >= _LEAST_CONFIDENCE,
            name_grades[theirs] <= 255 - _LEAST_CONFIDENCE,
        ]
        yield [
            own,
            pa.repeat(source.name.lower(), len(own)),
            pa.array(list(_LABELS)).take(
                np.select(sure_of, [types[theirs].astype(int), place("name"), place("concept")], place(None))
            ),
            mapped_strings(other, "fine_types").take(pa.array(fine_types[theirs], mask=fine_types[theirs] == 0)),
            pa.array(GENDERS).take(genders[theirs]),
        ]
    is_person = types == CLASSES.index("PER")
    sql.register("their_titles", pa.table({"title": mapped_strings(other, "titles"), "is_person": is_person}))
    for (column,) in columns_of(sql, _NAMESAKES):
        people = column.filter(~paired[column.to_numpy()])
        values = (Source.SAME_TITLE.name.lower(), "PER", None, None)
        yield [people, *(pa.repeat(pa.scalar(value, pa.string()), len(people)) for value in values)]


def add_outside_types(sql: duckdb.DuckDBPyConnection, known: Known, source: Source) -> None:
    query = "SELECT entity, type, coalesce(fine_type, ''), gender FROM outside_types WHERE source = ?"
    for column, types, fine_types, genders in columns_of(sql, query, source.name.lower()):
        entities, fine_types = column.to_numpy(), fine_types.dictionary_encode()
        labels = np.array(list(_LABELS.values()), np.uint8)[pc.index_in(types, pa.array(list(_LABELS)))]
        known.add_labels(entities, labels, source)
        known.add_genders(entities, pc.index_in(genders, pa.array(GENDERS)).to_numpy())
        known.add_fine_types(entities, fine_types.indices.to_numpy(), fine_types.dictionary.to_pylist(), labels)


def _pairs(
    sql: duckdb.DuckDBPyConnection, kb: KnowledgeBase, other: KnowledgeBase
) -> Iterator[tuple[Source, Rows, Rows]]:
    """Rows of the same entity on both sides, or -1: by Wikidata id, by either side's language links, then by name."""
    sql.register(
        "their_ids",
        pa.table({"wikidata": mapped_rows(other, "wikidata_ids"), "entity": mapped_rows(other, "wikidata_entities")}),
    )
    query = "SELECT ids.entity, theirs.entity::INTEGER FROM ids JOIN their_ids theirs USING (wikidata) ORDER BY ALL"
    for own_column, their_column in columns_of(sql, query):
        yield Source.OTHER_WIKI, own_column.to_numpy(), their_column.to_numpy()
    for own, theirs in _linked(sql, "language_links", other):
        yield Source.OTHER_WIKI, own, theirs
    for theirs, own in () if other.manifest.slim else _linked(sql, "their_language_links", kb):
        yield Source.OTHER_WIKI, own, theirs
    titles, their_rows = mapped_strings(kb, "titles"), other.lookup("entity_by_title")
    for block in entity_blocks(kb.entity_count):
        yield Source.SAME_TITLE, np.r_[block].astype(np.int32), their_rows.get_all(titles[block])
    for entities, names in columns_of(sql, _OTHER_NAMES):
        yield Source.SAME_TITLE, entities.to_numpy(), their_rows.get_all(names)


def _linked(sql: duckdb.DuckDBPyConnection, links: str, end: KnowledgeBase) -> Iterator[tuple[Rows, Rows]]:
    query = f"SELECT entity, foreign_title FROM {links} WHERE code IN (?, ?) AND entity IS NOT NULL ORDER BY ALL"
    # Links name a wiki by its subdomain, which is not always its language's code: "simple" is English.
    subdomain = end.manifest.wiki.removesuffix("wiki").replace("_", "-")
    for entities, titles in columns_of(sql, query, end.language.code, subdomain):
        rows = map(end.find_entity, titles.to_pylist())
        yield entities.to_numpy(), np.array([-1 if row is None else row for row in rows], np.int32)
