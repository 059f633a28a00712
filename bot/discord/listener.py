"""The gateway client, which hands what people do to the desk."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import discord
from discord import app_commands

from bot.discord import inbound, permissions, replies
from bot.origin import Origin, Reply
from core.cards import Card, note
from core.locales import language_of, line, speaking
from workers.delivery.discord import render
from workers.delivery.discord.posting import SEARCHED_MESSAGES

if TYPE_CHECKING:
    from bot.desk import Desk

COMMAND = "clarify"
MESSAGE_COMMAND = "Clarify this"

_SPOKEN = (discord.MessageType.default, discord.MessageType.reply)


class Listener(discord.Client):
    """Keeps no view in memory: a control's id says all, so it works after any restart."""

    def __init__(self, desk: "Desk", *, message_content: bool) -> None:
        super().__init__(
            intents=discord.Intents(guilds=True, messages=True, message_content=message_content),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
        )
        self.connected = False
        self._desk = desk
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

    async def on_connect(self) -> None:
        self.connected = True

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
        custom_id = inbound.data_of(interaction).get("custom_id", "")

        async def click(origin: Origin) -> Reply:
            values, people = inbound.picks(interaction)
            control = render.control_id(custom_id)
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

    async def on_message(self, message: discord.Message) -> None:
        if message.author.bot or message.webhook_id or message.type not in _SPOKEN:
            return
        # One at a time, so that `close` cannot overtake the answer typed just before it.
        async with self._turns.setdefault(message.channel.id, asyncio.Lock()):
            with speaking(language_of(message.content or getattr(message.channel, "name", ""))):
                card = await self._hear(message)
        if card:
            await self._reply(message, card)

    async def _answer(
        self, interaction: discord.Interaction, work: Callable[[Origin], Awaitable[Reply]]
    ) -> None:
        async def permitted() -> Reply:
            if obstacle := permissions.obstacle(interaction.channel, interaction.app_permissions):
                return replies.notice(obstacle)
            return await work(inbound.interaction_origin(interaction))

        with speaking(interaction.locale.value.partition("-")[0]):
            await replies.answer(interaction, permitted())

    async def _hear(self, message: discord.Message) -> Card | None:
        channel: inbound.Channel = message.channel
        if isinstance(channel, discord.PartialMessageable):
            # A thread that was archived when the bot connected is not in the cache.
            channel = await self.fetch_channel(channel.id)
        origin = inbound.message_origin(message, channel, self._me.id)
        if origin.direct or inbound.mentions_bot(message, self._me.id):
            if obstacle := _obstacle(channel):
                return replies.notice(obstacle)
        elif not await self._in_session(origin):
            return None
        if inbound.is_blanked(message) and not self.intents.message_content:
            return await self._hint(message)
        typed = await inbound.typed(message, channel, self._me.id)
        # An edit that leaves nothing, as when all is struck out, takes the answer back.
        says = typed.text or typed.forwarded or typed.attachments or typed.edited
        if not (says or inbound.mentions_bot(message, self._me.id)):
            return None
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

    async def _reply(self, message: discord.Message, card: Card) -> None:
        if not message.guild:
            await replies.send(message.channel, card.but(only_for=None))
            return
        try:
            reference = message.to_reference(fail_if_not_exists=False)
            await replies.send(message.channel, card, reference=reference)
        except discord.Forbidden:
            # The person may have closed their direct messages too; then nothing reaches them.
            with suppress(discord.Forbidden):
                await replies.send(message.author, card.but(only_for=None))


def _obstacle(channel: inbound.Channel) -> str:
    if not isinstance(channel, discord.Thread | discord.abc.GuildChannel):
        return ""
    return permissions.obstacle(channel, channel.permissions_for(channel.guild.me))
