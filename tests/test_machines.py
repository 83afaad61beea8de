"""The commands on a machine that is less kind than a developer's."""

import ctypes
import importlib.util
import os
import resource
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import duckdb
import pytest
from stops import kb_content, split_dump

import wikinym
from wikinym import WikinymError
from wikinym.building.requirements import check_requirements
from wikinym.kb.sql import connect
from wikinym.runner import Runner
from wikinym.runner.failures import explained

TESTS = Path(__file__).parent

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these tests use /proc and /dev/full")


@pytest.fixture
def dump(demo_kb):
    return next(demo_kb.with_name("dump").glob("*.xml"))


def open_files_limited_to(count):
    return partial(resource.setrlimit, resource.RLIMIT_NOFILE, (count, count))


def with_path(folder, **variables):
    return os.environ | variables | {"PYTHONPATH": os.pathsep.join([str(folder), os.environ.get("PYTHONPATH", "")])}


def test_more_shards_and_arrays_than_open_files(run_cli, dump, tmp_path):
    parts, kb = split_dump(dump.read_bytes(), tmp_path / "dump", 60), tmp_path / "kb"
    for arguments in (["build", parts, "-o", kb], ["corpus", kb, "-o", tmp_path / "corpus"]):
        result = run_cli(*arguments, "--workers", 2, preexec_fn=open_files_limited_to(56))
        assert result.returncode == 0, result.stderr
    assert wikinym.load(kb)("Marie Curie left Warsaw.").mentions[0].title == "Marie Curie"


def test_fifty_linkers_and_a_server_of_twenty_knowledge_bases(tmp_path):
    script = TESTS.with_name("benchmarks") / "laptop.py"
    subprocess.run([sys.executable, script, "no data", tmp_path, "--parts", "linkers", "server"], check=True)


def test_too_many_workers_for_the_open_files_are_refused_by_name(run_cli, dump, tmp_path):
    parts = split_dump(dump.read_bytes(), tmp_path / "dump", 3)
    result = run_cli("build", parts, "-o", tmp_path / "kb", "--workers", 32, preexec_fn=open_files_limited_to(64))
    [message] = result.stderr.splitlines()
    assert "limit on open files" in message


def test_nothing_is_renamed_or_removed_while_it_is_in_use(run_cli, demo_kb, dump, tmp_path):
    parts, kb, log = split_dump(dump.read_bytes(), tmp_path / "dump", 2), tmp_path / "kb", tmp_path / "log"
    log.touch()
    shutil.copytree(demo_kb, kb)
    for arguments in (
        ["build", parts, "-o", kb, "--workers", 2],
        ["corpus", kb, "-o", tmp_path / "corpus", "--workers", 1],
        ["export", kb, "linker", "-o", tmp_path / "slim"],
    ):
        result = run_cli(*arguments, env=with_path(TESTS / "windows_rules", WINDOWS_RULES_LOG=str(log)))
        assert result.returncode == 0, result.stderr
        assert "sitecustomize" not in result.stderr
    assert log.read_text() == ""


def test_a_path_may_have_a_backslash(demo_kb, tmp_path):
    folder = tmp_path / "a\\b [1]"
    assert kb_content(wikinym.build(demo_kb.with_name("dump"), folder / "kb", workers=1)) == kb_content(demo_kb)
    assert wikinym.export(folder / "kb", "gazetteer", folder / "names.tsv", workers=1)
    with connect(40_000_000, 1, folder) as database:
        spilling = "SELECT count(*) FROM (SELECT DISTINCT range FROM range(3000000))"
        assert database.sql(spilling).fetchall() == [(3_000_000,)]
    assert list(tmp_path.iterdir()) == [folder]


def test_a_missing_openmp_is_named_before_the_build_starts(run_cli, dump, tmp_path):
    """The real library, but it asks for an OpenMP that no machine has."""
    real = Path(importlib.util.find_spec("lightgbm").origin).parent
    copy = tmp_path / "site" / "lightgbm"
    shutil.copytree(real, copy)
    library = (real / "lib" / "lib_lightgbm.so").read_bytes()
    (copy / "lib" / "lib_lightgbm.so").write_bytes(library.replace(b"libgomp.so.1", b"libgomp.so.0"))
    # This dump is too short to train on, so only the check at the start can miss the library.
    large = tmp_path / "large.xml"
    large.write_bytes(dump.read_bytes().replace(b"<page>", b"\n" * 2_000_000 + b"<page>", 1))
    [message] = run_cli("build", large, "-o", tmp_path / "kb", env=with_path(copy.parent)).stderr.splitlines()
    assert "needs the OpenMP library" in message


def test_more_workers_than_the_memory_holds_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("wikinym.runner.resources.container_memory_limits", lambda: [10**9])
    with pytest.raises(WikinymError, match=r"1\.0 GB of memory .* cannot hold 32 workers"):
        check_requirements(Runner(32), tmp_path / "kb", 10**7)
    check_requirements(Runner(), tmp_path / "kb", 10**7)
    assert Runner(memory="4GB").memory == 10**9


def query(sql, tmp_path):
    with connect(40_000_000, 1, tmp_path) as database:
        database.execute(sql)


def without_free_files(action):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
    try:
        action()
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def fail_to_open_a_table(folder):
    with connect(40_000_000, 1, folder) as database:
        database.execute(f"COPY (SELECT 1) TO '{folder}/a.parquet'")
        without_free_files(partial(database.execute, f"FROM '{folder}/a.parquet'"))


def read_a_damaged_table(folder):
    (folder / "a.parquet").write_bytes(bytes(100))
    query(f"FROM '{folder}/a.parquet'", folder)


def be_denied(name, _):
    """The tests may run as root, whom nothing is denied."""
    raise PermissionError(13, "Permission denied", name)


@pytest.mark.parametrize(
    ("fail", "cause"),
    [
        (lambda folder: without_free_files((folder / "a").touch), "too many open files"),
        (fail_to_open_a_table, "too many open files"),
        (lambda _: Path("/dev/full").write_text("a"), "no room on the disk for out"),
        (partial(query, "COPY (FROM range(9)) TO '/dev/full' (USE_TMP_FILE false)"), "no room on the disk for out"),
        (
            partial(query, "SET max_temp_directory_size = '1MB'; SELECT DISTINCT range FROM range(6000000)"),
            "no room on the disk for out",
        ),
        (partial(query, "SELECT len(list(range)) FROM range(60000000)"), "Raise --memory"),
        (lambda _: bytearray(2**60), "no more memory"),
        (read_a_damaged_table, "A table is damaged.*a.parquet"),
        (lambda folder: (folder / "absent").read_text(), "^No such file or directory: .*absent$"),
        (partial(be_denied, "/srv/.kb.building"), r"^Permission denied: /srv\. An output"),
        (partial(be_denied, "/srv/.out.jsonl.partial"), r"^Permission denied: /srv\. An output"),
        (partial(be_denied, "/srv/in.partial"), "^Permission denied: /srv/in.partial$"),
        (lambda _: ctypes.CDLL("libabsent.so"), "^libabsent.so: cannot open"),
    ],
)
def test_a_failure_is_given_its_true_cause(tmp_path, fail, cause):
    with pytest.raises(WikinymError, match=cause), explained("out"):
        fail(tmp_path)


def test_a_bug_keeps_its_traceback(tmp_path):
    with pytest.raises(duckdb.ParserException), explained():
        query("SELEKT 1", tmp_path)
