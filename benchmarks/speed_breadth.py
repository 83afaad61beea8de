"""The CPU time of every command, format and API call, beside that of the work under it.

Usage: python benchmarks/speed_breadth.py DATA [--languages en fr ru zh] [--rows PATTERN] [--kb KB...]

It builds a knowledge base from the first 20 MB of each language's sample, and keeps it in `--folder`. `--kb` takes
ready ones in their place; the rows `export` and `corpus` go through all of one, so they take as long as it is large.
The texts are its own articles. `--rows` is a regular expression. Everything runs with one worker, and two languages
run at a time. A `!` marks a ratio over 3, or a look-up whose 99th percentile is over 5 ms.
"""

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
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, cached_property, partial
from html.parser import HTMLParser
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
from wikinym.formats import registry
from wikinym.formats.files import compress
from wikinym.kb.articles import ArticleStore
from wikinym.linking.job import OUTPUT_SUFFIXES

Work = Callable[[], object]

DUMPS = {
    "en": "enwiki-sample/enwiki-sample-3.xml.bz2",
    "fr": "frwiki-sample.xml.bz2",
    "ru": "ruwiki-sample.xml.bz2",
    "zh": "dumps/zhwiki-2018-head.xml.bz2",
}
DUMP_BYTES = 20_000_000
CHARACTERS = 1_000_000
TINY_FILES = 1000
LOOK_UPS = 300
OWN_ENTITIES = 100_000
LINK_COLUMNS = ["title", "text", "link_starts", "link_ends", "link_targets"]
SOURCE_TABLES = {
    "gazetteer": ["names", "senses", "types", "entities"],
    "disambiguations": ["names", "senses", "entities"],
    "translations": ["language_links", "entities"],
}


def command(*arguments: object) -> None:
    """In this process, so that a large input is timed without the start."""
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())), contextlib.redirect_stderr(io.StringIO()):
        cli.run(list(map(str, arguments)))


def python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def drain(items: Iterable[object]) -> None:
    deque(items, maxlen=0)


class Bench:
    """Each `time_` method times a group of rows on one knowledge base."""

    def __init__(self, kb: Path, scratch: Path, pattern: str) -> None:
        self.kb, self.scratch, self.pattern = kb, scratch, re.compile(pattern)
        self.linker, self.wiki = wikinym.load(kb), wikinym.Wiki(kb)
        self.references = bool(self.linker.kb.language.references.subjects)
        found = read_articles(self.linker, CHARACTERS)
        articles = found * max(1, round(CHARACTERS / sum(map(len, found))))
        paragraphs = [line for text in articles for line in text.split("\n")]
        tiny = [text[start : start + 30] for text in paragraphs for start in range(0, len(text), 60)]
        self.texts = {"articles": articles, "paragraphs": paragraphs, "tiny": tiny, "huge": ["\n".join(articles * 5)]}
        self.texts |= {"files": paragraphs[:TINY_FILES], "sentence": [paragraphs[0][:200]]}
        self.seconds = cache(cpu_seconds)
        self.linking = {kind: partial(self.load_and_link, texts) for kind, texts in self.texts.items()}

    def wants(self, name: str) -> bool:
        has_rules = "references" not in name or self.references
        return has_rules and bool(self.pattern.search(name))

    def show(self, name: str, seconds: float, under: float, meaning: str) -> None:
        figures = f"{seconds:8.3f}{under:8.3f}{seconds / under:6.1f}{' !'[seconds > 3 * under]}"
        print(f"{self.wiki.language:3}{name:44}{figures} {meaning}", flush=True)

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

    def linked(self, format: str = "jsonl", texts: str = "articles") -> Path:
        name = f"linked-{texts}{OUTPUT_SUFFIXES[format]}"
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
        linking = self.linking["articles"]
        sources = ["articles.jsonl", "articles.jsonl.gz", "articles.csv", "articles.parquet", "paragraphs.jsonl"]
        for source in [*sources, "tiny.jsonl", "tiny.csv", "tiny.parquet", "huge.txt"]:
            self.row(f"link from {source}", partial(self.link, source), "linking", self.linking[source.split(".")[0]])
        lines = partial(self.link, "tiny.txt", "out.jsonl", "--input-format", "lines")
        self.row("link from tiny lines", lines, "linking", self.linking["tiny"])
        under = self.linking["files"], lambda: [path.read_bytes() for path in self.input("files").iterdir()]
        self.row("link from files", partial(self.link, "files"), "linking, reading them", *under)
        to_folder = partial(self.link, "files", "outputs/")
        self.row("link from files to a folder", to_folder, "linking, copying them", under[0], self.copy_files)
        for format in [*OUTPUT_SUFFIXES, "qlever"]:
            for texts in ("articles", "tiny"):
                work = partial(self.link, f"{texts}.jsonl", f"out-{format}", "--format", format)
                self.row(f"link {texts} to {format}", work, "linking", self.linking[texts])
        for suffix in (".gz", ".zst"):
            work = partial(self.link, "articles.jsonl", f"out.jsonl{suffix}")
            packing = partial(lambda suffix: compress(self.linked().read_bytes(), suffix), suffix)
            self.row(f"link articles to jsonl{suffix}", work, "linking, compressing", linking, packing)
        options = ["--concepts", "--references", "--dictionary-only", "--threshold=0.1", "--candidates=5", "--explain"]
        for option in options:
            self.row(f"link {option}", partial(self.link, "articles.jsonl", "out.jsonl", option), "linking", linking)
        own = partial(
            self.link, "articles.jsonl", "out.jsonl", "--entities", write_entities(self.scratch / "e.csv", 500)
        )
        self.row("link --entities", own, "linking", linking)
        self.row(
            "link --given-spans", lambda: self.link(self.linked().name, "o.jsonl", "--given-spans"), "linking", linking
        )

    def copy_files(self) -> None:
        shutil.rmtree(self.scratch / "copies", ignore_errors=True)
        shutil.copytree(self.input("files"), self.scratch / "copies", copy_function=shutil.copyfile)

    def time_convert(self) -> None:
        """`link` has timed each format's writer, so here is each reader, beside only parsing its syntax."""
        parsers: dict[str, tuple[str, Callable[[str], object]]] = {
            ".jsonl": ("decoding JSON", lambda text: drain(map(msgspec.json.decode, text[:-1].split("\n")))),
            ".ttl": ("parsing Turtle", lambda text: drain(pyoxigraph.parse(text, pyoxigraph.RdfFormat.TURTLE))),
            ".html": ("parsing HTML", lambda text: HTMLParser().feed(text)),
            "": ("splitting rows", lambda text: drain(line.split("\t") for line in io.StringIO(text))),
        }

        def rewrite() -> None:
            lines = self.linked().read_bytes().splitlines()
            (self.scratch / "out.jsonl").write_bytes(
                msgspec.json.Encoder().encode_lines(map(msgspec.json.decode, lines))
            )

        def convert(path: Path, *options: object) -> None:
            command("convert", path, "-o", self.scratch / "out.jsonl", *options)

        for format in registry.WRITABLE:
            if self.wants(name := f"convert from {format}"):
                path = self.linked(format)
                meaning, parse = parsers.get(path.suffix, parsers[""])
                parsing = partial(lambda parse, path: parse(path.read_text(encoding="utf-8")), parse, path)
                self.row(name, partial(convert, path), f"{meaning}, rewriting JSON", parsing, rewrite)
        self.row(
            "convert --ids", lambda: convert(self.linked(), "--kb", self.kb, "--ids=dbpedia"), "rewriting JSON", rewrite
        )

    def time_evaluate(self) -> None:
        """The linker's own output is the gold set. It is linked twice: with its spans given, and end to end."""
        under = [self.linking["articles"]] * 2
        for options in ([], ["--json"], ["--html", self.scratch / "report.html"]):
            work = partial(lambda options: command("evaluate", self.kb, self.linked(), *options), options)
            self.row(" ".join(["evaluate", *options[:1]]), work, "linking twice", *under)

    def time_serve(self) -> None:
        """The server's own time. A request for its state stands for what HTTP costs."""
        if not self.wants("serve"):
            return
        articles, paragraphs = self.texts["articles"], self.texts["paragraphs"]
        state = serving.Exchange(b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n", b"")
        cases = {
            "paragraphs": [serving.exchange("/link", {"text": text}, None) for text in paragraphs],
            "articles": [serving.exchange("/batch", {"texts": articles}, None)],
        }
        with serving.running_server(self.kb) as (server, port):

            def served(exchanges: list[serving.Exchange]) -> float:
                outcomes, start = Counter[str](), serving.cpu_seconds(server)
                asyncio.run(serving.client(port, exchanges, outcomes, []))
                assert not outcomes["errors"]
                return serving.cpu_seconds(server) - start

            for texts, exchanges in cases.items():
                under = self.seconds(self.linking[texts]) + served([state] * len(exchanges))
                self.show(f"serve {texts}", min(served(exchanges), served(exchanges)), under, "linking, HTTP")

    def time_calls(self) -> None:
        linker, articles = self.linker, self.texts["articles"]
        piping = {kind: partial(link_all, linker, texts) for kind, texts in self.texts.items()}
        for kind in ("articles", "tiny"):
            self.row(
                f"call on {kind}",
                partial(lambda texts: drain(map(linker, texts)), self.texts[kind]),
                "pipe",
                piping[kind],
            )
        self.row("call on one huge text", piping["huge"], "pipe on its articles", *[piping["articles"]] * 5)
        huge = partial(linker, self.texts["huge"][0], references=True)
        self.row("call on one huge text, references", huge, "pipe on its articles", *[piping["articles"]] * 5)
        self.row("call pipe, two threads", lambda: drain(linker.pipe(articles, workers=2)), "pipe", piping["articles"])
        documents = list(linker.pipe(articles))
        spans = [[(mention.start, mention.end) for mention in document.mentions] for document in documents]
        calls = {
            "with spans": lambda: [linker(text, spans=given) for text, given in zip(articles, spans, strict=True)],
            "pipe, doc.entities": lambda: [document.entities for document in linker.pipe(articles)],
            "pipe, to_arrow": lambda: wikinym.to_arrow(linker.pipe(articles)),
            "pipe, notebook HTML": lambda: [document._repr_html_() for document in linker.pipe(articles)],
        }
        for name, call in calls.items():
            self.row(f"call {name}", call, "pipe", piping["articles"])
        if self.wants(name := f"call load with {OWN_ENTITIES:,} entities"):
            path = write_entities(self.scratch / "entities.csv", OWN_ENTITIES)
            names = [row[1] for row in csv.reader(path.read_text().splitlines())]
            under = lambda: drain(csv.DictReader(path.read_text().splitlines())), partial(link_all, linker, names)
            self.row(name, partial(wikinym.load, self.kb, entities=path), "reading the CSV, linking its names", *under)

    def time_spacy(self) -> None:
        for kind in ("articles", "paragraphs"):
            if self.wants(name := f"spacy {kind}"):
                import spacy

                import wikinym.spacy_component  # noqa: F401  (found without this once wikinym is installed)

                blank, nlp = spacy.blank(self.wiki.language), spacy.blank(self.wiki.language)
                component = nlp.add_pipe("wikinym", config={"kb": str(self.kb), "mode": "find"})
                docs = list(blank.pipe(self.texts[kind]))
                tokenising = cpu_seconds(lambda blank=blank, kind=kind: drain(blank.pipe(self.texts[kind])))
                seconds = cpu_seconds(lambda component=component, docs=docs: drain(component.pipe(docs)))
                under = cpu_seconds(partial(link_all, self.linker, self.texts[kind]))
                self.show(name, tokenising + seconds, tokenising + under, "a blank pipeline, linking")

    def time_look_ups(self) -> None:
        """From a title, on pages drawn at random and on the one with the most links or members. In milliseconds."""
        wiki, draw = self.wiki, random.Random(0)
        articles = [article for article in wiki.articles() if article.entity]
        articles = [max(articles, key=lambda page: len(page.links_in)), *draw.choices(articles, k=LOOK_UPS)]
        categories = list(wiki.categories())
        categories = [max(categories, key=lambda page: len(page.articles)), *draw.choices(categories, k=LOOK_UPS)]
        fields = {
            wiki.entity: (articles, ["type", "source", "freebase", "first_sentence", "names", "language_links"]),
            wiki.article: (articles, ["text", "links", "links_out", "links_in", "redirects", "categories"]),
            wiki.category: (categories, ["articles", "parents", "subcategories"]),
            self.linker.lookup: (articles, ["__class__"]),
        }
        for find, (pages, names) in fields.items():
            for field in names:
                if self.wants(name := f"look-up {find.__name__}.{field}".removesuffix(".__class__")):
                    times = []
                    for title in [page.title for page in [pages[-1], *pages]]:
                        start = time.process_time()
                        getattr(find(title), field)
                        times.append(1000 * (time.process_time() - start))
                    # The first use loads libraries.
                    times = sorted(times[1:])
                    median, slow = times[LOOK_UPS // 2], times[LOOK_UPS * 99 // 100]
                    figures = f"{median:8.3f}{slow:8.3f}{times[-1]:6.1f}{' !'[slow > 5]}"
                    print(f"{wiki.language:3}{name:44}{figures} ms: median, 99%, most", flush=True)

    def read_columns(self, *columns: str) -> None:
        for batch in ArticleStore(self.linker.kb).batches(columns):
            drain(column.to_pylist() for column in batch.columns)

    def time_iteration(self) -> None:
        for field, columns in {"text": ["text"], "links": LINK_COLUMNS[1:], "title": ["title"]}.items():
            work = partial(lambda field: drain(getattr(page, field) for page in self.wiki.articles()), field)
            self.row(f"iterate articles, {field}", work, "reading the columns", partial(self.read_columns, *columns))
        for table, pages in (("entities", self.wiki.entities), ("categories", self.wiki.categories)):
            work = partial(lambda pages: drain(page.title for page in pages()), pages)
            reading = partial(
                lambda table: pq.read_table(self.linker.kb.table(table), columns=["title"]).to_pylist(), table
            )
            self.row(f"iterate {table}, title", work, "reading the column", reading)

    @cached_property
    def all_texts(self) -> list[str]:
        return read_articles(self.linker, sys.maxsize)

    def time_exports(self) -> None:
        kb = self.linker.kb

        def export(what: str, name: str) -> Path:
            command("export", self.kb, what, "-o", self.scratch / name, "--workers", 1)
            return self.scratch / name

        def read_sources(what: str) -> None:
            drain(pq.read_table(kb.table(name)) for name in SOURCE_TABLES.get(what, ()))
            drain(() if what in SOURCE_TABLES else ArticleStore(kb).batches(LINK_COLUMNS))

        def write(result: pa.Table, format: str) -> None:
            if format == "parquet":
                pq.write_table(result, self.scratch / "plain", compression="zstd")
                return
            with duckdb.connect(config={"threads": 1}) as database:
                database.register("result", result)
                kind = "JSON" if format == "jsonl" else "CSV"
                database.execute(f"COPY result TO '{self.scratch / 'plain'}' (FORMAT {kind})")

        for what in (*SOURCE_TABLES, "contexts", "articles"):
            formats = [format for format in ("parquet", "jsonl", "tsv") if self.wants(f"export {what} {format}")]
            result = pq.read_table(export(what, "result.parquet")) if formats else None
            for format in formats:
                under = partial(read_sources, what), partial(write, result, format)
                work = partial(export, what, f"export.{format}")
                self.row(f"export {what} {format}", work, "reading its sources, writing its rows", *under)
        copying = partial(shutil.copytree, self.kb / "index", self.scratch / "index", dirs_exist_ok=True)
        self.row("export linker", partial(export, "linker", "slim"), "copying the index", copying)
        linking = partial(lambda: drain(self.linker.pipe(self.all_texts, references=self.references)))
        self.row("export qlever", partial(export, "qlever", "qlever"), "linking, with any references", linking)

    def time_corpus(self) -> None:
        linking = partial(lambda: link_all(self.linker, self.all_texts))
        for format in ("conll", "jsonl", "parquet", "spacy"):
            work = partial(
                command, "corpus", self.kb, "-o", self.scratch / "corpus", "--format", format, "--workers", 1
            )
            self.row(f"corpus {format}", work, "linking the articles", linking)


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
    print(f"{'':47}{'CPU s':>8}{'under':>8}{'ratio':>6}  The work under it", flush=True)
    with ProcessPoolExecutor(2) as pool:
        drain(pool.map(partial(run, options), options.kb or options.languages))


if __name__ == "__main__":
    main()
