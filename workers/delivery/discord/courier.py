"""The workers' synchronous way to Discord."""

import asyncio
import logging
import threading
import time
from collections.abc import Coroutine
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any, TypeVar

import discord
from discord.http import Route

from core.base.limits import InputError
from core.base.people import Attachment, Person, Place, Remark
from core.cards.parts import Card, Receipt
from core.locales import _
from core.state.session import Session
from workers.base.errors import BlockedError, TryLaterError, UndeliverableError
from workers.base.settings import Settings
from workers.delivery.base import SIGN_PATIENCE, Address
from workers.delivery.discord import reading
from workers.delivery.discord.access import Access
from workers.delivery.discord.missed import Missed, find
from workers.delivery.discord.posting import DiscordBoard, tell_privately, tell_starter
from workers.delivery.discord.rest import BAD_TOKEN, TIMEOUT_SECONDS, Code, Rest
from workers.delivery.posting import ChatCourier
from workers.store.reply_tokens import ReplyTokens

T = TypeVar("T")

_LOOKS_FOR_A_TOKEN = 50

log = logging.getLogger(__name__)


class DiscordCourier(ChatCourier):
    """One client, on an event loop of its own, knows the rate limits for all worker threads."""

    def __init__(
        self,
        settings: Settings,
        timeout: float = TIMEOUT_SECONDS,
        *,
        tokens: ReplyTokens | None = None,
    ) -> None:
        self._tokens, self._named = tokens, settings.clarify_discord_servers
        self._access: Access | None = None
        self._rest = Rest(settings, timeout)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="discord", daemon=True)
        self._thread.start()
        self._closing = threading.Lock()

    def apologise(self, address: Address, text: str) -> None:
        if not address.reply_url:
            return
        try:
            self._run(tell_starter(self._rest, address, text))
        except UndeliverableError as error:
            log.warning(
                "starter not reached", extra={"session": address.session, "reason": str(error)}
            )

    def show_working(self, address: Address, *, working: bool) -> None:
        """Typing cannot be cleared, but it soon lapses."""
        if working:
            route = Route("POST", "/channels/{channel_id}/typing", channel_id=address.thread)
            with suppress(TimeoutError):
                self._run(asyncio.wait_for(self._rest.call(route), SIGN_PATIENCE))

    def download(self, attachment: Attachment) -> bytes:
        return self._run(reading.download(self._rest, attachment))

    def read_conversation(self, place: Place, handle: str) -> list[Remark]:
        try:
            return self._run(reading.read_conversation(self._rest, place, handle))
        except UndeliverableError as error:
            raise InputError(str(error)) from None

    def missed(self, session: Session, thread: str) -> list[Missed]:
        return self._run(self._missed(session, thread))

    def close(self) -> None:
        with self._closing:
            if self._loop.is_closed():
                return
            asyncio.run_coroutine_threadsafe(self._wind_down(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def _board(self, address: Address, card: Card) -> DiscordBoard:
        return DiscordBoard(self._rest, self._run, address, card)

    def _post_privately(self, address: Address, card: Card) -> Receipt | None:
        assert card.only_for
        handle = self._latest_interaction(address, card.only_for)
        if self._run(tell_privately(self._rest, address, card, handle)) or card.confidential:
            return Receipt(revision=card.revision, thread=address.thread)
        return None

    def _posted_files(self, address: Address, key: str) -> tuple[Attachment, ...] | None:
        return self._run(reading.posted_files(self._rest, address, key))

    async def _missed(self, session: Session, thread: str) -> list[Missed]:
        """A session may be older than the rule that refuses its server or its starter."""
        rest = self._rest
        access = self._access = self._access or Access(await rest.application(), self._named)
        if session.direct:
            servers = [server["id"] for server in await rest.servers()]
            served = await access.admits(rest.call, session.starter, servers)
        else:
            served = await access.serves(rest.call, session.place.workspace)
        return await find(rest, session, thread) if served else []

    def _latest_interaction(self, address: Address, person: Person) -> str:
        for _look in range(_LOOKS_FOR_A_TOKEN):
            if self._tokens is None:
                return ""
            handle = self._tokens.latest(address.place, address.thread, person.id)
            if handle is not None:
                return handle
            time.sleep(0.02)
        raise TryLaterError("the listener is still responding")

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
    reason = f"{error.text} ({error.code})"
    refusal = _("Discord refused the request: {reason}", reason=reason)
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
