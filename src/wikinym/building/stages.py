"""The stages, each with what it reads and writes. `schedule.py` works out the rest."""

from collections.abc import Callable
from functools import partial

from wikinym.building import scratch as files
from wikinym.building.build import Build, Task
from wikinym.building.derive.counting import count_usage
from wikinym.building.derive.endings import learn_endings
from wikinym.building.derive.folds import assign_folds
from wikinym.building.derive.names import make_names
from wikinym.building.derive.types import gather_evidence, make_types
from wikinym.building.derive.uses import list_uses, sum_uses
from wikinym.building.derive.words import make_words
from wikinym.building.extract.categories import make_categories
from wikinym.building.extract.entities import make_entities
from wikinym.building.extract.given import store_given
from wikinym.building.extract.ids import make_ids
from wikinym.building.extract.outside_data import convert_outside_data
from wikinym.building.extract.reading import read_dump
from wikinym.building.extract.sql_tables import EARLY_TABLES, LATE_TABLES, convert_tables
from wikinym.building.index.articles import index_articles
from wikinym.building.index.entities import index_entities, index_ids
from wikinym.building.index.gazetteer import make_gazetteer
from wikinym.building.index.links import index_links, resolve_links
from wikinym.building.index.names import index_names
from wikinym.building.index.references import make_references
from wikinym.building.index.titles import index_titles
from wikinym.building.index.types import index_types
from wikinym.building.index.usage import index_usage
from wikinym.building.index.wiki import make_wiki_index
from wikinym.building.schedule import DUMP, Stage, index, scratch, tables
from wikinym.building.training import train
from wikinym.kb.layout import PARTS
from wikinym.kb.store import KnowledgeBase


def _in_a_worker(stage: Callable[[KnowledgeBase], None]) -> Callable[[Build], list[Task]]:
    return lambda build: [partial(stage, build.kb())]


# An article's number is its place in the files, which the index knows.
_ARTICLES = tables("articles") + index("articles")
_OUTLINES = scratch(files.ARTICLES, files.PAGES)
_EARLY_SQL, _LATE_SQL = (scratch(*map(files.sql_table, names)) for names in (EARLY_TABLES, LATE_TABLES))
_PAGES = _OUTLINES + _EARLY_SQL + _LATE_SQL
_AFFIXES = index("endings name_endings prefixes")
_CATEGORIES = tables("categories category_links")
_OUTSIDE_CLASSES = tables("wikidata_classes wikidata_subclasses dbpedia_classes dbpedia_subclasses")
_WHOLE_INDEX = index(" ".join(part for part in PARTS if part != "context_words"))  # only format 1 has those
GIVEN_TABLES = tables("namespaces language_rules seeds outside_types")

# fmt: off
STAGES = [
    Stage("sql", partial(convert_tables, EARLY_TABLES), DUMP, _EARLY_SQL, background="Reading the SQL tables"),
    Stage("sql_links", partial(convert_tables, LATE_TABLES), DUMP, _LATE_SQL, background="Reading the SQL tables"),
    Stage("outside", convert_outside_data, DUMP, scratch(files.ITEMS, files.STATEMENTS),
          background="Reading Wikidata and DBpedia"),
    Stage("read", read_dump, DUMP + _EARLY_SQL, tables("articles pages")
          + scratch(files.USES, files.PIECES, files.WAITING, files.DISAMBIGUATION_IDS, files.REDIRECT_IDS)),
    Stage("article_index", index_articles, tables("articles pages"), index("articles first_sentences") + _OUTLINES),
    # A build leaves it out, since `read` has listed the uses in passing.
    Stage("list_uses", list_uses, _ARTICLES, scratch(files.USES)),
    Stage("endings", _in_a_worker(learn_endings), _ARTICLES, tables("endings prefixes") + _AFFIXES,
          background="Learning endings"),
    Stage("entities", make_entities, _PAGES + scratch(files.USES), tables("entities redirects")),
    Stage("entity_index", index_entities, tables("entities redirects") + index("articles"), index("entities")),
    Stage("titles", _in_a_worker(index_titles), tables("entities") + index("entities"), index("titles"),
          background="Indexing titles"),
    Stage("categories", make_categories, _PAGES, _CATEGORIES),
    Stage("ids", make_ids, _PAGES + tables("entities redirects") + scratch(files.ITEMS, files.STATEMENTS),
          tables("ids language_links") + _OUTSIDE_CLASSES),
    Stage("id_index", index_ids, tables("ids") + index("entities"), index("ids")),
    Stage("given", store_given,
          DUMP + _OUTLINES + tables("entities redirects ids language_links categories") + index("entities"),
          GIVEN_TABLES),
    Stage("folds", assign_folds, _OUTLINES, index("folds")),
    Stage("uses", sum_uses, _OUTLINES + tables("entities redirects") + index("folds entities") + scratch(files.USES),
          index("links") + scratch(files.SUMMED_USES)),
    Stage("evidence", gather_evidence, _ARTICLES + tables("language_links") + index("entities links"),
          scratch(files.EVIDENCE), background="Typing titles and pages"),
    Stage("wiki", make_wiki_index,
          _OUTLINES + tables("namespaces entities redirects ids language_links") + _CATEGORIES, index("wiki")),
    Stage("links", resolve_links, _ARTICLES + index("entities wiki"), scratch(files.LINKS),
          background="Resolving links"),
    Stage("names", make_names, scratch(files.SUMMED_USES), tables("senses") + scratch(files.KEYED_USES, files.NAMES)),
    Stage("name_index", index_names, tables("senses") + index("entities") + scratch(files.NAMES), index("names")),
    Stage("count", count_usage, _ARTICLES + _AFFIXES + index("folds entities links names") + scratch(files.NAMES),
          tables("names") + scratch(files.WORD_COUNTS, files.OPENINGS), alone=True),
    Stage("words", make_words, scratch(files.WORD_COUNTS), tables("words")),
    Stage("usage_index", _in_a_worker(index_usage), tables("names words"), index("usage"), background="Indexing words"),
    Stage("link_index", index_links, index("articles folds entities links wiki") + scratch(files.LINKS),
          index("neighbours links_in")),
    Stage("types", make_types,
          tables("entities ids language_links names senses words seeds outside_types") + _CATEGORIES + _OUTSIDE_CLASSES
          + index("entities") + scratch(files.EVIDENCE),
          tables("types given_names"), alone=True),
    Stage("type_index", index_types, tables("types"), index("types type_sources")),
    Stage("gazetteer", _in_a_worker(make_gazetteer),
          _AFFIXES + index("folds entities ids links names usage types"),
          index("gazetteer"), background="Making gazetteers"),
    Stage("references", make_references, tables("given_names") + index("usage types"), index("references")),
    Stage("train", train, tables("articles") + _WHOLE_INDEX, index("models"), alone=True),
]
# fmt: on
