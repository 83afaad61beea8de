"""Labels, fine types and genders from the tables that the build made of DBpedia and Wikidata files."""

import tomllib
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

from wikinym.classification.labels import CONCEPT, PER, Known, Labels, Source, label_of
from wikinym.documents import GENDERS
from wikinym.kb.sql import columns_of


def add_dbpedia(sql: duckdb.DuckDBPyConnection, known: Known) -> None:
    # DBpedia infers classes from infoboxes, so a broadcaster can be a Person too. The classifier picks among them.
    inherited = " ".join(
        f"WHEN '{name}' THEN {label_of(above)}" for name, above in _mappings()["dbpedia_exceptions"].items()
    )
    choice = f"(bit_or(label) & ~bit_or(CASE class {inherited} ELSE 0 END))"
    labels = _add_classes(sql, known, "dbpedia", Source.DBPEDIA, f"coalesce(nullif({choice}, 0), bit_or(label))")
    # The fine type is a class of the entity that has none of its other classes below it, and agrees with its label
    # if any does. Of several, the rarest wins. That also works without the ontology, since a class is never more
    # frequent than those above it.
    query = """
        WITH sizes AS (SELECT class, count(*) AS size FROM dbpedia_classes GROUP BY class),
        leaves AS (
            SELECT entity, class FROM dbpedia_classes
            EXCEPT SELECT entity, parent FROM dbpedia_classes JOIN dbpedia_subclasses USING (class)
        )
        SELECT entity, arg_min(
            class,
            (coalesce(reached.label & labelled.label = 0, false), size, coalesce(list_position(?, class), 0), class)
        )
        FROM leaves JOIN sizes USING (class) LEFT JOIN reached USING (class) LEFT JOIN labelled USING (entity)
        GROUP BY entity ORDER BY entity
    """
    for entities, classes in columns_of(sql, query, _mappings()["broad_dbpedia_classes"]):
        encoded = classes.dictionary_encode()
        rows = entities.to_numpy()
        known.add_fine_types(rows, encoded.indices.to_numpy(), encoded.dictionary.to_pylist(), labels[rows])


def add_wikidata(sql: duckdb.DuckDBPyConnection, known: Known) -> None:
    labels = _add_classes(sql, known, "wikidata", Source.WIKIDATA, "arg_min(label, (depth, rank))")
    # What is itself a class is a concept, unless it is also a language, a car model or the like.
    for (column,) in columns_of(sql, "SELECT entity FROM ids SEMI JOIN wikidata_subclasses ON wikidata = class"):
        entities = column.to_numpy()
        entities = entities[labels[entities] == 0]
        labels[entities] = CONCEPT
        known.add_labels(entities, labels[entities], Source.WIKIDATA)
    query = f"SELECT entity, list_position({list(GENDERS[1:])}, gender) FROM ids WHERE gender IS NOT NULL"
    for column, genders in columns_of(sql, query):
        entities = column.to_numpy()
        known.add_genders(entities, genders.to_numpy())
        # Horses have a gender too, so it stands in for a class only where there is none.
        known.add_labels(entities, np.where(labels[entities], 0, PER).astype(np.uint8), Source.WIKIDATA)


def _mappings() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("classes.toml").read_text("utf-8"))


def _add_classes(sql: duckdb.DuckDBPyConnection, known: Known, ontology: str, source: Source, choice: str) -> Labels:
    """Label each entity by the known classes (`roots`) above its own, and return the labels.

    `choice` is the SQL aggregate that makes one label of those of an entity's classes.
    It leaves the tables `reached`, with the label of each class, and `labelled`, with that of each entity.
    """
    roots = [
        {"class": name, "rank": rank, "label": label_of(root["class"])}
        for rank, root in enumerate(_mappings()["roots"])
        for name in root[ontology]
    ]
    sql.register("roots", pa.Table.from_pylist(roots))
    sql.execute("CREATE OR REPLACE TEMP TABLE reached AS SELECT class, rank, label, 0 AS depth FROM roots")
    step = f"""
        INSERT INTO reached
        SELECT below.class, min(rank), arg_min(label, rank), $depth + 1
        FROM {ontology}_subclasses below JOIN reached ON parent = reached.class
        WHERE depth = $depth AND below.class NOT IN (SELECT class FROM reached) GROUP BY below.class
    """
    depth = 0
    while sql.execute(step, {"depth": depth}).fetchall() != [(0,)]:
        depth += 1
    sql.execute(f"""
        CREATE OR REPLACE TEMP TABLE labelled AS
        SELECT entity, {choice} AS label FROM {ontology}_classes JOIN reached USING (class)
        GROUP BY entity""")

    labels = np.zeros(len(known.votes), np.uint8)
    for entities, found in columns_of(sql, "FROM labelled"):
        labels[entities.to_numpy()] = found.to_numpy()
    (labelled,) = labels.nonzero()
    known.add_labels(labelled, labels[labelled], source)
    return labels
