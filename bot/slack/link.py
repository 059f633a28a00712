"""Socket Mode's connection, kept open.

The SDK's own client is not used: it retries a dead address for ever, logs the ticket in it, and
hangs up before it has a new connection.
"""

import asyncio
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from aiohttp import ClientError, ClientSession, ClientWebSocketResponse, WSMsgType
from slack_sdk.proxy_env_variable_loader import load_http_proxy_from_env

from core.base.limits import InputError
from workers.base.errors import TryLaterError
from workers.base.retries import persistently
from workers.delivery.slack.api import Json, sdk_log

_HEARTBEAT_SECONDS = 10
_HANDSHAKE_SECONDS = 15
_LONGEST_PAUSE_SECONDS = 15
_LOST = "no connection to Slack"


class Link:
    def __init__(
        self, new_address: Callable[[], str], handle: Callable[[Json], Coroutine[Any, Any, None]]
    ) -> None:
        self._new_address, self._handle = new_address, handle
        self._socket: ClientWebSocketResponse | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def is_open(self) -> bool:
        return self._socket is not None and not self._socket.closed

    async def acknowledge(self, envelope: Json) -> None:
        assert self._socket is not None
        # The action is saved, so Slack's second delivery of it will change nothing.
        with suppress(ClientError, OSError):
            await self._socket.send_json({"envelope_id": envelope["envelope_id"]})

    async def keep_open(self, address: str, opened: asyncio.Event) -> None:
        """An address is good for one try. The old connection serves until there is a new one."""
        unused = [address]

        async def serve() -> None:
            began, ending = time.monotonic(), asyncio.Event()
            await self._open(http, unused.pop() if unused else "", ending)
            opened.set()
            await ending.wait()
            if time.monotonic() - began < 2 * _LONGEST_PAUSE_SECONDS:
                raise TryLaterError("The socket closed soon after it opened.", 0)

        async with ClientSession() as http:
            try:
                while True:
                    await persistently(
                        serve, InputError, longest=_LONGEST_PAUSE_SECONDS, warning=_LOST
                    )
            finally:
                if self._socket is not None:
                    await self._socket.close()

    async def _open(self, http: ClientSession, address: str, ending: asyncio.Event) -> None:
        address = address or await asyncio.to_thread(self._new_address)
        proxy = load_http_proxy_from_env(sdk_log)
        try:
            async with asyncio.timeout(_HANDSHAKE_SECONDS):
                socket = await http.ws_connect(address, heartbeat=_HEARTBEAT_SECONDS, proxy=proxy)
        except (ClientError, OSError) as error:
            # Only the type, since the message holds the address.
            raise TryLaterError(f"The socket did not open ({type(error).__name__}).", 0) from None
        old, self._socket = self._socket, socket
        self._spawn(self._read(socket, ending))
        if old is not None:
            await old.close()

    async def _read(self, socket: ClientWebSocketResponse, ending: asyncio.Event) -> None:
        try:
            async for frame in socket:
                envelope = frame.json() if frame.type == WSMsgType.TEXT else {}
                if envelope.get("type") == "disconnect":
                    ending.set()
                elif "envelope_id" in envelope:
                    self._spawn(self._handle(envelope))
        finally:
            ending.set()
            await socket.close()

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
