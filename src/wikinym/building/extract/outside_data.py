"""The stage `outside`: Wikidata's items and DBpedia's statements become Parquet in the scratch folder."""

from functools import partial

from wikinym.building.build import Build, Task
from wikinym.building.extract.conversion import Conversion, convert_small
from wikinym.building.scratch import ITEMS, STATEMENTS
from wikinym.building.settings import BuildSettings
from wikinym.kb.articles import shard_file
from wikinym.sources import dbpedia, wikidata


def check_outside_data(settings: BuildSettings) -> None:
    """Refuse a wrong file now, and not after the whole dump has been read."""
    if settings.wikidata:
        wikidata.plan_wikidata(settings.wikidata)
    for path in settings.dbpedia:
        next(dbpedia.read_dbpedia(path))


def convert_outside_data(build: Build) -> list[Task]:
    items, statements = build.scratch / ITEMS, build.scratch / STATEMENTS
    shards = wikidata.plan_wikidata(build.settings.wikidata) if build.settings.wikidata else []
    conversions = []
    for number, path in enumerate(build.settings.dbpedia):
        read = partial(dbpedia.read_dbpedia, path)
        conversions.append(Conversion(statements / shard_file(number), dbpedia.SCHEMA, path, read))
    for number, shard in enumerate(shards):
        read = partial(wikidata.read_wikidata, shard, build.site.wiki)
        conversions.append(Conversion(items / shard_file(number), wikidata.SCHEMA, shard.source, read))
    if not build.settings.dbpedia:
        conversions.append(Conversion(statements / shard_file(0), dbpedia.SCHEMA))
    if not shards:
        conversions.append(Conversion(items / shard_file(0), wikidata.SCHEMA))
    return convert_small(conversions)
