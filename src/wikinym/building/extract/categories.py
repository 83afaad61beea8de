"""The stage `categories`: the category graph, from the wikitext and from the SQL tables."""

from wikinym.building.build import Build
from wikinym.building.extract.sql_tables import PAGE_TITLES, report_sql_rows
from wikinym.kb.sql import scalar, write_query
from wikinym.sources.dumps.pages import CATEGORY


def make_categories(build: Build) -> None:
    with build.sql() as database:
        report_sql_rows(build, database)
        database.execute(PAGE_TITLES)
        database.execute(f"""
            CREATE TABLE category_pages AS
            SELECT title, min(page_id)::UINTEGER AS page_id
            FROM page_titles WHERE namespace = {CATEGORY} GROUP BY title;

            CREATE VIEW sql_links AS
            SELECT page_id, coalesce(links.title, sql_linktarget.title) AS parent
            FROM sql_categorylinks AS links LEFT JOIN sql_linktarget USING (target_id);

            CREATE TABLE members AS
            SELECT unnest(categories) AS parent, article, NULL::VARCHAR AS child FROM articles
            UNION ALL SELECT unnest(categories), NULL, title FROM pages WHERE namespace = {CATEGORY}
            UNION ALL SELECT parent, article, NULL FROM sql_links JOIN articles USING (page_id)
            UNION ALL SELECT parent, NULL, title FROM sql_links JOIN category_pages USING (page_id);

            CREATE TABLE numbered AS
            SELECT (row_number() OVER (ORDER BY title) - 1)::INTEGER AS category, title, page_id,
                coalesce(page_id IN (SELECT page_id FROM sql_page_props WHERE hidden), false) AS hidden
            FROM (SELECT parent AS title FROM members UNION SELECT title FROM category_pages)
            LEFT JOIN category_pages USING (title) WHERE title IS NOT NULL""")
        links = """
            SELECT DISTINCT parents.category, article, children.category AS subcategory
            FROM members JOIN numbered AS parents ON parent = parents.title
            LEFT JOIN numbered AS children ON child = children.title ORDER BY ALL"""
        for name, query in (("categories", "FROM numbered ORDER BY category"), ("category_links", links)):
            build.manifest.counts[name] = write_query(database, query, build.table(name))
        if "linktarget" not in build.files.tables and (
            unnamed := scalar(database, "SELECT count(*) FROM sql_categorylinks WHERE title IS NULL")
        ):
            build.say(
                f"{unnamed:,} rows of {build.files.tables['categorylinks'].name} name their category by a number, "
                "and are left out. Put linktarget.sql.gz of the same run beside it."
            )
