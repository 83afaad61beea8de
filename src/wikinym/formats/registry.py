"""Every format of annotated documents, by name. A format's module is imported only when it is used."""

import contextlib
import pkgutil
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from wikinym.documents import Document
from wikinym.errors import WikinymError
from wikinym.files.locations import Location, display_name, split_name
from wikinym.files.reading import open_text
from wikinym.formats.annotated import WriteOptions, Writer
from wikinym.formats.jsonl import ARRAY_START
from wikinym.formats.records import layout_of_name


class Format(NamedTuple):
    reader: str
    writer: str | None = None
    suffixes: tuple[str, ...] = ()
    """The first is the one to give a new file."""
    gold_reader: str | None = None
    """Where a file may hold a model's output beside the labels."""


FORMATS = {
    "jsonl": Format("jsonl:read", "jsonl:writer", (".jsonl", ".ndjson", ".json")),
    "nif": Format("nif:read", "nif:writer", (".ttl", ".nif")),
    "html": Format("html:read", "html:writer", (".html", ".htm")),
    "conll": Format("conll:read", "conll_writing:iob2_writer", (".conll", ".iob2", ".bio")),
    "iob1": Format("conll:read", "conll_writing:iob1_writer", (".iob1", ".iob")),
    "conll-links": Format("conll:read", "conll_writing:links_writer", (".links.conll",)),
    "uner": Format("conll:read", "conll_writing:uner_writer", (".uner.iob2", ".uner")),
    "klue": Format("conll:read_klue", "conll_writing:klue_writer", (".klue.tsv", ".klue")),
    "elevant": Format("elevant:read_predictions", "elevant:predictions_writer", (".linked_articles.jsonl",)),
    "elevant-benchmark": Format("elevant:read_benchmark", "elevant:benchmark_writer", (".benchmark.jsonl",)),
    "label-studio": Format(
        "label_studio:read", "label_studio:writer", (".label-studio.json",), "label_studio:read_reviewed"
    ),
    "prodigy": Format("prodigy:read", "prodigy:writer", (".prodigy.jsonl",)),
    "spacy": Format("doc_bin:read_documents", "doc_bin:writer", (".spacy",)),
    "doccano": Format("doccano:read"),
    "huggingface": Format("huggingface:read"),
    "gap": Format("gap:read"),
    "winerli": Format("winerli:read"),
    "gmb": Format("gmb:read"),
}
WRITABLE = tuple(name for name, format in FORMATS.items() if format.writer)

_HEAD_LINES = 200
# The first pattern found in a file's first lines names its layout.
_LAYOUTS = {
    "nif": r"(?im)^\s*(?:@prefix|@base|prefix \S*:)\s|^\s*<[a-z]+:[^>\s]+>\s+(?:a\s|<[a-z]+:)",
    "html": r"(?i)\A\s*<(?:!doctype|!--|\?xml|[a-z][a-z0-9]*[\s>])(?!\s*(?:O|[BI]-\S+)\s*\n)",
    "gap": r"(?im)\bPronoun[- _]offset\b",
    "gmb": r"(?i)Sentence #.*\bTag\b|\bTag\b.*Sentence #",
    "klue": r"(?m)^ \t(?:O|[BI]-\S+)\s*$|^## .*\t.*\n.\t",
    "conll": r"(?m)^\S.*[ \t](?:O|[BIESLU]-\S+)(?:[ \t].*)?\r?\n(?:\s*\n)*\S.*[ \t](?:O|[BIESLU]-\S+)\s",
    "winerli": r"(?m)^\t\S.*\n(?:.*\n)*?\S+\t\S+\t\w+\s",
}


def writer(name: str, options: WriteOptions | None = None) -> Writer:
    if name not in WRITABLE:
        raise WikinymError(f"Cannot write the format {name!r}. Choose from {', '.join(WRITABLE)}.")
    return _load(FORMATS[name].writer)(options or WriteOptions())


def format_of_name(destination: Location) -> str | None:
    """The format that a file's name asks for, whatever its compression."""
    stem, suffix, _ = split_name(destination)
    names = {suffix: name for name, format in FORMATS.items() for suffix in format.suffixes}
    return names.get(f".{stem.lower().rpartition('.')[2]}{suffix}" if "." in stem else suffix) or names.get(suffix)


@contextlib.contextmanager
def open_documents(
    source: Location, format: str | None = None, *, as_gold: bool = False
) -> Iterator[tuple[str, Iterator[Document]]]:
    """A file's format, told from its content unless given, and its documents.

    ELEVANT and Label Studio keep gold labels beside a linker's output, and `as_gold` chooses the labels.
    """
    if format is not None and format not in FORMATS:
        raise WikinymError(f"Cannot read the format {format!r}. Choose from {', '.join(FORMATS)}.")
    name = display_name(source)
    if format is None and layout_of_name(name) == "parquet":
        yield "jsonl", _load("arrow:read_documents")(source)
        return
    if (format or format_of_name(name)) == "spacy":
        yield "spacy", _load(FORMATS["spacy"].reader)(source)
        return
    with open_text(source) as file:
        head = list(islice(file, _HEAD_LINES))
        format = format or _layout(head, name, as_gold)
        reader = (as_gold and FORMATS[format].gold_reader) or FORMATS[format].reader
        yield format, _load(reader)(chain(head, file), name)


def read_documents(source: Location, format: str | None = None, *, as_gold: bool = False) -> Iterator[Document]:
    with open_documents(source, format, as_gold=as_gold) as (_, documents):
        yield from documents


def _load(path: str | None) -> Any:
    return pkgutil.resolve_name(f"wikinym.formats.{path}")


def _layout(head: list[str], name: str, as_gold: bool) -> str:
    first = next(((number, line.strip()) for number, line in enumerate(head, 1) if line.strip()), None)
    if first is None:
        raise WikinymError(f"{name} is empty.")
    if re.match(r'\{\s*["}]', first[1]) or ARRAY_START.match(first[1]):
        return _json_layout("".join(head), as_gold)
    # Cut short, so that no pattern can take long.
    text = "".join(line[:300].rstrip("\r\n") + "\n" for line in head)
    for format, pattern in _LAYOUTS.items():
        if re.search(pattern, text):
            return format
    if by_name := format_of_name(name):
        return by_name
    raise WikinymError(
        f"{name}, line {first[0]}: cannot tell the layout of a file that starts with {first[1][:60]!r}. "
        f"The formats are {', '.join(FORMATS)}."
    )


def _json_layout(head: str, as_gold: bool) -> str:
    def has_annotations(key: str) -> bool:
        return re.search(rf'"{key}"\s*:\s*\[\s*[\]{{]', head) is not None

    has_predictions = has_annotations("entity_mentions") or has_annotations("predictions")
    if has_annotations("mentions"):
        return "jsonl"
    if re.search(r'"(?:from_name|was_cancelled|annotation_id|model_version)"\s*:', head):
        return "label-studio"
    if has_annotations("spans") or re.search(r'"_input_hash"\s*:', head):
        return "prodigy"
    if re.search(r'"(?:labels?|entities)"\s*:\s*\[\s*\[\s*\d', head):
        return "doccano"
    if re.search(r'"ner_tags"\s*:\s*\[', head):
        return "huggingface"
    if has_annotations("labels") and (as_gold or not has_predictions):
        return "elevant-benchmark"
    return "elevant" if has_predictions else "jsonl"
