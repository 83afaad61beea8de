"""What uvicorn leaves unbounded: how many connections there are, how long one may stall, and the size of a head."""

import asyncio
from http import HTTPStatus
from operator import attrgetter
from typing import Any, cast

import msgspec
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from wikinym.serving.endpoints import JSON, RETRY_SECONDS, Failure
from wikinym.serving.limits import Limits

# Otherwise a byte now and then would keep a connection for ever.
_SLOWEST_BYTES_PER_SECOND = 10_000
# The longest address that the parser takes, and as much again for the headers.
_MAX_HEAD = 2**17
_MAX_HEADERS = 100
_MAX_PIPELINED = 32


class Connection(HttpToolsProtocol):
    """Whenever it is the client's turn to send or to read, the client has until `due`."""

    def __init__(self, *arguments: Any, limits: Limits, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._limits = limits
        self._unanswered: list[RequestResponseCycle] = []
        self._is_in_head = True
        self._head_bytes = 0
        self.due: float = self.loop.time() + limits.timeout

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(self._limits.timeout, self._check_time)
        if len(self.connections) > self._limits.connections:
            # Turning the newcomer away would let idle connections shut everyone out.
            waited_for = (each for each in cast(set[Connection], self.connections) if each._is_clients_turn())
            message = f"The server has {self._limits.connections:,} connections, and this one was quiet for longest."
            min(waited_for, key=attrgetter("due"))._end(503, f"{message} Try again.")

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        # Of pipelined requests, uvicorn tells only the last.
        for cycle in self._unanswered:
            cycle.disconnected = True
            cycle.message_event.set()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self.due = min(self.due + len(data) / _SLOWEST_BYTES_PER_SECOND, self.loop.time() + self._limits.timeout)
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > _MAX_HEAD or len(self.headers or ()) > _MAX_HEADERS:
            self._end(431, f"A request's head may have {_MAX_HEADERS} headers and {_MAX_HEAD:,} bytes.")
        elif len(self._unanswered) > _MAX_PIPELINED:
            self._end(429, f"At most {_MAX_PIPELINED} requests may wait for their replies on one connection.")

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._is_in_head = True
        self._renew()

    def on_headers_complete(self) -> None:
        # What follows in the same read would otherwise be taken in whole before it is counted.
        if len(self._unanswered) <= _MAX_PIPELINED:
            super().on_headers_complete()
            self._unanswered.append(self.cycle)
        self._is_in_head = False

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        super().on_message_complete()

    def on_response_complete(self) -> None:
        del self._unanswered[0]
        self._renew()
        super().on_response_complete()

    def pause_writing(self) -> None:
        self._renew()
        super().pause_writing()

    def resume_writing(self) -> None:
        self._renew()
        super().resume_writing()

    def _renew(self) -> None:
        self.due = self.loop.time() + self._limits.timeout

    def _is_clients_turn(self) -> bool:
        if not self._unanswered or self.flow.write_paused or self.transport.is_closing():
            return True
        return self._unanswered[0].more_body

    def _check_time(self) -> None:
        left = self.due - self.loop.time() if self._is_clients_turn() else self._limits.timeout
        if left > 0:
            self._timer = self.loop.call_later(left, self._check_time)
        else:
            self._end(408, f"The request stalled for {self._limits.timeout} seconds, or came too slowly.")

    def _end(self, status: int, message: str) -> None:
        """Close now, and say why to a client that may be waiting for a reply."""
        self.connections.discard(self)
        is_owed_reply = not self._unanswered[0].response_started if self._unanswered else self._is_in_head
        if is_owed_reply and not self.transport.is_closing():
            self.transport.write(_refusal(status, message))
        for cycle in self._unanswered:
            cycle.disconnected = True
        self.transport.close()
        # Closing waits until all is written, which is never if the client does not read.
        self.loop.call_later(0.01, self.transport.abort)


def _refusal(status: int, message: str) -> bytes:
    body = msgspec.json.encode(Failure(message))
    head = [f"HTTP/1.1 {status} {HTTPStatus(status).phrase}", f"content-type: {JSON}", f"content-length: {len(body)}"]
    retry = [f"retry-after: {RETRY_SECONDS}"] if status == 503 else []
    return "\r\n".join([*head, *retry, "connection: close", "", ""]).encode() + body
