"""The stand-in's end of Socket Mode."""

import json
import threading
import uuid
from concurrent.futures import Future
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

_ENVELOPES = {"event_callback": "events_api", None: "slash_commands"}


class SocketMode:
    """Listens from the first `apps.connections.open`. A payload goes to the newest connection."""

    def __init__(self):
        self.connections = []
        self.opened = 0
        self._server = None
        self._changed = threading.Condition()
        self._awaited: dict[str, Future] = {}

    def url(self):
        if not self._server:
            self._server = serve(self._talk, "127.0.0.1", 0, compression=None)
            threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}/link"

    def deliver(self, payload, retry=0, timeout=20):
        """Returns the acknowledgement, or raises TimeoutError."""
        envelope = {
            "type": _ENVELOPES.get(payload.get("type"), "interactive"),
            "envelope_id": str(uuid.uuid4()),
            "payload": payload,
            "retry_attempt": retry,
        }
        acknowledged = self._awaited[envelope["envelope_id"]] = Future()
        self._wait(lambda: self.connections)
        self.connections[-1].send(json.dumps(envelope))
        return acknowledged.result(timeout)

    def refresh(self):
        """Ask for a new connection, as Slack does every few hours, and wait for it."""
        self._wait(lambda: self.connections)
        opened = self.opened
        self.connections[-1].send(json.dumps({"type": "disconnect", "reason": "refresh_requested"}))
        self._wait(lambda: self.opened > opened)

    def wait_until_closed(self):
        self._wait(lambda: not self.connections)

    def close(self):
        if self._server:
            self._server.shutdown()

    def _wait(self, holds):
        with self._changed:
            if not self._changed.wait_for(holds, 20):
                raise TimeoutError("The listener's socket did not open or close.")

    def _talk(self, connection):
        with self._changed:
            self.connections.append(connection)
            self.opened += 1
            self._changed.notify_all()
        with suppress(ConnectionClosed):
            connection.send(json.dumps({"type": "hello"}))
            for text in connection:
                acknowledgement = json.loads(text)
                self._awaited.pop(acknowledgement["envelope_id"]).set_result(acknowledgement)
        with self._changed:
            self.connections.remove(connection)
            self._changed.notify_all()
