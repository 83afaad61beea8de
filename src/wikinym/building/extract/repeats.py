"""Pages that the files of a dump hold more than once, whatever those files are called."""

from collections import Counter, defaultdict

from wikinym.building.build import Build
from wikinym.errors import WikinymError
from wikinym.kb.sql import batches, parquet
from wikinym.sources.dumps import DumpShard
from wikinym.sources.dumps.names import are_of_one_run
from wikinym.sources.dumps.shards import PageKey


def find_repeats(build: Build, shards: list[DumpShard]) -> dict[int, Counter[PageKey]]:
    """For each shard that has been read, the pages that come again later in the dump, and so are to be left out.

    A page is its id together with its title, since samples and exports of other wikis number their pages afresh.
    """
    shard = "parse_filename(filename, true, 'system')::INTEGER AS shard"
    # One table after the other, since each keeps shards open while it is being read.
    listing = f"""
        CREATE TABLE found AS SELECT coalesce(page_id, 0) AS id, 0 AS namespace, title, characters AS version, {shard}
        FROM {parquet(build.folder / "tables" / "articles")};
        INSERT INTO found SELECT coalesce(page_id, 0), namespace, title, -1, {shard}
        FROM {parquet(build.folder / "tables" / "pages")}"""
    query = """
        SELECT id, namespace, title, list(shard ORDER BY shard) AS shards, min(version) != max(version) AS differs
        FROM found WHERE id IN (SELECT id FROM found GROUP BY id HAVING count(*) > 1)
        GROUP BY ALL HAVING count(*) > 1 ORDER BY differs DESC, id, title"""
    repeats: dict[int, Counter[PageKey]] = defaultdict(Counter)
    example = ""
    with build.sql() as database:
        database.execute(listing)
        for row in (row for batch in batches(database, query) for row in batch.to_pylist()):
            first, last = (shards[row["shards"][place]].source for place in (0, -1))
            if row["differs"] and not (build.settings.partial or first == last or are_of_one_run(first, last)):
                raise WikinymError(
                    f"{first} and {last} hold two versions of the page {row['title']!r}, so they are dumps of "
                    "different dates. Build from one of them, or give --partial if both are only parts of a wiki."
                )
            example = example or f"{row['title']!r} in {' and '.join(dict.fromkeys([first.name, last.name]))}"
            for number in row["shards"][:-1]:
                repeats[number][row["id"], row["namespace"], row["title"]] += 1
    if count := sum(pages.total() for pages in repeats.values()):
        pages = "1 page is" if count == 1 else f"{count:,} pages are"
        build.say(f"{pages} in the dump more than once, such as {example}. Only the last copy is read.")
    return repeats
