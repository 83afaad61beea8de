"""The spaCy component, found through its entry point."""

import shutil
import subprocess
import sys

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span

import wikinym

TEXT = "🙂  Marie Curie left Warsaw.\r\nAlbert Einstein visited\tOslo."
ENTS = [
    ("Marie Curie", "PER", "Q7186"),
    ("Warsaw", "LOC", "Q270"),
    ("Albert Einstein", "PER", "Q937"),
    ("Oslo", "LOC", "Q585"),
]


@pytest.fixture(scope="module")
def pipeline(demo_kb):
    def pipeline(*patterns, kb=demo_kb, **config):
        nlp = spacy.blank("xx")
        if patterns:
            nlp.add_pipe("entity_ruler").add_patterns([{"label": label, "pattern": text} for text, label in patterns])
        nlp.add_pipe("wikinym", config={"kb": str(kb), **config})
        return nlp

    return pipeline


@pytest.fixture(scope="module")
def nlp(pipeline):
    return pipeline()


def ents(doc):
    return [(span.text, span.label_, span.kb_id_) for span in doc.ents]


def test_the_entry_point_imports_nothing_of_wikinym_until_it_is_used(demo_kb):
    script = f"""
import sys, spacy
nlp = spacy.blank("xx")
print(sorted(name for name in sys.modules if name.startswith("wikinym")))
nlp.add_pipe("wikinym", config={{"kb": {str(demo_kb)!r}}})
print(nlp("Marie Curie").ents[0].kb_id_, sorted({{"duckdb", "pyarrow", "lightgbm", "starlette"}} & set(sys.modules)))
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert output.splitlines() == ["['wikinym', 'wikinym.spacy_component', 'wikinym.version']", "Q7186 []"]


def test_entities_get_labels_ids_and_the_linkers_fields(nlp, demo_kb):
    doc = nlp(TEXT)
    assert ents(doc) == ENTS
    assert doc[2].ent_kb_id_ == "Q7186"
    assert [wikinym.Mention(**span._.wikinym) for span in doc.ents] == wikinym.load(demo_kb)(TEXT).mentions


@settings(max_examples=50)
@given(st.lists(st.sampled_from(["Oslo", "Marie Curie", "Paris", " ", "  ", "\n", "-", "/", "'s", "🙂", "\xa0"])))
def test_any_text_gives_spans_around_the_linkers_mentions(nlp, pieces):
    text = "".join(pieces)
    for span in nlp(text).ents:
        mention = span._.wikinym
        assert span.start_char <= mention["start"] < mention["end"] <= span.end_char
        assert text[mention["start"] : mention["end"]] == mention["text"]


def test_names_inside_tokens_are_widened_and_never_overlap(nlp):
    doc = nlp(Doc(nlp.vocab, ["From", "Warsaw/Oslo", "to", "(Berlin)"]))
    assert ents(doc) == [("Warsaw/Oslo", "LOC", "Q270"), ("(Berlin)", "LOC", "Q64")]


def test_a_mention_without_a_type_still_has_a_label(pipeline):
    assert ("radioactivity", "CONCEPT") in [ent[:2] for ent in ents(pipeline(concepts=True)("We fear radioactivity."))]


def test_references_are_spans_but_not_entities(pipeline):
    doc = pipeline(references=True)("Marie Curie left. She taught.")
    assert ents(doc) == ENTS[:1]
    assert [(span.label_, span.kb_id_) for span in doc.spans["wikinym"]] == [("PER", "Q7186"), ("PRONOUN", "Q7186")]


def test_the_reference_rule_can_be_chosen(pipeline):
    doc = pipeline(references="last")("Pierre Curie wrote to Albert Einstein. He was tired.")
    assert doc.spans["wikinym"][-1]._.wikinym["title"] == "Albert Einstein"


def test_the_entities_of_an_earlier_component_are_linked(pipeline):
    patterns = ("Marie Curie", "PERSON"), ("Zyx", "ORG"), ("1903", "DATE")
    text = "Marie Curie left Warsaw for Zyx in 1903."
    earlier = [("Marie Curie", "PERSON", "Q7186"), ("Zyx", "ORG", "NIL"), ("1903", "DATE", "")]
    assert ents(pipeline(*patterns)(text)) == earlier
    assert ents(pipeline(*patterns)("We left Warsaw.")) == []
    added = ents(pipeline(*patterns, mode="add")(text))
    assert added == [earlier[0], ("Warsaw", "LOC", "Q270"), *earlier[1:]]
    assert ents(pipeline(*patterns, mode="find")("Marie Curie left Warsaw.")) == ENTS[:2]


def test_an_article_or_a_possessive_in_an_earlier_entity_does_not_hide_the_name(nlp):
    doc = Doc(nlp.vocab, ["the", "Chicago", "Bulls", "met", "Albert", "Einstein", "'s", "and", "The", "Who"])
    doc.ents = [Span(doc, 0, 3, "ORG"), Span(doc, 4, 7, "PERSON"), Span(doc, 8, 10, "ORG")]
    assert [(len(span), span._.wikinym["title"]) for span in nlp(doc).ents] == [
        (3, "Chicago Bulls"),
        (3, "Albert Einstein"),
        (2, "The Who"),
    ]


def test_ids_that_an_earlier_component_gave_stay(nlp):
    doc = nlp.make_doc("Oslo and Warsaw")
    doc.ents = [Span(doc, 0, 1, "GPE", kb_id="mine"), Span(doc, 2, 3, "GPE", span_id="w")]
    assert ents(nlp(doc)) == [("Oslo", "GPE", "mine"), ("Warsaw", "GPE", "Q270")]
    assert doc.ents[1].id_ == "w"


def test_processes_and_doc_bins_keep_the_links(nlp):
    texts = [TEXT, "", "Oslo."] * 3
    docs = list(nlp.pipe(texts, n_process=2, batch_size=2))
    stored = DocBin(docs=docs, store_user_data=True).to_bytes()
    for found in (docs, list(DocBin(store_user_data=True).from_bytes(stored).get_docs(nlp.vocab))):
        assert list(map(ents, found)) == [ents(nlp(text)) for text in texts]
        assert found[0].ents[0]._.wikinym["title"] == "Marie Curie"


def test_a_pipeline_can_be_pickled_for_a_spawned_process(nlp):
    nlp(TEXT)
    assert ents(spacy.util.srsly.pickle_loads(spacy.util.srsly.pickle_dumps(nlp))(TEXT)) == ENTS


def test_a_saved_pipeline_loads_from_any_folder(pipeline, demo_kb, german_kb, tmp_path, monkeypatch):
    monkeypatch.chdir(demo_kb.parent)
    pipeline(kb="kb").to_disk(tmp_path / "saved")
    monkeypatch.chdir(tmp_path)
    assert ents(spacy.load("saved")(TEXT)) == ENTS
    german = spacy.load("saved", config={"components.wikinym.kb": str(german_kb)})
    assert ents(german("Sie verließ Warschau.")) == [("Warschau", "LOC", "Q270")]


def test_a_bundled_pipeline_needs_no_other_folder(pipeline, demo_kb, tmp_path):
    pipeline(kb=shutil.copytree(demo_kb, tmp_path / "kb"), bundle=True).to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "kb")
    moved = (tmp_path / "saved").rename(tmp_path / "moved")
    spacy.load(moved).to_disk(moved)
    assert ents(spacy.load(moved)(TEXT)) == ENTS


def test_a_text_beyond_spacys_default_limit(pipeline):
    nlp = pipeline()
    nlp.max_length = 2_000_000
    assert ents(nlp(("word" * 10 + " ") * 25_000 + "with Marie Curie")) == ENTS[:1]


def test_wrong_settings_are_named(pipeline, tmp_path):
    with pytest.raises(wikinym.WikinymError, match="does not exist"):
        pipeline(kb=tmp_path / "none")("Oslo")
    with pytest.raises(wikinym.WikinymError, match="threshold"):
        pipeline(threshold=7.0)
    with pytest.raises(ValueError, match="mode"):
        pipeline(mode="guess")


def test_markup_is_read_and_tokens_are_cut_at_its_names(pipeline):
    page = '<tr class="Berlin"><td>Oslo</td><td>Z&uuml;rich</td> <td>Marie  Curie</td></tr> '
    ((doc, context),) = pipeline(markup="html").pipe([(page, "context")], as_tuples=True)
    assert (doc.text, context) == (page, "context")
    assert [(span.text, span.kb_id_) for span in doc.ents] == [
        ("Oslo", "Q585"),
        ("Z&uuml;rich", "Q72"),
        ("Marie  Curie", "Q7186"),
    ]
    assert doc.ents[1]._.wikinym["title"] == "Zürich"


def test_earlier_entities_are_linked_through_the_layout(pipeline):
    nlp = pipeline(([{"ORTH": "Cali-"}, {"IS_SPACE": True}, {"ORTH": "fornia"}], "GPE"))
    (span,) = nlp("It moved to Cali-\nfornia.").ents
    assert (span.label_, span._.wikinym["title"]) == ("GPE", "California")


def test_an_earlier_label_guides_the_link(pipeline):
    assert ents(pipeline(("Washington", "PERSON"))("We saw Washington.")) == [("Washington", "PERSON", "Q23")]


def test_types_and_only(pipeline):
    assert ents(pipeline(types=["LOC"], only=["Q585"])(TEXT)) == [("Warsaw", "LOC", "NIL"), ("Oslo", "LOC", "Q585")]
    nlp = pipeline(("Oslo", "GPE"), ("Einstein", "PERSON"), types=["GPE"])
    assert ents(nlp(TEXT)) == [("Einstein", "PERSON", ""), ("Oslo", "GPE", "Q585")]
