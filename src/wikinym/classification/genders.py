"""The gender of people of whom only the name is known."""

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from wikinym.classification.labels import Known, Rows
from wikinym.classification.rules import Rules
from wikinym.kb.sql import columns_of
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import mapped_strings

_LEAST_BEARERS = 2
_LEAST_AGREEMENT = 0.95


def add_genders_by_given_name(sql: duckdb.DuckDBPyConnection, kb: KnowledgeBase, people: Rows, known: Known) -> None:
    """A given name has a gender if nearly all its bearers of known gender agree."""
    titles = Rules(kb.language.types).uninverted(mapped_strings(kb, "titles").take(people))
    words = pc.split_pattern(titles, " ", max_splits=1)
    bearers = pa.table({"entity": people, "gender": known.genders[people], "name": pc.list_element(words, 0)})
    sql.register("bearers", bearers.filter(pc.equal(pc.list_value_length(words), 2)))
    query = f"""
        WITH counts AS (
            SELECT name, gender, count(*) AS count FROM bearers WHERE gender != 0 AND name NOT LIKE '%.' GROUP BY ALL
        ), names AS (
            SELECT name, arg_max(gender, count) AS usual FROM counts GROUP BY name
            HAVING max(count) >= greatest({_LEAST_BEARERS}, {_LEAST_AGREEMENT} * sum(count))
        )
        SELECT entity, usual FROM bearers JOIN names USING (name) WHERE gender = 0
    """
    for entities, genders in columns_of(sql, query):
        known.add_genders(entities.to_numpy(), genders.to_numpy())
