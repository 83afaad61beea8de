"""Upgrades of this version's own knowledge bases. `test_released.py` has those of format 1."""

import json
import shutil

import pyarrow.parquet as pq
import pytest
from stops import kb_content

import wikinym
from wikinym import WikinymError
from wikinym.building.upgrading import pipeline
from wikinym.kb.manifest import read_manifest


@pytest.fixture
def kb(parts_kb, tmp_path):
    return shutil.copytree(parts_kb, tmp_path / "kb")


def make_older(kb):
    manifest = json.loads((kb / "manifest.json").read_text("utf-8"))
    (kb / "manifest.json").write_text(json.dumps(manifest | {"built_by": "wikinym 0.0.9"}))


def test_the_source_tables_alone_give_a_fresh_build(run_cli, kb, parts_kb):
    shutil.rmtree(kb / "index")
    for table in ("names", "senses", "words", "endings", "types", "given_names"):
        (kb / "tables" / f"{table}.parquet").unlink()
    with pytest.raises(WikinymError, match=r"is missing.*wikinym upgrade"):
        wikinym.load(kb)
    result = run_cli("upgrade", kb, "--workers", 2, "--memory", "1GB")
    assert (result.returncode, "is ready" in result.stderr) == (0, True)
    assert kb_content(kb) == kb_content(parts_kb)
    assert list(kb.parent.iterdir()) == [kb]


def test_all_that_a_build_was_given_is_kept(parts, german_kb, tmp_path):
    given = tmp_path / "given"
    shutil.copytree(german_kb, given / "de")
    category = wikinym.Wiki(wikinym.build(parts, given / "plain", workers=1)).article("Marie Curie").categories[0].title
    (given / "seeds.toml").write_text(f"rounds = 3\n[types.Great]\ncategories = ['Category:{category}', 'Lost']\n")
    (given / "own.toml").write_text("[names]\nfilters = ['^Paris$']\n")
    options = {"seeds": given / "seeds.toml", "language": given / "own.toml", "types_from": given / "de"}
    built = wikinym.build(parts, tmp_path / "built", workers=1, hold_out=3, ignore_case=True, **options)
    assert wikinym.Wiki(built).entity("Marie Curie").fine_type == "Great"
    assert pq.read_table(built / "tables/outside_types.parquet").num_rows
    assert {"namespace": 14, "name": "Category", "first_letter": True} in (
        pq.read_table(built / "tables/namespaces.parquet").to_pylist()
    )
    shutil.rmtree(given)
    upgraded = wikinym.upgrade(built, tmp_path / "upgraded", workers=1)
    assert kb_content(upgraded) == kb_content(built)
    assert read_manifest(upgraded).reports == read_manifest(built).reports
    assert not (upgraded / "tables/entities.parquet").samefile(built / "tables/entities.parquet")


def test_no_stage_sees_the_fingerprint_of_the_old_content(kb, monkeypatch):
    make_older(kb)
    seen = set()

    def watched(stage):
        def run(build):
            seen.add(build.manifest.fingerprint)
            return stage.run(build)

        return stage._replace(run=run)

    monkeypatch.setattr(pipeline, "STAGES", list(map(watched, pipeline.STAGES)))
    wikinym.upgrade(kb, workers=1)
    assert seen == {""}


def test_what_is_up_to_date_is_left_alone(kb, parts):
    before = (kb / "manifest.json").stat()
    assert wikinym.upgrade(kb) == wikinym.build(parts, kb) == kb
    assert (kb / "manifest.json").stat().st_ino == before.st_ino


def test_a_stopped_upgrade_leaves_the_old_one_and_resumes(run_cli, kb, parts_kb, monkeypatch):
    make_older(kb)
    assert "`wikinym upgrade` would give" in run_cli("info", kb).stdout
    runs = []

    def watched(stage):
        def run(build):
            runs.append(stage.name)
            if stage.name == "count" and runs.count("count") == 1:
                raise KeyboardInterrupt
            return stage.run(build)

        return stage._replace(run=run)

    monkeypatch.setattr("wikinym.files.work_folder._WORTH_RESUMING_BYTES", 0)
    monkeypatch.setattr(pipeline, "STAGES", list(map(watched, pipeline.STAGES)))
    with pytest.raises(KeyboardInterrupt):
        wikinym.upgrade(kb, workers=1)
    assert read_manifest(kb).built_by == "wikinym 0.0.9"
    assert kb_content(kb) == kb_content(parts_kb)
    wikinym.upgrade(kb, workers=1)
    assert [name for name in runs if runs.count(name) > 1] == ["count", "count"]
    assert read_manifest(kb).built_by == read_manifest(parts_kb).built_by
    assert kb_content(kb) == kb_content(parts_kb)


@pytest.mark.parametrize("name", ["tables/articles/00001.parquet", "tables/seeds.parquet", "language.json"])
def test_a_damaged_source_is_named_and_nothing_is_lost(kb, name):
    (kb / name).write_bytes((kb / name).read_bytes() + b" ")
    files = sorted(kb.parent.rglob("*"))
    with pytest.raises(WikinymError, match=f"damaged: {kb / name}"):
        wikinym.upgrade(kb, workers=1)
    assert sorted(kb.parent.rglob("*")) == files


def test_what_cannot_be_upgraded_or_replaced_is_refused(kb, tmp_path):
    wikinym.export(kb, "linker", tmp_path / "slim")
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos" / "cat.jpg").touch()
    files = sorted(tmp_path.rglob("*"))
    for arguments, message in [
        ([tmp_path / "slim"], "slim export.*Upgrade the full"),
        ([tmp_path / "no" / "such"], "does not exist"),
        ([kb, tmp_path / "photos"], "not a knowledge base"),
        ([kb, kb / "new"], "inside the knowledge base"),
        ([kb, tmp_path], "would overwrite the input"),
    ]:
        with pytest.raises(WikinymError, match=message):
            wikinym.upgrade(*arguments)
    assert sorted(tmp_path.rglob("*")) == files
