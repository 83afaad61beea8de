"""The gender of people of whom only the name is known."""

import duckdb
import numpy as np
import pyarrow as pa

from wikinym.classification.labels import Known, Rows
from wikinym.classification.queries import columns_of
from wikinym.languages.types import TypeRules

_LEAST_BEARERS = 2
_LEAST_AGREEMENT = 0.95


def add_genders_by_given_name(sql: duckdb.DuckDBPyConnection, rules: TypeRules, people: Rows, known: Known) -> None:
    """A given name has a gender if nearly all its bearers of known gender agree."""
    sql.register("people", pa.table({"entity": people.astype(np.int32), "gender": known.genders[people]}))
    query = f"""
        WITH bearers AS (SELECT entity, gender, regexp_extract(title, ?, 1) AS name FROM people JOIN entities USING (entity)),
        counts AS (SELECT name, gender, count(*) AS count FROM bearers WHERE gender != 0 AND name != '' GROUP BY ALL),
        names AS (
            SELECT name, arg_max(gender, count) AS usual FROM counts GROUP BY name
            HAVING max(count) >= greatest({_LEAST_BEARERS}, {_LEAST_AGREEMENT} * sum(count))
        )
        SELECT entity, usual FROM bearers JOIN names USING (name) WHERE gender = 0
    """
    for entities, genders in columns_of(sql, query, rules.given_name):
        known.add_genders(entities.to_numpy(), genders.to_numpy())
