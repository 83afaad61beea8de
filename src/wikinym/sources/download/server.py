"""Requests to a dump server, made with the manners that Wikimedia asks for."""

import email.utils
import importlib.metadata
import os
import threading
import time
from collections.abc import Callable
from typing import Self, TypeVar

import httpx

from wikinym.errors import WikinymError

CONNECTIONS = 2
_ATTEMPTS = 8
# A server that has never answered is most likely a wrong address or a machine that is offline.
_ATTEMPTS_AT_FIRST_CONTACT = 3
_LONGEST_WAIT_SECONDS = 900
_PASSING_FAULTS = (408, 425, 429, 500, 502, 503, 504)

_Result = TypeVar("_Result")


class Server:
    def __init__(self, url: str, backoff_seconds: float, say: Callable[[str], None]) -> None:
        try:
            address = httpx.URL(url.rstrip("/") + "/")
        except httpx.InvalidURL as error:
            raise WikinymError(f"The mirror {url!r} is not a valid URL: {error}") from error
        if address.scheme not in ("http", "https") or not address.host:
            raise WikinymError(f"The mirror {url!r} is not an http:// or https:// URL.")
        # For messages, without any password.
        self.url = str(address.copy_with(userinfo=b""))
        self.stopping = threading.Event()
        self.has_refused = False
        self._has_answered = False
        self._backoff_seconds = backoff_seconds
        self._say = say
        self._client = httpx.Client(
            base_url=address,
            # Without reuse, each thread closes its connection before it opens the next, so there are never more.
            headers={"User-Agent": _user_agent(), "Accept-Encoding": "identity", "Connection": "close"},
            limits=httpx.Limits(max_connections=CONNECTIONS),
            timeout=httpx.Timeout(60, connect=15),
            follow_redirects=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def text(self, path: str) -> str | None:
        """A listing or a status file, or None if the server does not have it."""

        def read(response: httpx.Response) -> str | None:
            # Object stores answer 403 for what is absent, and web servers for a listing that is switched off.
            if response.status_code in (403, 404, 410):
                self.has_refused |= response.status_code == 403
                return None
            return response.raise_for_status().read().decode(errors="replace")

        return self.get(path, read)

    def get(self, path: str, read: Callable[[httpx.Response], _Result], held: Callable[[], int] = int) -> _Result:
        """Request `path` from byte `held()` on until `read` succeeds. Waits double while no attempt gets further."""
        failures, furthest = 0, held()
        while True:
            wait = 0.0
            try:
                with self._client.stream("GET", path, headers={"Range": f"bytes={held()}-"} if held() else {}) as reply:
                    self._has_answered = True
                    if reply.status_code not in _PASSING_FAULTS:
                        return read(reply)
                    problem, wait = _status(reply), _retry_after(reply)
            except httpx.HTTPStatusError as error:
                raise WikinymError(f"{self.url}{path} cannot be downloaded: {_status(error.response)}.") from error
            except httpx.RequestError as error:
                problem = str(error) or type(error).__name__
            failures, furthest = (1 if held() > furthest else failures + 1), max(furthest, held())
            if wait > _LONGEST_WAIT_SECONDS:
                raise WikinymError(f"{self.url} asks to wait {wait / 60:.0f} minutes ({problem}). Try again then.")
            if failures >= (_ATTEMPTS if self._has_answered else _ATTEMPTS_AT_FIRST_CONTACT):
                advice = " Running the command again resumes the download." if self._has_answered else ""
                raise WikinymError(
                    f"{self.url}{path} cannot be downloaded, after {failures} attempts: {problem.rstrip('.')}.{advice}"
                )
            wait = max(wait, self._backoff_seconds * 2 ** (failures - 1))
            self._say(f"{self.url}{path}: {problem.rstrip('.')}. Trying again in {wait:.0f} s.")
            if self.stopping.wait(wait):
                raise InterruptedError


def _user_agent() -> str:
    """Wikimedia blocks generic agents, and asks for a way to reach whoever runs the program."""
    package = next(iter(importlib.metadata.distributions(name="wikinym")), None)
    version = package.version if package else "0"
    # Each is a label, a comma and the URL.
    urls = [entry.partition(",")[2].strip() for entry in package.metadata.get_all("Project-URL", [])] if package else []
    contacts = [*urls[:1], " ".join(os.environ.get("WIKINYM_CONTACT", "").split())]
    contact = "; ".join(filter(None, contacts)) or "builds an entity linker from a dump"
    return f"wikinym/{version} ({contact}) httpx/{httpx.__version__}".encode("ascii", "replace").decode()


def _status(response: httpx.Response) -> str:
    return f"the server answered {response.status_code} {response.reason_phrase}".rstrip()


def _retry_after(response: httpx.Response) -> float:
    """The header holds either seconds or a date."""
    value = response.headers.get("Retry-After", "")
    if value.isdecimal():
        return float(value)
    date = email.utils.parsedate_tz(value)
    return email.utils.mktime_tz(date) - time.time() if date else 0
