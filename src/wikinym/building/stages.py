"""The stages of a build, in order."""

from collections.abc import Callable

from wikinym.building.build import Build
from wikinym.building.categories import make_categories
from wikinym.building.counting import count_usage
from wikinym.building.entities import make_entities
from wikinym.building.gazetteer import make_gazetteer
from wikinym.building.ids import make_ids
from wikinym.building.names import make_names
from wikinym.building.reading import read_dump
from wikinym.building.references import make_references
from wikinym.building.sql_tables import read_sql_tables
from wikinym.building.titles import index_titles
from wikinym.building.training import train
from wikinym.building.types import make_types
from wikinym.building.wiki import make_wiki_index

STAGES: dict[str, Callable[[Build], None]] = {
    "sql": read_sql_tables,
    "read": read_dump,
    "entities": make_entities,
    "ids": make_ids,
    "categories": make_categories,
    "names": make_names,
    "count": count_usage,
    "types": make_types,
    "references": make_references,
    "gazetteer": make_gazetteer,
    "titles": index_titles,
    "wiki": make_wiki_index,
    "train": train,
}
