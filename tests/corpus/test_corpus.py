import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from seqeval.metrics.sequence_labeling import get_entities

import wikinym
from wikinym import WikinymError
from wikinym.corpus import labelling

SPLITS = ("train", "dev", "test")
EVERYTHING = {"dev_share": 0, "test_share": 0, "nameless_share": 1}


def make(kb, folder, **options):
    wikinym.make_corpus(kb, folder, **{"formats": "jsonl", "workers": 1, **options})
    return [json.loads(line) for split in SPLITS for line in (folder / f"{split}.jsonl").read_bytes().splitlines()]


def names_by_sentence(records):
    return {r["text"]: [(m["text"], m["type"], m["origin"]) for m in r["mentions"]] for r in records}


def read_conll(path):
    blocks = [[line.split() for line in block.splitlines()] for block in path.read_text("utf-8").split("\n\n")]
    return [block for block in blocks if block and block[0][0] != "-DOCSTART-"]


@pytest.fixture(scope="module")
def labelled(small_kb, tmp_path_factory):
    return names_by_sentence(make(small_kb, tmp_path_factory.mktemp("corpus"), **EVERYTHING))


@pytest.fixture(scope="module")
def every_format(demo_kb, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    records = make(demo_kb, folder, formats=["conll", "jsonl", "parquet", "spacy"], dev_share=0.2, test_share=0.2)
    return folder, records


@pytest.mark.parametrize(
    ("sentence", "names"),
    [
        (
            "Ada Brill (born 1950) is a Spanish physicist.",
            [("Ada Brill", "PER", "own_name"), ("Spanish", "MISC", "link")],
        ),
        ("She was born in Norby, Vestland in 1950.", [("Norby", "LOC", "link"), ("Vestland", "LOC", "only_sense")]),
        (
            "Brill joined the Polar Research Institute in January.",
            [("Brill", "PER", "partial_name"), ("Polar Research Institute", "ORG", "link")],
        ),
        ("The PRI sent her to Norby.", [("PRI", "ORG", "acronym"), ("Norby", "LOC", "repeat")]),
        ("She met President Tom Eide there.", [("Tom Eide", "PER", "link")]),
        ("Eide's dog barked.", [("Eide", "PER", "link")]),
        ("Later Ada Brill visited Spain again.", [("Ada Brill", "PER", "own_name"), ("Spain", "LOC", "repeat")]),
        ("She had measles twice, and measles again later.", []),
    ],
)
def test_labels(labelled, sentence, names):
    assert labelled[sentence] == names


def test_incomplete_sentences_are_kept_only_on_request(labelled, small_kb, tmp_path):
    loose = names_by_sentence(make(small_kb, tmp_path, keep_incomplete=True, **EVERYTHING))
    assert loose.keys() - labelled.keys() >= {"She also met Orla Vintersund there.", "Her formula is in use in Spain."}
    assert "Life in Spain" not in loose


def test_duplicates_go_and_stubs_are_capped(small_kb, tmp_path):
    texts = [record["text"] for record in make(small_kb, tmp_path, max_alike=5, **EVERYTHING)]
    assert texts.count("The weather was fine that year.") == 1
    assert sum("is a village in" in text for text in texts) == 5


def test_the_papers_recipe_takes_links_as_they_are(small_kb, tmp_path):
    found = names_by_sentence(make(small_kb, tmp_path, recipe="paper"))
    assert found["She met President Tom Eide there."] == [("President Tom Eide", "PER", "link")]
    assert ("Spanish", "LOC", "link") in found["Ada Brill (born 1950) is a Spanish physicist."]
    assert all(found.values())


def test_three_labels_and_fine_labels(small_kb, korean_kb, tmp_path):
    three = names_by_sentence(make(small_kb, tmp_path, labels="three"))
    assert three["Ada Brill (born 1950) is a Spanish physicist."] == [("Ada Brill", "PER", "own_name")]
    fine = names_by_sentence(make(small_kb, tmp_path, labels="fine"))
    assert fine["She had measles twice, and measles again later."] == [
        ("measles", "Some_disease", "link"),
        ("measles", "Some_disease", "repeat"),
    ]
    with pytest.raises(WikinymError, match="no fine types"):
        make(korean_kb, tmp_path, labels="fine")


def test_size_and_balance(demo_kb, tmp_path):
    assert len(make(demo_kb, tmp_path, max_sentences=30)) == 30
    assert 450 < sum(len(record["tokens"]) for record in make(demo_kb, tmp_path, max_tokens=500)) <= 500
    assert len(make(demo_kb, tmp_path, max_per_label=4, nameless_share=0)) == 16
    records = make(demo_kb, tmp_path, nameless_share=0.05)
    assert sum(not record["mentions"] for record in records) / len(records) == pytest.approx(0.05, abs=0.005)


def test_splits_are_by_article_and_follow_the_seed(demo_kb, tmp_path):
    def articles(seed):
        make(demo_kb, tmp_path, dev_share=0.3, test_share=0.3, seed=seed)
        lines = [(tmp_path / f"{split}.jsonl").read_bytes().splitlines() for split in SPLITS]
        return [{json.loads(line)["article"] for line in split} for split in lines]

    train, dev, test = articles(1)
    assert train and dev and test and len(train | dev | test) == len(train) + len(dev) + len(test)
    assert articles(1) == [train, dev, test] != articles(2)


def test_seqeval_reads_conll(every_format):
    folder, records = every_format
    sentences = [sentence for split in SPLITS for sentence in read_conll(folder / f"{split}.conll")]
    for rows, record in zip(sentences, records, strict=True):
        words, tags = zip(*rows, strict=True)
        assert "".join(words) == "".join(record["text"].split())
        assert [("".join(words[first : last + 1]), type) for type, first, last in get_entities(list(tags))] == [
            ("".join(record["text"][m["start"] : m["end"]].split()), m["type"]) for m in record["mentions"]
        ]
    urls = [url for split in SPLITS for url in (folder / f"{split}.urls.txt").read_text("utf-8").split()]
    assert urls == list(dict.fromkeys(record["url"] for record in records))
    assert len(urls) == sum((folder / f"{split}.conll").read_text("utf-8").count("-DOCSTART-") for split in SPLITS)


def test_iob1_has_b_only_between_names_of_one_type(small_kb, tmp_path):
    records = make(small_kb, tmp_path, scheme="iob1", **EVERYTHING)
    tags = {record["text"]: record["ner_tags"] for record in records}
    assert tags["It lies far from Spain Vestland says."][4:6] == ["I-LOC", "B-LOC"]
    assert tags["Eide's dog barked."] == ["I-PER", "O", "O", "O", "O"]


def test_datasets_loads_the_folder(every_format, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    import datasets

    folder, records = every_format
    loaded = datasets.load_dataset(str(folder), cache_dir=str(tmp_path))
    names = loaded["train"].features["ner_tags"].feature.names
    rows = [row for split in ("train", "validation", "test") for row in loaded[split]]
    assert [row | {"ner_tags": [names[tag] for tag in row["ner_tags"]]} for row in rows] == records


def test_spacy_trains_on_the_doc_bins(every_format, tmp_path):
    import spacy
    from spacy.cli.init_config import init_config
    from spacy.cli.train import train

    folder, records = every_format
    paths = [folder / "spacy" / split / "00000.spacy" for split in SPLITS]
    docs = [doc for path in paths for doc in spacy.tokens.DocBin().from_disk(path).get_docs(spacy.Vocab())]
    assert [(doc.text, doc.user_data["url"], [(e.text, e.label_, e.kb_id_) for e in doc.ents]) for doc in docs] == [
        (record["text"], record["url"], [(m["text"], m["type"], m["id"] or "") for m in record["mentions"]])
        for record in records
    ]
    assert all(doc.has_annotation("ENT_IOB", require_complete=True) for doc in docs)
    init_config(lang="en", pipeline=["ner"]).to_disk(tmp_path / "config.cfg")
    settings = {f"paths.{split}": str(folder / "spacy" / split) for split in ("train", "dev")}
    train(tmp_path / "config.cfg", tmp_path, overrides=settings | {"training.max_steps": 2})
    assert set(spacy.load(tmp_path / "model-last").get_pipe("ner").labels) == {"PER", "ORG", "LOC", "MISC"}


def test_a_pipeline_gives_four_columns(small_kb, tmp_path):
    import spacy

    pipeline = spacy.blank("en")
    ruler = pipeline.add_pipe("attribute_ruler")
    ruler.add([[{"ORTH": "dog"}]], {"TAG": "NN", "POS": "NOUN", "DEP": "nsubj"})
    ruler.add([[{"ORTH": "barked"}]], {"TAG": "VBD", "POS": "VERB"})
    pipeline.to_disk(tmp_path / "pipeline")
    wikinym.make_corpus(small_kb, tmp_path / "out", pipeline=str(tmp_path / "pipeline"), workers=1, **EVERYTHING)
    (rows,) = [rows for rows in read_conll(tmp_path / "out" / "train.conll") if rows[0][0] == "Eide"]
    assert rows[2:4] == [["dog", "NN", "B-NP", "O"], ["barked", "VBD", "B-VP", "O"]]


def test_korean_particles_lie_outside_names(make_dump, tmp_path):
    pages = {"서울": "'''서울'''은 도시이다. [[en:Seoul]] {{coord|1|2}}", "길": "그는 [[서울|서울에서는]] 살지 않았다."}
    kb = wikinym.build(make_dump(pages, "ko"), tmp_path / "kb", workers=1)
    records = make(kb, tmp_path / "out", min_confidence=0)
    tagged = {record["text"]: list(zip(record["tokens"], record["ner_tags"], strict=True)) for record in records}
    assert tagged["서울은 도시이다."][:2] == [("서울", "B-LOC"), ("은", "O")]
    assert tagged["그는 서울에서는 살지 않았다."][1:5] == [("는", "O"), ("서울", "B-LOC"), ("에서", "O"), ("는", "O")]


def test_chinese_on_the_real_dump(shared_data, tmp_path):
    kb = wikinym.build(shared_data / "dumps" / "zhwiki-2018-head.xml.bz2", tmp_path / "kb", partial=True, workers=1)
    records = make(kb, tmp_path / "out")
    assert ("美国", "LOC") in {(m["text"], m["type"]) for record in records for m in record["mentions"]}
    for record in records:
        spans = ["".join(record["tokens"][first : last + 1]) for _, first, last in get_entities(record["ner_tags"])]
        assert spans == ["".join(mention["text"].split()) for mention in record["mentions"]]


def test_the_command_and_its_card(small_kb, run_cli, tmp_path):
    gold = tmp_path / "gold.conll"
    gold.write_text("Tom B-PER\nEide I-PER\nmet O\nKim B-PER\nin O\nSpain B-LOC\n")
    result = run_cli("corpus", small_kb, "-o", tmp_path / "out", "--coverage", gold, "--format", "conll,jsonl")
    assert result.returncode == 0, result.stderr
    report = json.loads((tmp_path / "out" / "corpus.json").read_bytes())
    assert report["coverage"] == {"LOC": [1, 1], "PER": [1, 2], "all": [2, 3]}
    train = read_conll(tmp_path / "out" / "train.conll")
    assert report["splits"]["train"]["tokens"] == sum(map(len, train))
    assert report["read"]["linked_names"] < report["read"]["names"]
    card = (tmp_path / "out" / "README.md").read_text("utf-8")
    assert "CC BY-SA 4.0" in card and "| PER | 2 | 1 | 50.0% |" in card


def kill_while_writing(kb, output):
    script = (
        "import os, sys, wikinym, wikinym.corpus.pipeline as pipeline; pipeline.write_card = lambda *_: os._exit(9); "
        "wikinym.make_corpus(*sys.argv[1:], formats='jsonl', workers=1)"
    )
    assert subprocess.run([sys.executable, "-c", script, kb, output], check=False).returncode == 9


def test_a_killed_run_resumes_but_never_from_other_settings(demo_kb, tmp_path, monkeypatch):
    output = tmp_path / "runs" / "out"
    whole = make(demo_kb, tmp_path / "whole")
    kill_while_writing(demo_kb, output)
    assert not output.exists()
    shutil.copytree(tmp_path / "runs", tmp_path / "copy")
    assert make(demo_kb, tmp_path / "copy" / "out", labels="three") == make(demo_kb, tmp_path / "three", labels="three")
    monkeypatch.delattr(labelling, "Labeller")
    assert make(demo_kb, output) == whole
    assert [path.name for path in output.parent.iterdir()] == ["out"]


def test_nothing_but_a_corpus_is_overwritten(small_kb, tmp_path):
    make(small_kb, tmp_path / "out", formats=["jsonl", "parquet"])
    notes = tmp_path / "out" / "parquet" / "notes.txt"
    notes.write_text("mine")
    for output, message in [(tmp_path / "out", "not just a corpus"), (notes, "is a file"), (small_kb, "the input")]:
        with pytest.raises(WikinymError, match=message):
            make(small_kb, output)
    assert notes.read_text() == "mine"
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_two_runs_do_not_share_an_output(small_kb, tmp_path):
    with FileLock(tmp_path / ".out.building" / "lock"), pytest.raises(WikinymError, match="Another run"):
        make(small_kb, tmp_path / "out")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"formats": "xml"}, "'xml' is not one of conll"),
        ({"max_tokens": 0}, "--max-tokens"),
        ({"max_tokens": 1}, "No sentence with a name"),
        ({"dev_share": 0.6, "test_share": 0.6}, "more than 1"),
        ({"nameless_share": float("nan")}, "--nameless-share"),
        ({"formats": "conll", "pipeline": "no_such_pipeline"}, "cannot be loaded"),
        ({"coverage": Path("missing.conll")}, "missing.conll"),
    ],
)
def test_bad_options_leave_nothing_behind(small_kb, tmp_path, options, message):
    with pytest.raises(WikinymError, match=message):
        make(small_kb, tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())
