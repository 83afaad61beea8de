"""Label Studio, Prodigy and DocBin: `link` pre-annotates, and the corrections come back."""

import gzip
import json

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from wikinym import Document, Mention, WikinymError
from wikinym.formats import registry

TEXT = "😀 Marie Curie left\r\nWarsaw."
LINKED = [("Marie Curie", "PER"), ("Warsaw", "LOC")]


def read(path, content=None, **options):
    if content is not None:
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2), "utf-8")
    return list(registry.read_documents(path, **options))


def spans(document):
    return [(mention.text, mention.type) for mention in document.mentions]


def region(start, end, text, label="PER", **more):
    value = {"start": start, "end": end, "text": text, "labels": [label]}
    return {"id": "r", "from_name": "label", "to_name": "text", "type": "labels", "value": value} | more


@pytest.mark.parametrize("name", ["a.label-studio.json", "a.label-studio.json.gz", "a.prodigy.jsonl", "a.spacy"])
def test_link_pre_annotates(demo_kb, run_cli, tmp_path, name):
    assert run_cli("link", demo_kb, "--text", TEXT, "--text", "", "-o", tmp_path / name).returncode == 0
    first, second = read(tmp_path / name)
    assert (first.text, spans(first), second.text, second.mentions) == (TEXT, LINKED, "", [])
    assert first.mentions[0].title == "Marie Curie" or first.mentions[0].id == "Q7186"
    if name.endswith(".gz"):
        assert len(json.loads(gzip.decompress((tmp_path / name).read_bytes()))) == 2


@settings(max_examples=60)
@given(st.lists(st.tuples(st.text("ab .\n\t\u200b😀中", min_size=1, max_size=5), st.booleans()), max_size=6))
def test_tokens_fit_any_text_and_spans(pieces):
    text, mentions = "", []
    for piece, is_marked in pieces:
        mentions += [Mention(len(text), len(text) + len(piece), piece, type="X")] * is_marked
        text += piece
    task = json.loads(registry.writer("prodigy").encode(Document(text, mentions)))
    assert "".join(token["text"] + " " * token["ws"] for token in task["tokens"]) == text
    for span in task["spans"]:
        assert task["tokens"][span["token_start"]]["start"] == span["start"]
        assert task["tokens"][span["token_end"]]["end"] == span["end"]
    packed = registry.writer("spacy").encode_all([Document(text, mentions)])
    [doc] = spacy.tokens.DocBin().from_bytes(packed).get_docs(spacy.vocab.Vocab())
    assert (doc.text, [span.text for span in doc.ents]) == (text, [mention.text for mention in mentions])


def test_only_what_was_submitted_in_label_studio_is_gold(tmp_path):
    right = {"result": [region(2, 13, "Marie Curie", meta={"text": ["Q7186"]})], "ground_truth": True}
    wrong = {"result": [region(2, 7, "Marie")]}
    tasks = [
        {"id": 1, "annotations": [right, wrong], "predictions": [7], "data": {"body": TEXT, "by": "me"}},
        {
            "id": 2,
            "annotations": [{"result": [], "was_cancelled": True}],
            "predictions": [wrong],
            "data": {"text": TEXT},
        },
        {"id": 3, "annotations": [{"result": []}], "data": {"text": "Nobody."}},
    ]
    first, last = read(tmp_path / "export.json", tasks, as_gold=True)
    assert (first.id, spans(first), first.mentions[0].title, first.fields) == (1, LINKED[:1], "Q7186", {"by": "me"})
    assert (last.id, last.mentions) == (3, [])
    with pytest.raises(WikinymError, match="no task with an annotation"):
        read(tmp_path / "export.json", tasks[1:2], as_gold=True)


@pytest.mark.parametrize("start", [21, 22, 20], ids=["code points", "UTF-16", "line ends as one"])
def test_label_studios_ways_of_counting(tmp_path, start):
    text = TEXT.replace("Warsaw", " Warsaw")
    task = {"id": 1, "text": text, "label": [region(start, start + 6, "Warsaw", "LOC")["value"]], "annotation_id": 4}
    assert spans(read(tmp_path / "min.json", [task])[0])[0][0].strip() == "Warsaw"
    task["label"][0]["text"] = "Berlin"
    with pytest.raises(WikinymError, match=r"record 1: the span .* not 'Berlin'"):
        read(tmp_path / "min.json", [task])


def test_prodigys_answers(tmp_path):
    task = {"text": TEXT, "_input_hash": 1, "spans": [{"start": 2, "end": 13, "label": "PER"}], "answer": "accept"}
    tasks = [task, task | {"answer": "reject"}, task | {"answer": "ignore"}, task | {"_view_id": "ner"}]
    whole, binary = read(tmp_path / "export.jsonl", "\n".join(map(json.dumps, tasks)))
    assert spans(whole) == spans(binary) == LINKED[:1]
    assert ("partial" in whole.fields, binary.fields["partial"]) == (False, True)


def test_a_doc_bin_that_spacy_wrote(tmp_path):
    docs = [spacy.blank("en")(TEXT) for _ in range(3)]
    docs[0].ents = [docs[0].char_span(2, 13, "PER", kb_id="NIL")]
    docs[1].set_ents([docs[1].char_span(2, 13, "PER")], default="missing")
    docs[2].spans["sc"] = [docs[2].char_span(2, 13, "PER")]
    spacy.tokens.DocBin(docs=docs).to_disk(tmp_path / "a.spacy")
    documents = read(tmp_path / "a.spacy")
    assert [(spans(each), each.mentions[0].id) for each in documents] == [(LINKED[:1], None)] * 3
    assert ["partial" in each.fields for each in documents] == [False, True, False]
    with pytest.raises(WikinymError, match="not a DocBin"):
        read(tmp_path / "a.spacy", "plain text")


SENTENCE = "Marie Curie left Warsaw."
TRIPLES = [[17, 23, "LOC"], [0, 11, "PER"]]
TAGGED = {"tokens": ["Marie", "Curie", "left", "Warsaw", "."], "ner_tags": ["B-PER", "I-PER", "O", "B-LOC", "O"]}


@pytest.mark.parametrize(
    "record",
    [
        *({"text": SENTENCE, key: TRIPLES} for key in ("label", "labels", "entities")),
        {"text": SENTENCE, "mentions": [{"start": start, "end": end, "label": label} for start, end, label in TRIPLES]},
        TAGGED,
        TAGGED | {"text": SENTENCE},
    ],
)
def test_other_tools_json_is_told_from_its_content(tmp_path, record):
    [document] = read(tmp_path / "a.jsonl", json.dumps(record | {"id": 7, "partial": True}))
    assert (document.id, spans(document), document.fields) == (7, LINKED, {"partial": True})
    assert document.text == record.get("text", "Marie Curie left Warsaw .")


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (TAGGED | {"ner_tags": [1, 2, 0, 5, 0]}, "its tags are numbers"),
        (TAGGED | {"ner_tags": ["O"]}, "5 tokens, but 1 tags"),
        (TAGGED | {"ner_tags": ["PER", "PER", "O", "LOC", "O"]}, "not 'PER'"),
        ({"text": SENTENCE, "label": [[17, 99, "LOC"]]}, "outside its text"),
    ],
)
def test_labels_that_cannot_be_understood_are_refused(tmp_path, record, cause):
    with pytest.raises(WikinymError, match=f"line 1: .*{cause}"):
        read(tmp_path / "a.jsonl", json.dumps(record))
