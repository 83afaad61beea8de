"""Linking on a real Dask cluster, and runs that are stopped."""

import json
import os
import random
import subprocess
import sys
import time

import pytest
from stops import kill_a_worker_in_mid_task, loopback_cluster

import wikinym
from wikinym.demo import PARAGRAPH


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    """Several small shards and one that is cut up among the workers."""
    folder = tmp_path_factory.mktemp("texts")
    for shard, count in enumerate([900, 900, 900, 900, 2000]):
        records = ({"id": f"{shard}-{n}", "text": PARAGRAPH[n % 100 :], "filler": "x" * 1000} for n in range(count))
        (folder / f"part-{shard}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return folder


@pytest.fixture(scope="module")
def expected(run_cli, demo_kb, texts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("expected")
    assert run_cli("link", demo_kb, texts, "-o", folder, "--workers", 1).returncode == 0
    assert len(visible(folder)) == 5
    return visible(folder)


def visible(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


@pytest.fixture(scope="module")
def cluster():
    with loopback_cluster() as client:
        yield client


def test_linking_on_a_cluster_that_loses_a_worker_equals_a_local_run(
    cluster, run_cli, demo_kb, texts, expected, tmp_path
):
    kill_a_worker_in_mid_task(cluster, tmp_path / "killed")
    # The paths are relative to a folder that the workers are not in.
    arguments = [os.path.relpath(demo_kb, tmp_path), os.path.relpath(texts, tmp_path), "-o", "out"]
    result = run_cli("link", *arguments, "--cluster", cluster.scheduler.address, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "killed").exists()
    assert visible(tmp_path / "out") == expected


def test_a_linker_works_inside_datasets_map(demo_kb):
    from datasets import Dataset

    linker = wikinym.load(demo_kb)
    dataset = Dataset.from_dict({"text": ["Oslo froze.", "nothing here", "Barack Obama left Chicago.", ""]})
    linked = dataset.map(
        lambda batch: wikinym.to_arrow(linker.pipe(batch["text"])).select(["mentions"]), batched=True, num_proc=2
    )
    assert [[m["title"] for m in row["mentions"]] for row in linked] == [["Oslo"], [], ["Barack Obama", "Chicago"], []]


def test_a_run_killed_at_random_moments_resumes_and_never_looks_whole(run_cli, demo_kb, texts, expected, tmp_path):
    moments = random.Random(0)
    out = tmp_path / "out"
    for finished_files in (0, 1, 3, 4):
        command = [sys.executable, "-m", "wikinym", "link", demo_kb, texts, "-o", out, "--workers", "1"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            while len(list(out.glob("[!.]*"))) <= finished_files and process.poll() is None:
                time.sleep(0.002)
            time.sleep(moments.uniform(0, 0.02))
            process.kill()
        found = visible(out)
        assert found == expected or found.pop("_INCOMPLETE")
        assert found.items() <= expected.items()
    assert "Skipped" in run_cli("link", demo_kb, texts, "-o", out).stderr
    assert visible(out) == expected
    assert not list(out.glob(".*.partial"))


@pytest.mark.parametrize("name", ["out.jsonl", "out.parquet"])
def test_a_full_disk_gives_one_message_and_no_output(run_cli_with_room, demo_kb, texts, tmp_path, name):
    result = run_cli_with_room(2000, "link", demo_kb, texts / "part-0.jsonl", "-o", tmp_path / name)
    assert result.returncode == 1
    # On a busy machine, the run lasts long enough to report its progress.
    [message] = [line for line in result.stderr.splitlines() if not line.startswith("Linking:")]
    assert f"no room on the disk for {tmp_path / name}" in message
    assert not list(tmp_path.iterdir())
