"""Ways to stop a run, and to compare its output with an unbroken run's. The benchmarks of faults use them too."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from functools import partial

import psutil
import pyarrow.parquet as pq

from wikinym.kb.store import KnowledgeBase

COMMAND = [sys.executable, "-m", "wikinym"]


def workers_of(process):
    return [child for child in process.children() if "LokyProcess" in " ".join(child.cmdline())]


def kill_command(process):
    process.kill()


def kill_worker(process):
    for worker in workers_of(process)[:1]:
        worker.kill()


def interrupt(process):
    os.killpg(process.pid, signal.SIGINT)


STOPS = (kill_command, kill_worker, interrupt)


def run_and_stop(arguments, stop, *, when=lambda process: True, seconds=0):
    """Stop the command so many seconds after `when` has come true. Return its exit status and standard error."""
    command = [*COMMAND, *map(str, arguments)]
    # A shell's background job ignores Ctrl-C, and would hand that down.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True, preexec_fn=heed) as process:
        with contextlib.suppress(psutil.NoSuchProcess):
            while process.poll() is None and not when(process):
                time.sleep(0.005)
            time.sleep(seconds)
            stop(process)
        # This returns only when no worker is left, since they all hold the pipe.
        message = process.communicate(timeout=600)[1]
    return process.returncode, message


def describe_ending(stop, status, message):
    return f"{stop.__name__}: exit {status}{', traceback' * ('Traceback' in message)}"


@contextlib.contextmanager
def loopback_cluster():
    import dask
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        # Dask would give up a killed worker that is not back in 15 seconds, which a busy machine cannot promise.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "10 minutes"}),
        LocalCluster(n_workers=2, threads_per_worker=2, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def kill_a_worker_in_mid_task(client, witness, tasks_before=0):
    """The first worker that has begun so many tasks dies in its next one, and leaves the file `witness`."""
    from distributed import WorkerPlugin

    class Killer(WorkerPlugin):
        name = "killer"
        begun = 0

        def transition(self, key, start, finish, **_):
            self.begun += finish == "executing"
            if self.begun > tasks_before and not witness.exists():
                witness.touch(exist_ok=False)
                threading.Timer(0.02, os.kill, [os.getpid(), signal.SIGKILL]).start()

    client.wait_for_workers(2, timeout=120)
    client.register_plugin(Killer())


def kb_content(folder):
    """All but the timings. Tables go by their rows, since the number of threads may move a row group's end."""
    kb = KnowledgeBase(folder)
    kb.verify()
    files = sorted(path.relative_to(folder) for path in folder.rglob("*"))
    tables = [pq.ParquetFile(folder / name).read() for name in files if name.suffix == ".parquet"]
    return kb.manifest.fingerprint, kb.manifest.counts, kb.manifest.notices, files, tables


def corpus_content(folder):
    """All but the card and the report, which have timings."""
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name not in ("README.md", "corpus.json"))
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def split_dump(xml, folder, count):
    """Deal a dump's pages out to so many parts, each of which is then a shard."""
    header, *pages = xml.rpartition(b"</mediawiki>")[0].split(b"<page>")
    folder.mkdir()
    for number in range(count):
        part = b"<page>".join([header, *pages[number::count]]) + b"</mediawiki>\n"
        (folder / f"part-{number}.xml").write_bytes(part)
    return folder
