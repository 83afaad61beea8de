"""Link targets that only vary the spelling of a title, as a wiki with two scripts has them."""

import duckdb
import pyarrow as pa

from wikinym.kb.sql import columns_of, scalar
from wikinym.text.folding import Folding

_MERGE = """
    CREATE TABLE respelt AS
    WITH titles AS (
        SELECT title, title AS target, article NOT NULL AS has_page, links FROM targets
        UNION ALL
        SELECT hops.title, target, true, 0 FROM hops JOIN main_pages ON target = main_pages.title
    ), spellings AS (
        SELECT * FROM titles JOIN variants USING (title)
        UNION ALL
        SELECT *, title FROM titles SEMI JOIN variants ON titles.title = usual
    )
    SELECT title, links, first(target) OVER (PARTITION BY usual ORDER BY has_page DESC, links DESC, title) AS best
    FROM spellings QUALIFY NOT has_page AND best != title;

    UPDATE targets SET links = links + more
    FROM (SELECT best, sum(links) AS more FROM respelt GROUP BY best) WHERE title = best;
    DELETE FROM targets WHERE title IN (SELECT title FROM respelt);
    UPDATE hops SET target = best FROM respelt WHERE target = respelt.title;
    INSERT INTO hops SELECT title, best FROM respelt"""


def merge_spellings(database: duckdb.DuckDBPyConnection, folding: Folding) -> None:
    """Move each of `targets` that has no page to `hops`, as a redirect to the page that is spelt like it.

    Where no spelling has a page, the most linked one stands for all. Two pages always stay two.
    """
    database.execute("CREATE TABLE variants (title VARCHAR, usual VARCHAR)")
    may_vary = "strlen(title) != length(title)" if folding.keeps_ascii else "true"
    with database.cursor() as writer:
        writer.execute("USE stage")
        query = f"SELECT title FROM (SELECT title FROM targets UNION ALL SELECT title FROM hops) WHERE {may_vary}"
        for (batch,) in columns_of(database, query):
            titles = batch.to_numpy(zero_copy_only=False).tolist()
            if varied := {title: usual for title in titles if (usual := folding.respelt(title)) != title}:
                writer.from_arrow(pa.table([list(varied), list(varied.values())], ["title", "usual"])).insert_into(
                    "variants"
                )
    if scalar(database, "SELECT count(*) FROM variants"):
        database.execute(_MERGE)
