"""The gateway client, which hands what people do to the desk."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from weakref import WeakValueDictionary

import discord
from discord import app_commands

from bot.desk.forms import meant
from bot.desk.front import Desk
from bot.desk.origin import Origin, Reply
from bot.discord import inbound, permissions, replies
from bot.discord.backlog import Backlog
from core.cards.parts import Card, note
from core.locales import _, language_of, line, speaking
from workers.delivery.discord import render, words
from workers.delivery.discord.access import Access
from workers.delivery.discord.posting import SEARCHED_MESSAGES
from workers.delivery.discord.rest import Code
from workers.runtime import Runtime
from workers.store.errors import StoreError

COMMAND = "clarify"
MESSAGE_COMMAND = "Clarify this"

_BACKLOG_SECONDS = 30
_REMEMBERED_REPLIES = 10_000
_FORM = discord.InteractionResponseType.modal

log = logging.getLogger(__name__)


class Listener(discord.Client):
    """Keeps no view in memory: a control's id says all, so it works after any restart."""

    def __init__(
        self,
        desk: Desk,
        access: Access,
        runtime: Runtime | None,
        *,
        message_content: bool,
        proxy: str | None = None,
    ) -> None:
        """Without a `runtime`, only live events are passed on."""
        super().__init__(
            intents=discord.Intents(guilds=True, messages=True, message_content=message_content),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            proxy=proxy,
        )
        self.connected = False
        self._desk, self._access, self._runtime = desk, access, runtime
        self._backlog: Backlog | None = None
        self._threads_replied_to: dict[int, str] = {}
        """By message, for answers made in the channel. A deletion names only the channel."""
        self._turns: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._hinted: set[int] = set()
        self.tree = app_commands.CommandTree(
            self,
            allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
        )
        description = "Turn a vague request into decisions"
        self.tree.add_command(
            app_commands.Command(name=COMMAND, description=description, callback=self._on_command)
        )
        self.tree.add_command(
            app_commands.ContextMenu(name=MESSAGE_COMMAND, callback=self._on_message_command)
        )

    @property
    def _me(self) -> discord.ClientUser:
        assert self.user, "events come only after the login"
        return self.user

    async def setup_hook(self) -> None:
        await self.tree.sync()

    async def close(self) -> None:
        if self._backlog:
            self._backlog.close()
        await super().close()

    async def on_connect(self) -> None:
        self.connected = True
        if self._backlog:
            self._backlog.close()
        self._backlog = Backlog(self._runtime) if self._runtime else None

    on_resumed = on_connect

    async def on_disconnect(self) -> None:
        self.connected = False

    @app_commands.describe(
        request="What you want, with any flags; or help",
        file="A requirements, project or research file",
        file2="A second file",
        file3="A third file",
    )
    async def _on_command(
        self,
        interaction: discord.Interaction,
        request: str = "",
        file: discord.Attachment | None = None,
        file2: discord.Attachment | None = None,
        file3: discord.Attachment | None = None,
    ) -> None:
        async def work(origin: Origin) -> Reply:
            files = [each.to_dict() for each in (file, file2, file3) if each]
            message = await inbound.entered(interaction, request, files, self._me.id)
            return await asyncio.to_thread(self._desk.command, origin, message)

        await self._answer(interaction, work)

    async def _on_message_command(
        self, interaction: discord.Interaction, target: discord.Message
    ) -> None:
        async def work(_origin: Origin) -> Reply:
            origin, message = await inbound.chosen(interaction, target, self._me.id)
            return await asyncio.to_thread(self._desk.command, origin, message)

        await self._answer(interaction, work)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        custom_id = inbound.control_of(interaction)

        async def click(origin: Origin) -> Reply:
            values, people = inbound.picks(interaction)
            control, values = meant(custom_id, values)
            return await asyncio.to_thread(self._desk.click, origin, control, values, people)

        async def submit(origin: Origin) -> Reply:
            message = await inbound.submitted(interaction, self._me.id)
            return await asyncio.to_thread(self._desk.submit, origin, custom_id, message)

        if interaction.type is discord.InteractionType.component:
            await self._answer(interaction, click)
        elif interaction.type is discord.InteractionType.modal_submit:
            await self._answer(interaction, submit)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        # A link's preview or a pin also updates a message, but leaves its time of editing alone.
        # After a real edit such an update repeats that edit's event id, and the desk drops it.
        if event.message.edited_at:
            await self.on_message(event.message)

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._deleted(event.channel_id, event.guild_id, [event.message_id])

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        await self._deleted(event.channel_id, event.guild_id, sorted(event.message_ids))

    async def on_message(self, message: discord.Message) -> None:
        if not words.is_by_a_person(message):
            return
        async with self._turn(message.channel.id):
            with speaking(language_of(message.content or getattr(message.channel, "name", ""))):
                card = await self._hear(message)
        if card:
            await replies.reply_to(message, card)

    def _turn(self, channel: int) -> asyncio.Lock:
        """One at a time, so that `close` cannot overtake the answer typed just before it."""
        return self._turns.setdefault(channel, asyncio.Lock())

    async def _caught_up(self, thread: str) -> None:
        waited_for = None
        # A new connection meanwhile has a new backlog.
        while thread and self._backlog and self._backlog is not waited_for:
            waited_for = self._backlog
            await waited_for.wait(thread)
            if self.is_closed():
                # The thread may be unread. The next connection reads it, in order.
                raise asyncio.CancelledError

    async def _heard_so_far(self, thread: str) -> None:
        """A click that ends a round must not overtake the answer typed just before it."""
        if thread:
            async with self._turn(int(thread)):
                await self._caught_up(thread)

    async def _refusal(self, server: int | None, user: inbound.User) -> str:
        if server:
            if await self._access.serves(self, server):
                return ""
            return _(
                "I do not serve this server. Whoever runs me can add {id} to "
                "CLARIFY_DISCORD_SERVERS.",
                id=server,
            )
        # Just after connecting, the servers are not all known.
        await self.wait_until_ready()
        if await self._access.admits(self, user.id, self.guilds):
            return ""
        return _("I take direct messages only from members of the servers that I serve.")

    async def _answer(
        self, interaction: discord.Interaction, work: Callable[[Origin], Awaitable[Reply]]
    ) -> None:
        origin = inbound.interaction_origin(interaction)
        expected = False

        async def permitted() -> Reply:
            nonlocal expected
            if obstacle := (
                await self._refusal(interaction.guild_id, interaction.user)
                or permissions.obstacle(interaction.channel, interaction.app_permissions)
            ):
                return replies.notice(obstacle)
            try:
                await asyncio.wait_for(self._heard_so_far(origin.thread), _BACKLOG_SECONDS)
            except TimeoutError:
                return replies.notice(_("I am still reading this thread. Please try again."))
            expected = await self._note_token(origin)
            return await work(origin)

        try:
            with speaking(interaction.locale.value.partition("-")[0]):
                await replies.answer(interaction, permitted())
        except discord.HTTPException as error:
            if error.code not in (Code.UNKNOWN_INTERACTION, Code.ALREADY_ANSWERED):
                raise
            log.info("interaction repeated or too late")
        finally:
            if expected:
                # A response that opened a form takes no follow-up.
                usable = interaction.response.type not in (None, _FORM)
                await self._note_token(origin, origin.reply_url * usable)

    async def _note_token(self, origin: Origin, *handle: str) -> bool:
        """With no `handle`, the response is still to come."""
        if self._runtime and origin.thread and not origin.direct:
            tokens = self._runtime.store.reply_tokens
            where = (origin.place, origin.thread, origin.person.id)
            write: Callable[..., None] = tokens.keep if handle else tokens.expect
            with suppress(StoreError):
                await asyncio.to_thread(write, *where, *handle)
                return True
        return False

    async def _deleted(self, channel_id: int, server: int | None, messages: list[int]) -> None:
        async with self._turn(channel_id):
            if server and not await self._access.serves(self, server):
                return
            channel = await self._channel(channel_id) if server else discord.Object(channel_id)
            for message in messages:
                origin, deletion = inbound.deletion(channel, server, message)
                thread = self._threads_replied_to.pop(message, origin.thread)
                origin = replace(origin, thread=thread)
                if await self._in_session(origin):
                    await self._caught_up(thread)
                    await asyncio.to_thread(self._desk.message, origin, deletion)

    async def _channel(self, channel: int) -> inbound.Channel:
        """A thread that was archived when the bot connected is not in the cache."""
        return self.get_channel(channel) or await self.fetch_channel(channel)

    async def _hear(self, message: discord.Message) -> Card | None:
        channel: inbound.Channel = message.channel
        if isinstance(channel, discord.PartialMessageable):
            channel = await self._channel(channel.id)
        origin = inbound.message_origin(message, channel, self._me.id)
        called = origin.direct or words.mentions_bot(message, self._me.id)
        if not (called or await self._in_session(origin)):
            return None
        server = message.guild.id if message.guild else None
        if refusal := await self._refusal(server, message.author):
            return replies.notice(refusal) if called and not message.edited_at else None
        if called and (obstacle := _obstacle(channel)):
            return replies.notice(obstacle)
        if words.is_blanked(message) and not self.intents.message_content:
            return await self._hint(message)
        await self._caught_up(origin.thread)
        typed = await inbound.typed(message, channel, self._me.id)
        # An edit that leaves nothing, as when all is struck out, takes the answer back.
        says = typed.text or typed.forwarded or typed.attachments or typed.edited
        if not (says or words.mentions_bot(message, self._me.id)):
            return None
        if origin.thread not in ("", str(channel.id)):
            self._threads_replied_to[message.id] = origin.thread
            if len(self._threads_replied_to) > _REMEMBERED_REPLIES:
                del self._threads_replied_to[next(iter(self._threads_replied_to))]
        reply = await asyncio.to_thread(self._desk.message, origin, typed)
        return reply.but(only_for=origin.person) if isinstance(reply, Card) else None

    async def _in_session(self, origin: Origin) -> bool:
        if not origin.thread:
            return False
        return await asyncio.to_thread(self._desk.listens, origin.place, origin.thread)

    async def _hint(self, message: discord.Message) -> Card | None:
        """Once in a thread. Its history remembers that across restarts."""
        if message.channel.id in self._hinted:
            return None
        self._hinted.add(message.channel.id)
        hint = note(
            line(
                "Discord hides typed messages from me here. Use the buttons, or mention me: "
                "`@{bot} 1a 2b`.",
                bot=self._me.name,
            )
        ).but(key="hint")
        mark = render.text_part("", hint, 0).mark
        async for earlier in message.channel.history(limit=SEARCHED_MESSAGES):
            if any(getattr(component, "id", 0) == mark for component in earlier.components):
                return None
        return hint


def _obstacle(channel: inbound.Channel) -> str:
    if not isinstance(channel, discord.Thread | discord.abc.GuildChannel):
        return ""
    return permissions.obstacle(channel, channel.permissions_for(channel.guild.me))
