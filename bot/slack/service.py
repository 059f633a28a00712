"""Receives from Slack, over Socket Mode or HTTP: save, acknowledge, then reply."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING, Any

from slack_bolt import BoltRequest, BoltResponse
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from bot.slack import setup
from bot.slack.listener import Listener
from workers.delivery.base import TryLaterError, UndeliverableError
from workers.delivery.slack.api import sdk_log
from workers.settings import Settings

if TYPE_CHECKING:
    from slack_sdk.socket_mode.async_client import AsyncBaseSocketModeClient
    from slack_sdk.socket_mode.request import SocketModeRequest

    from bot.desk import Desk

_THREADS = 16
_BODY_BYTES = 4 * 1024 * 1024
_DRAIN_SECONDS = 5

log = logging.getLogger(__name__)


class SlackService:
    def __init__(self, desk: "Desk", settings: Settings) -> None:
        setup.require_transport(settings)
        self._settings = settings
        self._listener = Listener(desk, settings)
        self._saving = ThreadPoolExecutor(_THREADS, "slack-save")
        # Apart, so that a slow Web API cannot hold up an acknowledgement.
        self._replying = ThreadPoolExecutor(_THREADS, "slack-reply")
        self._in_hand: set[asyncio.Future[None]] = set()
        self.ready = asyncio.Event()
        """Set once Slack has accepted the tokens and actions can arrive."""
        route = Route(setup.PATH, self, methods=["POST"], max_body_size=_BODY_BYTES)
        self.routes = [] if settings.slack_app_token else [route]

    async def run(self) -> None:
        async with AsyncExitStack() as stack:
            stack.callback(self._listener.close)
            stack.callback(self._replying.shutdown, wait=False)
            stack.callback(self._saving.shutdown, wait=False)
            socket_url = await self._sign_in()
            if socket_url:
                await stack.enter_async_context(self._socket(socket_url))
            stack.push_async_callback(self.drain)
            self.ready.set()
            log.info("listening to Slack", extra={"mode": "socket" if socket_url else "http"})
            await asyncio.Future()

    async def drain(self) -> None:
        """Give the actions in hand a moment to be acknowledged and replied to."""
        if self._in_hand:
            await asyncio.wait(self._in_hand, timeout=_DRAIN_SECONDS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The HTTP endpoint. As bare ASGI, it can go on working after it has responded."""

        async def acknowledge(response: BoltResponse) -> None:
            reply = Response(response.body, response.status, response.first_headers())
            await reply(scope, receive, send)

        http = Request(scope, receive)
        body = await http.body()
        try:
            request = BoltRequest(body=body.decode(), headers=dict(http.headers))
        except (ValueError, TypeError, AttributeError, LookupError):
            # Bolt parses the body before it checks the signature.
            await acknowledge(BoltResponse(status=400, body="This is not a request from Slack."))
        else:
            await self._serve(request, acknowledge)

    async def _serve(
        self, request: BoltRequest, acknowledge: Callable[[BoltResponse], Awaitable[None]]
    ) -> None:
        loop = asyncio.get_running_loop()
        self._in_hand.add(done := loop.create_future())
        try:
            dispatch = self._listener.dispatch
            response, sequel = await loop.run_in_executor(self._saving, dispatch, request)
            await acknowledge(response)
            if sequel:
                await loop.run_in_executor(self._replying, sequel)
        except (TryLaterError, UndeliverableError) as error:
            log.warning("reply not shown", extra={"reason": str(error)})
        finally:
            self._in_hand.remove(done)
            done.set_result(None)

    async def _sign_in(self) -> str:
        """Check the tokens, waiting out an outage. Gives the socket's address, if there is one."""
        api = self._listener.api
        while True:
            try:
                await asyncio.to_thread(setup.require_bot, api)
                return await asyncio.to_thread(setup.socket_url, api, self._settings)
            except TryLaterError as error:
                log.warning("Slack is unreachable", extra={"reason": str(error)})
                await asyncio.sleep(error.delay)

    @asynccontextmanager
    async def _socket(self, url: str) -> AsyncIterator[None]:
        # Imported here, because HTTP mode has no use for aiohttp.
        from slack_sdk.socket_mode.aiohttp import SocketModeClient
        from slack_sdk.web.async_client import AsyncWebClient

        assert self._settings.slack_app_token
        client = SocketModeClient(
            self._settings.slack_app_token.get_secret_value(),
            logger=sdk_log,
            web_client=AsyncWebClient(base_url=self._settings.slack_api_url, logger=sdk_log),
        )
        client.wss_uri = url
        client.socket_mode_request_listeners.append(self._on_envelope)
        # Typed loosely, because the SDK leaves `connect` and `close` without annotations.
        connection: Any = client
        try:
            await connection.connect()
            yield
        finally:
            await connection.close()

    async def _on_envelope(
        self, client: "AsyncBaseSocketModeClient", envelope: "SocketModeRequest"
    ) -> None:
        async def acknowledge(response: BoltResponse) -> None:
            # What is not acknowledged, Slack sends again or reports to the person.
            if response.status == 200:
                await client.send_socket_mode_response({"envelope_id": envelope.envelope_id})

        await self._serve(BoltRequest(mode="socket_mode", body=envelope.payload), acknowledge)
