import os
import resource
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers
from namesakes import generated_pages

import wikinym
from wikinym.demo import ENGLISH_WIKI
from wikinym.demo.miniature import MiniatureWiki

WIKIS = Path(__file__).with_name("wikis")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Hypothesis also draws on the constants of whichever modules are loaded, so a test's examples would depend on the tests
# that ran before it. There is no setting for that.
providers._get_local_constants = lambda: providers._local_constants

# A shell's background job ignores Ctrl-C, and so would every process that the tests start and interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real dumps and gold sets, which is not part of the repository."""
    folder = Path(os.environ.get("WIKINYM_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"the real data is not at {folder}; set WIKINYM_DATA")
    return folder


def build_miniature(wiki_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp(wiki_file.stem)
    wikinym.build(MiniatureWiki.read(wiki_file).write_dump(folder / "dump"), folder / "kb", workers=1)
    return folder / "kb"


@pytest.fixture(scope="session")
def demo_kb(tmp_path_factory):
    """The folder of a knowledge base, with its dump in `../dump`. Tests share it, so copy it before changing it."""
    return build_miniature(ENGLISH_WIKI, tmp_path_factory)


@pytest.fixture(scope="session")
def german_kb(tmp_path_factory):
    return build_miniature(WIKIS / "german.wiki", tmp_path_factory)


@pytest.fixture(scope="session")
def korean_kb(tmp_path_factory):
    return build_miniature(WIKIS / "korean.wiki", tmp_path_factory)


@pytest.fixture(scope="session")
def chinese_kb(tmp_path_factory):
    return build_miniature(WIKIS / "chinese.wiki", tmp_path_factory)


@pytest.fixture(scope="session")
def make_dump(tmp_path_factory):
    """Writes {title: wikitext} as an XML dump, in a folder of its own."""

    def make(pages, code="en", **site):
        return MiniatureWiki(pages, code, **site).write_dump(tmp_path_factory.mktemp("dump"))

    return make


@pytest.fixture(scope="session")
def trained_kb(make_dump):
    dump = make_dump(generated_pages())
    return wikinym.build(dump, dump.parent / "kb", partial=True, workers=1)


@pytest.fixture(scope="session")
def run_cli():
    """Runs the real command. `input` is text or bytes, and the result's `stdout` and `stderr` are text."""

    def run(*args, input=None, **options):
        data = input.encode() if isinstance(input, str) else input or b""
        command = [sys.executable, "-m", "wikinym", *map(str, args)]
        result = subprocess.run(command, input=data, capture_output=True, timeout=600, check=False, **options)
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        return result

    return run


@pytest.fixture(scope="session")
def run_cli_with_room(run_cli):
    """Runs the command as on a full disk: no file may grow past `room` bytes."""

    def run(room, *args):
        limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
        # Python would keep the bytecode that the limit cuts short, and fail on it in later tests.
        return run_cli(*args, preexec_fn=limit, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"})

    return run


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("WIKINYM_NO_SKIPS"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
