"""A small loopback HTTP server for stand-ins to build on."""

import json
import socket
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: Message
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


@dataclass(frozen=True)
class Response:
    """A body that is neither text nor bytes is sent as JSON."""

    status: int = 200
    body: Any = b""
    headers: dict[str, str] = field(default_factory=dict)


DRIP = Response(0)
"""A reply whose headers come a byte at a time, and never end."""


class StandIn:
    """Serves `handle` on 127.0.0.1 while the `with` block lasts, with a thread per connection.

    An exception in `handle` is raised again at the end of the block, so it cannot pass for an
    outage that the product coped with.
    """

    def __init__(self, port: int = 0) -> None:
        self._server = _Server(self, port)
        self.port = self._server.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.closing = threading.Event()
        """Wait on this in place of sleeping, so that no handler outlives the server."""

    def handle(self, request: Request) -> Response | None:
        """Returning None drops the connection with no reply."""
        raise NotImplementedError

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.closing.set()
        self._server.stop()
        if self._server.errors:
            raise self._server.errors[0]


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, stand_in: StandIn, port: int) -> None:
        self.stand_in = stand_in
        self.connections: set[socket.socket] = set()
        self.errors: list[BaseException] = []
        super().__init__(("127.0.0.1", port), _Handler)

    def server_bind(self) -> None:
        # HTTPServer's own version looks the host's name up, which can take seconds.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()

    def serve_forever(self, poll_interval: float = 0.05) -> None:
        super().serve_forever(poll_interval)

    def process_request(self, request, client_address) -> None:
        self.connections.add(request)
        super().process_request(request, client_address)

    def close_request(self, request) -> None:
        self.connections.discard(request)
        super().close_request(request)

    def handle_error(self, request, client_address) -> None:
        error = sys.exception()
        if not isinstance(error, ConnectionError):
            self.errors.append(error)
            super().handle_error(request, client_address)

    def stop(self) -> None:
        self.shutdown()
        self.server_close()
        for connection in self.connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1
    server: _Server

    def _serve(self) -> None:
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        request = Request(self.command, url.path, query, self.headers, self._read_body())
        response = self.server.stand_in.handle(request)
        if response is DRIP:
            self.connection.sendall(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            while not self.server.stand_in.closing.wait(0.05):
                self.connection.sendall(b"z")
        if response is None or response is DRIP:
            self.close_connection = True
            return
        body, content_type = _encode(response.body)
        self.send_response_only(response.status)
        headers = {"Content-Type": content_type, "Content-Length": str(len(body))}
        for name, value in (headers | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve  # noqa: N815

    def _read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding") != "chunked":
            length = int(self.headers.get("Content-Length", 0))
            if len(body := self.rfile.read(length)) < length:
                raise ConnectionResetError("The client died before its request was whole.")
            return body
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size)
            self.rfile.readline()
        self.rfile.readline()
        return body

    def log_message(self, *args: Any) -> None:
        pass


def _encode(body: Any) -> tuple[bytes, str]:
    if isinstance(body, bytes):
        return body, "application/octet-stream"
    if isinstance(body, str):
        return body.encode(), "text/plain; charset=utf-8"
    return json.dumps(body).encode(), "application/json"
