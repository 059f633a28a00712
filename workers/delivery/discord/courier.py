"""The workers' synchronous way to Discord."""

import asyncio
import logging
import threading
from collections.abc import Coroutine
from concurrent.futures import CancelledError
from typing import Any, TypeVar

import discord
from redis import Redis

from core.cards import Card, Receipt
from core.limits import InputError
from core.locales import _
from core.people import Attachment, Place, Remark
from workers.delivery.base import Address, BlockedError, TryLaterError, UndeliverableError
from workers.delivery.discord import reading
from workers.delivery.discord.posting import Delivery, tell_starter
from workers.delivery.discord.rest import BAD_TOKEN, TIMEOUT_SECONDS, Code, Rest
from workers.settings import Settings

T = TypeVar("T")

log = logging.getLogger(__name__)


class DiscordCourier:
    """One client, on an event loop of its own, knows the rate limits for all worker threads."""

    def __init__(
        self, settings: Settings, timeout: float = TIMEOUT_SECONDS, *, redis: Redis | None = None
    ) -> None:
        self._redis = redis
        self._rest = Rest(settings, timeout)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="discord", daemon=True)
        self._thread.start()
        self._closing = threading.Lock()

    def post(self, address: Address, card: Card, *, unsure: bool) -> Receipt:
        return self._run(Delivery(self._rest, address, card).post(unsure=unsure))

    def edit(self, address: Address, card: Card, posted: Receipt) -> Receipt:
        return self._run(Delivery(self._rest, address, card).edit(posted))

    def apologise(self, address: Address, text: str) -> None:
        if not address.reply_url:
            return
        try:
            self._run(tell_starter(self._rest, address, text))
        except UndeliverableError as error:
            log.warning(
                "starter not reached", extra={"session": address.session, "reason": str(error)}
            )

    def download(self, attachment: Attachment) -> bytes:
        return self._run(reading.download(self._rest, attachment))

    def read_conversation(self, place: Place, handle: str) -> list[Remark]:
        try:
            return self._run(reading.read_conversation(self._rest, handle))
        except UndeliverableError as error:
            raise InputError(str(error)) from None

    def posted_result(self, address: Address, key: str) -> bytes | None:
        """None if that card is not in the thread; else its artifact, or b"" if that is gone."""
        return self._run(reading.posted_result(self._rest, address, key))

    def close(self) -> None:
        with self._closing:
            if self._loop.is_closed():
                return
            asyncio.run_coroutine_threadsafe(self._wind_down(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    async def _wind_down(self) -> None:
        calls = asyncio.all_tasks() - {asyncio.current_task()}
        for call in calls:
            call.cancel()
        await asyncio.gather(*calls, return_exceptions=True)
        await self._rest.close()

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        try:
            with self._closing:
                if self._loop.is_closed():
                    work.close()
                    raise CancelledError
                future = asyncio.run_coroutine_threadsafe(work, self._loop)
            return future.result()
        except CancelledError:
            raise TryLaterError("the worker is shutting down") from None
        except discord.LoginFailure:
            raise BlockedError(BAD_TOKEN) from None
        except discord.HTTPException as error:
            raise _sorted(error) from None


def _sorted(error: discord.HTTPException) -> Exception:
    match error.code:
        case Code.TOO_MANY_OLD_EDITS:
            return TryLaterError("Discord's limit on edits of old messages", 10)
        case Code.SENDING_SUSPENDED | Code.FEATURE_SUSPENDED:
            return TryLaterError("Discord has switched this off for now", 30)
        case Code.THREAD_ARCHIVED:
            return TryLaterError("the thread was archived again")
        case Code.THREAD_LOCKED:
            return BlockedError(_("This thread is locked. Ask a moderator to unlock it."))
        case Code.TOO_MANY_THREADS:
            return BlockedError(
                _("This server has too many active threads. Close some, then try again.")
            )
        case Code.UNKNOWN_CHANNEL | Code.UNKNOWN_MESSAGE:
            return UndeliverableError(
                _("The thread or channel has been deleted. Start again with /clarify.")
            )
        case Code.BLOCKED_BY_AUTOMOD:
            return UndeliverableError(
                _("AutoMod blocked my message. Ask a moderator to exempt my role.")
            )
    refusal = _("Discord refused the request: {reason}", reason=f"{error.text} ({error.code})")
    match error.status:
        case 408:
            return TryLaterError("Discord answered 408")
        case 401:
            return BlockedError(BAD_TOKEN)
        case 403 if error.code != Code.DIRECT_MESSAGES_CLOSED:
            return BlockedError(
                _(
                    "Discord denies me access. In that channel I need View Channel, Send Messages, "
                    "Create Public Threads, Send Messages in Threads and Read Message History."
                )
            )
        # No code means a proxy or a wrong address.
        case 403 | 404 | 407 if error.code in {0, Code.DIRECT_MESSAGES_CLOSED}:
            return BlockedError(refusal)
    return UndeliverableError(refusal)
