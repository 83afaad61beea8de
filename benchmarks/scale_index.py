"""Builds an index as large as the English Wikipedia's, and compares its speed with that of the sample's.

Usage: python benchmarks/scale_index.py DATA FOLDER [--entities 7000000] [--memory 4GB] [--sample KB]

It is an ordinary build of the English sample, to which made-up links are added once the dump has been read. Their
names consist of the words of the sample's own, so that they get in the way of real ones. No text is made up: the
added entities have room for their contexts, but it stays empty.
"""

import argparse
import random
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from scale import watch_build
from workloads import cpu_seconds, link_all, read_articles

import wikinym
from wikinym.building.build import Build
from wikinym.building.extract.reading import read_dump
from wikinym.building.scratch import USES
from wikinym.building.stages import STAGES
from wikinym.kb.names import Source
from wikinym.kb.sql import parquet, scalar, write_query

SAMPLE_ENTITIES = 580_000
LOOK_UPS = 2000
LOADING = """
import sys, time, wikinym
start = time.perf_counter()
wikinym.load(sys.argv[1])("Marie Curie left Warsaw.")
print(time.perf_counter() - start)"""


def read_and_add(entities: int, build: Build) -> None:
    """An entity gets 4.5 names of its own, and every fourth shares its last word with others, like a surname."""
    read_dump(build)
    uses = build.scratch / USES
    with build.sql() as database:
        database.execute(rf"""
            CREATE TABLE words AS SELECT row_number() OVER (ORDER BY word) - 1 AS number, word FROM (
                SELECT DISTINCT unnest(regexp_extract_all(target, '\p{{Lu}}\p{{Ll}}+')) AS word
                FROM {parquet(uses)})""")
        words = scalar(database, "SELECT count(*) FROM words")
        joins = " ".join(f"JOIN words {w} ON {w}.number = hash(range * 3 + {n}) % {words}" for n, w in enumerate("abc"))
        query = f"""
            SELECT name, target, if(name = target, links, 1)::UINTEGER AS count, {Source.ANCHOR}::UTINYINT AS source,
                4294967295::UINTEGER AS draw, true AS first_in_prose
            FROM (
                SELECT a.word || ' ' || b.word AS target, 2 * ({entities} / (range + 1)) ** 0.95 AS links, unnest([
                    target, c.word || ' ' || b.word, a.word || ' ' || c.word || ' ' || b.word,
                    b.word || ' of ' || a.word, if(range % 2 = 0, target || ' ' || c.word, NULL),
                    if(range % 4 = 0, b.word, NULL)]) AS name
                FROM range({entities - SAMPLE_ENTITIES}) {joins})
            WHERE name NOT NULL"""
        write_query(database, query, uses / "99999.parquet")


def build(data: Path, kb: Path, entities: int, memory: str) -> None:
    if entities:
        read = partial(read_and_add, entities)
        STAGES[:] = [stage._replace(run=read) if stage.run is read_dump else stage for stage in STAGES]
    wikinym.build(data / "enwiki-sample", kb, partial=True, workers=2, memory=memory)


def look_up_milliseconds(kb: Path) -> list[float]:
    wiki, draw = wikinym.Wiki(kb), random.Random(0)
    times = []
    for row in draw.sample(range(wiki.kb.entity_count), LOOK_UPS):
        title = wiki.kb.titles[row]
        start = time.process_time()
        entity = wiki.entity(title)
        assert (entity.title, entity.type, entity.names, entity.language_links)[0] == title
        times.append(1000 * (time.process_time() - start))
    return sorted(times)


def compare(kbs: list[Path]) -> None:
    texts = read_articles(wikinym.load(kbs[0]))
    words = sum(len(text.split()) for text in texts)
    for kb in kbs:
        linker = wikinym.load(kb)
        loading = min(float(subprocess.check_output([sys.executable, "-c", LOADING, kb])) for _ in range(5))
        times, counts = look_up_milliseconds(kb), linker.kb.manifest.counts
        size = sum(path.stat().st_size for path in (kb / "index").iterdir())
        print(
            f"{counts['entities']:,} entities, {counts['names']:,} names, {size / 1e9:.2f} GB: "
            f"loads and links a sentence in {loading:.3f} s, "
            f"looks up an entity in {statistics.median(times):.2f} ms (99%: {times[LOOK_UPS * 99 // 100]:.2f}), "
            f"links {words / cpu_seconds(partial(link_all, linker, texts)) / 1e6:.2f} M words/s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--entities", type=int, default=7_000_000)
    parser.add_argument("--memory", default="4GB")
    parser.add_argument("--sample", type=Path, help="a knowledge base of the English sample, to spare its build")
    parser.add_argument("--build-only", action="store_true")
    options = parser.parse_args()
    large, sample = options.folder / "large" / "kb", options.sample or options.folder / "sample"
    if options.build_only:
        build(options.data, large, options.entities, options.memory)
        return
    if not options.sample:
        build(options.data, sample, 0, options.memory)
    print(watch_build([sys.executable, *sys.argv, "--build-only"], large).line("build"), flush=True)
    compare([sample, large])


if __name__ == "__main__":
    main()
