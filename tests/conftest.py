import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real dumps and gold sets, which is not part of the repository."""
    folder = Path(os.environ.get("WIKINYM_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"the real data is not at {folder}; set WIKINYM_DATA")
    return folder


def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped")
    if skipped and os.environ.get("WIKINYM_NO_SKIPS"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
