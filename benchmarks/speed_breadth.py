"""The CPU time of every command, format and API call, beside that of the work under it.

Usage: python benchmarks/speed_breadth.py DATA [--languages en fr ru zh] [--rows PATTERN] [--kb KB...]

It builds a knowledge base from the first 20 MB of each language's sample, and keeps it in `--folder`. `--kb` takes
ready ones in their place; the rows `export` and `corpus` go through all of one, so they take as long as it is large.
The texts are its own articles. `--rows` is a regular expression. Everything runs with one worker, and two languages
run at a time. A `!` marks a ratio over 3, or a look-up whose 99th percentile is over 5 ms. The Chinese sample is
too small to train on, so there linking is the dictionary alone, and every ratio to it is several times as high.
"""

# A row's work is a lambda, which is run before its loop goes on.
# ruff: noqa: B023, E731

import argparse
import asyncio
import bz2
import contextlib
import csv
import gc
import io
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from html.parser import HTMLParser
from itertools import chain
from pathlib import Path

import duckdb
import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
import pyoxigraph
import serving
from workloads import cpu_seconds, link_all, read_articles, write_entities, write_input

import wikinym
from wikinym import cli
from wikinym.batch.job import OUTPUT_SUFFIXES
from wikinym.formats import registry
from wikinym.kb.articles import ArticleStore

Work = Callable[[], object]

DUMPS = {
    "en": "enwiki-sample/enwiki-sample-3.xml.bz2",
    "fr": "frwiki-sample.xml.bz2",
    "ru": "ruwiki-sample.xml.bz2",
    "zh": "dumps/zhwiki-2018-head.xml.bz2",
}
HEADER = f"{'':48}{'CPU s':>8}{'under':>8}{'ratio':>6}  The work under it"
DUMP_BYTES = 20_000_000
CHARACTERS = 1_000_000
HUGE_TIMES = 5
TINY_FILES = 1000
LOOK_UPS = 300
OWN_ENTITIES = 100_000
LINK_COLUMNS = ["title", "text", "link_starts", "link_ends", "link_targets"]
SOURCE_TABLES = {
    "gazetteer": ["names", "senses", "types", "entities"],
    "disambiguations": ["names", "senses", "entities"],
    "translations": ["language_links", "entities"],
}
WIKI_FIELDS = {
    "entity": ["type", "source", "freebase", "first_sentence", "names", "language_links"],
    "article": ["text", "links", "links_out", "links_in", "redirects", "categories"],
    "category": ["articles", "parents", "subcategories"],
}
PARSERS: dict[str, tuple[str, Callable[[str], object]]] = {
    ".jsonl": ("decoding JSON", lambda text: drain(map(msgspec.json.decode, text[:-1].split("\n")))),
    ".ttl": ("parsing Turtle", lambda text: drain(pyoxigraph.parse(text, pyoxigraph.RdfFormat.TURTLE))),
    ".html": ("parsing HTML", lambda text: HTMLParser().feed(text)),
    ".conll": ("splitting rows", lambda text: drain(line.split("\t") for line in io.StringIO(text))),
}


def command(*arguments: object) -> None:
    """In this process, so that a large input is timed without the start."""
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())), contextlib.redirect_stderr(io.StringIO()):
        cli.run(list(map(str, arguments)))


def python(*arguments: object) -> None:
    process = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    assert not process.returncode, process.stderr


def drain(items: Iterable[object]) -> None:
    deque(items, maxlen=0)


class Bench:
    """Each `time_` method times a group of rows on one knowledge base."""

    def __init__(self, kb: Path, scratch: Path, pattern: str, texts: list[str] | None = None) -> None:
        """Without `texts`, it takes the knowledge base's own articles."""
        self.kb, self.scratch, self.pattern = kb, scratch, re.compile(pattern)
        self.linker, self.wiki = wikinym.load(kb), wikinym.Wiki(kb)
        self.references = bool(self.linker.kb.language.references.subjects)
        found = texts or read_articles(self.linker, CHARACTERS)
        articles = found * max(1, round(CHARACTERS / sum(map(len, found))))
        paragraphs = [line for text in articles for line in text.split("\n")]
        tiny = [text[start : start + 30] for text in paragraphs for start in range(0, len(text), 60)]
        sentence = next(text[:200] for text in paragraphs if any(m.id for m in self.linker(text[:200]).mentions))
        self.texts = {
            "articles": articles,
            "paragraphs": paragraphs,
            "tiny": tiny,
            "huge": ["\n".join(articles * HUGE_TIMES)],
        }
        self.texts |= {"files": paragraphs[:TINY_FILES], "sentence": [sentence]}
        self.recent_seconds = cache(lambda work, period: cpu_seconds(work))
        self.linking = {kind: partial(self.load_and_link, texts) for kind, texts in self.texts.items()}

    def seconds(self, work: Work) -> float:
        """Rows share the work under them. It is timed again now and then, since a machine's speed drifts."""
        return self.recent_seconds(work, time.process_time() // 3)

    def wants(self, name: str) -> bool:
        has_rules = "references" not in name or self.references
        return has_rules and bool(self.pattern.search(name))

    def show(self, name: str, seconds: float, under: float, meaning: str) -> None:
        figures = f"{seconds:8.3f}{under:8.3f}{seconds / under:6.1f}{' !'[seconds > 3 * under]}"
        print(f"{self.wiki.language:4}{name:44}{figures} {meaning}", flush=True)

    def row(self, name: str, work: Work, meaning: str, *under: Work) -> None:
        if self.wants(name):
            self.show(name, cpu_seconds(work), sum(map(self.seconds, under)), meaning)

    def load_and_link(self, texts: list[str]) -> None:
        link_all(wikinym.load(self.kb), texts)

    def input(self, name: str) -> Path:
        path = self.scratch / name
        return path if path.exists() else write_input(path, self.texts[name.partition(".")[0]])

    def link(self, source: str, output: str = "out.jsonl", *options: object) -> None:
        shutil.rmtree(self.scratch / output, ignore_errors=True)
        command("link", self.kb, self.input(source), "-o", f"{self.scratch}/{output}", "--workers", 1, *options)

    def export(self, what: str, name: str) -> Path:
        command("export", self.kb, what, "-o", self.scratch / name, "--workers", 1)
        return self.scratch / name

    def all_texts(self) -> Iterator[str]:
        return (article.text for article in self.wiki.articles())

    def linked(self, format: str = "jsonl", texts: str = "articles") -> Path:
        name = f"{texts}.linked{OUTPUT_SUFFIXES[format]}"
        if not (self.scratch / name).exists():
            self.link(f"{texts}.jsonl", name)
        return self.scratch / name

    def time_small_inputs(self) -> None:
        """Whole processes, beside one that only imports the libraries that the command needs."""
        text, small, out = self.texts["sentence"][0], self.linked(texts="sentence"), self.scratch / "small"
        arrow, database = ", pyarrow.parquet", ", pyarrow.parquet, duckdb"
        cases = {
            **{f"link {name}": ("link", "--text", text, "--format", name) for name in ("jsonl", "conll", "nif")},
            "link references": ("link", "--text", text, "--references", "--concepts"),
            "link parquet": ("link", self.input("sentence.parquet"), "-o", f"{out}.parquet"),
            "link csv": ("link", self.input("sentence.csv")),
            "lookup": ("lookup", self.linker.kb.titles[0]),
            "info": ("info",),
            "evaluate": ("evaluate", small),
            "export": ("export", "translations", "-o", f"{out}.tsv", "--language", "none"),
        }
        starts = {more: partial(python, "-c", f"import argparse, msgspec{more}") for more in ("", arrow, database)}
        for name, (verb, *arguments) in cases.items():
            more = {"link parquet": arrow, "export": database}.get(name, "")
            work = partial(python, "-m", "wikinym", verb, self.kb, *arguments)
            self.row(f"small {name}", work, f"importing argparse, msgspec{more}", starts[more])
        convert = partial(python, "-m", "wikinym", "convert", small, "-o", f"{out}.ttl")
        self.row("small convert", convert, "importing argparse, msgspec", starts[""])

    def time_link(self) -> None:
        def row(name: str, source: str, output: str = "out.jsonl", *options: object) -> None:
            under = self.linking[source.partition(".")[0]]
            self.row(f"link {name}", lambda: self.link(source, output, *options), "linking", under)

        for suffix in ("jsonl", "jsonl.gz", "csv", "parquet"):
            for texts in ("articles", "tiny"):
                row(f"from {texts}.{suffix}", f"{texts}.{suffix}")
        row("from paragraphs.jsonl", "paragraphs.jsonl")
        row("from huge.txt", "huge.txt")
        row("from tiny lines", "tiny.txt", "out.jsonl", "--input-format=lines")
        for format in [*OUTPUT_SUFFIXES, "qlever"]:
            for texts in ("articles", "tiny"):
                row(f"{texts} to {format}", f"{texts}.jsonl", f"out-{format}", "--format", format)
        for suffix in ("gz", "zst"):
            row(f"articles to jsonl.{suffix}", "articles.jsonl", f"out.jsonl.{suffix}")
        for option in ("concepts", "references", "dictionary-only", "threshold=0.1", "candidates=5", "explain"):
            row(f"--{option}", "articles.jsonl", "out.jsonl", f"--{option}")
        row("--entities", "articles.jsonl", "out.jsonl", "--entities", write_entities(self.scratch / "own.csv", 500))
        row("--given-spans", self.linked().name, "out.jsonl", "--given-spans")

    def time_link_files(self) -> None:
        files, copies, linking = self.input("files"), self.scratch / "copies", self.linking["files"]

        def read() -> None:
            drain(path.read_bytes() for path in files.iterdir())

        def copy() -> None:
            shutil.rmtree(copies, ignore_errors=True)
            shutil.copytree(files, copies, copy_function=shutil.copyfile)

        self.row("link from files", lambda: self.link("files"), "linking, reading them", linking, read)
        self.row("link files to a folder", lambda: self.link("files", "out/"), "linking, copying them", linking, copy)
        if self.wants(name := "link from exported articles"):
            table = pq.read_table(self.export("articles", "all.parquet"))[: len(self.texts["articles"])]
            pq.write_table(table, self.scratch / "exported.parquet")
            under = lambda: self.load_and_link(table["text"].to_pylist()), table.to_pylist
            self.row(name, lambda: self.link("exported.parquet", "out.parquet"), "linking, decoding rows", *under)

    def time_convert(self) -> None:
        """`link` has timed each format's writer, so here is each reader, beside only parsing its syntax."""
        linked, output = self.linked(), self.scratch / "out.jsonl"

        def rewrite() -> None:
            records = map(msgspec.json.decode, linked.read_bytes().splitlines())
            output.write_bytes(msgspec.json.Encoder().encode_lines(records))

        for format in registry.WRITABLE:
            if self.wants(name := f"convert from {format}"):
                path = self.linked(format)
                meaning, parse = PARSERS.get(path.suffix, PARSERS[".conll"])
                under = lambda: parse(path.read_text(encoding="utf-8")), rewrite
                self.row(name, lambda: command("convert", path, "-o", output), f"{meaning}, rewriting JSON", *under)
        arguments = "convert", linked, "-o", output, "--kb", self.kb, "--ids=dbpedia"
        self.row("convert --ids", lambda: command(*arguments), "rewriting JSON", rewrite)

    def time_evaluate(self) -> None:
        """The linker's own output is the gold set. It is linked twice: with its spans given, and end to end."""
        twice = [self.linking["articles"]] * 2
        for options in ([], ["--json", "--html", self.scratch / "report.html"]):
            name = " ".join(["evaluate", *options[:2]])
            self.row(name, lambda: command("evaluate", self.kb, self.linked(), *options), "linking twice", *twice)

    def time_serve(self) -> None:
        """The server's own time. A request for its health stands for what HTTP costs."""
        if not (kinds := [kind for kind in ("paragraphs", "articles") if self.wants(f"serve {kind}")]):
            return
        health = serving.Exchange(b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n", b"")
        cases = {
            "paragraphs": [serving.exchange("/link", {"text": text}, None) for text in self.texts["paragraphs"]],
            "articles": [serving.exchange("/batch", {"texts": self.texts["articles"]}, None)],
        }
        with serving.running_server(self.kb) as (server, port):

            def served(exchanges: list[serving.Exchange]) -> float:
                outcomes, start = Counter[str](), serving.cpu_seconds(server)
                asyncio.run(serving.client(port, exchanges, outcomes, []))
                assert not outcomes["errors"]
                return serving.cpu_seconds(server) - start

            for kind in kinds:
                under = self.seconds(self.linking[kind]) + served([health] * len(cases[kind]))
                self.show(f"serve {kind}", min(served(cases[kind]), served(cases[kind])), under, "linking, HTTP")

    def time_calls(self) -> None:
        linker, articles, huge = self.linker, self.texts["articles"], self.texts["huge"][0]
        piping = {kind: partial(link_all, linker, texts) for kind, texts in self.texts.items()}
        spans = [[(mention.start, mention.end) for mention in document.mentions] for document in linker.pipe(articles)]
        calls = {
            "on articles": lambda: drain(map(linker, articles)),
            "with spans": lambda: [linker(text, spans=given) for text, given in zip(articles, spans, strict=True)],
            "pipe, two threads": lambda: drain(linker.pipe(articles, workers=2)),
            "pipe, doc.entities": lambda: [document.entities for document in linker.pipe(articles)],
            "pipe, to_arrow": lambda: wikinym.to_arrow(linker.pipe(articles)),
            "pipe, notebook HTML": lambda: [document._repr_html_() for document in linker.pipe(articles)],
        }
        for name, call in calls.items():
            self.row(f"call {name}", call, "pipe", piping["articles"])
        self.row("call on tiny texts", lambda: drain(map(linker, self.texts["tiny"])), "pipe", piping["tiny"])
        parts = [piping["articles"]] * HUGE_TIMES
        self.row("call on a huge text", lambda: linker(huge), "pipe on its parts", *parts)
        self.row("call on a huge text, references", lambda: linker(huge, references=True), "pipe on its parts", *parts)
        if self.wants(name := f"call load with {OWN_ENTITIES:,} entities"):
            path = write_entities(self.scratch / "entities.csv", OWN_ENTITIES)
            under = lambda: link_all(linker, [row["names"] for row in csv.DictReader(path.read_text().splitlines())])
            self.row(name, lambda: wikinym.load(self.kb, entities=path), "reading the CSV, linking its names", under)

    def time_spacy(self) -> None:
        for kind in ("articles", "paragraphs"):
            if self.wants(name := f"spacy {kind}"):
                import spacy

                import wikinym.spacy_component  # noqa: F401  (an installed wikinym is found without this)

                texts, blank, nlp = self.texts[kind], spacy.blank(self.wiki.language), spacy.blank(self.wiki.language)
                nlp.add_pipe("wikinym", config={"kb": str(self.kb)})
                drain(chain(blank.pipe(texts), nlp.pipe(texts)))  # fills their vocabularies
                under = lambda: drain(blank.pipe(texts)), lambda: link_all(self.linker, texts)
                self.row(name, lambda: drain(nlp.pipe(texts)), "a blank pipeline, linking", *under)

    def time_look_ups(self) -> None:
        """From a title, with nothing cached: on random pages, and on the one with the most links or members."""
        draw = random.Random(0)
        articles = [article for article in self.wiki.articles() if article.entity]
        articles = [max(articles, key=lambda page: len(page.links_in)), *draw.choices(articles, k=LOOK_UPS)]
        categories = list(self.wiki.categories())
        categories = [max(categories, key=lambda page: len(page.articles)), *draw.choices(categories, k=LOOK_UPS)]

        def show(name: str, look_up: Callable[[wikinym.Wiki, str], object], titles: list[str]) -> None:
            def milliseconds(title: str) -> float:
                wiki, start = wikinym.Wiki(self.wiki.kb), time.process_time()
                look_up(wiki, title)
                return 1000 * (time.process_time() - start)

            if self.wants(name := f"look-up {name}"):
                # The lesser of two passes, since a busy machine stalls one look-up in fifty for milliseconds.
                times = sorted(map(min, *(list(map(milliseconds, titles)) for _ in range(2))))
                median, slow = times[LOOK_UPS // 2], times[LOOK_UPS * 99 // 100]
                figures = f"{median:8.3f}{slow:8.3f}{times[-1]:6.1f}{' !'[slow > 5]}"
                print(f"{self.wiki.language:4}{name:44}{figures} ms: median, 99%, most", flush=True)

        for kind, fields in WIKI_FIELDS.items():
            titles = [page.title for page in (categories if kind == "category" else articles)]
            for field in fields:
                show(f"{kind}.{field}", lambda wiki, title: getattr(getattr(wiki, kind)(title), field), titles)
        show("linker.lookup", lambda _, title: self.linker.lookup(title), [page.title for page in articles])

    def time_iteration(self) -> None:
        wiki = self.wiki

        def read(columns: list[str]) -> None:
            drain(column.to_pylist() for batch in ArticleStore(wiki.kb).batches(columns) for column in batch.columns)

        for field, columns in {"title": ["title"], "text": ["text"], "links": LINK_COLUMNS[1:]}.items():
            work = lambda: drain(getattr(page, field) for page in wiki.articles())
            self.row(f"iterate articles, {field}", work, "reading the columns", lambda: read(columns))
        for table, pages in (("entities", wiki.entities), ("categories", wiki.categories)):
            under = lambda: pq.read_table(wiki.kb.table(table), columns=["title"]).to_pylist()
            self.row(f"iterate {table}, title", lambda: [page.title for page in pages()], "reading the column", under)

    def time_exports(self) -> None:
        kb, plain = self.wiki.kb, self.scratch / "plain"

        def read_and_write(what: str, result: pa.Table, format: str) -> None:
            drain(pq.read_table(kb.table(name)) for name in SOURCE_TABLES.get(what, ()))
            drain(() if what in SOURCE_TABLES else ArticleStore(kb).batches(LINK_COLUMNS))
            if format == "parquet":
                pq.write_table(result, plain, compression="zstd")
                return
            with duckdb.connect(config={"threads": 1}) as database:
                database.register("result", result)
                database.execute(f"COPY result TO '{plain}' (FORMAT {'JSON' if format == 'jsonl' else 'CSV'})")

        for what in (*SOURCE_TABLES, "contexts", "articles"):
            for format in ("parquet", "jsonl", "tsv"):
                if self.wants(name := f"export {what} {format}"):
                    under = partial(read_and_write, what, pq.read_table(self.export(what, "result.parquet")), format)
                    self.row(name, lambda: self.export(what, f"e.{format}"), "reading its sources, writing it", under)
        copying = partial(shutil.copytree, self.kb / "index", self.scratch / "index", dirs_exist_ok=True)
        self.row("export linker", lambda: self.export("linker", "slim"), "copying the index", copying)
        linking = lambda: drain(self.linker.pipe(self.all_texts(), references=self.references))
        self.row("export qlever", lambda: self.export("qlever", "qlever"), "linking, with any references", linking)

    def time_corpus(self) -> None:
        arguments = "corpus", self.kb, "-o", self.scratch / "corpus", "--workers=1", "--format"
        linking = lambda: link_all(self.linker, self.all_texts())
        for format in ("conll", "jsonl", "parquet", "spacy"):
            self.row(f"corpus {format}", lambda: command(*arguments, format), "linking the articles", linking)


def built(data: Path, folder: Path, language: str) -> Path:
    dump = folder / f"{language}wiki.xml"
    if not dump.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with bz2.open(data / DUMPS[language]) as file:
            dump.write_bytes(file.read(DUMP_BYTES).rpartition(b"</page>")[0] + b"</page>\n</mediawiki>\n")
    return wikinym.build(dump, folder / language, partial=True, workers=1, notify=lambda _: None)


def run(options: argparse.Namespace, subject: Path | str) -> None:
    pa.set_cpu_count(1)
    kb = subject if isinstance(subject, Path) else built(options.data, options.folder, subject)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(kb, Path(scratch), options.rows)
        # A command's own process does not have all these libraries and texts for the collector to go through.
        gc.freeze()
        for name, time_group in vars(Bench).items():
            if name.startswith("time_"):
                time_group(bench)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--languages", nargs="+", choices=DUMPS, default=list(DUMPS))
    parser.add_argument("--rows", default="")
    parser.add_argument("--kb", type=Path, nargs="+")
    parser.add_argument("--folder", type=Path, default=Path(__file__).parents[1] / "build" / "breadth")
    options = parser.parse_args()
    print(HEADER, flush=True)
    with ProcessPoolExecutor(2) as pool:
        drain(pool.map(partial(run, options), options.kb or options.languages))


if __name__ == "__main__":
    main()
