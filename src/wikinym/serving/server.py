"""Listens on a socket and runs the application in one process or several."""

import contextlib
import gc
import ipaddress
import multiprocessing
import os
import pickle
import socket
import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial

import uvicorn
from starlette.types import ASGIApp
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from wikinym.errors import WikinymError
from wikinym.files.inputs import version_of
from wikinym.linking.several import Linkers
from wikinym.serving.app import create_app
from wikinym.serving.connections import Connection
from wikinym.serving.guards import parse_origin
from wikinym.serving.limits import Limits
from wikinym.serving.service import Served, Service

_BACKLOG = 2048
_SHUTDOWN_SECONDS = 10


def serve(
    served: dict[str, Served],
    *,
    host: str,
    port: int,
    workers: int,
    limits: Limits,
    allowed_hosts: Sequence[str],
    allowed_origins: Sequence[str],
    entities: str | None,
    say: Callable[[str], None],
) -> None:
    """Answer requests until interrupted."""
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        is_local = ipaddress.ip_address(address).is_loopback
        # A server that is open to the network may be known there by any name.
        names = frozenset(name.lower() for name in ("localhost", host, *allowed_hosts))
        origins = frozenset(map(parse_origin, allowed_origins))
        chooser = Linkers({name: each.linker for name, each in served.items()})
        service = Service(served, chooser, limits, names if is_local or allowed_hosts else None, origins)
        start_worker = partial(_start_worker, pickle.dumps(service), entities, _version(entities))
        config = uvicorn.Config(
            partial(_start, service) if workers == 1 else start_worker,
            factory=True,
            workers=workers,
            http=partial(Connection, limits=limits),  # type: ignore[arg-type]
            ws="none",
            lifespan="off",
            backlog=_BACKLOG,
            log_level="warning",
            # A query may hold the caller's text.
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=limits.timeout,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        say(f"Serving {', '.join(served)} at http://{f'[{address}]' if ':' in address else address}:{port}/")
        if not is_local:
            say("Anyone who can reach this address can use the server: it has no passwords and no TLS.")
        with contextlib.suppress(KeyboardInterrupt):
            if workers == 1:
                uvicorn.Server(config).run([listener])
            else:
                supervisor = Multiprocess(config, [listener])
                supervisor.run()
                if any(process.exitcode == STARTUP_FAILURE for process in supervisor.processes):
                    raise WikinymError("A worker could not start, so the server has stopped.")


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise WikinymError(f"Cannot listen on {host}, port {port}: {error}. Change --host or --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _start(service: Service) -> ASGIApp:
    app = create_app(service)
    # Otherwise a large batch has the collector walk every imported module again and again.
    gc.freeze()
    return app


def _version(entities: str | None) -> str | None:
    return version_of(entities) if entities else None


def _start_worker(pickled: bytes, entities: str | None, version: str | None) -> ASGIApp:
    """A worker that replaces a dead one may find the files changed, and must not answer differently from the rest."""
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        if _version(entities) != version:
            raise WikinymError(f"{entities} has changed since the server started. Start it again.")
        return _start(pickle.loads(pickled))
    except WikinymError as error:
        print(f"wikinym: {error}", file=sys.stderr)
        sys.exit(STARTUP_FAILURE)


def _end_with_parent() -> None:
    """A parent that is killed cannot stop its workers, which would then hold on to the port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
