"""The guard that every command's output passes, and what a replaced output keeps."""

import json
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import wikinym
from wikinym import WikinymError, cli
from wikinym.files.guard import FolderKind, check_outputs
from wikinym.files.reading import read_text
from wikinym.files.work_folder import WorkFolder, replaced_folder
from wikinym.files.writing import create

GOLD = '{"text": "Oslo froze.", "mentions": [{"start": 0, "end": 4, "title": "Oslo", "type": "LOC"}]}\n'
NOTES = FolderKind("a set of notes", lambda folder: ["notes"] if (folder / "notes").exists() else None)


@pytest.fixture(autouse=True)
def project(demo_kb, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(demo_kb, "kb")
    Path("gold.jsonl").write_text(GOLD)


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def test_no_command_writes_over_an_input_or_into_a_knowledge_base(demo_kb):
    Path("own.csv").write_text("id,names\n1,Acme\n")
    Path("alias.jsonl").hardlink_to("gold.jsonl")
    Path("shortcut").symlink_to("kb/index")
    before = everything()
    for command in [
        "convert gold.jsonl -o gold.jsonl",
        "convert gold.jsonl -o alias.jsonl",
        "convert gold.jsonl -o kb/manifest.json",
        "convert gold.jsonl -o shortcut/new.jsonl",
        f"link {demo_kb} gold.jsonl -o kb/language.json",
        f"link {demo_kb} gold.jsonl -o kb/",
        f"link {demo_kb} gold.jsonl --rejects kb/tables/bad.jsonl",
        f"link {demo_kb} gold.jsonl --format qlever -o kb/index/",
        "link kb gold.jsonl --entities own.csv --rejects own.csv",
        f"export {demo_kb} gazetteer -o kb/tables/senses.parquet",
        "export kb linker -o kb",
        "export kb qlever -o kb/tables",
        f"corpus {demo_kb} -o kb/corpus",
        "evaluate kb gold.jsonl --html kb/report.html",
        "evaluate kb gold.jsonl --html alias.jsonl",
        f"build {demo_kb.parent / 'dump'} -o kb/inner",
        f"build {demo_kb.parent / 'dump'} -o kb --types-from kb",
        "demo -o kb/inner",
    ]:
        with pytest.raises(WikinymError, match=r"would overwrite the input|inside the knowledge base"):
            cli.run(command.split())
        assert everything() == before, command


@pytest.mark.parametrize("name", ["tables/my_labels.csv", "tables/articles/mine.parquet", "index/.notes"])
def test_a_rebuild_deletes_no_file_of_the_user_s(demo_kb, name):
    Path("kb", name).write_text("mine")
    before = everything()
    with pytest.raises(WikinymError, match=f"it holds {name}"):
        wikinym.build(demo_kb.parent / "dump", "kb", partial=True)
    assert everything() == before


def test_a_slim_export_deletes_no_file_of_the_user_s_but_minds_no_litter():
    wikinym.export("kb", "linker", "slim")
    for litter in (".DS_Store", "index/._titles.bytes.array"):
        Path("slim", litter).touch()
    wikinym.export("kb", "linker", "slim")
    Path("slim/index/mine.txt").touch()
    with pytest.raises(WikinymError, match=r"it holds index/mine\.txt"):
        wikinym.export("kb", "linker", "slim")


@pytest.mark.parametrize(
    "command", ["link kb gold.jsonl -o out.jsonl", "convert gold.jsonl -o out.ttl", "export kb gazetteer -o out.tsv"]
)
def test_a_replaced_file_keeps_its_mode(command):
    output = Path(command.split()[-1])
    output.touch(0o600)
    cli.run(command.split())
    assert (mode(output), "Oslo" in output.read_text()) == (0o600, True)


def test_a_replaced_folder_keeps_its_modes():
    wikinym.export("kb", "linker", "slim")
    Path("slim").chmod(0o700)
    Path("slim/manifest.json").chmod(0o640)
    wikinym.export("kb", "linker", "slim")
    assert (mode("slim"), mode("slim/manifest.json")) == (0o700, 0o640)


def test_what_replaces_a_private_output_is_private_while_it_is_written():
    Path("private.txt").touch(0o600)
    Path("private").mkdir(0o700)
    with create("private.txt") as file, replaced_folder(Path("private"), NOTES) as folder:
        assert mode(Path(file.name).parent) == mode(folder.parent) == 0o700


def test_a_write_protected_output_is_refused(monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write to anything
    with pytest.raises(WikinymError, match="write-protected"):
        check_outputs(["gold.jsonl"])


def test_names_that_differ_in_case_are_one_output_on_macos_and_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(WikinymError, match="another output"):
        check_outputs(["Zürich.jsonl", "zu\u0308rich.JSONL"])


def test_the_names_of_open_files_append_as_the_shell_asks():
    # Links like /dev/stdout and /dev/stderr, but our own, so that no fault can replace those.
    Path("stdout").symlink_to("/dev/fd/1")
    Path("stderr").symlink_to("/dev/fd/2")
    Path("in.jsonl").write_text(GOLD + "broken\n")
    for name in ("all.jsonl", "log"):
        Path(name).write_text("earlier\n")
    command = [sys.executable, "-m", "wikinym", "link", "kb", "in.jsonl", "-o", "stdout", "--rejects", "stderr"]
    with Path("all.jsonl").open("a") as output, Path("log").open("a") as log:
        subprocess.run(command, stdout=output, stderr=log, check=True)
    [earlier, linked], [logged, reject, notice] = read_text("all.jsonl").splitlines(), read_text("log").splitlines()
    assert (earlier, json.loads(linked)["text"]) == ("earlier", "Oslo froze.")
    assert (logged, json.loads(reject)["record"], notice) == ("earlier", "broken", "1 bad record went to stderr.")


def test_a_pipe_is_written_to_and_not_replaced():
    os.mkfifo("pipe.jsonl")
    with os.fdopen(os.open("pipe.jsonl", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        cli.run(["convert", "gold.jsonl", "-o", "pipe.jsonl"])
        assert json.loads(reader.read())["text"] == "Oslo froze."
    with pytest.raises(WikinymError, match="is a file"):
        wikinym.export("kb", "linker", "pipe.jsonl")
    assert Path("pipe.jsonl").is_fifo()


def write_notes(text):
    with replaced_folder(Path("out"), NOTES) as folder:
        (folder / "notes").write_text(text)


@pytest.mark.parametrize("busy", ["out", "output"])
def test_a_folder_that_cannot_be_renamed_leaves_the_old_output(monkeypatch, busy):
    """As on Windows, while a program has one of its files open."""
    write_notes("old")
    rename = Path.rename

    def rename_unless_busy(path, target):
        if path.name == busy:
            raise PermissionError(13, "Access is denied")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", rename_unless_busy)
    with pytest.raises(WikinymError, match="Close any program"):
        write_notes("new")
    assert read_text("out/notes") == "old"


def test_an_output_is_back_after_a_run_that_died_between_its_two_renames():
    write_notes("old")
    work = WorkFolder(Path("out"), NOTES)
    work.root.mkdir()
    Path("out").rename(work.root / "replaced")
    with pytest.raises(KeyboardInterrupt), work.claimed():
        raise KeyboardInterrupt
    assert (read_text("out/notes"), work.root.exists()) == ("old", False)


def test_a_file_that_arrives_during_the_work_is_not_deleted():
    write_notes("old")
    with pytest.raises(WikinymError, match="it holds mine"), replaced_folder(Path("out"), NOTES):
        Path("out/mine").touch()
    assert sorted(path.name for path in Path("out").iterdir()) == ["mine", "notes"]
