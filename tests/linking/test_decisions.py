"""One decision for each mention, on a generated wiki in which towns, people and firms share their words."""

import json
import random
import shutil

import numpy as np
import pytest
from namesakes import AT_A_TOWN, BY_A_PERSON, GIVEN_NAMES, WORDS

import wikinym
from wikinym.kb.manifest import read_manifest, write_manifest
from wikinym.kb.models import open_model, write_model
from wikinym.kb.store import KnowledgeBase, sample_checksums


@pytest.fixture(scope="module")
def kb(trained_kb):
    return trained_kb


def readings(linker, text, **options):
    return [(mention.text, mention.type, mention.title) for mention in linker(text, **options).mentions]


@pytest.mark.parametrize("word", WORDS[:40:8])
def test_one_word_is_a_surname_here_and_a_town_there(kb, word):
    text = f"Anka {word} wrote a novel. She rented a flat in {word}. In the end {word} married a nurse."
    her = ("PER", f"Anka {word}")
    assert readings(wikinym.load(kb), text) == [(f"Anka {word}", *her), (word, "LOC", word), (word, *her)]


def test_a_word_that_makes_a_known_name_with_what_follows_its_comma_is_no_short_form(kb):
    def candidates(place):
        text = f"Anka {WORDS[1]} wrote a novel. In the end {WORDS[1]}, {place} married a nurse."
        _, short = wikinym.load(kb)(text, spans=[(0, 11), (38, 44)], candidates=9).mentions
        return [each.title for each in short.candidates]

    # A short form has the candidates of its full name.
    assert candidates("Sudland")[0] == f"Anka {WORDS[1]}" and WORDS[1] not in candidates("Sudland")
    assert WORDS[1] in candidates("Norland")


def test_a_surname_joins_a_full_name_that_has_no_article(kb):
    full, short = wikinym.load(kb)("Anka Zuzzelin wrote a novel. In the end Zuzzelin married a nurse.").mentions
    assert (full.title, short.title, short.type, short.cluster) == (None, None, "PER", full.cluster)
    assert short.score < 0.1 and short.confidence > 0.5


def test_a_given_span_finds_a_full_name_that_was_not_given(kb):
    text = f"Bodo {WORDS[3]} wrote a novel. In the end {WORDS[3]} married a nurse."
    start = text.rindex(WORDS[3])
    assert readings(wikinym.load(kb), text, spans=[(start, start + 6)]) == [(WORDS[3], "PER", f"Bodo {WORDS[3]}")]


def test_after_a_title_no_town_is_meant(kb):
    [mention] = wikinym.load(kb)(f"She rented a flat in Mrs {WORDS[5]}.", spans=[(25, 31)], candidates=9).mentions
    assert mention.title != WORDS[5]


def random_text(chance):
    words = chance.sample(WORDS, 2)
    names = [*words, *(f"{given}{gap}{word}" for given in GIVEN_NAMES[:2] for gap in " -" for word in words)]
    names += [f"{title} {word}" for title in ("Mr", "Mrs") for word in words]
    return " ".join(chance.choice(AT_A_TOWN + BY_A_PERSON).format(chance.choice(names)) for _ in range(8))


def test_types_links_and_scores_agree_on_any_text(kb):
    linker, wiki, chance = wikinym.load(kb), wikinym.Wiki(kb), random.Random(1)
    for text in (random_text(chance) for _ in range(300)):
        strict, lenient = (linker(text, threshold=threshold, candidates=2).mentions for threshold in (0.9, 0))
        for mention, linked in zip(strict, lenient, strict=True):
            assert (mention.score, mention.confidence, mention.type) == (linked.score, linked.confidence, linked.type)
            assert mention.title == (linked.title if mention.score >= 0.9 else None)
            if linked.title:
                assert (linked.type == "PER") == (wiki.entity(linked.title).type == "PER")
                assert (linked.candidates[0].title, linked.candidates[0].score) == (linked.title, linked.score)


def rewritten(kb, tmp_path, change):
    """A copy whose ranker `change` has altered, with a manifest to match."""
    folder = shutil.copytree(kb, tmp_path / "kb")
    model, manifest = open_model(KnowledgeBase(kb), "ranker"), read_manifest(folder)
    description = json.loads(bytes(KnowledgeBase(kb).array("ranker_description")))
    parts = description["shapes"]
    arrays = {part: np.array(KnowledgeBase(kb).array(f"ranker_{part}")).reshape(shape) for part, shape in parts.items()}
    write_model(folder, "ranker", change(list(model.features), arrays), arrays, description["settings"])
    manifest.samples = {}
    manifest.arrays, manifest.samples = KnowledgeBase(folder, manifest).checksums(), sample_checksums(folder)
    write_manifest(folder / "manifest.json", manifest)
    return folder


def test_a_model_runs_on_its_features_in_whatever_order_it_names_them(kb, tmp_path):
    def reverse(features, arrays):
        arrays["splits"][:, :, 0] = len(features) - 1 - arrays["splits"][:, :, 0]
        return features[::-1]

    text = random_text(random.Random(2))
    assert wikinym.load(rewritten(kb, tmp_path, reverse))(text) == wikinym.load(kb)(text)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda features, arrays: ["from.the_future", *features[1:]], "uses the feature 'from.the_future'"),
        (lambda features, arrays: features[:3], "ranker_splits.*a feature that the model does not list"),
        (lambda features, arrays: arrays.update(splits=arrays["splits"][:8]) or features, "ranker_splits.*shape"),
        (lambda features, arrays: arrays.update(type_odds=arrays["type_odds"][:2]) or features, "type_odds.*shape"),
        (lambda features, arrays: arrays.__delitem__("values") or features, "ranker_values.*missing"),
    ],
)
def test_a_misshapen_ranker_is_a_clear_error(kb, tmp_path, change, message):
    with pytest.raises(wikinym.WikinymError, match=message):
        wikinym.load(rewritten(kb, tmp_path, change))
