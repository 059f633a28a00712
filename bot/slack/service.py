"""Receives from Slack, over Socket Mode or HTTP: save, acknowledge, then reply."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from functools import partial
from typing import TYPE_CHECKING

from slack_bolt import BoltRequest, BoltResponse
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from bot.slack import setup
from bot.slack.listener import Listener
from workers.base.errors import TryLaterError, UndeliverableError
from workers.base.retries import persistently
from workers.base.settings import Settings
from workers.delivery.slack.api import Json

if TYPE_CHECKING:
    from bot.desk.front import Desk
    from bot.slack.link import Link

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
        self._link: Link | None = None
        self.ready = asyncio.Event()
        """Set once Slack has accepted the tokens and actions can arrive."""
        route = Route(setup.PATH, self, methods=["POST"], max_body_size=_BODY_BYTES)
        self.routes = [] if settings.slack_app_token else [route]

    @property
    def cut_off(self) -> bool:
        """Nothing can arrive just now."""
        return not self.ready.is_set() or (self._link is not None and not self._link.is_open)

    async def run(self) -> None:
        async with AsyncExitStack() as stack:
            stack.callback(self._listener.directory.close)
            stack.callback(self._replying.shutdown, wait=False)
            stack.callback(self._saving.shutdown, wait=False)
            stack.callback(self.ready.clear)
            address = await persistently(self._sign_in, longest=1, warning="Slack is unreachable")
            self._listener.directory.follow_roster()
            receiving = asyncio.create_task(self._receive(address))
            stack.push_async_callback(asyncio.wait, [receiving])
            stack.callback(receiving.cancel)
            stack.push_async_callback(self.drain)
            log.info("listening to Slack", extra={"mode": "socket" if address else "http"})
            # Shielded, so that the actions in hand are acknowledged before the socket closes.
            await asyncio.shield(receiving)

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
            response, after_ack = await loop.run_in_executor(self._saving, dispatch, request)
            await acknowledge(response)
            if after_ack:
                await loop.run_in_executor(self._replying, after_ack)
        except (TryLaterError, UndeliverableError) as error:
            log.warning("reply not shown", extra={"reason": str(error)})
        finally:
            self._in_hand.remove(done)
            done.set_result(None)

    async def _sign_in(self) -> str:
        """Check the tokens. Gives the socket's address, if there is one."""
        await asyncio.to_thread(setup.require_bot, self._listener.api)
        return await asyncio.to_thread(setup.socket_url, self._listener.api, self._settings)

    async def _receive(self, address: str) -> None:
        if address:
            # Imported here, because HTTP mode has no use for aiohttp.
            from bot.slack.link import Link

            new_address = partial(setup.socket_url, self._listener.api, self._settings)
            self._link = Link(new_address, self._on_envelope)
            await self._link.keep_open(address, self.ready)
        else:
            self.ready.set()
            await asyncio.Future()

    async def _on_envelope(self, envelope: Json) -> None:
        async def acknowledge(response: BoltResponse) -> None:
            # What is not acknowledged, Slack sends again or reports to the person.
            if response.status == 200 and self._link:
                await self._link.acknowledge(envelope)

        await self._serve(BoltRequest(mode="socket_mode", body=envelope["payload"]), acknowledge)
