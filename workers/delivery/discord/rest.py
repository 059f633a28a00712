"""discord.py's REST client, with no gateway and no long sleeps."""

import asyncio
import time
from collections.abc import AsyncIterator
from enum import IntEnum
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import discord
from discord.http import HTTPClient, Route

from core.base.limits import InputError
from workers.base.errors import TryLaterError
from workers.base.retries import retry_after
from workers.base.settings import Settings
from workers.delivery.discord import limits
from workers.delivery.discord.render import Json

TIMEOUT_SECONDS = 15.0
LONGEST_WAIT_SECONDS = 5.0
TOKEN_FIX = (
    "Open your application at https://discord.com/developers/applications, choose Bot, "
    "then Reset Token, and set DISCORD_TOKEN to it."
)
BAD_TOKEN = f"Discord refused DISCORD_TOKEN. {TOKEN_FIX}"

_DISCORDS_OWN = Route.BASE


class Code(IntEnum):
    """Discord's numbers for the refusals that are handled."""

    UNKNOWN_CHANNEL = 10003
    UNKNOWN_MESSAGE = 10008
    UNKNOWN_INTERACTION = 10062
    TOO_MANY_OLD_EDITS = 30046
    SENDING_SUSPENDED = 40004
    FEATURE_SUSPENDED = 40006
    ALREADY_ANSWERED = 40060
    DIRECT_MESSAGES_CLOSED = 50007
    WRONG_CHANNEL_TYPE = 50024
    THREAD_ARCHIVED = 50083
    THREAD_EXISTS = 160004
    THREAD_LOCKED = 160005
    TOO_MANY_THREADS = 160006
    BLOCKED_BY_AUTOMOD = 200000


def token_of(settings: Settings) -> str:
    """The token, less what is often copied along with it."""
    secret = settings.discord_token.get_secret_value() if settings.discord_token else ""
    token = secret.strip().removeprefix("Bot ").strip()
    if not token:
        raise InputError(f"DISCORD_TOKEN is not set. {TOKEN_FIX}")
    if not (token.isascii() and token.isprintable()):
        raise InputError(f"DISCORD_TOKEN holds characters that no token has. {TOKEN_FIX}")
    return token


def proxy_for(url: str) -> str | None:
    """discord.py does not look at HTTPS_PROXY and NO_PROXY."""
    parts = urlsplit(url)
    return None if proxy_bypass(parts.netloc) else getproxies().get(parts.scheme)


class Rest:
    """Logs in on first use, and belongs to the event loop of that use.

    A refusal is a `discord.HTTPException` or `discord.LoginFailure`. Whatever may pass with time
    is a `TryLaterError`.
    """

    def __init__(self, settings: Settings, timeout: float = TIMEOUT_SECONDS) -> None:
        self.url = settings.discord_api_url.rstrip("/")
        self.timeout = timeout
        self.user_id = ""
        self._token = token_of(settings)
        self._client: _Client | None = None
        self._login = asyncio.Lock()
        self._paused_until = 0.0

    async def call(self, route: Route, **options: Any) -> Any:
        if (pause := self._paused_until - time.monotonic()) > 0:
            raise TryLaterError("Discord's global rate limit", pause)
        try:
            async with asyncio.timeout(self.timeout):
                client = await self._logged_in()
                return await client.request(route, **options)
        except discord.RateLimited as error:
            raise TryLaterError("Discord's rate limit", error.retry_after) from None
        except TimeoutError:
            raise TryLaterError("Discord did not answer in time") from None
        except (aiohttp.ClientError, OSError) as error:
            # Only the type is named: the message may hold an address with a token in it.
            raise TryLaterError(f"Discord cannot be reached ({type(error).__name__})") from None

    async def history(self, channel: str, limit: int, before: int = 0) -> AsyncIterator[Json]:
        """A channel's messages, newest first."""
        route = Route("GET", "/channels/{channel_id}/messages", channel_id=channel)
        while limit > 0:
            wanted = min(limit, limits.HISTORY_PAGE)
            params = {"limit": wanted} | ({"before": before} if before else {})
            page = await self.call(route, params=params)
            for message in page:
                yield message
            if len(page) < wanted:
                return
            limit, before = limit - wanted, int(page[-1]["id"])

    async def message(self, channel: str, message: str) -> Json | None:
        """None if it has been deleted."""
        try:
            found: Json = await self.call(message_route("GET", channel, message))
        except discord.NotFound:
            return None
        return found

    async def application(self) -> Json:
        found: Json = await self.call(Route("GET", "/oauth2/applications/@me"))
        return found

    async def servers(self) -> list[Json]:
        found: list[Json] = await self.call(Route("GET", "/users/@me/guilds"))
        return found

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    async def _logged_in(self) -> HTTPClient:
        async with self._login:
            if self._client is None:
                trace = aiohttp.TraceConfig()
                trace.on_request_end.append(self._refuse_to_wait)
                client = _Client(self.url, trace)
                try:
                    self.user_id = str((await client.static_login(self._token))["id"])
                except BaseException:
                    await client.close()
                    raise
                self._client = client
            return self._client

    async def _refuse_to_wait(
        self, _session: object, _context: object, end: aiohttp.TraceRequestEndParams
    ) -> None:
        """discord.py would sleep and retry for half a minute, holding a worker all the while."""
        response = end.response
        if response.status != 429 and response.status < 500:
            return
        async with response:
            if response.status >= 500:
                raise TryLaterError(f"Discord answered {response.status}")
            body = await response.json() if response.content_type == "application/json" else {}
        delay = float(body.get("retry_after", retry_after(response.headers) or 1))
        if body.get("global"):
            self._paused_until = time.monotonic() + delay
        raise TryLaterError("Discord's rate limit", delay)


def message_route(method: str, channel: str, message: str, tail: str = "") -> Route:
    path = "/channels/{channel_id}/messages/{message_id}" + tail
    return Route(method, path, channel_id=channel, message_id=message)


class _Client(HTTPClient):
    """Has its own API address; discord.py keeps one for the whole process."""

    def __init__(self, url: str, trace: aiohttp.TraceConfig) -> None:
        super().__init__(asyncio.get_running_loop(), http_trace=trace, proxy=proxy_for(url))
        self._url = url
        # The constructor would raise anything lower to 30 seconds.
        self.max_ratelimit_timeout = LONGEST_WAIT_SECONDS

    async def request(self, route: Route, **options: Any) -> Any:
        # A listener in this process may have changed `Route.BASE` since the route was made.
        for base in (self._url, Route.BASE, _DISCORDS_OWN):
            if route.url.startswith(base + "/"):
                route.url = self._url + route.url.removeprefix(base)
                break
        return await super().request(route, **options)
