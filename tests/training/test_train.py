"""`wikinym train`, on the miniature wiki. The labelled sentences are made here, from patterns."""

import json
import pickle
import random
import re
import shutil
import subprocess
import sys
import zlib
from array import array
from pathlib import Path

import pytest
from namesakes import AT_A_TOWN, BY_A_PERSON, WORDS

import wikinym
from wikinym import Document, Mention, WikinymError
from wikinym.demo import ENGLISH_WIKI
from wikinym.demo.miniature import MiniatureWiki
from wikinym.formats import registry
from wikinym.linking.taught.model import read_model
from wikinym.linking.taught.table import key_of

NAMES = {
    "scientist": ["Marie Curie", "Pierre Curie", "Albert Einstein", "Henri Becquerel", "Odile Varnet", "Tomas Ebring"],
    "city": ["Warsaw", "Berlin", "Ulm", "Zürich", "Paris"],
    "element": ["radium", "polonium", "boron", "xenon"],
}
PATTERNS = [
    "Last year {scientist} weighed {element} in {city}.",
    "In {city}, nobody in Germany had sold {element} to {scientist}.",
    "A letter from {scientist} reached {city} by way of France.",
    "They heated {element} until {scientist} came back from teaching physics in Poland.",
]
TEXT = "Last year Ilse Dorrin weighed radium in Berlin. Nobody in France cared."
EXPECTED = [("Ilse Dorrin", "scientist"), ("radium", "element"), ("Berlin", "city")]


def marked(source, **fields):
    """From "[Ulm|city]" or "[Ulm|city|a title]"."""
    text, mentions = "", []
    for number, piece in enumerate(re.split(r"\[(.*?)\]", source)):
        words, label, title, *_ = (*piece.split("|"), None, None)
        if number % 2:
            mentions.append(Mention(len(text), len(text) + len(words), words, type=label or None, title=title))
        text += words
    return Document(text, mentions, None, fields)


def sentences(count, share_marked=1.0, **fields):
    draw = random.Random(0)

    def name(label):
        chosen = draw.choice(NAMES[label])
        return f"[{chosen}|{label}]" if draw.random() < share_marked else chosen

    return [marked(draw.choice(PATTERNS).format(**{key: name(key) for key in NAMES}), **fields) for _ in range(count)]


def found(linker, text=TEXT, **options):
    return [(mention.text, mention.type) for mention in linker(text, **options).mentions]


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    path = tmp_path_factory.mktemp("labelled") / "labelled.jsonl"
    path.write_bytes(registry.writer("jsonl").encode_all(sentences(60)))
    return path


@pytest.fixture(scope="module")
def report(demo_kb, labelled):
    return wikinym.train(demo_kb, labelled, labelled.with_name("model"))


@pytest.fixture(scope="module")
def model(labelled, report):
    return labelled.with_name("model")


@pytest.fixture(scope="module")
def linker(demo_kb, model):
    return wikinym.load(demo_kb, model=model)


@pytest.fixture
def trained(demo_kb, tmp_path):
    def train(documents, **options):
        wikinym.train(demo_kb, documents, tmp_path / "model", validate=False, **options)
        return wikinym.load(demo_kb, model=tmp_path / "model")

    return train


def test_it_finds_what_the_user_marks_and_still_links_it(linker):
    assert found(linker) == EXPECTED
    assert [mention.title for mention in linker(TEXT).mentions] == [None, "Radium", "Berlin"]
    assert set(linker.labels) == set(NAMES)


def test_given_spans_references_and_concepts_go_with_a_model(linker):
    assert found(linker, spans=[(10, 21), (30, 36)]) == EXPECTED[:2]
    text = "Last year Marie Curie weighed radium in Berlin. She taught physics."
    assert ("She", "scientist") in found(linker, text, references=True)
    kinds = {mention.text: mention.kind for mention in linker(text, concepts=True).mentions}
    assert (kinds["radium"], kinds["physics"]) == ("name", "concept")


def test_threads_and_copies_link_alike(linker):
    texts = [document.text for document in sentences(50)] + ["", " ", "."]
    expected = [linker(text) for text in texts]
    assert list(linker.pipe(texts, workers=2)) == list(pickle.loads(pickle.dumps(linker)).pipe(texts)) == expected


def test_any_text_gives_sorted_mentions_with_its_labels(linker):
    draw, words = random.Random(1), [*" ".join(PATTERNS + NAMES["scientist"] + NAMES["element"]).split(), "\n\n", "😀"]
    for _ in range(200):
        mentions = linker(" ".join(draw.choices(words, k=draw.randrange(120)))).mentions
        edges = [edge for mention in mentions for edge in (mention.start, mention.end)]
        assert edges == sorted(edges)
        assert all(mention.type in NAMES and 0 < mention.confidence <= 1 for mention in mentions)


def test_the_report_has_both_models(report):
    assert report.f1["labels"]["model"] > 90 > report.f1["labels"]["built_in"] > 20
    assert report.is_better
    assert report.scores.by_label["element"].marked == report.labels["element"]
    assert re.search(r"(?m)^  element +\d+ .* 0\.0$", str(report))


def test_it_says_when_it_is_no_better(demo_kb, tmp_path):
    documents = list(wikinym.load(demo_kb).pipe(document.text for document in sentences(20)))
    report = wikinym.train(demo_kb, documents, tmp_path / "model")
    assert report.is_better is False
    assert "no better" in str(report)


def test_scores_come_from_unseen_documents(demo_kb, tmp_path):
    draw = random.Random(0)
    words = ["".join(draw.choices("bdfgklmnaeiou", k=8)).title() for _ in range(40)]
    documents = [marked(f"We met [{word}|{draw.choice('ABCD')}] there.") for word in words]
    assert wikinym.train(demo_kb, documents * 2, tmp_path / "model").f1["labels"]["model"] < 50


@pytest.mark.parametrize(("fields", "options"), [({"partial": True}, {}), ({}, {"partial": True})])
def test_partly_labelled_documents(trained, fields, options):
    assert len(found(trained(sentences(150, 0.25)))) < len(EXPECTED)
    assert found(trained(sentences(150, 0.25, **fields), **options)) == EXPECTED


def test_senses_and_new_names(demo_kb, trained):
    text = "We asked Curie about the Big Spree. It lies near Warsaw."
    usual = wikinym.load(demo_kb)("We asked Curie.").mentions[0].title
    meant = ({"Marie Curie", "Pierre Curie"} - {usual}).pop()
    linker = trained([marked(f"Then [Curie||{meant}] left the [Big Spree||Berlin] for [Ulm].")] * 2)
    mentions = linker(text, candidates=5).mentions
    assert [(mention.title, mention.type) for mention in mentions[::2]] == [(meant, "PER"), ("Warsaw", "LOC")]
    assert (mentions[1].text, mentions[1].title) == ("Big Spree", "Berlin")
    ranked = [candidate.title for candidate in mentions[0].candidates]
    assert ranked[0] == meant
    assert len(set(ranked)) == len(ranked)
    assert [mention.title for mention in linker(f"{usual} came. Then Curie left.").mentions] == [usual, usual]


def test_a_taught_sense_holds_only_if_it_is_allowed(demo_kb, trained, tmp_path):
    wiki, text = wikinym.Wiki(demo_kb), "We asked Curie."
    usual = wikinym.load(demo_kb)(text).mentions[0].title
    meant = ({"Marie Curie", "Pierre Curie"} - {usual}).pop()
    linker = trained([marked(f"Then [Curie||{meant}] left for [Ulm].")] * 3)
    assert linker(text).mentions[0].title == meant
    for allowed, expected in ((meant, meant), (usual, usual), ("Ulm", None)):
        steered = wikinym.load(demo_kb, model=tmp_path / "model", only=[wiki.entity(allowed).id])
        for mention in (*steered(text, candidates=5).mentions, *steered(text, spans=[(9, 14)], candidates=5).mentions):
            assert mention.title == expected
            assert [candidate.title for candidate in mention.candidates] == [expected] * bool(expected)


def test_the_wikis_vectors_tell_labels_in_contexts_that_the_examples_lack(trained_kb, tmp_path):
    def pair(word, number):
        town, writer = AT_A_TOWN[number].format(f"[{word}|A]"), BY_A_PERSON[number].format(f"[Anka {word}|B]")
        return marked(f"{town} {writer}")

    wikinym.train(trained_kb, [pair(word, 0) for word in WORDS[:8]], tmp_path / "model", validate=False)
    assert key_of("vector", 0) in array("Q", read_model(tmp_path / "model").parts.labels.keys)
    linker = wikinym.load(trained_kb, model=tmp_path / "model")
    for document in (pair(word, 1 + number % 2) for number, word in enumerate(WORDS[50:60])):
        assert found(linker, document.text) == [(mention.text, mention.type) for mention in document.mentions]
    names = ["Anka Zuzzelin", "Mr", *WORDS[:3]]
    for seed in range(50):
        draw = random.Random(seed)
        text = " ".join(draw.choice(AT_A_TOWN + BY_A_PERSON).format(draw.choice(names)) for _ in range(6))
        with_references = linker(text, references=True).mentions
        assert [(each.text, each.type) for each in with_references if each.kind == "name"] == found(linker, text)


def test_fifty_labels_and_no_more(trained):
    documents = [marked(f"We met [Zed{'x' * number}|type {number}] there.") for number in range(51)]
    assert found(trained(documents[:50]), documents[49].text) == [("Zed" + "x" * 49, "type 49")]
    with pytest.raises(WikinymError, match="51 labels"):
        trained(documents)


def test_layout_stray_spaces_and_overlaps_do_not_change_the_lesson(demo_kb, tmp_path):
    untidy = sentences(60)
    for document in untidy:
        document.text = f"<html><body><p>{document.text}</p></body></html>"
        for mention in list(document.mentions):
            mention.start, mention.end, mention.text = mention.start + 14, mention.end + 15, ""
            document.mentions.append(Mention(mention.start + 2, mention.end, type="inner"))
    report = wikinym.train(demo_kb, untidy, tmp_path / "model", validate=False)
    assert "overlap" in str(report)
    assert found(wikinym.load(demo_kb, model=tmp_path / "model")) == EXPECTED


def test_labels_that_look_the_same_are_one_and_shifted_offsets_are_pointed_out(demo_kb, tmp_path):
    documents = [marked(f"We met in [Ulm|{label}].") for label in ("cité", " cité ", "cite\u0301")]
    report = wikinym.train(demo_kb, documents, tmp_path / "model", validate=False)
    assert (report.labels, report.notes) == ({"cité": 3}, [])
    report = wikinym.train(demo_kb, [marked("We met in[ Zu\u0308ri|city]ch.")], tmp_path / "model", validate=False)
    assert "inside a word" in str(report)


def test_the_file_describes_itself_and_holds_no_sentence(demo_kb, labelled, model, run_cli, tmp_path):
    head, _, packed = model.read_bytes().partition(b"\n")
    assert json.loads(head) == json.loads(run_cli("info", model, "--json").stdout)
    assert (json.loads(head)["language"], set(json.loads(head)["labels"])) == ("en", set(NAMES))
    assert not re.search(b"Varnet|weighed", head + zlib.decompressobj().decompress(packed))
    wikinym.train(demo_kb, labelled, tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == model.read_bytes()


def test_any_damage_is_refused(demo_kb, model, tmp_path):
    content, draw = model.read_bytes(), random.Random(0)
    for place in [*range(0, 200, 9), *draw.sample(range(len(content)), 20)]:
        for spoilt in (content[:place], content[:place] + bytes([content[place] ^ 4]) + content[place + 1 :]):
            (tmp_path / "model").write_bytes(spoilt)
            with pytest.raises(WikinymError, match=r"damaged|not a model|later version"):
                wikinym.load(demo_kb, model=tmp_path / "model")


def test_a_slim_export_and_another_build(demo_kb, german_kb, model, linker, tmp_path):
    wikinym.export(demo_kb, "linker", tmp_path / "slim")
    assert wikinym.load(tmp_path / "slim", model=model)(TEXT) == linker(TEXT)
    # Many links to a new page move every entity to another row.
    later = tmp_path / "later.wiki"
    later.write_text(f"{ENGLISH_WIKI.read_text('utf-8')}\n@@ Aabel\n{'See [[Aabel]]. ' * 99}\n", "utf-8")
    wikinym.build(MiniatureWiki.read(later).write_dump(tmp_path / "dump"), tmp_path / "kb", workers=1)
    assert found(wikinym.load(tmp_path / "kb", model=model)) == EXPECTED
    with pytest.raises(WikinymError, match="trained for the language 'en'"):
        wikinym.load(german_kb, model=model)
    assert found(wikinym.load([german_kb, demo_kb], model=model)) == EXPECTED


def test_the_commands(demo_kb, labelled, run_cli, tmp_path):
    model = tmp_path / "model"
    assert json.loads(run_cli("train", demo_kb, labelled, "-o", model, "--json").stdout)["is_better"]
    linked = json.loads(run_cli("link", demo_kb, "--model", model, "--text", TEXT).stdout)
    assert [(mention["text"], mention["type"]) for mention in linked["mentions"]] == EXPECTED
    assert "scientist" in run_cli("evaluate", demo_kb, labelled, "--model", model).stdout
    assert run_cli("link", demo_kb, "--model", model, "--text", TEXT, "-o", model).returncode == 1


def test_it_overwrites_only_a_model(demo_kb, labelled, tmp_path):
    other = Path(shutil.copy(labelled, tmp_path))
    for output in (labelled, other):
        with pytest.raises(WikinymError):
            wikinym.train(demo_kb, labelled, output)
    assert other.read_bytes() == labelled.read_bytes()
    with pytest.raises(WikinymError, match="no marked name"):
        wikinym.train(demo_kb, [marked("Nothing here.")], tmp_path / "model")


def test_linking_with_a_model_loads_nothing_heavy(demo_kb, model):
    code = f"import sys, wikinym; wikinym.load({str(demo_kb)!r}, model={str(model)!r})('Ulm'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "pyarrow", "duckdb"} & set(loaded)


def test_a_spacy_pipeline_bundles_its_model(demo_kb, model, tmp_path):
    import spacy

    import wikinym.spacy_component  # noqa: F401

    nlp = spacy.blank("en")
    nlp.add_pipe("wikinym", config={"kb": str(demo_kb), "model": shutil.copy(model, str(tmp_path)), "bundle": True})
    nlp.to_disk(tmp_path / "pipeline")
    (tmp_path / "model").unlink()
    assert [(span.text, span.label_) for span in spacy.load(tmp_path / "pipeline")(TEXT).ents] == EXPECTED
