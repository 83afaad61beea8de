"""The stages `evidence` and `types`: whether each entity is a name, its type and gender, and what its page calls it."""

from functools import partial

import duckdb
import numpy as np
import pyarrow as pa

from wikinym.building.build import Build, Task
from wikinym.building.given_tables import stored_seeds
from wikinym.building.scratch import EVIDENCE
from wikinym.classification.aliases import lend_scores
from wikinym.classification.categories import PIVOT_LANGUAGE, category_names, translated_templates
from wikinym.classification.evidence import EvidenceFolder, entity_blocks, read_shard, vote_on_titles
from wikinym.classification.genders import add_genders_by_given_name
from wikinym.classification.labels import CLASSES, NAME, PER, Known, Labels, Source
from wikinym.classification.ontologies import add_dbpedia, add_wikidata
from wikinym.classification.other_wiki import add_outside_types
from wikinym.classification.prediction import can_guess_types, decide, score_entities
from wikinym.classification.seed_files import shipped_seeds
from wikinym.classification.training import Floats, fit
from wikinym.classification.votes import title_tasks, votes_by_rule
from wikinym.documents import GENDERS
from wikinym.kb.articles import ArticleStore
from wikinym.kb.entities import NAME_GRADE, TYPE_NAMES
from wikinym.kb.sql import parquet, scalar, write_query
from wikinym.kb.writing import Array
from wikinym.languages import Language, load_language

# Each type has a tenth of the names or more in the wikis that were measured.
_LEAST_SHARE_OF_A_TYPE = 0.02
_FEWEST_NAMES_TO_JUDGE = 500
_REMEDIES = (
    "Put its langlinks table beside the dump (wikinym download fetches it), or give --seeds, --types-from, --wikidata "
    "or --dbpedia."
)


def gather_evidence(build: Build) -> list[Task]:
    """What each title says of its type, and each shard of articles of its pages and of the targets of its links."""
    kb = build.kb()
    english = load_language(PIVOT_LANGUAGE)
    with build.sql() as database:
        templates = translated_templates(database, english)
    store, folder = ArticleStore(kb), EvidenceFolder(build.scratch / EVIDENCE)
    return [
        *(partial(vote_on_titles, kb, folder, english, block) for block in entity_blocks(kb.entity_count)),
        *(partial(read_shard, kb, folder, english, templates, shard) for shard in store.shards if store.rows(shard)),
    ]


def make_types(build: Build) -> None:
    kb = build.kb()
    english = load_language(PIVOT_LANGUAGE)
    folder = EvidenceFolder(build.scratch / EVIDENCE)
    with build.sql() as database:
        wait = build.runner.launch(title_tasks(database, kb, folder), "Typing titles")
        known = votes_by_rule(database, kb, english, folder)
        # A later source's fine type or gender replaces an earlier one's.
        add_outside_types(database, known, Source.SAME_TITLE)
        add_outside_types(database, known, Source.OTHER_WIKI)
        if build.settings.wikidata:
            add_wikidata(database, known)
        if build.settings.dbpedia:
            add_dbpedia(database, known)
        _add_seed_categories(build, database, folder, english, known)
        if wait:
            wait()
        with build.timed("train"):
            model = fit(folder, known.votes)
        scores = score_entities(folder, model, build.runner)
        lend_scores(database, known, scores)
        database.register("decided", _decisions(build, database, known, scores))
        query = f"""
            SELECT entity, name_grade >= {NAME_GRADE} AS is_name, type,
                if(type IS NULL, NULL, confidence / 255)::FLOAT AS confidence, source, fine_type, gender,
                nullif(infobox, '') AS infobox, nullif(head_noun, '') AS head_noun,
                (name_grade / 255)::FLOAT AS name_probability
            FROM decided LEFT JOIN {parquet(folder.descriptions)} USING (entity) ORDER BY entity"""
        write_query(database, query, build.table("types"))
        write_query(database, "FROM given_names ORDER BY bearers, name", build.table("given_names"))


def _add_seed_categories(
    build: Build, database: duckdb.DuckDBPyConnection, folder: EvidenceFolder, english: Language, known: Known
) -> None:
    users_own = bool(build.settings.seeds)
    if users_own:
        seeds = stored_seeds(build.folder)
        # Format 1 did not store the seeds. An upgrade of it has only the types that they gave.
        add_outside_types(database, known, Source.BOOTSTRAPPING)
        add_outside_types(database, known, Source.SEEDS)
    elif scalar(database, "SELECT count(subcategory) FROM category_links"):
        seeds = shipped_seeds(build.language.types, english.types)
    else:
        return  # the shipped seeds are broad categories, which reach articles only through their subcategories
    titles = [title for seed in seeds.types.values() for title in seed.categories]
    if rows := category_names(database, titles, english.code):
        from wikinym.classification.category_types import add_category_types  # SciPy is slow to load

        roots = [[row for title in seed.categories for row in rows.get(title, [])] for seed in seeds.types.values()]
        build.report("bootstrapping", add_category_types(database, folder, seeds, roots, known, users_own=users_own))


def _decisions(build: Build, database: duckdb.DuckDBPyConnection, known: Known, scores: Floats) -> pa.Table:
    guess_types = can_guess_types(known.votes)
    types, name_grades, confidences, sources = np.zeros((4, len(scores)), np.uint8)
    for block in entity_blocks(len(scores)):
        decided = decide(scores[block], known.votes[block], known.sources[block], guess_types=guess_types)
        types[block], sources[block] = decided.types, decided.sources
        name_grades[block], confidences[block] = decided.name_grades, decided.confidences
    labels = np.where((types == 0) & (name_grades >= NAME_GRADE), NAME, 1 << types)
    # A fine type or gender goes if its source had the entity for something else.
    known.fine_types[labels & known.fine_type_labels == 0] = 0
    known.genders[labels != PER] = 0
    add_genders_by_given_name(database, build.kb(), np.flatnonzero(labels == PER), known)
    _report(build, types[name_grades >= NAME_GRADE], sources[types != 0])
    return pa.table(
        {
            "entity": np.arange(len(scores), dtype=np.int32),
            "name_grade": name_grades,
            "type": _spelt_out(types, list(TYPE_NAMES)),
            "confidence": confidences,
            "source": _spelt_out(sources, [source.name.lower() for source in Source]),
            "fine_type": _spelt_out(known.fine_types, [name or None for name in known.fine_type_rows]),
            "gender": _spelt_out(known.genders, list(GENDERS)),
        }
    )


def _spelt_out(codes: Array, names: list[str | None]) -> pa.Array:
    return pa.DictionaryArray.from_arrays(codes, pa.array(names, pa.string()))


def _report(build: Build, types_of_names: Labels, sources_of_types: Labels) -> None:
    untyped, *counts = np.bincount(types_of_names, minlength=len(CLASSES)).tolist()
    concepts = build.manifest.counts["entities"] - len(types_of_names)
    build.report("types", dict(zip(CLASSES, [concepts, *counts], strict=True)) | {"untyped": untyped})
    by_source = zip(Source, np.bincount(sources_of_types).tolist(), strict=False)
    build.report("type_sources", {source.name.lower(): count for source, count in by_source if count})
    if untyped > sum(counts):
        build.say(f"This wiki gave too few examples of types to learn from, so most names have none. {_REMEDIES}")
    elif sum(counts) >= _FEWEST_NAMES_TO_JUDGE:
        for type, count in zip(CLASSES[1:], counts, strict=True):
            if count < _LEAST_SHARE_OF_A_TYPE * sum(counts):
                build.say(
                    f"Only {count:,} of this wiki's {sum(counts):,} typed names are {type}, so most names of that type "
                    f"will get another. {_REMEDIES}"
                )
