"""The stage `gazetteer`: the tagger's gazetteers, with and without the withheld articles."""

import numpy as np

from wikinym.kb.entities import EntityTable
from wikinym.kb.gazetteer import COUNTS_PER_WORD, count_words, mark_head_nouns, profile_names, profile_words
from wikinym.kb.store import ORDINARY, KnowledgeBase
from wikinym.kb.words import WordIndex
from wikinym.kb.writing import BATCH_ROWS, statistic_writer
from wikinym.spotting.spotter import open_spotter
from wikinym.text.tokens import Tokens


def make_gazetteer(kb: KnowledgeBase) -> None:
    tokens, words, entities = Tokens(kb.language), WordIndex(kb), EntityTable(kb)
    views = [open_spotter(view, tokens).names for view in (kb, kb.withheld())]
    spellings = kb.strings("names")
    slots = kb.word_slots
    counts = np.zeros((len(views), slots * COUNTS_PER_WORD), np.uint8)
    with statistic_writer(kb.folder, "gazetteer_names") as append:
        for first in range(0, len(spellings), BATCH_ROWS):
            profiles = np.zeros((len(views), min(BATCH_ROWS, len(spellings) - first)), np.uint32)
            for names, out in zip(views, profiles, strict=True):
                profile_names(names, entities, first, out)
            count_words(tokens, words, spellings, first, profiles, counts)
            append(*profiles)
    nouns = _telling_head_nouns(kb)
    word_profiles = np.zeros((len(views), 4 * slots), np.uint16)
    for view_counts, view in zip(counts, word_profiles, strict=True):
        profile_words(view_counts, view)
        mark_head_nouns(tokens, words, nouns, view)
    with statistic_writer(kb.folder, "gazetteer_words") as append:
        append(*word_profiles.view(np.uint32))


def _telling_head_nouns(kb: KnowledgeBase) -> dict[str, int]:
    """The nouns that define mostly pages of one type, with that type. Withheld pages have no say."""
    pages = np.asarray(kb.array("article_entity"))[np.asarray(kb.array("article_fold")) == ORDINARY]
    pages = pages[pages >= 0]
    nouns = kb.strings("head_nouns")
    counts = np.zeros((len(nouns), 5), np.int32)
    np.add.at(counts, tuple(np.asarray(kb.array(f"entity_{name}"))[pages] for name in ("head_noun", "type")), 1)
    types = counts.argmax(axis=1)
    telling = (types > 0) & (counts.max(axis=1) > 0.6 * counts.sum(axis=1) + 0.5)
    return {nouns[row]: int(types[row]) for row in np.flatnonzero(telling).tolist()}
