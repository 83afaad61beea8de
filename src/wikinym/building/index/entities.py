"""The stages `entity_index` and `id_index`: from an entity's row to its title, page and Wikidata id, and back."""

import numpy as np

from wikinym.building.build import Build
from wikinym.errors import WikinymError
from wikinym.kb.layout import MOST_ENTITIES
from wikinym.kb.sql import columns_of, write_columns
from wikinym.kb.writing import write_array, write_lookup, write_strings


def index_entities(build: Build) -> None:
    folder, counts = build.folder, build.manifest.counts
    if not counts["entities"]:
        raise WikinymError("This dump has only disambiguation pages and redirects, so there is nothing to link to.")
    if counts["entities"] > MOST_ENTITIES:
        raise WikinymError(
            f"This wiki has {counts['entities']:,} entities, and a knowledge base holds at most {MOST_ENTITIES:,}."
            + " Build without --partial, so that link targets with no page are none." * build.settings.partial
        )
    with build.sql() as database:
        write_strings(folder, "titles", (titles for (titles,) in columns_of(database, "SELECT title FROM entities")))
        titles = columns_of(database, "SELECT title, entity FROM entities UNION ALL FROM redirects")
        write_lookup(folder, "entity_by_title", counts["entities"] + counts["redirects"], titles)
        query = "SELECT coalesce(page_id, 0), coalesce(article, -1) FROM entities"
        write_columns(folder, database, query, entity_page_id=np.uint32, entity_article=np.int32)
        query = "SELECT page_id, entity FROM entities WHERE page_id NOT NULL ORDER BY ALL"
        write_columns(folder, database, query, page_ids=np.uint32, page_entities=np.uint32)
    articles = np.asarray(build.kb().array("entity_article"))
    entities = np.full(counts["articles"], -1, np.int32)
    entities[articles[articles >= 0]] = np.flatnonzero(articles >= 0)
    write_array(folder, "article_entity", entities)


def index_ids(build: Build) -> None:
    with build.sql() as database:
        query = "SELECT wikidata, entity FROM ids ORDER BY wikidata"
        write_columns(build.folder, database, query, wikidata_ids=np.uint32, wikidata_entities=np.uint32)
    kb = build.kb()
    by_entity = np.zeros(kb.entity_count, np.uint32)
    by_entity[np.asarray(kb.array("wikidata_entities"))] = kb.array("wikidata_ids")
    write_array(build.folder, "entity_wikidata", by_entity)
