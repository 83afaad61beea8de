"""The stage `types`: whether each entity is a name, its type and gender, and what its page calls it."""

from functools import partial

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wikinym.building.build import Build, Task
from wikinym.building.scratch import EVIDENCE
from wikinym.building.settings import BuildSettings
from wikinym.classification.categories import category_names, translated_templates
from wikinym.classification.evidence import EvidenceFolder, entity_blocks, read_shard, vote_on_titles
from wikinym.classification.genders import add_genders_by_given_name
from wikinym.classification.labels import CLASSES, NAME, PER, Known, Labels, Source
from wikinym.classification.ontologies import add_dbpedia, add_wikidata
from wikinym.classification.other_wiki import add_other_wiki
from wikinym.classification.prediction import can_guess_types, decide, score_entities
from wikinym.classification.rules import Rules
from wikinym.classification.seed_files import read_seeds, shipped_seeds
from wikinym.classification.seeding import read_wiki, title_tasks
from wikinym.classification.training import Floats, fit
from wikinym.documents import GENDERS
from wikinym.errors import WikinymError
from wikinym.files.atomic import atomic
from wikinym.kb.articles import ArticleStore
from wikinym.kb.entities import NAME_GRADE
from wikinym.kb.sql import batches, parquet, scalar
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import Array, new_array, write_array, write_strings
from wikinym.languages import Language, load_language
from wikinym.sources.dumps.pages import CATEGORY
from wikinym.wikitext.titles import normalise_title

# Nearly every wiki links to this one, so its rules serve a language that has none.
_PIVOT_LANGUAGE = "en"


def check_type_sources(settings: BuildSettings, language: Language) -> None:
    """Refuse bad seeds, patterns or another wiki now, not after the hours that come before this stage."""
    Rules(language.types).check()
    if settings.seeds:
        read_seeds(settings.seeds)
    if settings.types_from:
        KnowledgeBase(settings.types_from).table("language_links")


def apply_title_rules(build: Build) -> list[Task]:
    """The stage `rules`: what each title says of its type."""
    kb, folder = build.kb(), EvidenceFolder(build.scratch / EVIDENCE)
    return [partial(vote_on_titles, kb, folder, block) for block in entity_blocks(kb.entity_count)]


def gather_evidence(build: Build) -> list[Task]:
    """The stage `evidence`: what each shard of articles says of its pages and of the targets of its links."""
    kb = build.kb()
    with build.sql() as database:
        templates = translated_templates(database, load_language(_PIVOT_LANGUAGE))
    store, folder = ArticleStore(kb), EvidenceFolder(build.scratch / EVIDENCE)
    return [partial(read_shard, kb, folder, templates, shard) for shard in store.shards if store.rows(shard)]


def make_types(build: Build) -> None:
    kb = build.kb()
    english = load_language(_PIVOT_LANGUAGE)
    folder = EvidenceFolder(build.scratch / EVIDENCE)
    with build.sql() as database:
        wait = build.runner.launch(title_tasks(database, kb, folder), "Typing titles")
        known = read_wiki(database, kb, english, folder)
        _add_outside_sources(build, database, kb, known)
        _add_seed_categories(build, database, folder, english, known)
        if wait:
            wait()
        with build.timed("train"):
            model = fit(folder, known.votes)
        sources = _write_decisions(build, database, kb, known, score_entities(folder, model, build.runner))
        descriptions = {
            column: _write_description(build, database, folder, column, strings)
            for column, strings in (("infobox", "infoboxes"), ("head_noun", "head_nouns"))
        }
    _write_table(build, known, sources, descriptions)


def _add_outside_sources(build: Build, database: duckdb.DuckDBPyConnection, kb: KnowledgeBase, known: Known) -> None:
    if build.settings.types_from:
        other = KnowledgeBase(build.settings.types_from)
        for table in ("ids", "language_links"):
            database.execute(f"CREATE VIEW their_{table} AS FROM {parquet(other.table(table))}")
        shared = build.manifest.counts["entities_in_other_wiki"] = add_other_wiki(database, kb, other, known)
        if not shared:
            build.say(
                f"No type was carried over from {other.folder}: no language link or Wikidata id joins it to this wiki. "
                "Put the langlinks or page_props table beside the dump."
            )
    if build.settings.wikidata:
        add_wikidata(database, known)
    if build.settings.dbpedia:
        add_dbpedia(database, known)


def _add_seed_categories(
    build: Build, database: duckdb.DuckDBPyConnection, folder: EvidenceFolder, english: Language, known: Known
) -> None:
    own_file = build.settings.seeds
    if not own_file and not scalar(database, "SELECT count(subcategory) FROM category_links"):
        return  # the shipped seeds stand high in the category graph, and hold next to no article themselves
    seeds = read_seeds(own_file) if own_file else shipped_seeds(build.language.types, english.types)
    titles = [[_category_title(build, name) for name in seed.categories] for seed in seeds.types.values()]
    rows = category_names(database, [title for group in titles for title in group], english)
    if own_file:
        missing = sorted({title for group in titles for title in group} - rows.keys())
        if not rows:
            raise WikinymError(f"This wiki has none of the categories in {own_file}, such as {missing[0]!r}.")
        if missing:
            build.say(f"This wiki lacks {len(missing)} of the categories in {own_file}: {', '.join(missing[:10])}")
    if rows:
        from wikinym.classification.category_types import add_category_types  # SciPy is slow to load

        roots = [[row for title in group for row in rows.get(title, [])] for group in titles]
        report = add_category_types(database, folder, seeds, roots, known, users_own=bool(own_file))
        build.report("bootstrapping", report)


def _category_title(build: Build, name: str) -> str:
    """A seed may be written as in a link or an address: with its namespace, or with underscores."""
    prefix, _, rest = name.partition(":")
    if prefix.strip().casefold() in ("category", build.site.namespaces.get(CATEGORY, "category").casefold()):
        name = rest
    return normalise_title(name, build.language, build.site.first_letter)


def _write_decisions(
    build: Build, database: duckdb.DuckDBPyConnection, kb: KnowledgeBase, known: Known, scores: Floats
) -> Labels:
    """Write the arrays by entity. Return the source of each decision."""
    guess_types = can_guess_types(known.votes)
    types, is_name, confidences, sources = np.zeros((4, kb.entity_count), np.uint8)
    for block in entity_blocks(kb.entity_count):
        decided = decide(scores[block], known.votes[block], known.sources[block], guess_types=guess_types)
        types[block], sources[block] = decided.types, decided.sources
        is_name[block], confidences[block] = decided.name_grades, decided.confidences
    decided_labels = np.where((types == 0) & (is_name >= NAME_GRADE), NAME, 1 << types)
    known.fine_types[decided_labels & known.fine_type_labels == 0] = 0
    known.genders[decided_labels != PER] = 0
    add_genders_by_given_name(database, kb, np.flatnonzero(decided_labels == PER), known)
    arrays: dict[str, Array] = {
        "type": types,
        "is_name": is_name,
        "type_confidence": confidences,
        "gender": known.genders,
        "fine_type": known.fine_types,
    }
    for name, values in arrays.items():
        write_array(build.folder, f"entity_{name}", values)
    write_strings(build.folder, "fine_types", [pa.array(list(known.fine_type_rows))])
    _report(build, types[is_name >= NAME_GRADE], sources[types != 0])
    return sources


def _report(build: Build, types_of_names: Labels, sources_of_types: Labels) -> None:
    untyped, *counts = np.bincount(types_of_names, minlength=len(CLASSES)).tolist()
    concepts = build.manifest.counts["entities"] - len(types_of_names)
    build.report("types", dict(zip(CLASSES, [concepts, *counts], strict=True)) | {"untyped": untyped})
    by_source = zip(Source, np.bincount(sources_of_types).tolist(), strict=False)
    build.report("type_sources", {source.name.lower(): count for source, count in by_source if count})
    if untyped > sum(counts):
        build.say(
            "This wiki gave too few examples of types to learn from, so most names have none. Put its langlinks table "
            "beside the dump (wikinym download fetches it), or give --seeds, --types-from, --wikidata or --dbpedia."
        )


def _write_description(
    build: Build, database: duckdb.DuckDBPyConnection, folder: EvidenceFolder, column: str, strings: str
) -> pa.Array:
    """Write the column's distinct values and each entity's row among them, and return the values."""
    pages = parquet(folder.descriptions)
    database.execute(f"""
        CREATE TABLE {strings} AS SELECT (row_number() OVER (ORDER BY {column}))::INTEGER AS row, {column}
        FROM {pages} WHERE {column} != '' GROUP BY {column}""")
    distinct = batches(database, f"SELECT {column} FROM {strings} ORDER BY row")
    values = pa.concat_arrays([pa.nulls(1, pa.string()), *(batch[column] for batch in distinct)])
    write_strings(build.folder, strings, [values])
    with new_array(build.folder, f"entity_{column}", np.uint32, build.manifest.counts["entities"]) as rows:
        for batch in batches(database, f"SELECT entity, row FROM {pages} JOIN {strings} USING ({column})"):
            rows[batch["entity"].to_numpy()] = batch["row"].to_numpy()
    return values


def _write_table(build: Build, known: Known, sources: Labels, descriptions: dict[str, pa.Array]) -> None:
    kb = build.kb()
    named = {
        "type": pa.array([None, *CLASSES[1:]]),
        "fine_type": pa.array([name or None for name in known.fine_type_rows], pa.string()),
        "gender": pa.array(GENDERS),
        **descriptions,
    }
    source_names = pa.array([source.name.lower() for source in Source])

    def block_of(block: slice) -> pa.RecordBatch:
        def array(name: str) -> Array:
            return np.asarray(kb.array(f"entity_{name}"))[block]

        columns = {name: values.take(array(name)) for name, values in named.items()}
        return pa.record_batch(
            {
                "entity": np.arange(block.start, block.stop, dtype=np.int32),
                "is_name": array("is_name") >= NAME_GRADE,
                "type": columns.pop("type"),
                "confidence": pa.array(array("type_confidence") / np.float32(255), mask=array("type") == 0),
                "source": source_names.take(sources[block]),
                **columns,
            }
        )

    with (
        atomic(build.table("types")) as path,
        pq.ParquetWriter(path, block_of(slice(0, 0)).schema, compression="zstd") as file,
    ):
        for block in entity_blocks(kb.entity_count):
            file.write_batch(block_of(block))
