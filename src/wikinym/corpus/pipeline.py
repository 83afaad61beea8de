"""`wikinym.make_corpus`: from a knowledge base to a finished folder of labelled sentences."""

import os
import shutil
import time
from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import msgspec

from wikinym.corpus.card import CARD_FILE, REPORT_FILE, CorpusReport, Split, write_card
from wikinym.corpus.coverage import covered_names, gold_names
from wikinym.corpus.folders import CORPUS, gather_parts, recipe_of
from wikinym.corpus.labelling import Read, label_shard
from wikinym.corpus.records import tag_names
from wikinym.corpus.selection import kept_labels, kept_rows, select_sentences
from wikinym.corpus.settings import DEFAULT_MIN_CONFIDENCE, SPLITS, CorpusSettings, Format, Labels, Recipe, TagScheme
from wikinym.corpus.spacy_docs import load_pipeline
from wikinym.corpus.writing import ShardWriter
from wikinym.documents import ENTITY_TYPES
from wikinym.errors import WikinymError, import_extra
from wikinym.files.guard import files_in
from wikinym.files.work_folder import WorkFolder
from wikinym.kb.articles import ArticleStore
from wikinym.kb.sql import connect, parquet, scalar
from wikinym.kb.store import KnowledgeBase
from wikinym.runner import Runner
from wikinym.runner.failures import explained

# The rest is for the workers.
_DATABASE_SHARE_OF_MEMORY = 0.35


def make_corpus(
    kb: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    formats: Format | Iterable[Format] = "conll",
    labels: Labels | None = None,
    scheme: TagScheme = "iob2",
    recipe: Recipe = "default",
    pipeline: str | None = None,
    max_sentences: int | None = None,
    max_tokens: int | None = None,
    max_per_label: int | None = None,
    max_alike: int = 20,
    nameless_share: float = 0.15,
    min_confidence: float = DEFAULT_MIN_CONFIDENCE,
    keep_incomplete: bool = False,
    dev_share: float = 0.05,
    test_share: float = 0.05,
    seed: int = 0,
    coverage: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    memory: int | str | None = None,
    cluster: str | None = None,
    progress: bool = False,
) -> CorpusReport:
    """Write a silver NER corpus into the folder `output`, which appears whole or not at all.

    A run that was stopped goes on where it was, if the knowledge base and the settings are the same.
    """
    settings = CorpusSettings(
        formats=(formats,) if isinstance(formats, str) else tuple(dict.fromkeys(formats)),
        labels=labels or ("three" if recipe == "paper" else "four"),
        scheme=scheme,
        recipe=recipe,
        pipeline=str(Path(pipeline).resolve()) if pipeline and Path(pipeline).exists() else pipeline,
        max_sentences=max_sentences,
        max_tokens=max_tokens,
        max_per_label=max_per_label,
        max_alike=max_alike,
        nameless_share=nameless_share,
        min_confidence=min_confidence,
        keep_incomplete=keep_incomplete,
        dev_share=dev_share,
        test_share=test_share,
        seed=seed,
    ).checked()
    opened = KnowledgeBase(kb)
    _require_means(opened, settings)
    gold = gold_names(coverage) if coverage else {}
    work = WorkFolder(Path(output), CORPUS, [opened.folder, coverage])
    with work.claimed(), Runner(workers, memory, cluster, progress) as runner:
        work.resume(recipe_of(opened, settings))
        with explained(output):
            report = _make(opened, settings, gold, work.scratch, work.folder, runner)
        write_card(work.folder, report)
        work.publish()
    return report


def _require_means(kb: KnowledgeBase, settings: CorpusSettings) -> None:
    """Fail now, rather than after the labelling."""
    kb.require_full("articles to make a corpus from")
    if settings.labels == "fine" and len(kb.strings("fine_types")) < 2:
        raise WikinymError(f"{kb.folder} has no fine types. Build it with --dbpedia or --seeds.")
    if kb.language.corpus.morphemes:
        import_extra("kiwipiepy", "korean")
    if "spacy" in settings.formats:
        import_extra("spacy", "spacy")
    if settings.pipeline:
        load_pipeline(settings.pipeline)


def _make(
    kb: KnowledgeBase, settings: CorpusSettings, gold: dict[str, set[str]], work: Path, folder: Path, runner: Runner
) -> CorpusReport:
    times = [time.perf_counter()]
    shards = ArticleStore(kb).shards
    reads = runner.map(partial(label_shard, kb, settings, work), shards, "Labelling articles")
    read = Read(*map(sum, zip(*map(msgspec.structs.astuple, reads), strict=True)))
    times.append(time.perf_counter())

    with connect(int(runner.memory * _DATABASE_SHARE_OF_MEMORY), runner.threads, work) as database:
        left = select_sentences(database, work / "sentences", settings)
        if not scalar(database, "SELECT count(*) FROM kept WHERE has_name"):
            shutil.rmtree(work)
            raise WikinymError(
                f"No sentence with a name is left of {read.sentences:,}, in which {read.names:,} names have a type. "
                "Loosen the options, or give the knowledge base a source of types: --types-from, --wikidata, --dbpedia."
            )
        coarse = ENTITY_TYPES[: 3 if settings.labels == "three" else 4]
        labels = kept_labels(database) if settings.labels == "fine" else list(coarse)
        times.append(time.perf_counter())

        counts: dict[str, Counter[str]] = {split: Counter() for split in SPLITS}
        for written in runner.map(ShardWriter(kb, settings, labels, work), kept_rows(database), "Writing sentences"):
            for split, more in written.items():
                counts[split].update(more)
        gather_parts(settings, work, shards, folder)
        distinct_names = scalar(database, f"SELECT count(DISTINCT name) FROM {parquet(work / 'names')}")
        coverage = covered_names(database, work / "names", gold)
        times.append(time.perf_counter())

    def totals(field: str) -> dict[str, int]:
        summed = sum(counts.values(), Counter[str]()).most_common()
        return {key.removeprefix(f"{field} "): count for key, count in summed if key.startswith(f"{field} ")}

    steps = zip(("labelling", "selection", "writing"), times, times[1:], strict=False)
    return CorpusReport(
        wiki=kb.manifest.wiki,
        language=kb.manifest.language,
        dump_date=kb.manifest.dump_date,
        licence=kb.manifest.licence,
        fingerprint=kb.manifest.fingerprint,
        settings=settings,
        tags=tag_names(labels),
        read=read,
        sentences_left=left,
        splits={split: Split(*(each[name] for name in Split.__struct_fields__)) for split, each in counts.items()},
        distinct_names=distinct_names,
        mentions_by_label=totals("type"),
        mentions_by_origin=totals("origin"),
        coverage=coverage,
        seconds={step: round(end - start, 3) for step, start, end in steps},
        files=sorted(set(files_in(folder)) - {CARD_FILE, REPORT_FILE}),
    )
