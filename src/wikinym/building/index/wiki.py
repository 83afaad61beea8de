"""The stage `wiki`: the arrays behind `wikinym.Wiki`. `wiki.index` says what a node is."""

import duckdb
import numpy as np

from wikinym.building.build import Build
from wikinym.kb.sql import batches, columns_of, scalar, write_columns
from wikinym.kb.writing import new_array, write_groups, write_joined_strings, write_lookup, write_strings
from wikinym.sources.dumps.pages import CATEGORY
from wikinym.sources.dumps.site import language_code

_LANGUAGE_LINE = "code || ':' || foreign_title || chr(10)"


def make_wiki_index(build: Build) -> None:
    build.manifest.link_prefix = language_code(build.manifest.wiki)
    with build.sql() as database:
        build.manifest.category_prefix = scalar(database, f"SELECT name FROM namespaces WHERE namespace = {CATEGORY}")
        nodes = _write_nodes(build, database)
        _write_details(build, database, nodes)
        _write_categories(build, database)


def _write_nodes(build: Build, database: duckdb.DuckDBPyConnection) -> int:
    folder, counts = build.folder, build.manifest.counts
    database.execute(f"""
        CREATE TABLE others AS
        SELECT (row_number() OVER (ORDER BY article) - 1 + {counts["entities"]})::INTEGER AS node, * FROM (
            SELECT title, article FROM articles ANTI JOIN (FROM entities WHERE article NOT NULL) USING (title)
            QUALIFY row_number() OVER (PARTITION BY title ORDER BY characters DESC, article) = 1)
        ORDER BY node;

        CREATE TABLE other_redirects AS
        SELECT DISTINCT pages.title, node FROM pages JOIN others ON redirect = others.title WHERE namespace = 0;

        CREATE VIEW page_nodes AS
        SELECT entity AS node, article FROM entities WHERE article NOT NULL
        UNION ALL SELECT node, article FROM others""")
    others, redirects = (scalar(database, f"SELECT count(*) FROM {name}") for name in ("others", "other_redirects"))
    write_strings(folder, "wiki_other_titles", (batch[0] for batch in batches(database, "SELECT title FROM others")))
    titles = columns_of(database, "SELECT title, node FROM others UNION ALL (FROM other_redirects ORDER BY ALL)")
    write_lookup(folder, "wiki_other_by_title", others + redirects, titles)
    write_columns(folder, database, "SELECT article FROM others", wiki_other_article=np.int32)
    with new_array(folder, "wiki_article_node", np.int32, counts["articles"]) as article_nodes:
        article_nodes[:] = -1
        for articles, nodes in columns_of(database, "SELECT article, node FROM page_nodes"):
            article_nodes[articles.to_numpy()] = nodes.to_numpy()
    return counts["entities"] + others


def _write_details(build: Build, database: duckdb.DuckDBPyConnection, nodes: int) -> None:
    queries = {
        "redirects": """
            SELECT entity, title || chr(10) FROM redirects
            UNION ALL SELECT node, title || chr(10) FROM other_redirects""",
        "language_links": f"""
            SELECT entity, {_LANGUAGE_LINE} FROM language_links WHERE namespace = 0
            UNION ALL SELECT node, {_LANGUAGE_LINE} FROM (
                SELECT node, unnest(language_codes) AS code, unnest(language_titles) AS foreign_title
                FROM articles JOIN others USING (article))""",
        "freebase": "SELECT entity, freebase FROM ids WHERE freebase NOT NULL",
    }
    for name, query in queries.items():
        write_joined_strings(build.folder, f"wiki_{name}", nodes, columns_of(database, f"FROM ({query}) ORDER BY ALL"))


def _write_categories(build: Build, database: duckdb.DuckDBPyConnection) -> None:
    folder, count = build.folder, build.manifest.counts["categories"]
    titles = "SELECT title, category FROM categories"
    write_strings(folder, "wiki_category_titles", (batch[0] for batch in batches(database, titles)))
    write_lookup(folder, "wiki_category_by_title", count, columns_of(database, titles))
    details = "SELECT coalesce(page_id, 0), hidden::UTINYINT FROM categories"
    write_columns(folder, database, details, wiki_category_page_id=np.uint32, wiki_category_hidden=np.uint8)
    links = f"""
        SELECT category, {_LANGUAGE_LINE} FROM language_links JOIN categories USING (title)
        WHERE namespace = {CATEGORY} ORDER BY ALL"""
    write_joined_strings(folder, "wiki_category_language_links", count, columns_of(database, links))

    database.execute("""
        CREATE TABLE members AS SELECT category, article FROM category_links SEMI JOIN page_nodes USING (article);
        CREATE VIEW children AS FROM category_links WHERE subcategory NOT NULL""")
    for name, rows, query in (
        ("category_articles", count, "category, article FROM members"),
        ("article_categories", build.manifest.counts["articles"], "article, category FROM members"),
        ("subcategories", count, "category, subcategory FROM children"),
        ("parents", count, "subcategory, category FROM children"),
    ):
        write_groups(folder, f"wiki_{name}", rows, columns_of(database, f"SELECT {query} ORDER BY ALL"))
