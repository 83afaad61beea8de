"""How good the silver corpus is: as training data, by a sample of its mentions, and at Korean boundaries.

`labels/corpus_mentions.tsv` holds mentions that `--draw` chose at random from the complete sentences of the English
sample. Each is model-labelled with the type that it should have, or O if its bounds are wrong or it is no name.
"""

import argparse
import csv
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pycrfsuite
from seqeval.metrics import f1_score, precision_score, recall_score

import wikinym
from wikinym.corpus.articles import Article, read_articles
from wikinym.corpus.labeller import Labeller, SilverMention
from wikinym.corpus.morphemes import cut_into_morphemes
from wikinym.formats.registry import read_documents
from wikinym.kb.articles import ArticleStore
from wikinym.kb.entities import TYPE_NAMES
from wikinym.kb.store import KnowledgeBase

LABELS = Path(__file__).parent / "labels" / "corpus_mentions.tsv"
# As many as the training set of CoNLL-2003.
TOKENS = 200_000
Sentence = tuple[list[str], list[str]]


def read_conll(path: Path) -> list[Sentence]:
    """Without MISC."""
    sentences = []
    for block in path.read_text("utf-8").split("\n\n"):
        rows = [line.split() for line in block.splitlines() if line and not line.startswith("-DOCSTART-")]
        if rows:
            sentences.append(([row[0] for row in rows], ["O" if "MISC" in row[-1] else row[-1] for row in rows]))
    return sentences


def features(words: list[str]) -> list[list[str]]:
    """Words, affixes and shapes in a window. No gazetteer."""
    shapes = [
        re.sub(r"(.)\1+", r"\1", re.sub("[a-z]", "x", re.sub("[A-Z]", "X", re.sub(r"\d", "0", w)))) for w in words
    ]
    return [
        [f"prefix={word[:3]}", f"suffix={word[-3:]}", f"ending={word[-2:]}", f"first={index == 0}"]
        + [
            f"{name}{step}={values[index + step].lower() if name == 'word' else values[index + step]}"
            for name, values in (("word", words), ("shape", shapes))
            for step in range(-2, 3)
            if 0 <= index + step < len(words)
        ]
        for index, word in enumerate(words)
    ]


def compare_recipes(kb: Path, gold: list[Sentence]) -> None:
    print(f"A CRF trained on {TOKENS:,} tokens, on wikigold-dev without MISC")
    for recipe in ("paper", "default"):
        with tempfile.TemporaryDirectory() as folder:
            corpus, model = Path(folder) / "corpus", str(Path(folder) / "model")
            wikinym.make_corpus(kb, corpus, recipe=recipe, labels="three", max_tokens=TOKENS, dev_share=0, test_share=0)
            trainer = pycrfsuite.Trainer(params={"c1": 0.05, "c2": 0.1, "max_iterations": 60}, verbose=False)
            for words, tags in read_conll(corpus / "train.conll"):
                trainer.append(features(words), tags)
            trainer.train(model)
            tagger = pycrfsuite.Tagger()
            with tagger.open(model):
                pair = [tags for _, tags in gold], [tagger.tag(features(words)) for words, _ in gold]
        scores = (100 * score(*pair) for score in (precision_score, recall_score, f1_score))
        print("  {:8} precision {:.1f}  recall {:.1f}  F1 {:.1f}".format(recipe, *scores))


def kept_mentions(kb: KnowledgeBase, rows: list[int]) -> Iterator[tuple[Article, SilverMention]]:
    labeller = Labeller(kb)
    for article in read_articles(kb, rows):
        labeller.label(article)
        complete = [range(start, end) for start, end, is_complete in labeller.sentences() if is_complete]
        for mention in labeller.mentions():
            if any(mention.start in sentence for sentence in complete):
                yield article, mention


def draw(kb: KnowledgeBase) -> None:
    chooser = random.Random(2014)
    rows = chooser.sample(range(len(ArticleStore(kb))), 1500)
    for article, (start, end, _, type, *_) in chooser.sample(list(kept_mentions(kb, rows)), 300):
        text = article.text
        context = f"{text[max(0, start - 45) : start]}[{text[start:end]}]{text[end : end + 30]}".replace("\n", " ")
        print(kb.array("entity_page_id")[article.entity], start, end, TYPE_NAMES[type], context, sep="\t")


def score_sample(kb: KnowledgeBase) -> None:
    with LABELS.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    labels = {(int(row["page_id"]), int(row["start"]), int(row["end"])): row["type"] for row in rows}
    page_ids, articles = kb.array("entity_page_id"), kb.array("entity_article")
    wanted = np.flatnonzero(np.isin(page_ids, [page for page, *_ in labels]))
    right, counted = Counter[str](), Counter[str]()
    for article, mention in kept_mentions(kb, [articles[entity] for entity in wanted]):
        if label := labels.get((page_ids[article.entity], mention.start, mention.end)):
            for group in ("all", mention.origin):
                counted[group] += 1
                right[group] += label == TYPE_NAMES[mention.type]
    print(f"Precision of span and type, on the {counted['all']} of {len(labels)} model-labelled mentions still made")
    for group, count in counted.most_common():
        print(f"  {group:13}{right[group] / count:7.1%} of {count}")


def score_korean(path: Path) -> None:
    """Each name of a person, place or organisation is given as a careless link: up to the end of its word."""
    names = at_space = at_morpheme = restored = 0
    for document in islice(read_documents(path), 2000):
        text = document.text
        words = np.array([word.span() for word in re.finditer(r"\w+|\S", text)], np.int32)
        gold = [mention for mention in document.mentions if mention.type in ("PS", "LC", "OG")]
        sentence = np.array([[0, len(words), 0]], np.int32)
        starts, ends = cut_into_morphemes([text], sentence, words, np.zeros((0, 5), np.int32), []).T
        word_ends = words[words[:, 1].searchsorted([mention.end for mention in gold]), 1]
        links = np.array([[mention.start, end] for mention, end in zip(gold, word_ends, strict=True)], np.int32)
        sentence = np.array([[0, len(words), len(gold)]], np.int32)
        cut_into_morphemes([text], sentence, words, links, [mention.text for mention in gold])
        for mention, link in zip(gold, links, strict=True):
            names += 1
            at_space += mention.start in words[:, 0] and mention.end in words[:, 1]
            at_morpheme += mention.start in starts and mention.end in ends
            restored += link[1] == mention.end
    print(f"Of {names:,} names in KLUE's first 2,000 sentences")
    print(f"  {at_space / names:.1%} lie on the bounds of words, and {at_morpheme / names:.1%} on those of morphemes")
    print(f"  {restored / names:.1%} come out right from a link that runs to the end of the word")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("knowledge_bases", type=Path, help="the folder that holds the English one, as en")
    parser.add_argument("data", type=Path)
    parser.add_argument("--draw", action="store_true", help="print the sample of mentions to label")
    arguments = parser.parse_args()
    kb = KnowledgeBase(arguments.knowledge_bases / "en")
    if arguments.draw:
        draw(kb)
        return
    compare_recipes(kb.folder, read_conll(arguments.data / "gold" / "wikigold-dev.conll"))
    score_sample(kb)
    score_korean(arguments.data / "gold" / "klue-ner-dev.tsv.bz2")


if __name__ == "__main__":
    main()
