"""The stage `ids`: each entity's Wikidata and Freebase ids, its language links, and its classes in outside data."""

import duckdb

from wikinym.building.build import Build
from wikinym.building.extract.sql_tables import PAGE_TITLES
from wikinym.kb.sql import literal, parquet, scalar, write_query
from wikinym.sources.dumps.pages import CATEGORY, TEMPLATE
from wikinym.sources.dumps.site import language_code


def make_ids(build: Build) -> None:
    with build.sql() as database:
        database.execute(PAGE_TITLES)
        database.execute("""
            CREATE TABLE known_titles AS
            SELECT title, entity, false AS by_redirect FROM entities
            UNION ALL SELECT title, entity, true FROM redirects""")
        _write_ids(build, database)
        _write_language_links(build, database)
        _write_dbpedia_classes(build, database)


def _write_ids(build: Build, database: duckdb.DuckDBPyConnection) -> None:
    # The lowest `distance` wins: an entity's own page before a redirect, and then the SQL table before Wikidata.
    database.execute("""
        CREATE TABLE matches AS
        WITH claims AS (
            SELECT title, wikidata, 0 AS source FROM sql_page_props JOIN page_titles USING (page_id)
            WHERE namespace = 0 AND wikidata IS NOT NULL
            UNION ALL SELECT title, wikidata, 1 FROM items
        ), best AS (
            SELECT DISTINCT entity, wikidata, source + 2 * by_redirect::INTEGER AS distance
            FROM claims JOIN known_titles USING (title)
            QUALIFY distance = min(distance) OVER (PARTITION BY entity)
        ), single AS (
            -- Redirects with items of their own stand for parts of a page, such as the members of a band.
            SELECT entity, min(wikidata) AS wikidata, min(distance) AS distance FROM best
            GROUP BY entity HAVING count(*) = 1
        )
        SELECT min((distance, entity))[2] AS entity, wikidata FROM single GROUP BY wikidata;

        CREATE VIEW matched_items AS FROM matches JOIN items USING (wikidata) WHERE title IS NOT NULL""")
    tables = {
        "ids": """
            SELECT entity, wikidata, min(freebase) AS freebase, min(gender) AS gender
            FROM matches LEFT JOIN items USING (wikidata) GROUP BY ALL""",
        "wikidata_classes": "SELECT DISTINCT entity, unnest(classes) AS class FROM matched_items",
        "wikidata_subclasses": "SELECT DISTINCT wikidata AS class, unnest(parents) AS parent FROM items",
    }
    for name, query in tables.items():
        write_query(database, f"{query} ORDER BY ALL", build.table(name))
    build.manifest.counts["wikidata_ids"] = scalar(database, "SELECT count(*) FROM matches")
    if build.settings.wikidata and not scalar(database, "SELECT EXISTS (FROM matched_items)"):
        build.say(f"No item in {build.settings.wikidata.name} has a sitelink to an entity of {build.site.wiki}.")


def _write_language_links(build: Build, database: duckdb.DuckDBPyConnection) -> None:
    links = "unnest(language_codes), unnest(language_titles)"
    prefixes = ", ".join(f"({key}, {literal(build.site.namespaces[key])})" for key in (TEMPLATE, CATEGORY))
    # As on the wiki, an inline link overrides Wikidata. The SQL table has the outcome of both.
    query = f"""
        WITH links (source, namespace, title, code, foreign_title) AS (
            SELECT 0, namespace, title, code, foreign_title
            FROM sql_langlinks JOIN page_titles USING (page_id) WHERE NOT is_redirect
            UNION ALL SELECT 1, 0, title, {links} FROM articles
            UNION ALL SELECT 1, namespace, title, {links} FROM pages WHERE redirect IS NULL
            UNION ALL SELECT 2, 0, entities.title, {links} FROM matched_items JOIN entities USING (entity)
            UNION ALL SELECT 2, namespace, substr(title, length(prefix) + 2), {links}
            FROM items JOIN (VALUES {prefixes}) AS prefixes (namespace, prefix) ON split_part(title, ':', 1) = prefix
        )
        SELECT namespace, links.title, entity, code, foreign_title
        FROM links LEFT JOIN entities ON entities.title = if(namespace = 0, links.title, NULL)
        WHERE (namespace != 0 OR entity IS NOT NULL) AND code != {literal(language_code(build.site.wiki))}
        QUALIFY row_number() OVER (PARTITION BY namespace, links.title, code ORDER BY source, foreign_title) = 1
        ORDER BY namespace, entity, links.title, code"""
    build.manifest.counts["language_links"] = write_query(database, query, build.table("language_links"))


def _write_dbpedia_classes(build: Build, database: duckdb.DuckDBPyConnection) -> None:
    # A match by title is best, then one by language link. One by redirect is last: that page may have been merged
    # into something of another kind.
    classes = f"""
        WITH found AS MATERIALIZED (
            SELECT entity, classes, if(by_redirect, 2, 0) AS distance
            FROM dbpedia JOIN known_titles USING (title) WHERE code = {literal(build.site.code)}
            UNION ALL
            SELECT entity, classes, 1 FROM dbpedia JOIN {parquet(build.table("language_links"))} AS links
            ON dbpedia.code = links.code AND dbpedia.title = foreign_title WHERE namespace = 0
        ), best AS (
            SELECT entity, min(distance) AS distance FROM found GROUP BY entity
        )
        SELECT DISTINCT entity, unnest(classes) AS class FROM found JOIN best USING (entity, distance) ORDER BY ALL"""
    matched = write_query(database, classes, build.table("dbpedia_classes"))
    subclasses = "SELECT DISTINCT subclass AS class, unnest(classes) AS parent FROM dbpedia WHERE title IS NULL"
    write_query(database, f"{subclasses} ORDER BY ALL", build.table("dbpedia_subclasses"))
    if build.settings.dbpedia and not matched:
        build.say(f"No instance type in the DBpedia files is about an entity of {build.site.wiki}.")
