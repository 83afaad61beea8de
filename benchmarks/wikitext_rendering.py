"""How many of the paragraphs that Wikipedia rendered the scanner gives exactly, and what the others are.

python benchmarks/wikitext_rendering.py [FOLDER] [--show N]

The folder holds a dump and `rendered.jsonl.bz2`, whose records have a `title` and its `paragraphs`.
"""

import argparse
import bz2
import difflib
import json
import os
import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from wikinym.languages import load_language
from wikinym.sources.dumps import find_files, plan_shards, read_pages, read_site
from wikinym.wikitext.page import ParsedPage
from wikinym.wikitext.parser import Parser

DATA = Path(os.environ.get("WIKINYM_DATA", Path(__file__).parents[2] / "shared" / "data"))
LEAST_SHARE = 0.983
# The first that matches all that differs in a paragraph names its cause.
CAUSES = {
    "a pronunciation, which the scanner leaves out": r".*(?:[ˈˌəɪʊɛɔː]|pronounced|pronunciation).*",
    "a converted measure or a price in today's money": r".*(?:\d.*\b(?:k?m|mi|ft|kg|lb|ha|in|m2)\b|equivalent|[$£]).*",
    "punctuation": r"\W*",
}


def bare(text: str) -> str:
    """White space is not compared: a page has many kinds, and none where a note stood between two sentences."""
    return re.sub(r"[\s\u200b\u2060\ufeff]", "", text)


def cause_of(paragraph: str, page: ParsedPage) -> tuple[str, str]:
    """Why the page has no line like this paragraph, and what differs."""
    words = paragraph.split()
    line = max(re.finditer(".+", page.text), key=lambda line: len(set(line[0].split()) & set(words)))
    ours = line[0].split()
    matcher = difflib.SequenceMatcher(None, words, ours, autojunk=False)
    if bare(paragraph) in bare(page.text) or bare(line[0]) in bare(paragraph):
        return "the same words in other paragraphs, or a part of them", paragraph[:100]
    if matcher.ratio() < 0.5:
        return "a paragraph that is not in the wikitext's prose", paragraph[:100]
    changes = [
        (" ".join(words[start:end]), " ".join(ours[our_start:our_end]))
        for kind, start, end, our_start, our_end in matcher.get_opcodes()
        if kind != "equal" and bare("".join(words[start:end])) != bare("".join(ours[our_start:our_end]))
    ]
    shown = "; ".join(f"{theirs!r} is {own!r}" for theirs, own in changes)[:200]
    if all(re.sub(r"\W", "", theirs) == re.sub(r"\W", "", own) for theirs, own in changes):
        return "punctuation", shown
    for cause, pattern in CAUSES.items():
        if re.fullmatch(pattern, " ".join(theirs for theirs, _ in changes) or "none"):
            return cause, shown
    if any(line.start() <= gap <= line.end() for gap in page.gaps):
        return "a template with no rule, marked as a gap", shown
    return "other words: an edit between the two copies, or a rule's wording", shown


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", nargs="?", type=Path, default=DATA / "enwiki-2025")
    options.add_argument("--show", type=int, default=0, help="print this many examples of each cause")
    arguments = options.parse_args()

    files = find_files(sorted(arguments.folder.glob("*.xml*")))
    site = read_site(files)
    parser = Parser(load_language(site.code), site.namespaces, site.first_letter)
    with tempfile.TemporaryDirectory() as scratch:
        sources = (page for shard in plan_shards(files, Path(scratch)) for page in read_pages(shard, site))
        pages = {page.title: parser.parse(page.title, page.text) for page in sources}

    total, others = 0, defaultdict(list)
    with bz2.open(arguments.folder / "rendered.jsonl.bz2") as records:
        for record in map(json.loads, records):
            page = pages[record["title"]]
            lines = set(map(bare, page.text.split("\n")))
            total += len(record["paragraphs"])
            for paragraph in record["paragraphs"]:
                if bare(paragraph) not in lines:
                    cause, example = cause_of(paragraph, page)
                    others[cause].append(f"{record['title']}: {example}")
    equal = total - sum(map(len, others.values()))
    print(f"equal to Wikipedia's rendering: {equal:,} of {total:,} paragraphs ({equal / total:.2%})")
    for cause, examples in sorted(others.items(), key=lambda entry: -len(entry[1])):
        print(f"{len(examples):5} {cause}")
        for example in examples[: arguments.show]:
            print(f"        {example}")
    if equal < LEAST_SHARE * total:
        sys.exit(f"That is under {LEAST_SHARE:.1%}.")


if __name__ == "__main__":
    main()
