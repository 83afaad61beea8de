"""The stage `entities`: what can be linked to, with redirects resolved."""

import duckdb
import numpy as np

from wikinym.building.build import Build
from wikinym.building.derive.folds import assign_folds
from wikinym.building.extract.sql_tables import add_sql_views
from wikinym.building.scratch import RAW_NAMES, USES
from wikinym.kb.names import Source
from wikinym.kb.sql import batches, columns_of, literal, parquet, scalar, write_query
from wikinym.kb.writing import array_writer, new_array, statistic_writer, write_lookup, write_strings

# Each round doubles the length of the chains that are resolved.
_REDIRECT_ROUNDS = 10
# Most titles are anchors too, and then take no second row.
_RAW_NAMES_QUERY = f"""
    WITH titles AS NOT MATERIALIZED (
        SELECT title, entity, {Source.TITLE}::UTINYINT AS source, is_used_as_name,
            if(kept_links > 0 OR article IS NOT NULL, source, 0::UTINYINT) AS kept_source
        FROM numbered
        UNION ALL SELECT title, entity, {Source.REDIRECT}::UTINYINT AS source, false, source FROM aliases)
    SELECT name, entity, links, kept_links, articles, kept_articles,
        if(name = target, sources | source, sources) AS sources,
        if(name = target, kept_sources | kept_source, kept_sources) AS kept_sources,
        contains(target, name) AS in_title
    FROM uses JOIN titles ON target = title
    UNION ALL SELECT title, entity, {"0::UINTEGER, " * 4}source, kept_source, true
    FROM titles WHERE NOT is_used_as_name"""


def make_entities(build: Build) -> None:
    last_withheld_draw = assign_folds(build)
    with build.sql() as database:
        add_sql_views(build, database)
        _sum_name_uses(build, database, last_withheld_draw)
        _resolve_redirects(database)
        _number_entities(build, database)
        _write_tables(build, database)
        _write_index(build, database)


def _sum_name_uses(build: Build, database: duckdb.DuckDBPyConnection, last_withheld_draw: int) -> None:
    """Here and in the stage `names`, a `kept_` column is its twin without the withheld articles."""
    database.execute(f"""
        CREATE TABLE uses AS
        SELECT name, target,
            sum(count)::UINTEGER AS links,
            sum(if(draw > {last_withheld_draw}, count, 0))::UINTEGER AS kept_links,
            count_if(first_in_prose)::UINTEGER AS articles,
            count_if(first_in_prose AND draw > {last_withheld_draw})::UINTEGER AS kept_articles,
            bit_or(source)::UTINYINT AS sources,
            bit_or(if(draw > {last_withheld_draw}, source, 0))::UTINYINT AS kept_sources
        FROM {parquet(build.scratch / USES)} GROUP BY ALL""")


def _resolve_redirects(database: duckdb.DuckDBPyConnection) -> None:
    """Make `main_pages`, and `hops`: each redirect with the end of its chain, or '' if it leads nowhere."""
    database.execute("""
        -- Where parts of a dump overlap, a title has several pages. The longest stands for it.
        CREATE TABLE main_pages AS
        SELECT title, page_id, article, kind = 'disambiguation' AS is_disambiguation FROM articles
        QUALIFY row_number() OVER (PARTITION BY title ORDER BY characters DESC, article) = 1;

        CREATE TABLE hops AS
        SELECT title, coalesce(nullif(max(redirect), ''), max(sql_target), '') AS target FROM (
            SELECT namespace, title, redirect, NULL AS sql_target FROM pages
            UNION ALL
            SELECT page_titles.namespace, page_titles.title, NULL, if(leads.namespace = 0, leads.title, '')
            FROM sql_redirect AS leads JOIN page_titles USING (page_id) WHERE is_redirect
        ) ANTI JOIN main_pages USING (title)
        WHERE namespace = 0 GROUP BY title""")
    for _ in range(_REDIRECT_ROUNDS):
        moved = scalar(
            database,
            """UPDATE hops SET target = if(next.target = hops.title, '', next.target)
            FROM hops next WHERE hops.target = next.title""",
        )
        if not moved:
            return
    database.execute("UPDATE hops SET target = '' WHERE target IN (SELECT title FROM hops)")


def _number_entities(build: Build, database: duckdb.DuckDBPyConnection) -> None:
    qualifiers = [f" ({qualifier})" for qualifier in build.language.wikitext.disambiguation_qualifiers]
    named_as_disambiguation = " OR ".join(["false", *(f"ends_with(title, {literal(end)})" for end in qualifiers)])
    flagged = "SELECT title FROM sql_page JOIN sql_page_props USING (page_id) WHERE namespace = 0 AND disambiguation"
    database.execute(f"""
        CREATE TABLE targets AS
        SELECT title, coalesce(links, 0) AS links, coalesce(kept_links, 0) AS kept_links, page_id, article,
            coalesce(is_used_as_name, false) AS is_used_as_name,
            coalesce(is_disambiguation, {named_as_disambiguation} OR title IN ({flagged})) AS is_disambiguation
        FROM (
            SELECT coalesce(hops.target, uses.target) AS title,
                coalesce(sum(links), 0)::UINTEGER AS links, coalesce(sum(kept_links), 0)::UINTEGER AS kept_links,
                bool_or(name = uses.target AND hops.title IS NULL) AS is_used_as_name
            FROM uses FULL JOIN hops ON uses.target = hops.title GROUP BY ALL
        ) FULL JOIN main_pages USING (title)
        WHERE title != '';

        CREATE TABLE numbered AS
        SELECT (row_number() OVER (ORDER BY links DESC, title) - 1)::INTEGER AS entity, * EXCLUDE (is_disambiguation)
        FROM targets WHERE NOT is_disambiguation AND (article IS NOT NULL OR {build.settings.partial})
        ORDER BY entity;

        CREATE TABLE aliases AS
        SELECT hops.title, entity FROM hops JOIN numbered ON hops.target = numbered.title ORDER BY entity, hops.title;

        CREATE VIEW all_titles AS SELECT title, entity FROM numbered UNION ALL FROM aliases""")
    # By links and not by targets: a whole wiki too has a long tail of titles that someone once linked.
    without_page = scalar(database, "SELECT sum(links) FILTER (article IS NULL) / sum(links) FROM targets")
    if not build.settings.partial and (without_page or 0) > 0.5:
        build.say(
            f"{without_page:.0%} of the links lead to no page in this dump, and are left out as red links. "
            "If the dump is only a part of a wiki, build with --partial."
        )


def _write_tables(build: Build, database: duckdb.DuckDBPyConnection) -> None:
    write_query(database, "SELECT entity, title, page_id, article, links FROM numbered", build.table("entities"))
    write_query(database, "FROM aliases", build.table("redirects"))
    write_query(database, _RAW_NAMES_QUERY, build.scratch / RAW_NAMES, compression="lz4")
    entities, with_page, links = database.execute(
        "SELECT count(*), count(article), sum(links) FROM numbered"
    ).fetchall()[0]
    redirects = scalar(database, "SELECT count(*) FROM aliases")
    build.manifest.counts |= {
        "entities": entities,
        "entities_with_page": with_page,
        "redirects": redirects,
        "links": links or 0,
    }


def _write_index(build: Build, database: duckdb.DuckDBPyConnection) -> None:
    folder, counts = build.folder, build.manifest.counts
    write_strings(folder, "titles", (batch["title"] for batch in batches(database, "SELECT title FROM numbered")))
    titles = columns_of(database, "FROM all_titles")
    write_lookup(folder, "entity_by_title", counts["entities"] + counts["redirects"], titles)
    query = "SELECT entity, links, kept_links, coalesce(page_id, 0) AS page_id, coalesce(article, -1) AS article"
    with (
        statistic_writer(folder, "entity_links") as append_links,
        array_writer(folder, "entity_page_id", np.uint32) as append_page_ids,
        array_writer(folder, "entity_article", np.int32) as append_articles,
        new_array(folder, "article_entity", np.int32, counts["articles"]) as article_entity,
    ):
        article_entity[:] = -1
        for batch in batches(database, f"{query} FROM numbered"):
            entity, links, kept_links, page_id, article = (column.to_numpy() for column in batch.columns)
            append_links(links, kept_links)
            append_page_ids(page_id)
            append_articles(article)
            article_entity[article[article >= 0]] = entity[article >= 0]
