"""`build`, `upgrade` and `corpus` on a real Dask cluster that loses a worker."""

import os

import pytest
from stops import corpus_content, kb_content, kill_a_worker_in_mid_task, loopback_cluster

import wikinym


@pytest.fixture(scope="module")
def cluster():
    with loopback_cluster() as client:
        yield client


@pytest.fixture
def run_and_lose_a_worker(cluster, run_cli, tmp_path):
    def run(command, source):
        kill_a_worker_in_mid_task(cluster, tmp_path / "killed", tasks_before=1)
        # The paths are relative to a folder that the workers are not in.
        arguments = [os.path.relpath(source, tmp_path), "-o", "out", "--cluster", cluster.scheduler.address]
        result = run_cli(command, *arguments, cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        assert sorted(path.name for path in tmp_path.iterdir()) == ["killed", "out"]
        return tmp_path / "out"

    return run


def test_a_build_equals_a_local_one(run_and_lose_a_worker, parts, parts_kb):
    assert kb_content(run_and_lose_a_worker("build", parts)) == kb_content(parts_kb)


def test_an_upgrade_equals_a_local_build(run_and_lose_a_worker, parts_kb):
    assert kb_content(run_and_lose_a_worker("upgrade", parts_kb)) == kb_content(parts_kb)


def test_a_corpus_equals_a_local_one(run_and_lose_a_worker, parts_kb, tmp_path):
    found = corpus_content(run_and_lose_a_worker("corpus", parts_kb))
    assert wikinym.make_corpus(parts_kb, tmp_path / "local", workers=1).total.mentions > 100
    assert found == corpus_content(tmp_path / "local")
