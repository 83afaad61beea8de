"""Grows the English sample into a wiki of any size, with the proportions of a whole one.

Usage: python benchmarks/scale_wiki.py DATA FOLDER SIZE

Writes SIZE parts of 337 MB. A smaller wiki is the first parts of a larger one. All parts are made from one pattern,
with marks where they differ: each gives its own ending to every rare capitalised word, and so has its own names.
"""

import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from wikinym.files.atomic import atomic
from wikinym.languages import load_language
from wikinym.sources.chunks import read_chunks

# The sample's share that stays. Short articles, redirects and categories take the place of the rest.
LONG_SHARE = 0.91
SHORT_ARTICLES = 30_000
REDIRECTS_PER_ARTICLE = 1.5
CATEGORY_PAGES = 10_000
COMMON_WORDS = 4000
# Of the links to a title that gets no page, this share stays as red links. The others become plain text.
RED_SHARE = 0.003

# The marks: the part's ending for a word, a word of its own for a title without rare words, and its number in ids.
ENDING, OWN_WORD, NUMBER = b"\x01", b"\x02", b"\x03"
WORD = re.compile(rb"[A-Z](?<![{\w].)[a-z]{3,}\b")
PAGE = re.compile(rb"<title>(.*?)</title>.*?<text[^>]*>([^<]*)", re.DOTALL)
LINK = re.compile(rb"\[\[([^][|:#{}\n]+)(?:#[^][|]*)?(?:\|([^][\n]*))?\]\]")
CATEGORY = re.compile(rb"\[\[Category:([^][|{}\n]+)")
NOUNS = [b"village", b"town", b"footballer", b"politician", b"singer", b"album", b"film", b"company", b"species"]
LANGUAGES = [b"de", b"fr", b"es", b"it", b"nl", b"pl", b"pt", b"sv"]


def made_up_word(number: int) -> str:
    """Another one for each number from 1 on."""
    syllables = []
    while number:
        number, digit = divmod(number - 1, 65)
        syllables.append("kvzrmtlbdgnps"[digit % 13] + "aeiou"[digit % 5])
    return "".join(syllables)


def part_path(folder: Path, number: int) -> Path:
    return folder / f"enwiki-latest-pages-articles{number + 1}.xml"


def read_sample(data: Path) -> tuple[bytes, dict[bytes, bytes]]:
    """The header of the dump, and the escaped wikitext by title."""
    pages: dict[bytes, bytes] = {}
    for path in sorted(data.glob("enwiki-sample/*.xml.bz2")):
        xml = b"".join(read_chunks(path))
        pages.update(PAGE.findall(xml))
    return xml[: xml.index(b"<page>")], pages


def mark_rare_words(pages: dict[bytes, bytes]) -> dict[bytes, bytes]:
    counts = Counter(word for text in list(pages.values())[::10] for word in WORD.findall(text))
    common = {word for word, _ in counts.most_common(COMMON_WORDS)}

    def mark(match: re.Match[bytes]) -> bytes:
        return word if (word := match[0]) in common else word + ENDING

    return {WORD.sub(mark, title): WORD.sub(mark, text) for title, text in pages.items()}


def title_of(target: bytes) -> bytes:
    target = target.replace(b"_", b" ").strip()
    return target[:1].upper() + target[1:]


def own(title: bytes) -> bytes:
    """A title that differs from part to part. Links to the bare one all lead to the first part, and so add up."""
    return title if ENDING in title else title + OWN_WORD


def make_pages(sample: dict[bytes, bytes], draw: random.Random) -> Iterator[tuple[bytes, bytes]]:
    long = mark_rare_words(dict(draw.sample(list(sample.items()), int(LONG_SHARE * len(sample)))))
    linked = Counter(title_of(target) for text in long.values() for target, _ in LINK.findall(text))
    short = [title for title, _ in linked.most_common() if title and title not in long][:SHORT_ARTICLES]
    has_page = {*long, *short}
    titles = [own(title) for title in (*long, *short)]
    redirects = {
        b"%s %s" % (made_up_word(number + 1).title().encode(), title): title
        for number, title in enumerate(draw.choices(titles, k=int(REDIRECTS_PER_ARTICLE * len(titles))))
    }
    used = Counter(title_of(name) for text in long.values() for name in CATEGORY.findall(text))
    categories = [own(name) for name, _ in used.most_common(CATEGORY_PAGES)]
    targets = [*titles, *titles, *redirects]

    def relink(match: re.Match[bytes]) -> bytes:
        return match[0] if title_of(match[1]) in has_page or draw.random() < RED_SHARE else match[2] or match[1]

    for title, text in long.items():
        yield own(title), LINK.sub(relink, text)
    for title in map(own, short):
        text = b"'''%s''' is a %s near [[%s]]. It is known for [[%s]], [[%s]] and [[%s]].\n" % (
            title.partition(b" (")[0],
            draw.choice(NOUNS),
            *draw.choices(targets, k=4),
        )
        text += b"".join(b"\n[[Category:%s]]" % name for name in draw.choices(categories, k=4))
        yield title, text + b"".join(b"\n[[%s:%s]]" % (code, title) for code in draw.sample(LANGUAGES, 5))
    for title, target in redirects.items():
        yield title, b"#REDIRECT [[%s]]" % target
    types = load_language("en").types
    roots = [name.encode() for rules in (types.PER, types.ORG, types.LOC) for name in rules.seed_categories]
    for number, name in enumerate(categories):
        # The first parent makes a tree under the seed categories, and the second makes cycles.
        parents = draw.choice(roots if number < len(roots) else categories[:number]), draw.choice(categories)
        yield b"Category:" + name, b"[[Category:%s]]\n[[Category:%s]]" % parents


def page_xml(number: int, title: bytes, text: bytes) -> bytes:
    namespace, page_id = 14 if title.startswith(b"Category:") else 0, NUMBER + b"%06d" % number
    return (
        b"<page>\n<title>%s</title><ns>%d</ns><id>%s</id>\n<revision><id>%s</id><model>wikitext</model>"
        b'<text xml:space="preserve">%s</text></revision>\n</page>\n' % (title, namespace, page_id, page_id, text)
    )


def make_pattern(data: Path) -> tuple[bytes, list[tuple[bytes, bytes]]]:
    """The header, and the title and text of each page, with their marks. A page's place is its number."""
    draw = random.Random(0)
    header, sample = read_sample(data)
    pages = list(make_pages(sample, draw))
    draw.shuffle(pages)
    return header, pages


def filled(pattern: bytes, number: int) -> bytes:
    """What the pattern is in one part."""
    word = made_up_word(number + 1)
    for mark, filling in {ENDING: word, OWN_WORD: f" {word.title()}" if number else "", NUMBER: number + 1}.items():
        pattern = pattern.replace(mark, str(filling).encode())
    return pattern


def grow(data: Path, folder: Path, size: int) -> list[Path]:
    """Write the parts that are not there yet, and return them all."""
    parts = [part_path(folder, number) for number in range(size)]
    if all(path.exists() for path in parts):
        return parts
    header, pages = make_pattern(data)
    pattern = b"".join([header, *(page_xml(number, *page) for number, page in enumerate(pages)), b"</mediawiki>\n"])
    folder.mkdir(parents=True, exist_ok=True)
    for number, path in enumerate(parts):
        with atomic(path) as temporary:
            temporary.write_bytes(filled(pattern, number))
    return parts


if __name__ == "__main__":
    grow(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
