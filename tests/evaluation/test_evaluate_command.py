"""`wikinym evaluate` and `wikinym convert`, with real knowledge bases."""

import json
import shutil

import pytest
from playwright.sync_api import sync_playwright

import wikinym
from wikinym.formats.registry import read_documents

TEXT = "Marie Curie left Warsaw <script>x</script> for Paris and met Orla Vintersund."


def write(path, *mentions, text=TEXT):
    spans = [{"start": text.index(name), "end": text.index(name) + len(name), **more} for name, more in mentions]
    path.write_text(json.dumps({"id": "d", "text": text, "mentions": spans}) + "\n", encoding="utf-8")
    return path


@pytest.fixture
def gold(tmp_path):
    return write(
        tmp_path / "gold.jsonl",
        ("Marie Curie", {"id": "Q7186"}),
        ("Curie", {"title": "Pierre Curie", "optional": True}),
        ("Warsaw", {"url": "http://dbpedia.org/resource/Warsaw"}),
        ("Paris", {"title": "paris"}),
        ("Orla Vintersund", {"title": "Orla Vintersund"}),
    )


@pytest.fixture
def evaluate(run_cli):
    def evaluate(*args):
        done = run_cli("evaluate", *args, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["results"]

    return evaluate


def fraction(result, name):
    return result["shares"][name]["count"], result["shares"][name]["total"]


def test_gold_entities_of_any_kind_are_resolved(evaluate, demo_kb, gold):
    [result] = evaluate(demo_kb, gold, "--dictionary-only")
    for name in ("given_accuracy", "mentions_in_kb", "entities_in_kb"):
        assert fraction(result, name) == (3, 4)
    assert result["scores"]["linking"]["recall"] == 0.75
    [error] = result["errors"]["given_linking"]["no candidate"]
    assert (error["text"], error["after"], error["gold_in_kb"]) == ("Orla Vintersund", ".", False)


def test_known_only_leaves_out_what_the_knowledge_base_lacks(evaluate, demo_kb, gold):
    [result] = evaluate(demo_kb, gold, "--dictionary-only", "--known-only")
    assert result["scores"]["linking"]["f1"] == 1
    assert fraction(result, "given_accuracy") == (3, 3)
    assert fraction(result, "mentions_in_kb") == (3, 4)


def test_overlapping_gold_spans_are_all_given(evaluate, demo_kb, tmp_path):
    names = ("University of Paris", "Paris")
    gold = write(tmp_path / "g.jsonl", *((name, {"title": name}) for name in names), text="At the University of Paris.")
    [result] = evaluate(demo_kb, gold, "--given-spans", "--dictionary-only")
    assert fraction(result, "given_accuracy") == (2, 2)
    assert "linking" not in result["scores"]


def test_stored_output_scores_as_the_linker_does(run_cli, evaluate, demo_kb, gold, tmp_path):
    [direct] = evaluate(demo_kb, gold)
    assert run_cli("link", demo_kb, "--text", TEXT, "--format", "nif", "-o", tmp_path / "out.ttl").returncode == 0
    [stored] = evaluate(demo_kb, gold, "--predictions", tmp_path / "out.ttl")
    assert direct["scores"]["linking"]["true_positives"] == 3
    assert stored["scores"]["linking"] == direct["scores"]["linking"]


def test_the_hold_out_is_not_scored_with_its_own_links(run_cli, evaluate, make_dump, tmp_path):
    pages = {
        f"Page {number}": f"The road from [[Oslo]] leads to [[Target {number}|Nickname{number}]] and ends there."
        for number in range(20)
    }
    dump = make_dump(pages)
    wikinym.build(dump, tmp_path / "kb", partial=True, hold_out=5, workers=1)
    [result] = evaluate(tmp_path / "kb")
    assert (result["gold"], result["documents"]) == ("hold-out", 5)
    assert fraction(result, "given_accuracy") == (5, 10)
    assert all(wikinym.load(tmp_path / "kb")(f"Nickname{n}", spans=[(0, 9)]).mentions[0].title for n in range(10))

    wikinym.build(dump, tmp_path / "none", partial=True, hold_out=0, workers=1)
    assert "--hold-out" in run_cli("evaluate", tmp_path / "none").stderr


def test_a_report_sets_knowledge_bases_side_by_side(run_cli, demo_kb, german_kb, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    warsaw, paris = {"title": "Warsaw", "type": "LOC"}, {"title": "<b>Paris", "type": "PER"}
    gold = write(tmp_path / "gold.jsonl", ("Warsaw", warsaw), ("Paris", paris))
    done = run_cli("evaluate", demo_kb, german_kb, gold, "--html", tmp_path / "report.html")
    assert any(str(demo_kb) in line and str(german_kb) in line for line in done.stdout.splitlines())
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())
        assert len(requests) == 1
        assert page.locator("script, b").count() == 0
        assert page.locator("figure", has_text="Precision-recall").first.locator("polyline").count() == 2
        assert page.locator("caption", has_text="confusion").count() == 2
        errors = page.locator("details", has_text="<b>Paris").first
        errors.locator("summary").click()
        assert "<script>x</script> for Paris" in errors.inner_text()


def test_a_report_explains_its_errors_on_a_phone(run_cli, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    person = {"type": "PER"}
    gold = write(tmp_path / "gold.jsonl", ("Marie Curie", person))
    predicted = write(tmp_path / "theirs.jsonl", ("Curie left", person), ("Paris", person), ("Orla", person))
    run_cli("evaluate", gold, "--predictions", predicted, "--html", tmp_path / "report.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 360, "height": 640})
        page.goto((tmp_path / "report.html").as_uri())
        spurious, boundary = page.locator("details").all()
        assert spurious.inner_text().startswith("Spurious (2) A prediction with no gold mention.")
        for cause in (spurious, boundary):
            cause.locator("summary").click()
        assert spurious.locator("td .gold").count() == 0
        assert "".join(boundary.locator("td .gold").all_text_contents()) == "Marie Curie"
        assert "".join(boundary.locator("td .predicted").all_text_contents()) == "Curie left"
        look = "mark => [getComputedStyle(mark).backgroundColor, getComputedStyle(mark).borderBottomStyle].join()"
        assert len({mark.evaluate(look) for mark in boundary.locator("td mark").all()}) == 3
        assert boundary.locator("td").nth(1).bounding_box()["width"] > 300
        assert page.evaluate("[...document.querySelectorAll('html, .row > *')].every(e => e.scrollWidth <= 360)")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["gold.jsonl"], "nothing to score"),
        (["missing.jsonl"], "Cannot read missing.jsonl"),
        (["gold.jsonl", "--predictions", "gold.jsonl", "--known-only"], "needs a knowledge base"),
        (["gold.jsonl", "--predictions", "gold.jsonl", "--map", "PER"], "LABEL=TYPE"),
    ],
)
def test_mistaken_commands_say_why(run_cli, gold, args, message):
    done = run_cli("evaluate", *args, cwd=gold.parent)
    assert done.returncode != 0
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_html_becomes_nif(run_cli, tmp_path):
    page = '<p>In <a href="https://de.wikipedia.org/wiki/K%C3%B6ln">Köln</a>.</p>'
    assert run_cli("convert", "-", "-o", tmp_path / "a.ttl", "--ids", "dbpedia", input=page).returncode == 0
    assert "<http://de.dbpedia.org/resource/Köln>" in (tmp_path / "a.ttl").read_text(encoding="utf-8")
    [mention] = json.loads(run_cli("convert", tmp_path / "a.ttl").stdout)["mentions"]
    assert (mention["start"], mention["end"], mention["title"]) == (3, 7, "Köln")


def test_a_failed_conversion_leaves_the_output_as_it_was(run_cli, gold):
    before = gold.read_bytes()
    done = run_cli("convert", "-", "-o", gold, input='{"text": "a"}\n{"text": 1}\n')
    assert "line 2" in done.stderr
    assert gold.read_bytes() == before


IDS = {
    "title": "AC/DC",
    "wikidata": "Q27593",
    "freebase": "/m/0abc_1",
    "dbpedia": "http://dbpedia.org/resource/AC/DC",
    "wikipedia": "https://en.wikipedia.org/wiki/AC/DC",
}


@pytest.fixture(scope="module")
def kb_with_ids(make_dump, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ids")
    claim = {"rank": "normal", "mainsnak": {"snaktype": "value", "datavalue": {"value": IDS["freebase"]}}}
    sitelinks = {"enwiki": {"site": "enwiki", "title": "AC/DC"}}
    item = {"type": "item", "id": IDS["wikidata"], "claims": {"P646": [claim]}, "sitelinks": sitelinks}
    (folder / "wikidata.json").write_text(f"[\n{json.dumps(item, separators=(',', ':'))}\n]\n")
    pages = {"AC/DC": "'''AC/DC''' is a band from [[Sydney]].", "Acca Dacca": "#REDIRECT [[AC/DC]]"}
    wikinym.build(make_dump(pages), folder / "kb", wikidata=folder / "wikidata.json", workers=1)
    return folder / "kb"


@pytest.mark.parametrize("scheme", IDS)
def test_ids_convert_in_any_direction(run_cli, kb_with_ids, scheme):
    ids = [*IDS.values(), "Acca_Dacca", "enwiki:1", "Q1", None]
    mentions = [{"start": number, "end": number + 1, "id": id} for number, id in enumerate(ids)]
    line = json.dumps({"text": "x" * len(ids), "mentions": mentions, "other": 1})
    done = run_cli("convert", "-", "--kb", kb_with_ids, "--ids", scheme, input=line)
    converted = json.loads(done.stdout)
    assert [mention["id"] for mention in converted["mentions"]] == [IDS[scheme]] * 7 + ["Q1", None]
    assert converted["other"] == 1
    assert ("1 mentions have no" in done.stderr) == (scheme != "wikidata")


def test_stored_mentions_are_refreshed(kb_with_ids, run_cli, tmp_path):
    """The band's article had another title, and no Wikidata id, when these were stored."""
    then = {"title": "Old title", "url": "https://en.wikipedia.org/wiki/Old_title", "wikidata": None}
    today = {"id": IDS["wikidata"], "title": IDS["title"], "url": IDS["wikipedia"], "wikidata": IDS["wikidata"]}
    deleted, own = then | {"id": "enwiki:99"}, {"id": "ours", "title": "AC/DC", "url": None, "wikidata": None}
    cases = [
        (then | {"id": "enwiki:1"}, today),  # moved
        (then | {"id": "enwiki:2", "title": "Acca Dacca"}, today),  # merged
        (today | {"id": "ours", "title": "Old title"}, today | {"id": "ours"}),
        (deleted, deleted),
        (own, own),
        (dict.fromkeys(today), dict.fromkeys(today)),
    ]
    mentions = [{"start": number, "end": number + 1, **stored} for number, (stored, _) in enumerate(cases)]
    line, output = json.dumps({"text": "x" * len(cases), "mentions": mentions, "other": 1}), tmp_path / "new.parquet"
    done = run_cli("convert", "-", "--kb", kb_with_ids, "--ids", "wikinym", "-o", output, input=line)
    assert "1 mentions have no entity" in done.stderr
    [document] = read_documents(output)
    assert [{key: getattr(each, key) for key in today} for each in document.mentions] == [new for _, new in cases]
    assert document.fields == {"other": 1}


def test_a_page_id_outweighs_a_title_that_is_now_another_articles(demo_kb, run_cli):
    university = wikinym.Wiki(demo_kb).entity("University of Paris")
    line = json.dumps({"text": "x", "mentions": [{"start": 0, "end": 1, "id": university.id, "title": "Paris"}]})
    [mention] = json.loads(run_cli("convert", "-", "--kb", demo_kb, "--ids", "wikinym", input=line).stdout)["mentions"]
    assert (mention["id"], mention["url"]) == (university.id, university.url)
    assert "needs --kb" in run_cli("convert", "-", "--ids", "wikinym", input=line).stderr
