"""Builds that are stopped or fail, and knowledge bases that are damaged."""

import json
import random
import shutil
import subprocess
import sys
from collections import Counter
from functools import partial

import pytest
from stops import corpus_content, interrupt, kb_content, kill_command, kill_worker, run_and_stop, workers_of

import wikinym
from wikinym import WikinymError
from wikinym.building import workspace
from wikinym.building.schedule import DUMP, plan
from wikinym.building.stages import STAGES
from wikinym.kb.manifest import FORMAT, read_manifest


@pytest.fixture
def old_kb(german_kb, tmp_path):
    """An earlier knowledge base, where the build is to write."""
    return shutil.copytree(german_kb, tmp_path / "kb")


@pytest.fixture
def stop_after(monkeypatch):
    """Makes a stage fail the first time, when its work is done but not yet recorded. Counts the runs of each."""
    monkeypatch.setattr("wikinym.files.work_folder._WORTH_RESUMING_BYTES", 0)
    runs = Counter()

    def run(name, stage, build):
        for task in stage(build) or []:
            task()
        runs[name] += 1
        if runs[name] == 1:
            raise KeyboardInterrupt

    def stop_after(*names):
        changed = [s._replace(run=partial(run, s.name, s.run)) if s.name in names else s for s in STAGES]
        monkeypatch.setattr("wikinym.building.stages.STAGES", changed)
        return runs

    return stop_after


def has_finished(kb, stage, _process):
    path = workspace.Workspace(kb).progress_file
    return path.exists() and stage in json.loads(path.read_bytes())["finished_stages"]


def test_every_stage_can_run_again_over_its_own_output(stop_after, parts, parts_kb, tmp_path):
    names = [stage.name for stage in plan(STAGES, DUMP)]
    runs = stop_after(*names)
    for _ in names:
        with pytest.raises(KeyboardInterrupt):
            wikinym.build(parts, tmp_path / "kb", workers=1)
        assert not (tmp_path / "kb").exists()
    assert kb_content(wikinym.build(parts, tmp_path / "kb", workers=1)) == kb_content(parts_kb)
    assert runs == dict.fromkeys(names, 2)


def test_a_stop_loses_no_stage_that_the_workers_still_had(stop_after, parts, parts_kb, tmp_path):
    stop_after("categories", "names", "references")
    for unfinished in ("titles", "evidence", "gazetteer"):
        with pytest.raises(KeyboardInterrupt):
            wikinym.build(parts, tmp_path / "kb", workers=2)
        assert not has_finished(tmp_path / "kb", unfinished, None)
    assert kb_content(wikinym.build(parts, tmp_path / "kb", workers=1)) == kb_content(parts_kb)


def test_a_killed_build_resumes_and_leaves_the_old_one_meanwhile(run_cli, parts, parts_kb, german_kb, old_kb):
    moments = random.Random(0)
    arguments = ["build", parts, "-o", old_kb, "--workers", 1]
    for stage in ("sql", "categories"):
        when = partial(has_finished, old_kb, stage)
        assert run_and_stop(arguments, kill_command, when=when, seconds=moments.uniform(0, 0.05))[0] == -9
        assert kb_content(old_kb) == kb_content(german_kb)
        with pytest.raises(WikinymError, match="not a knowledge base"):
            wikinym.load(workspace.Workspace(old_kb).folder)
    assert run_cli(*arguments).returncode == 0
    assert kb_content(old_kb) == kb_content(parts_kb)
    assert list(old_kb.parent.iterdir()) == [old_kb]


@pytest.mark.parametrize("change", ["a part", "a setting"])
def test_a_build_never_resumes_from_other_inputs_or_settings(stop_after, parts, parts_kb, tmp_path, change):
    dump = shutil.copytree(parts, tmp_path / "dump")
    if change == "a part":
        (dump / "part-1.xml").write_bytes((parts / "part-1.xml").read_bytes().replace(b"Paris", b"Parys"))
    stop_after("names")
    with pytest.raises(KeyboardInterrupt):
        wikinym.build(dump, tmp_path / "kb", workers=1, keep_wikitext=change == "a setting")
    if change == "a part":
        shutil.copyfile(parts / "part-1.xml", dump / "part-1.xml")
    assert kb_content(wikinym.build(dump, tmp_path / "kb", workers=1)) == kb_content(parts_kb)


@pytest.mark.parametrize("room", [500, 60_000])
def test_a_full_disk_gives_one_message(run_cli_with_room, parts, german_kb, old_kb, room):
    result = run_cli_with_room(room, "build", parts, "-o", old_kb, "--workers", 1)
    assert result.returncode == 1
    [message] = result.stderr.splitlines()
    assert "disk" in message
    assert kb_content(old_kb) == kb_content(german_kb)
    assert list(old_kb.parent.iterdir()) == [old_kb]


def test_a_dump_too_large_for_the_disk_is_refused_at_once(parts, tmp_path):
    with shutil.copyfile(parts / "part-0.xml", tmp_path / "sparse.xml").open("r+b") as file:
        file.truncate(10 * shutil.disk_usage(tmp_path).free)
    with pytest.raises(WikinymError, match=r"no room on the disk.*needs about"):
        wikinym.build(tmp_path / "sparse.xml", tmp_path / "kb")


@pytest.mark.parametrize(
    ("stop", "status", "words"), [(kill_worker, 1, "A worker process died"), (interrupt, 130, "Stopped by Ctrl-C")]
)
def test_a_dead_worker_or_ctrl_c_gives_one_line(parts, german_kb, old_kb, stop, status, words):
    arguments = ["build", parts, "-o", old_kb, "--workers", 2]
    found, message = run_and_stop(arguments, stop, when=lambda process: len(workers_of(process)) == 2, seconds=0.1)
    assert found == status
    assert words in message.splitlines()[-1]
    assert "Traceback" not in message
    assert kb_content(old_kb) == kb_content(german_kb)


def test_a_second_build_into_the_folder_is_refused_and_harms_nothing(run_cli, parts, parts_kb, tmp_path):
    results = []

    def start_another(_notice):
        results.append(results or run_cli("build", parts, "-o", tmp_path / "kb", "--partial"))

    wikinym.build(parts, tmp_path / "kb", workers=1, notify=start_another)
    assert "Another run is writing" in results[0].stderr
    assert kb_content(tmp_path / "kb") == kb_content(parts_kb)


def truncate(path):
    path.write_bytes(path.read_bytes()[:-8])


def remove(path):
    path.unlink()


def swap(path):
    other = next(other for other in sorted(path.parent.glob(f"*{path.suffix}")) if other != path)
    shutil.copyfile(other, path)


@pytest.mark.parametrize("damage", [truncate, remove, swap])
@pytest.mark.parametrize(
    ("name", "export"),
    [
        ("index/name_rows.array", "linker"),
        ("tables/senses.parquet", "gazetteer"),
        ("tables/articles/00001.parquet", "articles"),
    ],
)
def test_a_damaged_file_is_named(parts_kb, tmp_path, name, export, damage):
    kb = shutil.copytree(parts_kb, tmp_path / "kb")
    damage(kb / name)
    with pytest.raises(WikinymError, match=f"damaged: {kb / name}"):
        wikinym.export(kb, export, tmp_path / ("slim" if export == "linker" else "out.tsv"), workers=1)
    assert list(tmp_path.iterdir()) == [kb]


def test_a_rebuild_mends_a_damaged_table(parts, parts_kb, tmp_path):
    kb = shutil.copytree(parts_kb, tmp_path / "kb")
    truncate(kb / "tables/pages/00002.parquet")
    assert kb_content(wikinym.build(parts, kb, workers=1)) == kb_content(parts_kb)


def test_a_newer_format_is_neither_read_nor_overwritten(parts, old_kb):
    newer = json.dumps({"wikinym_format": FORMAT + 1, "counts": "in some new way"})
    (old_kb / "manifest.json").write_text(newer)
    for use in (wikinym.load, wikinym.Wiki, partial(wikinym.build, parts)):
        with pytest.raises(WikinymError, match="Upgrade wikinym"):
            use(old_kb)
    assert (old_kb / "manifest.json").read_text() == newer


@pytest.mark.parametrize("name", ["kb/notes.txt", "photos/notes.txt", "site/manifest.json", "notes.txt"])
def test_a_users_files_are_never_replaced(parts, old_kb, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("{}")
    with pytest.raises(WikinymError, match=r"not a knowledge base|Move it out|is a file"):
        wikinym.build(parts, tmp_path / name.split("/")[0])
    assert (tmp_path / name).read_text() == "{}"
    assert not list(tmp_path.glob(".*"))


def test_a_page_over_the_limit_is_left_out_and_named(make_dump, tmp_path):
    dump = make_dump({"Oslo": "'''Oslo''' is in [[Norway]].", "Flood": "x" * 9_000_000, "Norway": "It has [[Oslo]]."})
    kb = wikinym.build(dump, tmp_path / "kb", workers=1)
    assert [article.title for article in wikinym.Wiki(kb).articles()] == ["Oslo", "Norway"]
    assert "Left out for having over 8,388,608 characters: the page 'Flood'." in read_manifest(kb).notices


def test_an_unguarded_script_with_two_workers_and_odd_paths(parts, parts_kb, tmp_path):
    folder = tmp_path / 'Åsa\'s "wiki" [1] *?{a,b} year=2 100% 维基'
    shutil.copytree(parts, folder / "dump")
    # A pattern made of the folder's name would match this one too.
    shutil.copytree(parts_kb, folder.with_name(folder.name.replace("[1] *?", "1 xy")) / "kb")
    (folder / "script.py").write_text(
        "import wikinym\n"
        "print('started')\n"
        "wikinym.build('dump', 'kb', workers=2)\n"
        "wikinym.make_corpus('kb', 'corpus', workers=2)\n"
        "print(wikinym.export('kb', 'gazetteer', 'names.tsv'))\n"
    )
    output = subprocess.run([sys.executable, "script.py"], cwd=folder, stdout=subprocess.PIPE, text=True, check=True)
    assert output.stdout.split() == ["started", str(wikinym.export(parts_kb, "gazetteer", tmp_path / "names.tsv"))]
    assert kb_content(folder / "kb") == kb_content(parts_kb)
    wikinym.make_corpus(parts_kb, tmp_path / "corpus", workers=1)
    assert corpus_content(folder / "corpus") == corpus_content(tmp_path / "corpus")
