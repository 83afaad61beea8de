"""A folder with one output for each input loses no result and no file of anyone else's."""

import json
import random
import shutil
import stat
from pathlib import Path

import pytest

from wikinym import WikinymError
from wikinym.files import receipts
from wikinym.files.reading import read_text
from wikinym.files.writing import create


def write(location, text):
    with create(location) as file:
        file.write(text.encode())


def record(**fields):
    return json.dumps(fields) + "\n"


def outputs(folder="out"):
    paths = (path for path in Path(folder).rglob("*.jsonl*") if receipts.RECEIPTS not in str(path))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def texts(folder="out"):
    lines = (line for name in outputs(folder) for line in read_text(f"{folder}/{name}").splitlines())
    return sorted(json.loads(line)["text"] for line in lines)


def test_a_failed_run_changes_no_earlier_output_and_the_next_skips_them(link):
    write("in/a.jsonl", record(body="Oslo froze.", text="a summary"))
    write("in/b.jsonl", record(body="Berlin froze."))
    link("in", "--field", "body", "-o", "out/")
    finished = outputs()
    with pytest.raises(WikinymError, match="no field 'text'"):
        link("in", "-o", "out/")
    assert outputs() == finished
    assert "Skipped 2 files" in link("in", "--field", "body", "-o", "out/", "--rejects", "bad.jsonl").stderr
    assert outputs() == finished
    assert not any(path.stat().st_size for path in Path("out/.wikinym").iterdir() if path.name != "lock")


def test_what_a_failed_run_made_is_not_made_again(link):
    write("in/a.jsonl", record(text="Oslo froze."))
    write("in/b.jsonl", record(text="Berlin froze."))
    link("in", "-o", "out/")
    write("in/a.jsonl", record(text="Oslo thawed."))
    write("in/b.jsonl", "broken\n")
    with pytest.raises(WikinymError, match="line 1"):
        link("in", "-o", "out/")
    assert "Skipped 1 file" in link("in", "-o", "out/", "--rejects", "bad.jsonl").stderr
    assert texts() == ["Oslo thawed."]
    with pytest.raises(WikinymError, match="line 1"):
        link("in", "-o", "out/")


@pytest.mark.parametrize("root", [".", "memory://months"])
def test_one_input_s_output_does_not_replace_another_s(link, root):
    for year in ("2023", "2024"):
        write(f"{root}/{year}/jan.txt", f"Oslo in {year}.")
    link(f"{root}/2023/", "-o", f"{root}/out/")
    with pytest.raises(WikinymError, match="the output of another input"):
        link(f"{root}/2024/", "-o", f"{root}/out/")
    assert "2023" in read_text(f"{root}/out/jan.jsonl")
    link(f"{root}/2023/", f"{root}/2024/", "-o", f"{root}/out/")
    assert all(f"in {year}" in read_text(f"{root}/out/{year}/jan.txt.jsonl") for year in ("2023", "2024"))
    with pytest.raises(WikinymError, match="Cannot read"):
        read_text(f"{root}/out/jan.jsonl")


def test_the_name_of_a_deleted_output_is_free_again(link):
    for year in ("2023", "2024"):
        write(f"{year}/jan.txt", f"Oslo in {year}.")
        link(year, "-o", "out/")
        assert texts() == [f"Oslo in {year}."]
        Path("out/jan.jsonl").unlink()


def test_a_user_s_own_file_is_not_replaced(link):
    write("in/jan.txt", "Oslo froze.")
    write("data/jan.jsonl", "mine")
    with pytest.raises(WikinymError, match="was not written by wikinym"):
        link("in", "-o", "data/")
    assert {path.name: path.read_text() for path in Path("data").iterdir()} == {"jan.jsonl": "mine"}


def test_each_document_is_in_the_folder_once_when_its_output_gets_another_name(link):
    write("in/a.txt", "Oslo froze.")
    link("in", "-o", "out/")
    Path("out/a.jsonl").chmod(0o600)
    write("in/a.csv", "text\nBerlin froze.\n")
    for options in ([], ["--compress", "gz"]):
        link("in", "-o", "out/", *options)
        assert texts() == ["Berlin froze.", "Oslo froze."]
    assert stat.S_IMODE(Path("out/a.txt.jsonl.gz").stat().st_mode) == 0o600
    link("in", "-o", "out/", "--format", "conll")
    assert texts() == ["Berlin froze.", "Oslo froze."]


def test_an_output_that_was_edited_is_set_aside(link):
    write("in/a.txt", "Oslo froze.")
    link("in", "-o", "out/")
    write("out/a.jsonl", "corrected by hand")
    assert "Set aside 1 output" in link("in", "-o", "out/").stderr
    assert [path.read_text() for path in Path("out").rglob("*.edited")] == ["corrected by hand"]
    assert texts() == ["Oslo froze."]


def test_a_project_may_be_copied(link):
    write("old/in/a.txt", "Oslo froze.")
    link("old/in", "-o", "old/out/")
    shutil.copytree("old", "new")
    assert "Set aside" not in link("new/in", "-o", "new/out/").stderr
    assert texts("new/out") == ["Oslo froze."]


def test_the_outputs_of_the_first_version_are_known_as_wikinym_s(link):
    write("in/a.txt", "Oslo froze.")
    link("in", "-o", "out/")
    [receipt] = Path("out/.wikinym").glob("*-*")
    key, _, stamp, *_ = receipt.name.split("-")
    receipt.rename(receipt.with_name(f"{key}-{'0' * 32}-{stamp}-1-0"))
    assert "Set aside" not in link("in", "-o", "out/", "--concepts").stderr


@pytest.mark.parametrize("seed", range(6))
def test_no_sequence_of_commands_loses_a_result_or_a_foreign_file(link, monkeypatch, seed):
    chance = random.Random(seed)
    names = [f"{folder}/{name}" for folder in "xy" for name in ("a.txt", "a.jsonl", "b.jsonl", "deep/b.txt")]
    # By input: its latest text that was in the folder when a run ended well.
    finished: dict[str, str] = {}
    written: dict[str, str] = {}
    foreign: dict[str, bytes] = {}
    steps_left = 0

    def stopping(action):
        def act(*arguments):
            nonlocal steps_left
            if (steps_left := steps_left - 1) == 0:
                raise KeyboardInterrupt
            action(*arguments)

        return act

    for name in ("_move", "_remove"):
        monkeypatch.setattr(receipts, name, stopping(getattr(receipts, name)))
    successes = 0
    for step in range(50):
        name = chance.choice(names)
        written[name] = f"{name} {step:02}"
        write(name, written[name] if name.endswith(".txt") else record(text=written[name]))
        if chance.random() < 0.06 and not Path("out", own := chance.choice(["b.jsonl", "a.jsonl.gz", "c"])).exists():
            write(f"out/{own}", record(text="mine"))
            foreign[own] = Path("out", own).read_bytes()
        arguments = chance.choice([[name], [name[0]], [name[0]], sorted({each[0] for each in written})])
        options = chance.choice([[], [], ["--compress", "gz"], ["--concepts"], ["--field", "wrong"]])
        steps_left = chance.choice([0, 0, chance.randint(1, 8)])
        try:
            link(*arguments, "-o", "out/", *options)
        except (WikinymError, KeyboardInterrupt):
            linked = []
        else:
            successes += 1
            linked = [each for each in written if each.startswith(tuple(arguments))]
            finished |= {each: written[each] for each in linked}

        found = texts()
        for each in linked:
            assert [text for text in found if text.startswith(f"{each} ")] == [written[each]]
        # A run that was stopped while it put its outputs in place has some of them still waiting.
        waiting = [json.loads(read_text(path) or "{}").get("text", "") for path in Path("out").rglob("*.waiting")]
        for each, text in finished.items():
            assert any(other.startswith(f"{each} ") and other >= text for other in found + waiting)
        assert {own: Path("out", own).read_bytes() for own in foreign} == foreign
    assert successes >= 5
