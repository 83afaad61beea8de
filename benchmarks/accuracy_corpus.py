"""How good the silver corpus is as training data, and at Korean boundaries."""

import argparse
import re
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np
import pycrfsuite
from seqeval.metrics import f1_score, precision_score, recall_score

import wikinym
from wikinym.corpus.morphemes import cut_into_morphemes
from wikinym.formats.registry import read_documents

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
    arguments = parser.parse_args()
    compare_recipes(arguments.knowledge_bases / "en", read_conll(arguments.data / "gold" / "wikigold-dev.conll"))
    score_korean(arguments.data / "gold" / "klue-ner-dev.tsv.bz2")


if __name__ == "__main__":
    main()
