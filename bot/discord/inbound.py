"""Discord's messages and interactions as the desk's `Origin` and `Message`."""

import asyncio
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import discord

from bot.desk.origin import Message, Origin
from core.base.people import Attachment, Person, Place
from workers.delivery.discord import markup, render, words
from workers.delivery.discord.missed import NOBODY
from workers.delivery.discord.posting import DIRECT_WORKSPACE
from workers.delivery.discord.render import Json
from workers.delivery.handles import ReplyTo, Stretch

User = discord.User | discord.Member
Channel = discord.abc.Snowflake
Account = tuple[Person, bool]
"""With whether it is a bot."""

TEXT_FIELD = "text"
FILES_FIELD = "files"


def interaction_origin(interaction: discord.Interaction) -> Origin:
    assert interaction.channel, "Discord names the channel of every command, click and form"
    place, thread = _locate(interaction.channel, interaction.guild_id)
    user, application = str(interaction.user.id), str(interaction.application_id)
    return Origin(
        place=place,
        person=words.person(interaction.user),
        event_id=str(interaction.id),
        at=interaction.created_at.timestamp(),
        thread=thread or _thread_from(interaction.message),
        direct=interaction.guild_id is None,
        reply_url=str(ReplyTo("discord", user, interaction.token, application)),
        guest=_is_guest(interaction.user),
    )


def message_origin(message: discord.Message, channel: Channel, bot: int) -> Origin:
    place, thread = _locate(channel, message.guild.id if message.guild else None)
    return Origin(
        place=place,
        person=words.person(message.author),
        event_id=words.event_id(message),
        at=words.time_of(message),
        # A reply to a session's first message is made in the channel, but meant for the session.
        thread=thread or _thread_from(words.replied_to(message, bot)),
        direct=message.guild is None,
        reply_url=str(ReplyTo("discord", str(message.author.id))),
        guest=_is_guest(message.author),
    )


def deletion(channel: Channel, guild: int | None, message: int) -> tuple[Origin, Message]:
    place, thread = _locate(channel, guild)
    event_id = words.deletion_id(str(message))
    origin = Origin(place, NOBODY, event_id, time.time(), thread, direct=guild is None)
    return origin, Message(text="", id=str(message), deleted=True)


async def typed(message: discord.Message, channel: Channel, bot: int) -> Message:
    conversation = ""
    if isinstance(channel, discord.Thread) and words.mentions_bot(message, bot):
        conversation = _stretch(channel.id)
    elif message.type is discord.MessageType.reply and not words.replied_to(message, bot):
        assert message.reference
        conversation = _stretch(channel.id, message.reference.message_id)
    return replace(
        await _posted(message, bot),
        id=str(message.id),
        addressed=words.is_addressed(message, bot),
        edited=message.edited_at is not None,
        conversation=conversation,
    )


async def chosen(
    interaction: discord.Interaction, target: discord.Message, bot: int
) -> tuple[Origin, Message]:
    """The "Clarify this" command on `target`."""
    origin = interaction_origin(interaction)
    conversation = _stretch(target.channel.id, target.id)
    if isinstance(interaction.channel, discord.Thread):
        conversation = _stretch(interaction.channel.id)
    elif target.flags.has_thread:
        conversation = _stretch(target.id)
        if not (target.thread and target.thread.locked):
            origin = replace(origin, thread=str(target.id))
    return origin, replace(await _posted(target, bot), conversation=conversation)


async def entered(
    interaction: discord.Interaction, text: str, files: Iterable[Mapping[str, Any]], bot: int
) -> Message:
    """What was put into the command or a form, where Markdown means nothing."""
    found = await asyncio.gather(
        *(_look_up(interaction, user) for user in markup.mentioned_ids(text) if user != bot)
    )
    names = {int(person.id): person.name for person, _is_bot in filter(None, found)}
    mentions = tuple(person for person, is_bot in filter(None, found) if not is_bot)
    text = words.spelled_out(text, interaction.guild, bot, names)
    attachments = tuple(
        Attachment(name=file["filename"], size=file["size"], handle=file["url"]) for file in files
    )
    return Message(text=text, mentions=mentions, attachments=attachments)


async def submitted(interaction: discord.Interaction, bot: int) -> Message:
    labels = data_of(interaction)["components"]
    fields = {
        field["custom_id"]: field.get("values") or ([field["value"]] if field.get("value") else [])
        for label in labels
        if (field := label.get("component"))
    }
    files = [_resolved(interaction, "attachments")[each] for each in fields.pop(FILES_FIELD, ())]
    message = await entered(interaction, "".join(fields.pop(TEXT_FIELD, ())), files, bot)
    return replace(message, fields=fields)


def control_of(interaction: discord.Interaction) -> str:
    """The id of the control or form. A command has none."""
    return render.control_id(data_of(interaction).get("custom_id", ""))


def picks(interaction: discord.Interaction) -> tuple[Sequence[str], Sequence[Person]]:
    """A menu's values, or the people chosen in one."""
    data = data_of(interaction)
    values = data.get("values", ())
    if data["component_type"] != discord.ComponentType.user_select.value:
        return values, ()
    users = (_resolved_user(interaction, user) for user in values)
    return (), [person for person, is_bot in users if not is_bot]


def data_of(interaction: discord.Interaction) -> Json:
    return cast(Json, interaction.data)


def _locate(channel: Channel, guild: int | None) -> tuple[Place, str]:
    """The place, and the thread if what happens in `channel` cannot have one of its own."""
    home, thread = channel.id, str(channel.id)
    if isinstance(channel, discord.TextChannel):
        thread = ""
    # A private thread is a place of its own, so that its decisions stay with its members.
    elif isinstance(channel, discord.Thread) and not channel.is_private():
        home = channel.parent_id
    workspace = str(guild or DIRECT_WORKSPACE)
    return Place(platform="discord", workspace=workspace, channel=str(home)), thread


def _stretch(channel: int, end: int | None = None) -> str:
    return str(Stretch("discord", str(channel), str(end or "")))


def _thread_from(message: discord.Message | None) -> str:
    return str(message.id) if message and message.flags.has_thread else ""


async def _posted(message: discord.Message, bot: int) -> Message:
    return Message(**words.read(await words.as_typed(message), bot)._asdict())


async def _look_up(interaction: discord.Interaction, user: int) -> Account | None:
    if str(user) in _resolved(interaction, "users"):
        return _resolved_user(interaction, str(user))
    if interaction.guild:
        with suppress(discord.HTTPException):
            member = await interaction.guild.fetch_member(user)
            return words.person(member), member.bot
    return None


def _resolved(interaction: discord.Interaction, kind: str) -> Json:
    return cast(Json, data_of(interaction).get("resolved", {}).get(kind, {}))


def _resolved_user(interaction: discord.Interaction, user: str) -> Account:
    nickname = _resolved(interaction, "members").get(user, {}).get("nick")
    account = _resolved(interaction, "users")[user]
    name = nickname or account.get("global_name") or account["username"]
    return Person(id=user, name=name), account.get("bot", False)


def _is_guest(user: User) -> bool:
    return isinstance(user, discord.Member) and user.flags.guest
