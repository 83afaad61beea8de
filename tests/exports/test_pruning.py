"""`export KB linker --max-size`"""

import json
import random
import re

import pytest
from namesakes import AT_A_TOWN, BY_A_PERSON, WORDS, person

import wikinym
from wikinym import Document, Mention, Wiki, WikinymError
from wikinym.kb.entities import EntityTable
from wikinym.kb.store import KnowledgeBase


@pytest.fixture(scope="module")
def least(trained_kb, tmp_path_factory):
    """The size of a file with next to no names."""
    with pytest.raises(WikinymError, match="it takes") as refusal:
        wikinym.export(trained_kb, "linker", tmp_path_factory.mktemp("least") / "x.wikinym", max_size=1)
    return int(re.search(r"it takes ([\d,]+)", str(refusal.value))[1].replace(",", ""))


def readings(linker, text):
    return [(mention.start, mention.end, mention.type, mention.id) for mention in linker(text).mentions]


@pytest.mark.parametrize("share", [0.97, 0.75, 0.6])
@pytest.mark.parametrize("kb", ["demo_kb", "german_kb"])
def test_what_stays_is_unchanged_and_can_be_found(kb, share, request, tmp_path):
    kb, path = request.getfixturevalue(kb), tmp_path / "x.wikinym"
    size = int(share * wikinym.export(kb, "linker", path))
    assert wikinym.export(kb, "linker", path, max_size=size) == path.stat().st_size <= size
    full, small = wikinym.load(kb), wikinym.load(path)
    assert small.kb.manifest.fingerprint != full.kb.manifest.fingerprint
    before, after = EntityTable(full.kb), EntityTable(small.kb)
    for row in range(after.count):
        entity = after.identity(row)
        former = full.kb.find_id(entity.id)
        assert small.kb.find_id(entity.id) == small.kb.find_entity(entity.title) == row
        for field in ("title", "type", "fine_type", "wikidata"):
            assert getattr(entity, field) == getattr(before.identity(former), field)
        assert small.kb.first_sentence(row) in (None, full.kb.first_sentence(former))
        assert all(synonym in full.names.synonyms(former) for synonym in small.names.synonyms(row))
    found = [name for spelling in full.kb.strings("names") for name in small.lookup(spelling) if name.name == spelling]
    assert len(found) == small.kb.manifest.counts["names"]
    for name in found:
        whole = full.lookup(name.name)[0]
        assert (name.links, name.mentions, name.documents) == (whole.links, whole.mentions, whole.documents)
        assert {(each.id, each.count) for each in name.senses} <= {(each.id, each.count) for each in whole.senses}


def test_the_rare_goes_first_and_the_rest_links_as_before(trained_kb, least, tmp_path):
    size = least + 130_000
    assert 0.97 * size < wikinym.export(trained_kb, "linker", tmp_path / "x.wikinym", max_size=size) <= size
    full, small = wikinym.load(trained_kb), wikinym.load(tmp_path / "x.wikinym")
    assert all(map(small.lookup, WORDS)) and not small.lookup("Story 7")
    chance, kept = random.Random(0), [name for name in map(person, range(720)) if small.lookup(name)]
    texts = [f"{chance.choice(BY_A_PERSON).format(name)} {chance.choice(AT_A_TOWN).format(WORDS[0])}" for name in kept]
    assert sum(readings(small, text) == readings(full, text) for text in texts) > 0.95 * len(texts) > 50


def test_a_model_goes_from_the_full_knowledge_base_to_a_pruned_linker_and_back(trained_kb, least, tmp_path):
    wikinym.export(trained_kb, "linker", small := tmp_path / "x.wikinym", max_size=least + 600_000)
    texts = [f"She rented a flat in {word}." for word in WORDS]
    labelled = [Document(text, [Mention(21, 27, text[21:27], type="town")]) for text in texts[:40]]
    for taught, used in ((trained_kb, small), (small, trained_kb)):
        wikinym.train(taught, labelled, tmp_path / "model", validate=False)
        assert [each.type for each in wikinym.load(used, model=tmp_path / "model")(texts[-1]).mentions] == ["town"]


def test_titles_without_a_page_are_found_by_their_order(make_dump, tmp_path):
    names = [f"{first}{second} Bay" for first in "AZÅĆ" for second in ("", "a", "é", "ab", "🙂")]
    links = " ".join(f"[[{name}]]," for name in names)
    dump = make_dump({"Bays": links, "More": " ".join(f"[[Rare x{number}]]" for number in range(3000)) + links})
    kb, path = wikinym.build(dump, tmp_path / "kb", partial=True, workers=1), tmp_path / "x.wikinym"
    wikinym.export(kb, "linker", path, max_size=wikinym.export(kb, "linker", path) // 3)
    small = KnowledgeBase(path)
    assert 0 < small.manifest.sorted_titles <= small.entity_count < len(Wiki(kb).kb.titles)
    assert [small.find_entity(title) for title in small.titles] == list(range(small.entity_count))
    assert [small.find_entity(title) for title in ("", "A", "🙂", "Rare x")] == [None] * 4


def test_the_cost_is_reported_and_kept_and_the_file_is_the_same_each_time(trained_kb, least, run_cli, tmp_path):
    size = least // 1000 + 60
    said = run_cli("export", trained_kb, "linker", "-o", tmp_path / "x.wikinym", "--max-size", f"{size}KB").stderr
    wikinym.export(trained_kb, "linker", tmp_path / "y.wikinym", max_size=size * 1000)
    assert (tmp_path / "x.wikinym").read_bytes() == (tmp_path / "y.wikinym").read_bytes()
    info = json.loads(run_cli("info", tmp_path / "x.wikinym", "--json").stdout)
    assert info["notices"][-1] in said and f"To fit into {size / 1000} MB, it keeps" in said
    before, after = info["reports"]["pruning"]["cost"]["linking_f1"]
    assert 0 < after < before and f"linking F1 from {before:.1f} to {after:.1f}" in said


def test_a_file_that_fits_is_left_whole(demo_kb, tmp_path):
    size = wikinym.export(demo_kb, "linker", tmp_path / "x.wikinym")
    wikinym.export(demo_kb, "linker", tmp_path / "y.wikinym", max_size=size)
    assert (tmp_path / "x.wikinym").read_bytes() == (tmp_path / "y.wikinym").read_bytes()


def test_a_request_that_cannot_be_met_names_the_cause_and_writes_nothing(demo_kb, tmp_path):
    wikinym.export(demo_kb, "linker", tmp_path / "slim")
    for kb, what, name, size, message in [
        (demo_kb, "linker", "x.wikinym", "1KB", "No linker .* fits into 1,000 bytes.* it takes"),
        (demo_kb, "linker", "x.wikinym", 0, "is not a size"),
        (demo_kb, "linker", "x.wikinym", "80", "is not a size"),
        (demo_kb, "linker", "folder", "1MB", "a name that ends in .wikinym"),
        (demo_kb, "articles", "x.jsonl", "1MB", "no use for the option 'max-size'"),
        (tmp_path / "slim", "linker", "x.wikinym", "150KB", "Use the full knowledge base"),
    ]:
        with pytest.raises(WikinymError, match=message):
            wikinym.export(kb, what, tmp_path / name, max_size=size)
    assert [path.name for path in tmp_path.iterdir()] == ["slim"]
