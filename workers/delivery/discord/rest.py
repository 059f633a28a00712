"""discord.py's client, with no gateway and no long sleeps."""

import asyncio
import time
from enum import IntEnum
from typing import Any, Self
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import discord
from discord.http import Route

from core.base.limits import InputError
from workers.base.errors import TryLaterError
from workers.base.retries import retry_after
from workers.base.settings import Settings

TIMEOUT_SECONDS = 15.0
LONGEST_WAIT_SECONDS = 5.0
TOKEN_FIX = (
    "Open your application at https://discord.com/developers/applications, choose Bot, "
    "then Reset Token, and set DISCORD_TOKEN to it."
)
BAD_TOKEN = f"Discord refused DISCORD_TOKEN. {TOKEN_FIX}"

# It would warn in every process that it cannot speak.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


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


class Rest(discord.Client):
    """`async with` logs it in.

    A refusal is a `discord.HTTPException` or `discord.LoginFailure`. Whatever may pass with time
    is a `TryLaterError`.
    """

    def __init__(self, settings: Settings, timeout: float = TIMEOUT_SECONDS) -> None:
        # discord.py keeps one address for the whole process.
        self.url = Route.BASE = settings.discord_api_url.rstrip("/")
        self.timeout, self._token = timeout, token_of(settings)
        self._logging_in, self._paused_until = asyncio.Lock(), 0.0
        trace = aiohttp.TraceConfig()
        trace.on_request_end.append(self._refuse_to_wait)
        intents = discord.Intents(guilds=True)
        super().__init__(intents=intents, http_trace=trace, proxy=proxy_for(self.url))
        # The constructor would raise anything lower to 30 seconds.
        self.http.max_ratelimit_timeout = LONGEST_WAIT_SECONDS
        self._request, self.http.request = self.http.request, self._in_time  # type: ignore[method-assign]

    async def __aenter__(self) -> Self:
        async with self._logging_in:
            try:
                if self.application is None:
                    await self.login(self._token)
            except BaseException:
                # The next try needs connections of its own.
                await self.http.close()
                self.http.connector = discord.utils.MISSING
                raise
        return self

    @property
    def user_id(self) -> int:
        assert self.user, "it has logged in"
        return self.user.id

    def channel(self, channel: int | str) -> discord.PartialMessageable:
        return self.get_partial_messageable(int(channel))

    async def server(self, server: int) -> discord.Guild:
        """With its channels. `fetch_channels` would fail on any kind that it does not know."""
        data = await self.http.get_guild(server)
        data["channels"] = await self.http.get_all_guild_channels(server)
        return discord.Guild(data=data, state=self._connection)

    async def message(self, channel: int | str, message: int | str) -> discord.Message | None:
        """None if it has been deleted."""
        try:
            return await self.channel(channel).fetch_message(int(message))
        except discord.NotFound:
            return None

    async def _in_time(self, route: Route, **options: Any) -> Any:
        if (pause := self._paused_until - time.monotonic()) > 0:
            raise TryLaterError("Discord's global rate limit", pause)
        try:
            async with asyncio.timeout(self.timeout):
                return await self._request(route, **options)
        except discord.RateLimited as error:
            raise TryLaterError("Discord's rate limit", error.retry_after) from None
        except TimeoutError:
            raise TryLaterError("Discord did not answer in time") from None
        except (aiohttp.ClientError, OSError) as error:
            # Only the type is named: the message may hold an address with a token in it.
            raise TryLaterError(f"Discord cannot be reached ({type(error).__name__})") from None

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
