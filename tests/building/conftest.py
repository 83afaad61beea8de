import pytest
from stops import split_dump

import wikinym


@pytest.fixture(scope="session")
def parts(demo_kb, tmp_path_factory):
    """The folder of the demo wiki's dump, in three parts."""
    [dump] = demo_kb.with_name("dump").glob("*.xml")
    return split_dump(dump.read_bytes(), tmp_path_factory.mktemp("parts") / "dump", 3)


@pytest.fixture(scope="session")
def parts_kb(parts):
    return wikinym.build(parts, parts.with_name("kb"), workers=1)
