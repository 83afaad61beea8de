"""Several knowledge bases, of which one is chosen for each text."""

import json
import pickle

import pytest

import wikinym

ENGLISH = "She was born in the city of Warsaw."
GERMAN = "Sie ist in der Stadt Berlin und nicht in einem Dorf."
CHINESE = "我住在北京。"


@pytest.fixture(scope="module")
def linkers(demo_kb, german_kb, chinese_kb):
    return wikinym.load([demo_kb, german_kb, chinese_kb])


def test_each_text_gets_the_mentions_of_its_own_language(linkers):
    for name, text in {"en": ENGLISH, "de": GERMAN, "zh": CHINESE}.items():
        document = linkers(text)
        assert document.fields == {"kb": name}
        assert document.mentions == linkers.linkers[name](text).mentions != []


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("", "en"),
        ("12 345 ?!", "en"),
        ("Marie Curie und Albert Einstein in der Stadt", "de"),
        (ENGLISH * 30 + GERMAN * 300, "de"),
        (f"<!doctype html><html><script>{'if (the) for (a of is) ' * 200}</script><p>{GERMAN}</p></html>", "de"),
    ],
    ids=["empty", "no words", "names", "an abstract", "a script"],
)
def test_the_choice_goes_by_the_words_that_a_reader_sees(linkers, text, name):
    assert linkers.choose(text) == name


@pytest.mark.parametrize("workers", [1, 2])
def test_pipe_keeps_the_order(linkers, workers):
    texts = [GERMAN, ENGLISH, CHINESE, ENGLISH, GERMAN]
    documents = list(pickle.loads(pickle.dumps(linkers)).pipe(texts, workers=workers, candidates=1))
    assert [document.fields["kb"] for document in documents] == ["de", "en", "zh", "en", "de"]
    assert documents == [linkers(text, candidates=1) for text in texts]


def test_no_knowledge_base_or_the_same_one_twice_is_refused(demo_kb):
    with pytest.raises(wikinym.WikinymError, match="at least one"):
        wikinym.load([])
    with pytest.raises(wikinym.WikinymError, match="another name"):
        wikinym.load([demo_kb, demo_kb])


def test_the_command_says_which_and_keeps_a_field_of_that_name(run_cli, demo_kb, german_kb):
    records = [{"id": 1, "text": GERMAN, "kb": "mine"}, {"id": 2, "text": ENGLISH}]
    result = run_cli("link", demo_kb, "--kb", german_kb, input="\n".join(map(json.dumps, records)))
    german, english = map(json.loads, result.stdout.splitlines())
    assert (german["kb"], german["input_kb"], english["kb"]) == ("de", "mine", "en")
    assert german["mentions"][0]["url"].startswith("https://de.")
    assert english["mentions"][0]["url"].startswith("https://en.")


def test_qlever_takes_one_knowledge_base(run_cli, demo_kb, german_kb, tmp_path):
    result = run_cli("link", demo_kb, "--kb", german_kb, "--text", GERMAN, "--format", "qlever", "-o", tmp_path / "out")
    assert result.returncode
    assert "one knowledge base" in result.stderr
