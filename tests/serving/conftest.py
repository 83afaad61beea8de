import pytest
from serving.running import running

import wikinym


@pytest.fixture(scope="session")
def server(demo_kb, german_kb):
    with running(demo_kb, german_kb, "--max-body", "2MB", "--allow-host", "Linker.test") as server:
        yield server


@pytest.fixture(scope="session")
def linker(demo_kb):
    return wikinym.load(demo_kb)
