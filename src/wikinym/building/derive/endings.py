"""The stage `endings`: learns from a wiki's own links which endings and prefixes its names take."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from os.path import commonprefix
from typing import NamedTuple

import pyarrow as pa

from wikinym.kb.articles import ArticleStore
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import table_path, write_rows, write_strings
from wikinym.spotting.endings import LONGEST_ENDING, LONGEST_PREFIX, SHORTEST_STEM, Rule
from wikinym.text.characters import forms_words
from wikinym.text.folding import folding_of

_ENDINGS = pa.schema({"ending": pa.string(), "base": pa.string(), "words": pa.int32(), "of_people": pa.bool_()})
_PREFIXES = pa.schema({"prefix": pa.string(), "base": pa.string(), "words": pa.int32()})
_SAMPLE_LINKS = 100_000
_MOST_ENDINGS, _MOST_PREFIXES = 80, 30
# A rule must be seen on this many different words, and on this share of as many as the commonest rule.
_FEWEST_WORDS = 2
_LEAST_SHARE = 0.015
# Every language has a few links with letters before the title. Prefixes are a part of it if this share has them.
_PREFIXED_LINKS = 0.03
# People's names inflect if this share of the links with several capitalised words do, or this share of all links.
# In English both are under a third of that, and in Russian both are 0.3.
_INFLECTED_FULL_NAMES, _INFLECTED_LINKS = 0.035, 0.15
# An ending is then one of people's names if one full name in this many shows it.
_RAREST_IN_FULL_NAMES = 2000
# What follows a link within its word: a Korean particle, or an ending that the link trail does not cover.
_TRAIL = re.compile(rf"[^\s\d!-@\[-`{{-~]{{1,{LONGEST_ENDING}}}(?= )")
# What comes before a link within its word, where the wiki does not count that to the anchor.
_LEAD = re.compile(r"(?<!\w)[^\W\d_]+\Z")

# A stem, an affix, and the base that the affix replaces.
_Example = tuple[str, str, str]


class _Link(NamedTuple):
    lead: str
    anchor: str
    trail: str
    target: str


def learn_endings(kb: KnowledgeBase) -> None:
    rules, usual = kb.language.names, folding_of(kb.language).usual
    links = [
        _Link(usual(lead), usual(anchor), usual(trail), usual(rules.without_qualifier(target)))
        for lead, anchor, trail, target in set(islice(_links(ArticleStore(kb)), _SAMPLE_LINKS))
    ]
    _write_endings(kb, links)
    _write_prefixes(kb, links)


def _write_endings(kb: KnowledgeBase, links: list[_Link]) -> None:
    examples = [set(_ending_examples(link)) for link in links]
    in_full_names = [shown for link, shown in zip(links, examples, strict=True) if _is_full_name(link.anchor)]
    counts, full_name_counts = _count(examples), _count(in_full_names)
    rules = _commonest(counts, _MOST_ENDINGS, kb.language.names.endings)
    inflect = _are_frequent(in_full_names, _INFLECTED_FULL_NAMES) or _are_frequent(examples, _INFLECTED_LINKS)
    least = len(in_full_names) // _RAREST_IN_FULL_NAMES
    if inflect and least >= _FEWEST_WORDS and len(rules) < _MOST_ENDINGS:
        # A rare case of a common kind of given name matters more than its share of all links says.
        rules += sorted(rule for rule, words in full_name_counts.items() if words >= least and rule not in rules)
    of_people = [rule for rule in rules if inflect and full_name_counts[rule] >= least]
    write_rows(table_path(kb.folder, "endings"), _ENDINGS, [(*rule, counts[rule], rule in of_people) for rule in rules])
    _write_rules(kb, "endings", "ending_bases", rules)
    _write_rules(kb, "name_endings", "name_ending_bases", of_people)


def _write_prefixes(kb: KnowledgeBase, links: list[_Link]) -> None:
    examples = [set(_prefix_examples(link)) for link in links]
    counts = _count(examples if _are_frequent(examples, _PREFIXED_LINKS) else [])
    rules = _commonest(counts, _MOST_PREFIXES, kb.language.names.prefixes)
    write_rows(table_path(kb.folder, "prefixes"), _PREFIXES, [(*rule, counts[rule]) for rule in rules])
    _write_rules(kb, "prefixes", "prefix_bases", rules)


def _write_rules(kb: KnowledgeBase, affixes: str, bases: str, rules: list[Rule]) -> None:
    for column, name in enumerate((affixes, bases)):
        write_strings(kb.folder, name, [pa.array([rule[column] for rule in rules], pa.string())])


def _count(examples: Iterable[set[_Example]]) -> Counter[Rule]:
    """On how many different stems each rule is seen."""
    return Counter((affix, base) for _, affix, base in set().union(*examples))


def _commonest(counts: Counter[Rule], most: int, known: Sequence[str | Rule]) -> list[Rule]:
    least = max(_FEWEST_WORDS, _LEAST_SHARE * max(counts.values(), default=0))
    ranked = sorted((rule for rule in counts if counts[rule] >= least), key=lambda rule: (-counts[rule], rule))
    return list(dict.fromkeys(ranked[:most] + [(rule, "") if isinstance(rule, str) else rule for rule in known]))


def _are_frequent(examples: list[set[_Example]], share: float) -> bool:
    """A few links of a tiny wiki are a large share of them by chance."""
    return sum(map(bool, examples)) >= share * len(examples) + _FEWEST_WORDS


def _links(store: ArticleStore) -> Iterator[tuple[str, str, str, str]]:
    """The lead, anchor, trail and target of each link whose anchor may be a name."""
    for batch in store.batches(["text", "link_starts", "link_ends", "link_targets"]):
        for article in batch.to_pylist():
            text = article["text"]
            for start, end, target in zip(
                article["link_starts"], article["link_ends"], article["link_targets"], strict=True
            ):
                anchor = text[start:end]
                if not _is_small(anchor[0]) or not anchor.partition(" ")[0].islower():
                    is_glued = start and text[start - 1] != " "
                    lead = _LEAD.search(text, max(start - LONGEST_PREFIX, 0), start) if is_glued else None
                    trail = _TRAIL.match(text, end)
                    yield lead[0] if lead else "", anchor, trail[0] if trail else "", target


def _is_small(letter: str) -> bool:
    """Georgian letters are in lower case too, but no name starts with another."""
    return letter.title() != letter


def _is_full_name(anchor: str) -> bool:
    return " " in anchor and not any(_is_small(word[0]) for word in anchor.split())


def _is_letters(text: str) -> bool:
    """The vowels of Indic scripts are marks."""
    return text.isalpha() or all(unicodedata.category(character)[0] in "LM" for character in text)


def _word_pairs(link: _Link) -> tuple[list[str], list[str]]:
    """The words of the anchor and of the title. Each goes with each, since some wikis put the surname first there."""
    return link.anchor.lower().split(), link.target.replace(",", "").lower().split()


def _ending_examples(link: _Link) -> Iterator[_Example]:
    if link.trail and _is_letters(link.trail):
        yield link.target, link.trail.lower(), ""
    if link.anchor == link.target:
        return
    words, title_words = _word_pairs(link)
    for word in set(words).difference(title_words):
        stem, ending, base = _split(word, title_words)
        long_stem = len(stem) >= SHORTEST_STEM or (stem and not base)
        if (
            long_stem
            and 0 < len(ending) <= LONGEST_ENDING
            and len(base) <= min(len(ending) + 1, 3)
            and _is_letters(word)
        ):
            yield stem, ending, base


def _prefix_examples(link: _Link) -> Iterator[_Example]:
    if not (link.anchor and forms_words(link.anchor[0])):
        return
    if link.lead and forms_words(link.lead[-1]):
        yield link.target, link.lead.lower(), ""
    if link.anchor == link.target:
        return
    words, title_words = _word_pairs(link)
    if words and words[0] not in title_words:
        stem, prefix, base = (part[::-1] for part in _split(words[0][::-1], [word[::-1] for word in title_words]))
        # A shorter stem is most often an ending that two different words share.
        is_long = len(stem) >= SHORTEST_STEM + bool(base)
        if is_long and 0 < len(prefix) <= LONGEST_PREFIX and len(base) <= 1 and _is_letters(words[0]):
            yield stem, prefix, base


def _split(word: str, title_words: list[str]) -> _Example:
    """The longest start that the word shares with one of the title, and what is left of the two."""
    stem, base_word = max(((commonprefix([word, other]), other) for other in title_words), default=("", ""))  # noqa: RUF071
    return stem, word[len(stem) :], base_word[len(stem) :]
