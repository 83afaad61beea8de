"""What an article's categories say of it, by the rules of its language and by the English rules of their translations."""

from collections.abc import Iterator

import duckdb
import numpy as np
import pyarrow.compute as pc

from wikinym.classification import rules
from wikinym.classification.labels import GENDERS, Known, Rows, Votes, votes_for
from wikinym.classification.queries import columns_of
from wikinym.kb.store import KnowledgeBase
from wikinym.languages import Language

_TEMPLATE, _CATEGORY = 10, 14


def translations(namespace: int) -> str:
    """A query for the titles that a namespace's pages have in the language given as its parameter, without prefix."""
    return f"""
        SELECT title, regexp_replace(foreign_title, '^[^:]*:', '') AS translation FROM language_links
        WHERE namespace = {namespace} AND code = ?
    """


def category_names(sql: duckdb.DuckDBPyConnection, names: list[str], english: Language) -> dict[str, list[int]]:
    """The categories that have each of these names, here or in English."""
    query = f"""
        WITH named AS (
            SELECT title AS name, category FROM categories
            UNION SELECT translation, category FROM categories JOIN ({translations(_CATEGORY)}) USING (title)
        )
        SELECT name, list(category ORDER BY category) FROM named WHERE name IN (SELECT unnest(?)) GROUP BY name
    """
    return dict(sql.execute(query, [english.code, names]).fetchall())


def add_category_votes(
    sql: duckdb.DuckDBPyConnection, kb: KnowledgeBase, english: Language, votes: Votes, known: Known
) -> None:
    [(count,)] = sql.execute("SELECT count(*) FROM categories").fetchall()
    # A category's label is in the low byte, and its genders are in the high byte.
    marks = np.zeros(count, np.uint16)
    translated = f"SELECT category, translation FROM categories JOIN ({translations(_CATEGORY)}) USING (title)"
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
    for entities, categories in memberships(sql, kb):
        np.bitwise_or.at(by_entity, entities, marks[categories])
    (marked,) = by_entity.nonzero()
    votes[marked] += votes_for(by_entity[marked].astype(np.uint8), rules.CATEGORY_VOTES)
    by_bits = np.array([0, GENDERS.index("male"), GENDERS.index("female"), 0], np.uint8)
    known.add_genders(marked, by_bits[by_entity[marked] >> 8])


def memberships(sql: duckdb.DuckDBPyConnection, kb: KnowledgeBase) -> Iterator[tuple[Rows, Rows]]:
    """Entities and the categories that they are in, leaving out those for maintenance."""
    article_entity = np.asarray(kb.array("article_entity"))
    query = """
        SELECT article, category FROM category_links
        WHERE article IS NOT NULL AND category NOT IN (SELECT category FROM categories WHERE hidden)
    """
    for articles, categories in columns_of(sql, query):
        entities = article_entity[articles.to_numpy()]
        yield entities[entities >= 0], categories.to_numpy()[entities >= 0]


def translated_templates(sql: duckdb.DuckDBPyConnection, english: Language) -> dict[str, int]:
    """The labels that the English rules give to this wiki's templates."""
    apply = rules.Rules(english.types)
    labelled: dict[str, int] = {}
    for titles, names in columns_of(sql, translations(_TEMPLATE), english.code):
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
            by_rule.any(axis=1)[:, None], by_rule, rules.case_votes(capitalised - lower)
        )
