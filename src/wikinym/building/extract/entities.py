"""The stage `entities`: what can be linked to, with redirects resolved."""

import duckdb

from wikinym.building.build import Build
from wikinym.building.extract.spellings import merge_spellings
from wikinym.building.extract.sql_tables import PAGE_TITLES
from wikinym.kb.sql import literal, scalar, write_query
from wikinym.sources.dumps.names import part_number
from wikinym.text.folding import folding_of

# Each round lets every redirect skip the next one, so this resolves chains of up to 1,024.
_REDIRECT_ROUNDS = 10


def make_entities(build: Build) -> None:
    with build.sql() as database:
        database.execute(PAGE_TITLES)
        _resolve_redirects(database)
        _list_targets(build, database)
        merge_spellings(database, folding_of(build.language))
        _number_entities(build, database)
        with_page, links = database.execute("SELECT count(article), sum(links) FROM numbered").fetchall()[0]
        build.manifest.counts |= {
            "entities": write_query(database, "FROM numbered", build.table("entities")),
            "entities_with_page": with_page,
            "redirects": write_query(database, "FROM aliases", build.table("redirects")),
            "links": links or 0,
        }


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


def _list_targets(build: Build, database: duckdb.DuckDBPyConnection) -> None:
    qualifiers = [f" ({qualifier})" for qualifier in build.language.wikitext.disambiguation_qualifiers]
    named_as_disambiguation = " OR ".join(["false", *(f"ends_with(title, {literal(end)})" for end in qualifiers)])
    flagged = "SELECT title FROM sql_page JOIN sql_page_props USING (page_id) WHERE namespace = 0 AND disambiguation"
    database.execute(f"""
        CREATE TABLE targets AS
        SELECT title, coalesce(links, 0) AS links, page_id, article,
            coalesce(is_disambiguation, {named_as_disambiguation} OR title IN ({flagged})) AS is_disambiguation
        FROM (
            SELECT coalesce(hops.target, uses.target) AS title, coalesce(sum(count), 0)::UINTEGER AS links
            FROM uses FULL JOIN hops ON uses.target = hops.title GROUP BY ALL
        ) FULL JOIN main_pages USING (title)
        WHERE title != ''""")


def _number_entities(build: Build, database: duckdb.DuckDBPyConnection) -> None:
    database.execute(f"""
        CREATE TABLE sorted AS
        SELECT title, page_id, article, links FROM targets
        WHERE NOT is_disambiguation AND (article IS NOT NULL OR {build.settings.partial}) ORDER BY links DESC, title;

        CREATE VIEW numbered AS SELECT rowid::INTEGER AS entity, * FROM sorted;

        CREATE TABLE aliases AS
        SELECT hops.title, entity FROM hops JOIN numbered ON hops.target = numbered.title
        ORDER BY entity, hops.title""")
    # The share is of links and not of titles, since even a whole wiki has many titles with one link and no page.
    without_page = scalar(database, "SELECT sum(links) FILTER (article IS NULL) / sum(links) FROM targets")
    # Only large wikis come in numbered parts, and they have far fewer red links than small ones.
    most = 0.25 if any(part_number(path.name) for path in build.files.xml) else 0.5
    if not (build.settings.partial or build.inputs.is_whole) and (without_page or 0) > most:
        build.say(
            f"{without_page:.0%} of the links lead to no page in this dump, and are left out as red links. "
            "If the dump is only a part of a wiki, add what is missing or build with --partial."
        )
