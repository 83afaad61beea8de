import itertools
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from functools import partial

import psutil
import pytest

from wikinym import WikinymError
from wikinym.files.atomic import atomic
from wikinym.runner import Runner
from wikinym.runner.resources import container_memory_limits, parse_size

# No `if __name__ == "__main__"`, and the task is defined in the script itself, as in a notebook.
UNGUARDED_SCRIPT = """
import os, time
from wikinym.runner import Runner

def work(seconds):
    time.sleep(seconds)
    return os.getpid()

with Runner(2) as runner:
    for pid in runner.map(work, [0, 600, 600]):
        print(pid, flush=True)
"""


@pytest.fixture(scope="module")
def runner():
    with Runner(2) as runner:
        yield runner


def test_results_come_in_order_and_tasks_are_taken_lazily(runner):
    tasks = itertools.count()
    assert list(itertools.islice(runner.map(str, tasks), 50)) == [str(number) for number in range(50)]
    assert next(tasks) < 60


def test_the_same_workers_serve_every_map(runner):
    pids = {pid for _ in range(3) for pid in runner.map(lambda _: os.getpid(), range(8))}
    assert len(pids) <= 2
    assert os.getpid() not in pids


def test_launched_calls_run_while_the_caller_goes_on(runner, tmp_path):
    def answer():
        while not (tmp_path / "question").exists():
            time.sleep(0.01)
        (tmp_path / "answer").touch()

    wait = runner.launch([answer, partial(int, "x")], "")
    (tmp_path / "question").touch()
    with pytest.raises(ValueError, match="invalid literal"):
        wait()
    assert (tmp_path / "answer").exists()


def test_without_workers_launched_calls_are_made_at_once(tmp_path):
    with Runner(1) as runner:
        assert runner.launch([(tmp_path / "made").touch], "") is None
    assert (tmp_path / "made").exists()


def test_libraries_in_workers_use_one_thread(runner):
    assert list(runner.map(os.getenv, ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"])) == ["1", "1"]


@pytest.mark.parametrize(("workers", "tasks"), [(1, 5), (2, 1)])
def test_one_worker_or_one_task_needs_no_process(workers, tasks):
    with Runner(workers) as runner:
        assert set(runner.map(lambda _: os.getpid(), range(tasks))) == {os.getpid()}


def test_a_task_s_error_arrives_as_it_is(runner):
    with pytest.raises(WikinymError, match="'lots' is not a size"):
        list(runner.map(parse_size, ["1GB", "lots"]))


def test_results_come_out_before_a_failure_to_make_a_later_task(runner):
    results = runner.map(str, map(parse_size, ["1K", "2K", "3K", "lots"]))
    assert list(itertools.islice(results, 3)) == ["1000", "2000", "3000"]
    with pytest.raises(WikinymError):
        next(results)


@pytest.mark.parametrize(
    ("end", "code", "cause"),
    [
        (os._exit, 3, "died with the exit status 3"),
        (signal.raise_signal, signal.SIGKILL, "died of SIGKILL.*memory"),
        (signal.raise_signal, signal.SIGTERM, "died of SIGTERM. Another program"),
    ],
)
def test_a_worker_that_dies_is_an_error_that_says_how(end, code, cause):
    with Runner(2) as runner, pytest.raises(WikinymError, match=cause):
        list(runner.map(end, [code, code]))


def test_a_task_that_fails_to_unpickle_gives_its_own_error_and_harms_no_worker(runner):
    class Unreadable:
        def __reduce__(self):
            return parse_size, ("lots",)

    with pytest.raises(WikinymError, match="'lots' is not a size"):
        list(runner.map(str, [Unreadable(), Unreadable()]))
    assert list(runner.map(str, range(4))) == list("0123")


def test_an_error_that_cannot_be_pickled_keeps_its_words_and_its_traceback(runner):
    def fail(_):
        raise ValueError("no good", threading.Lock())

    with pytest.raises(RuntimeError, match=r"ValueError.*no good") as raised:
        list(runner.map(fail, range(2)))
    assert "in fail" in str(raised.value.__cause__)


def test_a_closed_runner_leaves_no_file_open(runner):
    list(runner.map(str, range(2)))  # the first pool also starts helpers that stay
    before = psutil.Process().num_fds()
    with Runner(2) as other:
        list(other.map(str, range(2)))
    assert psutil.Process().num_fds() <= before


def test_a_worker_that_dies_while_sending_its_result_does_not_hang_the_run():
    def send_half_and_die(_):
        callers = (frame.f_locals for frame, _ in traceback.walk_stack(sys._getframe()))
        pipe = next(names["pipe"] for names in callers if "pipe" in names)
        os.write(pipe.fileno(), (1000).to_bytes(4, "big") + b"only the start")
        os._exit(1)

    with Runner(2) as runner, pytest.raises(WikinymError, match="worker process died"):
        list(runner.map(send_half_and_die, [1, 2]))


@pytest.mark.parametrize("stop", ["kill the parent", "Ctrl-C"])
def test_an_unguarded_script_works_and_leaves_no_orphan(tmp_path, stop):
    script = tmp_path / "script.py"
    script.write_text(UNGUARDED_SCRIPT)
    with subprocess.Popen(
        [sys.executable, script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
    ) as parent:
        worker = int(parent.stdout.readline())
        children = psutil.Process(parent.pid).children()
        assert worker in [child.pid for child in children]
        if stop == "Ctrl-C":
            os.killpg(parent.pid, signal.SIGINT)
        else:
            parent.kill()
        # The pipe ends only when every process that inherited it has.
        assert parent.communicate(timeout=120)[0] == b""


def test_progress_in_a_log_is_plain_lines(monkeypatch, capsys):
    monkeypatch.setattr("wikinym.runner.progress.FIRST_LINE_SECONDS", 0.01)
    printed = ""
    for _ in Runner(1, progress=True).map(str, range(3), "Reading"):
        while "\n" not in printed:
            time.sleep(0.01)
            printed += capsys.readouterr().err
    assert printed.startswith(("Reading: 0 of 3 (0:", "Reading: 1 of 3 (0:"))


@pytest.mark.parametrize(("size", "value"), [("4GB", 4 * 10**9), ("1.5 GiB", 3 * 2**29), ("500m", 5 * 10**8)])
def test_sizes(size, value):
    assert parse_size(size) == value


@pytest.mark.parametrize("size", ["4", "0GB", "-1GB", "GB", ""])
def test_what_is_no_size(size):
    with pytest.raises(WikinymError, match="like 4GB"):
        parse_size(size)


def test_the_memory_limits_of_enclosing_control_groups_count(tmp_path):
    for name, content in {
        "proc/self/cgroup": "4:memory:/old\n0::/jobs/ours\n",
        "sys/fs/cgroup/jobs/ours/memory.max": "max\n",
        "sys/fs/cgroup/jobs/memory.max": "2000\n",
        "sys/fs/cgroup/jobs/theirs/memory.max": "1\n",
        "sys/fs/cgroup/memory/old/memory.limit_in_bytes": "3000\n",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert set(container_memory_limits(tmp_path)) == {2000, 3000}


def test_little_memory_means_fewer_workers():
    assert Runner(memory="600MB").workers == 1


@pytest.mark.parametrize("name", ["out[1].txt", "ü" * 125])
def test_an_atomic_file_replaces_the_old_one_only_when_whole(tmp_path, name):
    path = tmp_path / name
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    temporary.parent.mkdir()
    temporary.write_text("what a killed run leaves")
    with atomic(path) as temporary:
        temporary.write_text("new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["new"]
