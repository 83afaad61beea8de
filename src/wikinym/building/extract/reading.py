"""The stage `read`: the dump, read once, becomes the tables `articles` and `pages`."""

import numpy as np

from wikinym.building.build import Build
from wikinym.building.extract.shard_reader import ShardReader
from wikinym.building.scratch import PIECES
from wikinym.errors import WikinymError
from wikinym.kb.articles import ArticleStore
from wikinym.kb.writing import write_array, write_strings
from wikinym.sources.dumps import plan_shards
from wikinym.wikitext.parser import MAX_PAGE_LENGTH


def read_dump(build: Build) -> None:
    shards = plan_shards(build.files, build.scratch / PIECES)
    reader = ShardReader(
        build.folder / "tables", build.scratch, build.site, build.language, build.settings.keep_wikitext
    )
    outcomes = list(build.runner.map(reader, list(enumerate(shards)), "Reading the dump"))
    if too_long := [title for outcome in outcomes for title in outcome.too_long]:
        others = f" and {len(too_long) - 1:,} more" if too_long[1:] else ""
        build.say(f"Left out for having over {MAX_PAGE_LENGTH:,} characters: the page {too_long[0]!r}{others}.")
    groups = [outcome.groups for outcome in outcomes]
    write_array(build.folder, "article_shard_groups", np.cumsum([0, *map(len, groups)], dtype=np.int64))
    write_array(build.folder, "article_group_starts", np.cumsum([0, *(n for s in groups for n in s)], dtype=np.int64))

    store = ArticleStore(build.kb())
    if not any(batch["characters"].to_numpy().any() for batch in store.batches(["characters"])):
        raise WikinymError(f"{build.files.xml[0]} holds no article with any text, so there is nothing to build from.")
    sentences = (batch["first_sentence"] for batch in store.batches(["first_sentence"]))
    write_strings(build.folder, "first_sentences", sentences)
    build.manifest.counts["articles"] = len(store)
