import pytest

import wikinym


@pytest.fixture(scope="session")
def linker(demo_kb):
    return wikinym.load(demo_kb)
