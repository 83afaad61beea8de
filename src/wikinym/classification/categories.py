"""What an article's categories say of it, by its language's rules and by the English ones for their translations."""

import duckdb
import numpy as np
import pyarrow.compute as pc

from wikinym.classification import rules
from wikinym.classification.labels import Known, Votes, votes_for
from wikinym.documents import GENDERS
from wikinym.kb.sql import columns_of
from wikinym.kb.store import KnowledgeBase
from wikinym.languages import Language
from wikinym.sources.dumps.pages import CATEGORY, TEMPLATE

# Nearly every wiki links to this one, so its rules serve a language that has none.
PIVOT_LANGUAGE = "en"
# Entities and their categories. Hidden categories are left out, since they only serve maintenance.
MEMBERSHIPS = """
    SELECT entity, category FROM category_links JOIN entities USING (article)
    WHERE category NOT IN (SELECT category FROM categories WHERE hidden)
"""


def _translations(namespace: int) -> str:
    """A query for the titles that a namespace's pages have in the language given as its parameter, without prefix."""
    return f"""
        SELECT title, regexp_replace(foreign_title, '^[^:]*:', '') AS translation FROM language_links
        WHERE namespace = {namespace} AND code = ?
    """


def category_names(sql: duckdb.DuckDBPyConnection, names: list[str], code: str) -> dict[str, list[int]]:
    """The categories that have each of these names, here or in the wiki of this language code."""
    query = f"""
        WITH named AS (
            SELECT title AS name, category FROM categories
            UNION SELECT translation, category FROM categories JOIN ({_translations(CATEGORY)}) USING (title)
        )
        SELECT name, list(category ORDER BY category) FROM named WHERE name IN (SELECT unnest(?)) GROUP BY name
    """
    return dict(sql.execute(query, [code, names]).fetchall())


def add_category_votes(sql: duckdb.DuckDBPyConnection, kb: KnowledgeBase, english: Language, known: Known) -> None:
    [(count,)] = sql.execute("SELECT count(*) FROM categories").fetchall()
    # A category's label is in the low byte, and its genders are in the high byte.
    marks = np.zeros(count, np.uint16)
    translated = f"SELECT category, translation FROM categories JOIN ({_translations(CATEGORY)}) USING (title)"
    for language, query in (
        (kb.language, ["SELECT category, title FROM categories"]),
        (english, [translated, english.code]),
    ):
        apply = rules.Rules(language.types)
        for categories, names in columns_of(sql, *query):
            marks[categories.to_numpy()] |= (
                apply.categories(names) | apply.category_genders(names).astype(np.uint16) << 8
            )

    by_entity = np.zeros(kb.entity_count, np.uint16)
    for entities, categories in columns_of(sql, MEMBERSHIPS):
        np.bitwise_or.at(by_entity, entities.to_numpy(), marks[categories.to_numpy()])
    (marked,) = by_entity.nonzero()
    known.votes[marked] += votes_for(by_entity[marked].astype(np.uint8), rules.CATEGORY_VOTES)
    by_bits = np.array([0, GENDERS.index("male"), GENDERS.index("female"), 0], np.uint8)
    known.add_genders(marked, by_bits[by_entity[marked] >> 8])


def translated_templates(sql: duckdb.DuckDBPyConnection, english: Language) -> dict[str, int]:
    """The labels that the English rules give to this wiki's templates."""
    apply = rules.Rules(english.types)
    labelled: dict[str, int] = {}
    for titles, names in columns_of(sql, _translations(TEMPLATE), english.code):
        kinds = pc.struct_field(pc.extract_regex(names, "(?i)^infobox (?P<kind>.+)"), "kind")
        labels = apply.templates(names) | apply.infoboxes(kinds)
        labelled.update(zip(titles.filter(labels != 0).to_pylist(), labels[labels != 0].tolist(), strict=True))
    return labelled


def add_translated_title_votes(sql: duckdb.DuckDBPyConnection, english: Language, votes: Votes) -> None:
    """The English title's own rules, and its case, which serves a script that has none."""
    apply = rules.Rules(english.types)
    query = "SELECT entity, min(foreign_title) FROM language_links WHERE code = ? AND entity IS NOT NULL GROUP BY 1"
    for entities, titles in columns_of(sql, query, english.code):
        capitalised, lower = (
            pc.match_substring_regex(titles, pattern).to_numpy(zero_copy_only=False).astype(np.int8)
            for pattern in (r"^[^(]+ \p{Lu}[^ (]*(?: \(|$)", r"^\p{Lu}\p{Ll}+ \p{Ll}+$")
        )
        by_rule = apply.title_votes(titles)
        votes[entities.to_numpy()] += np.where(
            by_rule.any(axis=1, keepdims=True), by_rule, rules.case_votes(capitalised - lower)
        )
