"""The calls in docs/server.md, sent to the test's own server."""

import re
import shlex
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs" / "server.md").read_text("utf-8")


def test_the_curl_examples(server):
    commands = [shlex.split(line) for line in re.findall(r"(?m)^curl -s (.*)", PAGE)]
    assert commands
    for url, *data in commands:
        path = url.removeprefix("localhost:8000")
        assert path.startswith("/")
        reply = server.post(path, content=data[1]) if data else server.get(path)
        assert '"title":"' in reply.raise_for_status().text


def test_the_python_example(server):
    [code] = re.findall(r"(?s)```python\n(.*?)```", PAGE)
    assert "http://localhost:8000" in code
    setup, call = code.replace("http://localhost:8000", server.url).strip().rsplit("\n", 1)
    names = {}
    exec(setup, names)
    assert [each["surfaceForm"] for each in eval(call, names)] == ["Marie Curie", "Warsaw"]
