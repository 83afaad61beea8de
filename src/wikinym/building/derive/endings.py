"""The stage `endings`: learns from a wiki's own links which endings its names take."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from os.path import commonprefix

import pyarrow as pa

from wikinym.kb.articles import ArticleStore
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import table_path, write_rows, write_strings
from wikinym.spotting.endings import LONGEST_ENDING, SHORTEST_STEM

_SCHEMA = pa.schema({"ending": pa.string(), "base": pa.string(), "words": pa.int32()})
_SAMPLE_LINKS = 100_000
_MOST_RULES = 80
# A rule must be seen on this many different words, and on this share of as many as the commonest rule.
_FEWEST_WORDS = 2
_LEAST_SHARE = 0.015
# What follows a link within its word: a Korean particle, or an ending that the link trail does not cover.
_TRAIL = re.compile(rf"[^\W\d_]{{1,{LONGEST_ENDING}}}(?= )")


def learn_endings(kb: KnowledgeBase) -> None:
    links = set(islice(_links(ArticleStore(kb)), _SAMPLE_LINKS))
    examples = {example for link in links for example in _examples(*link)}
    counts = Counter((ending, base) for _, ending, base in examples)
    least = max(_FEWEST_WORDS, _LEAST_SHARE * max(counts.values(), default=0))
    ranked = sorted((rule for rule in counts if counts[rule] >= least), key=lambda rule: (-counts[rule], rule))
    rules = dict.fromkeys(ranked[:_MOST_RULES] + [(ending, "") for ending in kb.language.names.endings])
    rows = [(*rule, counts[rule]) for rule in rules]
    write_rows(table_path(kb.folder, "endings"), _SCHEMA, rows)
    for column, name in enumerate(("endings", "ending_bases")):
        write_strings(kb.folder, name, [pa.array([row[column] for row in rows], pa.string())])


def _links(store: ArticleStore) -> Iterator[tuple[str, str, str]]:
    """The anchor, target and trail of each link whose anchor may be a name."""
    for batch in store.batches(["text", "link_starts", "link_ends", "link_targets"]):
        for article in batch.to_pylist():
            text = article["text"]
            for start, end, target in zip(
                article["link_starts"], article["link_ends"], article["link_targets"], strict=True
            ):
                if not text[start].islower():
                    trail = _TRAIL.match(text, end)
                    yield text[start:end], target, trail[0] if trail else ""


def _examples(anchor: str, target: str, trail: str) -> Iterator[tuple[str, str, str]]:
    """Triples of stem, ending and the base that the ending replaces."""
    if trail:
        yield target, trail.lower(), ""
    if anchor == target:
        return
    # Each word is compared with every word of the title, since some wikis put the surname first there.
    title_words = target.partition(" (")[0].replace(",", "").lower().split()
    for word in set(anchor.lower().split()).difference(title_words):
        stem, base_word = max(((commonprefix([word, other]), other) for other in title_words), default=("", ""))  # noqa: RUF071
        ending, base = word[len(stem) :], base_word[len(stem) :]
        long_stem = len(stem) >= SHORTEST_STEM or (stem and not base)
        if long_stem and word.isalpha() and 0 < len(ending) <= LONGEST_ENDING and len(base) <= min(len(ending) + 1, 3):
            yield stem, ending, base
