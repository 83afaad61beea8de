"""How clean the scanner's prose is, how its links compare with mwparserfromhell's, and how fast it runs.

python benchmarks/wikitext_quality.py DUMP... [--every N] [--show N]
"""

import argparse
import re
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec
import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, Heading, Tag, Wikilink
from mwparserfromhell.wikicode import Wikicode

from wikinym.languages import Language, load_language
from wikinym.sources.dumps import find_files, plan_shards, read_pages, read_site
from wikinym.wikitext.page import ParsedPage
from wikinym.wikitext.parser import Parser

# This also counts what the rendered page shows too, such as a bracket that its author never closed.
LEFTOVER_MARKUP = re.compile(
    r"\{\{|\}\}|\[\[|\]\]|\{\||\|\}|\|\||''|</?[A-Za-z]+[ >/]|<!--|-->|&#?\w+;|^[|!=]|==|__[A-Z]+__|\bthumb\||\[https?:"
    r'|\b(?:style|class|align|colspan)=["\w]'
)
TABLE_ROW = re.compile(r"^(?: *[|!]|.*\|\|).*", re.MULTILINE)
TAGS_OUTSIDE_PROSE = {"ref", "references", "table", "gallery", "imagemap", "includeonly", "timeline"}


class Comparison:
    """Counts the targets of prose links that both parsers find, and sorts the others by cause."""

    def __init__(self, language: Language, namespaces: dict[int, str], first_letter: bool) -> None:
        rules = msgspec.structs.replace(language.wikitext, templates={})
        self.without_templates = Parser(msgspec.structs.replace(language, wikitext=rules), namespaces, first_letter)
        self.shared = 0
        self.differences: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, title: str, wikitext: str, page: ParsedPage) -> None:
        # Told to pair apostrophes, mwparserfromhell gives up on every template and table with an odd pair in it.
        tree = mwparserfromhell.parse(wikitext, skip_style_tags=True)
        ours, theirs = Counter(page.link_targets), Counter(self.prose_targets(tree))
        del theirs[title]
        self.shared += (ours & theirs).total()

        from_templates = (ours - theirs) & (ours - Counter(self.without_templates.parse(title, wikitext).link_targets))
        rows = mwparserfromhell.parse("\n".join(TABLE_ROW.findall(wikitext)), skip_style_tags=True)
        in_tables = (theirs - ours) & Counter(page.other_targets) & Counter(self.prose_targets(rows))
        for cause, targets in {
            "only wikinym: in or from a template that carries words": from_templates,
            "only wikinym: other": ours - theirs - from_templates,
            "only mwparserfromhell: in a row of a table that it did not see": in_tables,
            "only mwparserfromhell: other": theirs - ours - in_tables,
        }.items():
            self.differences[cause] += [f"{title} -> {target}" for target in targets.elements()]

    def prose_targets(self, tree: Wikicode) -> Iterator[str]:
        for node in tree.nodes:
            if isinstance(node, Wikilink):
                # mwparserfromhell knows no namespaces, so both sides share the reading of titles.
                found = self.without_templates.title(re.sub(r"<!--.*?-->", "", str(node.title)))
                if found and found[0] == 0:
                    yield found[1]
            elif isinstance(node, Tag) and str(node.tag).lower() not in TAGS_OUTSIDE_PROSE:
                yield from self.prose_targets(node.contents)
            elif isinstance(node, Heading | ExternalLink) and node.title:
                yield from self.prose_targets(node.title)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("dumps", nargs="+", type=Path)
    options.add_argument("--every", type=int, default=20, help="compare links on every Nth page")
    options.add_argument("--show", type=int, default=0, help="print this many examples of each fault")
    arguments = options.parse_args()

    files = find_files(arguments.dumps)
    site = read_site(files)
    language = load_language(site.code)
    parser = Parser(language, site.namespaces, site.first_letter)
    comparison = Comparison(language, site.namespaces, site.first_letter)
    counts: Counter[str] = Counter()
    leftovers = []
    seconds = 0.0
    with tempfile.TemporaryDirectory() as scratch:
        pages = (page for shard in plan_shards(files, Path(scratch)) for page in read_pages(shard, site))
        for number, source in enumerate(page for page in pages if page.namespace == 0):
            started = time.process_time()
            page = parser.parse(source.title, source.text)
            seconds += time.process_time() - started
            lines = page.text.splitlines()
            counts.update(pages=1, bytes=len(source.text.encode()), lines=len(lines), gaps=len(page.gaps))
            counts.update(paragraphs=len(lines) - len(page.heading_starts) - len(page.item_starts))
            not_paragraphs = {*page.heading_starts, *page.item_starts}
            for line in re.finditer(".+", page.text):
                if found := LEFTOVER_MARKUP.search(line[0]):
                    counts["faulty paragraphs"] += line.start() not in not_paragraphs
                    leftovers.append(f"{source.title}: {line[0][max(found.start() - 40, 0) : found.end() + 40]}")
            if number % arguments.every == 0 and page.kind != "redirect":
                comparison.add(source.title, source.text, page)

    print(f"{counts['pages']:,} pages in {seconds:.2f} CPU-seconds, {counts['bytes'] / seconds / 1e6:.0f} MB/s")
    print(f"{counts['gaps']:,} gaps")
    report("paragraphs with leftover markup", counts["faulty paragraphs"], counts["paragraphs"], [])
    report("the same with headings and list items", len(leftovers), counts["lines"], sample(leftovers, arguments.show))
    links = comparison.shared + sum(map(len, comparison.differences.values()))
    report("prose links that both parsers find", comparison.shared, links, [])
    for cause, examples in comparison.differences.items():
        report(cause, len(examples), links, sample(examples, arguments.show))


def sample(examples: list[str], count: int) -> list[str]:
    return examples[:: max(len(examples) // count, 1)][:count] if count else []


def report(name: str, part: int, whole: int, examples: list[str]) -> None:
    print(f"{name}: {part:,} of {whole:,} ({part / max(whole, 1):.3%})")
    for example in examples:
        print(f"    {example}")


if __name__ == "__main__":
    main()
