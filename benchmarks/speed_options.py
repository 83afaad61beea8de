"""The CPU time of steering, training, documents and annotation formats, beside that of the work under each.

Usage: python benchmarks/speed_options.py KBS DATA [--rows PATTERN]

KBS holds the knowledge bases `en` and `fr`. The texts are news stories and articles of 2025 that `en` was not built
from. Rows read as those of speed_breadth.py, whose `!` marks a ratio over 3. It takes about two minutes.
"""

# A row's work is a lambda, which is run before its loop goes on.
# ruff: noqa: B023, E731

import argparse
import bz2
import email
import gc
import random
import shutil
import sys
import tempfile
from email.message import EmailMessage
from functools import partial
from pathlib import Path

import docx
import msgspec
import openpyxl
import pyarrow as pa
import pypdfium2
import spacy  # noqa: F401  (so that no row pays for the import)
from speed_breadth import DUMPS, HEADER, Bench, command, drain, python
from workloads import link_all, write_entities

import wikinym
from wikinym.formats import registry

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import dressing

CHARACTERS = 1_000_000
DOCUMENTS = 10
LONG_LIST = 100_000
CHUNK = 1000
LABELLED = {"politics": "teaching/crossner-politics-train.jsonl", "music": "teaching/crossner-music-train.jsonl"}


def unseen_texts(data: Path) -> list[str]:
    texts = [document.text for document in registry.read_documents(data / "gold/msnbc.jsonl")]
    with bz2.open(data / "enwiki-2025/rendered.jsonl.bz2") as lines:
        for line in lines:
            texts.append("\n".join(msgspec.json.decode(line)["paragraphs"]))
            if sum(map(len, texts)) >= CHARACTERS:
                break
    return texts


def write_pdf(path: Path, text: str) -> None:
    path.write_bytes(dressing.pdf(text.encode("latin-1", "ignore").decode("latin-1"), random.Random(0)))


def write_docx(path: Path, text: str) -> None:
    document = docx.Document()
    drain(map(document.add_paragraph, text.splitlines()))
    document.save(str(path))


def write_xlsx(path: Path, text: str) -> None:
    book = openpyxl.Workbook()
    drain(book.active.append([line]) for line in text.splitlines())
    book.save(path)


def write_mail(path: Path, text: str) -> None:
    message = EmailMessage()
    message["Subject"] = "A story"
    message.set_content(dressing.mail(text, random.Random(0)), cte="quoted-printable")
    path.write_bytes(bytes(message))


# For each suffix: how such a file is made, and how a well-known library gets at its bare text.
FILES = {
    "pdf": (write_pdf, lambda path: [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]),
    "docx": (write_docx, lambda path: [paragraph.text for paragraph in docx.Document(str(path)).paragraphs]),
    "xlsx": (write_xlsx, lambda path: list(openpyxl.load_workbook(path, read_only=True).active.values)),
    "eml": (write_mail, lambda path: email.message_from_bytes(path.read_bytes()).get_payload(decode=True)),
}


class Options(Bench):
    def __init__(self, kbs: Path, data: Path, scratch: Path, pattern: str) -> None:
        super().__init__(kbs / "en", scratch, pattern, unseen_texts(data))
        self.kbs, self.data = kbs, data

    def option(self, name: str, *options: object, source: str = "articles.jsonl", output: str = "out.jsonl") -> None:
        under = self.linking[source.partition(".")[0]]
        self.row(f"link {name}", lambda: self.link(source, output, *options), "linking", under)

    def time_steering(self) -> None:
        self.option("with no option")
        self.option("--types", "--types", "PER,ORG")
        for count in (100, LONG_LIST):
            ids = self.scratch / f"{count}.txt"
            ids.write_text("\n".join(self.linker.kb.titles[row] for row in range(count)), encoding="utf-8")
            self.option(f"--only, {count:,} titles", "--only", ids)
        self.option("--entities, 500", "--entities", write_entities(self.scratch / "own.csv", 500))
        for options in (["--concepts"], ["--references"], ["--concepts", "--references"]):
            self.option(" ".join(options), *options)
        for option in ("--given-spans", "--given-types"):
            self.option(option, option, source=self.linked().name)
        for texts in ("articles", "tiny"):
            self.option(f"{texts} with a second --kb", "--kb", self.kbs / "fr", source=f"{texts}.jsonl")

    def time_markup(self) -> None:
        self.option("--markup none", "--markup", "none")
        for markup, dress in (("html", dressing.page), ("markdown", dressing.markdown), ("plain", dressing.column)):
            if self.wants(f"link --markup {markup}"):
                self.texts[markup] = [dress(text, random.Random(0)) for text in self.texts["articles"]]
                self.linking[markup] = self.linking["articles"]
                self.option(f"--markup {markup}", "--markup", markup, source=f"{markup}.jsonl")

    def time_documents(self) -> None:
        texts = self.texts["articles"][-DOCUMENTS:]
        for suffix, (write, read) in FILES.items():
            if self.wants(name := f"link {suffix} files"):
                (folder := self.scratch / suffix).mkdir()
                for number, text in enumerate(texts):
                    write(folder / f"{number}.{suffix}", text)
                under = lambda: self.load_and_link(texts), lambda: drain(map(read, folder.iterdir()))
                self.row(name, lambda: self.link(suffix), "linking, a library's reading", *under)

    def time_entities(self) -> None:
        for texts in ("articles", "paragraphs"):
            for suffix in ("jsonl", "csv", "parquet"):
                name = f"{texts} --per-entity to {suffix}"
                self.option(name, "--per-entity", source=f"{texts}.jsonl", output=f"rows.{suffix}")

        def chunks() -> list[wikinym.Document]:
            linked = self.linker.pipe(self.texts["articles"])
            return [each[start : start + CHUNK] for each in linked for start in range(0, len(each.text), CHUNK)]

        piping = partial(link_all, self.linker, self.texts["articles"])
        self.row("call chunks", chunks, "pipe", piping)
        self.row("call chunks, their entities", lambda: [chunk.entities for chunk in chunks()], "pipe", piping)
        tiny = self.texts["tiny"]
        pairs = lambda: drain(self.linker.pipe(zip(tiny, tiny, strict=True), as_tuples=True))
        self.row("call as_tuples, tiny", pairs, "pipe", partial(link_all, self.linker, tiny))

    def time_annotation_tools(self) -> None:
        for format in ("label-studio", "prodigy", "spacy"):
            self.option(f"paragraphs to {format}", "--format", format, source="paragraphs.jsonl", output=format)
            if self.wants(name := f"read {format}"):
                path = self.linked(format, "paragraphs")
                self.row(name, lambda: drain(registry.read_documents(path)), "linking", self.linking["paragraphs"])

    def time_training(self) -> None:
        for name, labelled in LABELLED.items():
            model = self.scratch / f"{name}.model"
            train = partial(command, "train", self.kb, self.data / labelled, "-o", model)
            self.row(f"train {name}", train, "linking", self.linking["articles"])
            if self.wants(f"link --model {name}"):
                model.exists() or train("--no-validation")
                self.option(f"--model {name}", "--model", model)

    def time_linker_file(self) -> None:
        file, copy = self.scratch / "en.wikinym", partial(shutil.copytree, dirs_exist_ok=True)
        export = partial(command, "export", self.kb, "linker", "-o", file)
        self.row(
            "linker file, export", export, "copying the index", partial(copy, self.kb / "index", self.scratch / "i")
        )
        if self.wants(name := "linker file, linking"):
            file.exists() or export()
            wikinym.load(file)  # the first opening checks all of it
            self.row(
                name, lambda: link_all(wikinym.load(file), self.texts["articles"]), "a folder", self.linking["articles"]
            )
            start = lambda kb: partial(python, "-m", "wikinym", "link", kb, "--text", self.texts["sentence"][0])
            self.row(f"{name} a sentence", start(file), "a folder", start(self.kb))

    def time_upgrade(self) -> None:
        def run(verb: str, source: Path, *options: str) -> None:
            shutil.rmtree(self.scratch / "fr", ignore_errors=True)
            command(verb, source, "-o", self.scratch / "fr", "--workers=1", *options)

        build = partial(run, "build", self.data / DUMPS["fr"], "--partial")
        self.row("upgrade", partial(run, "upgrade", self.kbs / "fr"), "a build", build)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kbs", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", default="")
    options = parser.parse_args()
    pa.set_cpu_count(1)
    print(HEADER, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Options(options.kbs, options.data, Path(scratch), options.rows)
        gc.freeze()
        for name, time_group in vars(Options).items():
            if name.startswith("time_"):
                time_group(bench)


if __name__ == "__main__":
    main()
