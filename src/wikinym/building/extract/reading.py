"""The stage `read`: the dump, unpacked once, becomes the tables `articles` and `pages`."""

import shutil

from wikinym.building.build import Build
from wikinym.building.extract.repeats import find_repeats
from wikinym.building.extract.shard_reader import ShardReader
from wikinym.building.extract.sql_tables import write_page_flags
from wikinym.building.extract.template_store import ENGLISH_LINKS
from wikinym.building.extract.waiting_pages import WaitingPages
from wikinym.building.scratch import PIECES, WAITING
from wikinym.errors import WikinymError
from wikinym.files.atomic import SHARED_ATTEMPTS
from wikinym.sources.dumps import plan_shards
from wikinym.wikitext.parser import MAX_PAGE_LENGTH


def read_dump(build: Build) -> None:
    write_page_flags(build)
    shards = plan_shards(build.files, build.scratch / PIECES)
    waiting, most_megabytes = None, build.language.wikitext.template_pages_up_to
    if most_megabytes is None or build.inputs.xml_bytes() <= most_megabytes * 1_000_000:
        waiting = WaitingPages(build.scratch / WAITING, build.site, build.language)
        with build.sql() as database:
            waiting.gather(shards, database.execute(ENGLISH_LINKS).fetchall(), build.runner)
    reader = ShardReader(
        build.folder / "tables", build.scratch, build.site, build.language, build.settings.keep_wikitext, waiting
    )
    outcomes = list(build.runner.map(reader, list(enumerate(shards)), "Reading the dump"))
    if again := [(number, shards[number].without(pages)) for number, pages in find_repeats(build, shards).items()]:
        for number, _ in again:
            reader.marker(number).unlink()
        for (number, _), outcome in zip(again, build.runner.map(reader, again, "Leaving out copies"), strict=True):
            outcomes[number] = outcome
    for table in ("articles", "pages"):
        shutil.rmtree(reader.tables / table / SHARED_ATTEMPTS, ignore_errors=True)
    if too_long := [title for outcome in outcomes for title in outcome.too_long]:
        others = f" and {len(too_long) - 1:,} more" if too_long[1:] else ""
        build.say(f"Left out for having over {MAX_PAGE_LENGTH:,} characters: the page {too_long[0]!r}{others}.")
    if not any(outcome.has_text for outcome in outcomes):
        raise WikinymError(f"{build.files.xml[0]} holds no article with any text, so there is nothing to build from.")
