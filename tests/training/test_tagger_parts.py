"""The steps of training the tagger, each on data whose right answer is known."""

from random import Random

import numpy as np
import pytest

from wikinym.corpus.labeller import LABELLED_STATE
from wikinym.languages import load_language
from wikinym.linking.tagging.survey import SPOKEN
from wikinym.training.softmax import fit_softmax
from wikinym.training.tagger_classes import word_classes
from wikinym.training.tagger_examples import Example
from wikinym.training.tagger_styles import Restyler
from wikinym.training.tagger_terms import FIRST_WORD_TERM

SLOTS = 100
PEOPLE, TOWNS, SAYS, GOES, YOU, UNSEEN = range(10, 40), range(40, 70), range(3), range(3, 6), 6, 99


def term(slot, has_capital=False):
    return FIRST_WORD_TERM + 2 * slot + has_capital


@pytest.fixture(scope="module")
def classes():
    random, terms = Random(0), []
    for _ in range(2000):
        terms += [0, term(random.choice(PEOPLE), True), term(random.choice(SAYS)), ~term(YOU), 0]
        terms += [0, term(random.choice(GOES)), term(random.choice(TOWNS), True), 0]
    return word_classes(np.array(terms, np.int32), SLOTS)


def test_words_share_a_class_only_if_they_have_the_same_neighbours(classes):
    people, towns = (set(classes[slots, 1]) for slots in (PEOPLE, TOWNS))
    assert people.isdisjoint(towns) and 0 not in people | towns
    assert len(people) < len(PEOPLE)


def test_a_spelling_that_the_text_lacks_has_no_class(classes):
    assert not classes[UNSEEN].any() and not classes[PEOPLE, 0].any()


def test_a_word_of_quotations_is_spoken(classes):
    assert np.flatnonzero(classes[:, 0] & SPOKEN).tolist() == [YOU]


@pytest.mark.parametrize("terms", [[], [0], [term(1)] * 5])
def test_next_to_no_text_gives_a_table_all_the_same(terms):
    assert word_classes(np.array(terms, np.int32), SLOTS).shape == (SLOTS, 2)


def labelled(text, **types):
    spans = sorted(
        (text.index(name), text.index(name) + len(name), LABELLED_STATE, type) for name, type in types.items()
    )
    return Example(text, np.array(spans, np.int32))


def test_restyling_keeps_every_label_on_a_name():
    types = {"Orla Vintersund": 1, "Orla Brekkan": 1, "Quexby": 3, "Zorblat": 2, "Großweil": 3}
    sentences = [
        'Orla Vintersund said "we never went to Quexby with people from Zorblat" and left Orla Brekkan in Großweil.',
        "Zorblat moved from Quexby to Großweil after Orla Vintersund and Orla Brekkan took over the whole firm.",
    ]
    examples = [labelled(sentence, **types) for sentence in sentences]
    restyled = list(Restyler(examples, load_language("en")).examples(2000))
    found = {(text[start:end].casefold(), type) for text, labels in restyled for start, end, _, type in labels.tolist()}
    assert found == {
        (name.casefold(), type) for name, type in (types | {"Orla": 1, "Vintersund": 1, "Brekkan": 1}).items()
    }
    assert all(np.all(np.diff(labels[:, :2].ravel()) >= 0) for _, labels in restyled)
    assert any(text.startswith("we never went") for text, _ in restyled)


def test_restyling_puts_names_for_pronouns_and_makes_jargon_that_is_no_name():
    sentence = 'Orla Vintersund said "we never gave him the yearly report in all those years" and left.'
    restyled = list(Restyler([labelled(sentence, **{"Orla Vintersund": 1})], load_language("en")).examples(2000))
    assert any("gave Orla the" in text for text, _ in restyled)
    jargon = [(text.index("YearlyReport"), labels) for text, labels in restyled if "YearlyReport" in text]
    assert jargon and not any(start <= at < end for at, labels in jargon for start, end, *_ in labels.tolist())


def test_the_reviser_finds_the_weights_that_made_the_choices():
    random = np.random.default_rng(0)
    evidence, weights = random.standard_normal((20_000, 3, 7)), np.array([1.5, 0, -0.7])
    chosen = (np.einsum("nec,e->nc", evidence, weights) + random.gumbel(size=(20_000, 7))).argmax(axis=1)
    assert fit_softmax(evidence, chosen, np.zeros(3)) == pytest.approx(weights, abs=0.05)
    assert fit_softmax(evidence[:0], chosen[:0], weights) == pytest.approx(weights)
