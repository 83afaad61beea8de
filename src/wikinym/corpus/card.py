"""What a corpus says about itself: `corpus.json` for programs, and a data card for people."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from wikinym.corpus.labelling import Read
from wikinym.corpus.settings import CorpusSettings

REPORT_FILE = "corpus.json"
CARD_FILE = "README.md"

_STEPS = {
    "usable": "Of usable length and completeness",
    "distinct": "Without duplicates",
    "varied": "With near-identical ones capped",
    "balanced": "With each label capped",
    "mixed": "With those without a name thinned",
    "sampled": "Sampled to size",
}
_ORIGINS = {
    "link": "An editor's link",
    "own_name": "A name of the article's subject",
    "repeat": "A name of something that the article links",
    "partial_name": "A surname or given name",
    "acronym": "An acronym",
    "only_sense": "A name with one plausible sense",
}


class Split(msgspec.Struct):
    articles: int
    sentences: int
    tokens: int
    name_tokens: int
    mentions: int


class CorpusReport(msgspec.Struct, kw_only=True):
    wiki: str
    language: str
    dump_date: str
    licence: str
    # The knowledge base's.
    fingerprint: str
    settings: CorpusSettings
    tags: list[str]
    read: Read
    sentences_left: dict[str, int]
    splits: dict[str, Split]
    distinct_names: int
    mentions_by_label: dict[str, int]
    mentions_by_origin: dict[str, int]
    # For each type of the gold set: its distinct names that the corpus has, and all of them.
    coverage: dict[str, tuple[int, int]]
    seconds: dict[str, float]
    files: list[str]

    @property
    def total(self) -> Split:
        return Split(*map(sum, zip(*map(msgspec.structs.astuple, self.splits.values()), strict=True)))


def write_card(folder: Path, report: CorpusReport) -> None:
    (folder / REPORT_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(report)) + b"\n")
    (folder / CARD_FILE).write_text(_front_matter(report) + _body(report), encoding="utf-8", newline="\n")


def _front_matter(report: CorpusReport) -> str:
    lines = [
        f"license: {report.licence.lower().replace(' ', '-')}",
        f"language: [{msgspec.json.encode(report.language).decode()}]",
        "task_categories: [token-classification]",
    ]
    paths = {"parquet": "parquet/{}/*.parquet", "jsonl": "{}.jsonl"}
    if pattern := next((path for format, path in paths.items() if format in report.settings.formats), None):
        lines += ["configs:", "- config_name: default", "  data_files:"]
        for name, split in report.splits.items():
            if split.sentences:
                lines += [f"  - split: {'validation' if name == 'dev' else name}", f"    path: {pattern.format(name)}"]
    return "\n".join(["---", *lines, "---", "", ""])


def _body(report: CorpusReport) -> str:
    read, total = report.read, report.total
    splits = {**report.splits, "all": total}
    dated = f", from the dump of {report.dump_date}" if report.dump_date else ""
    sections = [
        f"# Names in {report.wiki}: a silver corpus",
        f"Sentences of {report.wiki}{dated}, with their names marked and typed by wikinym. The labels come "
        f"from the wiki's links and from rules, and no person has checked them. `{REPORT_FILE}` has every setting.",
        "## Licence",
        f"The text is by the wiki's contributors, under {report.licence}. Share it under the same licence, and credit "
        "them by each sentence's `url`. For CoNLL files, `SPLIT.urls.txt` has one for each `-DOCSTART-`, in order.",
        "## Size",
        _table(
            ["Split", "Articles", "Sentences", "Tokens", "Mentions", "Mentions a sentence", "Tokens in names"],
            (
                [
                    *(name, each.articles, each.sentences, each.tokens, each.mentions),
                    f"{each.mentions / max(each.sentences, 1):.2f}",
                    _percent(each.name_tokens, each.tokens),
                ]
                for name, each in splits.items()
            ),
        ),
        f"It has {report.distinct_names:,} distinct names.",
        _table(["Label", "Mentions"], report.mentions_by_label.items()),
        "## Recovery",
        _table(
            [f"In all {read.articles:,} articles", "Count"],
            [
                ["Links", read.links],
                ["Typed names before recovery", read.linked_names],
                ["Typed names after recovery", read.names],
            ],
        ),
        _table(
            ["Origin, in this corpus", "Mentions"],
            ([meaning, report.mentions_by_origin.get(origin, 0)] for origin, meaning in _ORIGINS.items()),
        ),
        "## Selection",
        _table(
            ["Sentences", "Count"],
            [
                ["In the articles", read.sentences],
                *([_STEPS[step], left] for step, left in report.sentences_left.items()),
            ],
        ),
        "## Time",
        _table(["Step", "Seconds"], ([step.capitalize(), f"{time:.1f}"] for step, time in report.seconds.items())),
    ]
    if report.coverage:
        rows = ([type, names, covered, _percent(covered, names)] for type, (covered, names) in report.coverage.items())
        sections += ["## Coverage of a gold set", _table(["Type", "Distinct names", "In this corpus", "Share"], rows)]
    return "\n\n".join(sections) + "\n"


def _percent(part: int, whole: int) -> str:
    return f"{part / max(whole, 1):.1%}"


def _table(header: list[str], rows: Iterable[Iterable[object]]) -> str:
    def cell(value: object) -> str:
        """Labels are a user's text."""
        escaped = "".join(f"\\{character}" if character in "\\|<[*`&" else character for character in str(value))
        return f"{value:,}" if isinstance(value, int) else " ".join(escaped.split())

    lines = [header, ["---", *["--:"] * (len(header) - 1)], *(map(cell, row) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
