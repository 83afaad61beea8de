import pytest
from serving.running import running

import wikinym


@pytest.fixture(scope="session")
def server(demo_kb, german_kb):
    allowed = "--allow-host", "Linker.test", "--allow-origin", "https://App.test:443/"
    with running(demo_kb, german_kb, "--max-body", "2MB", *allowed) as server:
        yield server


@pytest.fixture(scope="session")
def linker(demo_kb):
    return wikinym.load(demo_kb)
