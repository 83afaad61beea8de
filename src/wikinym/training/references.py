"""Calibrates the probability that a personal pronoun's antecedent is right.

No wiki labels its pronouns. But a surname that opens a sentence is labelled, and can be replaced by one.
"""

import random
from collections.abc import Iterator

import numpy as np

from wikinym.corpus.articles import Article, read_articles
from wikinym.corpus.labeller import Labeller, SilverMention
from wikinym.documents import GENDERS
from wikinym.kb.draft import Draft
from wikinym.kb.models import write_model
from wikinym.kb.store import CALIBRATION
from wikinym.linking.linker import Linker
from wikinym.training.softmax import fit_softmax

_MOST_ARTICLES = 600
_MOST_PER_ARTICLE = 12
_FEWEST_PRONOUNS = 200
# The text that goes before the pronoun and after it, in characters.
_BEFORE, _AFTER = 1200, 100


def calibrate_references(draft: Draft) -> None:
    kb = draft.kb()
    agreements = {"male": "man", "female": "woman"}
    subjects = kb.language.references.subjects.items()
    pronouns = {
        GENDERS.index(gender): words.split()[0].capitalize()
        for gender, agreement in agreements.items()
        for words, agrees in subjects
        if agreement in agrees
    }
    if not pronouns:
        return
    labeller, linker, genders = Labeller(kb), Linker(kb.withheld()), kb.array("entity_gender")
    rows = np.flatnonzero(np.asarray(kb.array("article_fold")) == CALIBRATION)[:_MOST_ARTICLES]
    outcomes: list[tuple[float, bool]] = []
    for article in read_articles(kb, rows):
        labeller.label(article)
        mentions = [mention for mention in labeller.mentions() if mention.sure and mention.entity >= 0]
        openings = {start for start, _, _ in labeller.sentences()}
        masked = [
            mention
            for mention in mentions
            if mention.start in openings and mention.origin != "link" and genders[mention.entity] in pronouns
        ]
        for mention in random.Random(article.row).sample(masked, min(len(masked), _MOST_PER_ARTICLE)):
            outcomes += _outcome(linker, article, mentions, mention, pronouns[genders[mention.entity]])
    if len(outcomes) < _FEWEST_PRONOUNS:
        return
    shares, right = np.array(outcomes).T
    shares = np.clip(shares, 0.001, 0.999)
    evidence = np.zeros((len(shares), 2, 2))
    evidence[:, 0, 1], evidence[:, 1, 1] = np.log(shares / (1 - shares)), 1
    slope, intercept = fit_softmax(evidence, right.astype(int), np.array([1.0, 0.0]))
    write_model(draft.folder, "pronouns", ["salience"], {}, {"slope": slope, "intercept": intercept})
    draft.report("pronouns", {"replaced_names": len(outcomes), "resolved": round(float(right.mean()), 3)})


def _outcome(
    linker: Linker, article: Article, mentions: list[SilverMention], masked: SilverMention, pronoun: str
) -> Iterator[tuple[float, bool]]:
    """The winner's share of salience and whether it is right, if the pronoun is resolved."""
    start = max(0, masked.start - _BEFORE)
    ends = {
        each.end - start for each in mentions if each.entity == masked.entity and start <= each.start < masked.start
    }
    # A writer would not use a pronoun for someone who has not been named.
    if ends:
        text = article.text[start : masked.start] + pronoun + article.text[masked.end : masked.end + _AFTER]
        found = linker(text, references=True, threshold=0, markup="none").mentions
        for mention in found:
            if mention.start == masked.start - start and mention.kind == "pronoun":
                yield mention.confidence, any(each.cluster == mention.cluster and each.end in ends for each in found)
