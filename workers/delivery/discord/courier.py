"""The workers' synchronous way to Discord."""

import asyncio
import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property

import discord
from anyio.from_thread import start_blocking_portal

from core.base.limits import InputError
from core.base.people import Attachment, Place, Remark
from core.cards.parts import Card, note, spans
from core.locales import _
from core.state.session import Session
from workers.base.errors import BlockedError, TryLaterError, UndeliverableError
from workers.base.settings import Settings
from workers.delivery.base import SIGN_PATIENCE, Address, Courier
from workers.delivery.discord import reading
from workers.delivery.discord.access import Access
from workers.delivery.discord.missed import Missed, find
from workers.delivery.discord.posting import DiscordBoard
from workers.delivery.discord.rest import BAD_TOKEN, TIMEOUT_SECONDS, Code, Rest
from workers.delivery.handles import ReplyTo
from workers.store.reply_tokens import ReplyTokens

log = logging.getLogger(__name__)


class DiscordCourier(Courier):
    """One client, on an event loop of its own, knows the rate limits for all worker threads."""

    def __init__(
        self,
        settings: Settings,
        timeout: float = TIMEOUT_SECONDS,
        *,
        tokens: ReplyTokens | None = None,
    ) -> None:
        self._tokens, self._named = tokens, settings.clarify_discord_servers
        self._rest = Rest(settings, timeout)
        self._open, self._closed = ExitStack(), False
        self._loop = self._open.enter_context(start_blocking_portal(name="discord"))
        self._open.callback(self._loop.call, self._loop.stop, True)
        self._open.callback(self._loop.call, self._rest.close)

    def apologise(self, address: Address, text: str) -> None:
        """Through the starter's interaction, or else in a direct message."""
        card, to = note(spans(text)).but(key="apology"), ReplyTo.read("discord", address.reply_url)
        try:
            with self._board(address, card) as board:
                if to.user and not board.follow_up(card, to):
                    board.tell(card, to.user)
        except UndeliverableError as error:
            log.warning(
                "starter not reached", extra={"session": address.session, "reason": str(error)}
            )

    def show_working(self, address: Address, *, working: bool) -> None:
        """Typing cannot be cleared, but it soon lapses."""
        if working:
            with suppress(TimeoutError), self._logged_in() as rest:
                sign = rest.http.send_typing(address.thread)
                self._loop.call(asyncio.wait_for, sign, SIGN_PATIENCE)

    def download(self, attachment: Attachment) -> bytes:
        with self._logged_in() as rest:
            return self._loop.call(reading.download, rest, attachment)

    def read_conversation(self, place: Place, handle: str) -> list[Remark]:
        try:
            with self._logged_in() as rest:
                return self._loop.call(reading.read_conversation, rest, place, handle)
        except UndeliverableError as error:
            raise InputError(str(error)) from None

    def missed(self, session: Session, thread: str) -> list[Missed]:
        """A session may be older than the rule that refuses its server or its starter."""
        with self._logged_in() as rest:
            served = self._loop.call(_is_served, rest, self._access, session)
            return self._loop.call(find, rest, session, thread) if served else []

    def channels_of(self, place: Place, person: str) -> list[Place]:
        with self._logged_in() as rest:
            return self._loop.call(self._access.channels_of, rest, place, int(person))

    def close(self) -> None:
        self._closed = True
        self._open.close()

    @cached_property
    def _access(self) -> Access:
        return Access(self._rest.application, self._named)

    @contextmanager
    def _board(self, address: Address, card: Card) -> Iterator[DiscordBoard]:
        with self._logged_in() as rest:
            yield DiscordBoard(rest, self._loop, self._tokens, address, card)

    @contextmanager
    def _logged_in(self) -> Iterator[Rest]:
        try:
            yield self._loop.call(self._rest.__aenter__)
        except (CancelledError, RuntimeError):
            if not self._closed:
                raise
            raise TryLaterError("the worker is shutting down") from None
        except discord.LoginFailure:
            raise BlockedError(BAD_TOKEN) from None
        except discord.HTTPException as error:
            raise _sorted(error) from None


async def _is_served(rest: Rest, access: Access, session: Session) -> bool:
    if not session.direct:
        return await access.serves(rest, int(session.place.workspace))
    servers = [server async for server in rest.fetch_guilds()]
    return await access.admits(rest, int(session.starter), servers)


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
