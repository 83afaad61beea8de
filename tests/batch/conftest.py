import io
import sys
from types import SimpleNamespace

import pytest

from wikinym import cli


@pytest.fixture
def link(demo_kb, tmp_path, monkeypatch, capsysbinary):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*args, input=None):
        data = input.encode() if isinstance(input, str) else input or b""
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        capsysbinary.readouterr()
        cli.run(["link", str(demo_kb), *map(str, args)])
        out, err = capsysbinary.readouterr()
        return SimpleNamespace(stdout=out.decode(), stderr=err.decode())

    return run
