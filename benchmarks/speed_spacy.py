"""What the spaCy component adds to a blank pipeline and the linker, each timed alone.

Usage: python benchmarks/speed_spacy.py KB

The texts are the knowledge base's own articles, whole and cut into paragraphs. All times are CPU time.
"""

import sys
from collections import deque
from functools import partial

import spacy
from speed_link_files import cpu_seconds, link_all, read_articles

import wikinym

CHARACTERS = 2_000_000


def run(nlp: spacy.Language, texts: list[str]) -> None:
    deque(nlp.pipe(texts), maxlen=0)


def main(kb: str) -> None:
    linker = wikinym.load(kb)
    blank, linking = spacy.blank(linker.kb.manifest.language), spacy.blank(linker.kb.manifest.language)
    linking.add_pipe("wikinym", config={"kb": kb})
    articles, size = [], 0
    for text in read_articles(linker):
        if (size := size + len(text)) > CHARACTERS:
            break
        articles.append(text)
    cases = {"articles": articles, "paragraphs": [line for text in articles for line in text.split("\n")]}
    print(f"{'':12}{'blank s':>9}{'linker s':>10}{'together s':>12}{'added':>7}")
    for name, texts in cases.items():
        works = partial(run, blank, texts), partial(link_all, linker, texts), partial(run, linking, texts)
        # In turns, so that a busy spell of the machine does not fall on one of them.
        rounds = [list(map(cpu_seconds, works)) for _ in range(2)]
        tokenising, alone, together = map(min, *rounds)
        print(f"{name:12}{tokenising:9.2f}{alone:10.2f}{together:12.2f}{together / (tokenising + alone) - 1:7.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
