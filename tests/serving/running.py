"""A real `wikinym serve` process on a free loopback port."""

import contextlib
import re
import resource
import subprocess
import sys
from functools import partial

import httpx
import msgspec


class Server(httpx.Client):
    def __init__(self, process, url):
        super().__init__(base_url=url, timeout=120, trust_env=False)
        self.process, self.url = process, url


@contextlib.contextmanager
def running(*arguments, port=0, open_files=None):
    """A client for the server. The server must stop when told to, and never print a traceback."""
    command = [sys.executable, "-m", "wikinym", "serve", *map(str, arguments), "--port", str(port)]
    limit = open_files and partial(resource.setrlimit, resource.RLIMIT_NOFILE, (open_files, open_files))
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=limit) as process:
        try:
            greeting = process.stderr.readline()
            assert greeting.startswith("Serving"), greeting + process.stderr.read()
            with Server(process, re.search(r"http://[^/]+", greeting)[0]) as server:
                yield server
        finally:
            process.terminate()
            log = process.communicate(timeout=60)[1]
    assert "Traceback" not in log, log


def as_json(document):
    return msgspec.to_builtins({"text": document.text, "mentions": document.mentions})
