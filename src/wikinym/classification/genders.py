"""The gender of given names, counted once: for people of whom only the name is known, and for pronouns."""

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from wikinym.classification.labels import Known, Rows
from wikinym.classification.rules import Rules
from wikinym.documents import GENDERS
from wikinym.kb.sql import columns_of
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import mapped_strings

# A given name has a gender if at least so many of its bearers, and this share of those with a known gender, have it.
_LEAST_BEARERS = 2
_LEAST_AGREEMENT = 0.95
_MALE, _FEMALE = GENDERS.index("male"), GENDERS.index("female")
_FIRST_WORD = r"'^[\pL\pM]{2,}'"
_GIVEN_NAMES = f"""
    CREATE TABLE named AS SELECT *, regexp_extract(spoken, {_FIRST_WORD}) AS name FROM people;

    CREATE TABLE given_names AS
    WITH firsts AS (
        SELECT name, gender FROM named
        -- Where titles put the surname first, as in Russian, it often shows the gender too.
        UNION ALL SELECT regexp_extract(title, {_FIRST_WORD}), gender FROM named WHERE title != spoken
    ), counts AS (
        SELECT name, count(*)::INTEGER AS bearers,
            count(*) FILTER (gender = {_MALE})::INTEGER AS men, count(*) FILTER (gender = {_FEMALE})::INTEGER AS women
        FROM firsts WHERE name != '' GROUP BY name
    ), surnames AS (
        SELECT split_part(plain, ' ', -1) AS name, count(*)::INTEGER AS count
        FROM (SELECT split_part(title, ',', 1) AS plain FROM named)
        WHERE ' ' IN plain GROUP BY name
    )
    SELECT counts.*, coalesce(count, 0) AS as_surname FROM counts LEFT JOIN surnames USING (name)"""


def add_genders_by_given_name(sql: duckdb.DuckDBPyConnection, kb: KnowledgeBase, people: Rows, known: Known) -> None:
    """It leaves the table `given_names`, which counts only the genders that were known before."""
    rules = kb.language.names
    titles = pc.replace_substring_regex(mapped_strings(kb, "titles").take(people), rules.qualifier_pattern(), "")
    if rules.surname_first:
        titles = pc.replace_substring_regex(titles, r"^([^ ,]+)((?: [^ ,]+)*) ([^ ,]+)", r"\3\2 \1")
    spoken = Rules(kb.language.types).uninverted(titles)
    columns = {"entity": people, "gender": known.genders[people], "title": titles, "spoken": spoken}
    sql.register("people", pa.table(columns))
    sql.execute(_GIVEN_NAMES)
    query = f"""
        SELECT entity, if(men > women, {_MALE}, {_FEMALE}) FROM named JOIN given_names USING (name)
        WHERE gender = 0 AND starts_with(spoken, name || ' ')
            AND greatest(men, women) >= greatest({_LEAST_BEARERS}, {_LEAST_AGREEMENT} * (men + women))"""
    for entities, genders in columns_of(sql, query):
        known.add_genders(entities.to_numpy(), genders.to_numpy())
