"""Discord's messages and interactions as the desk's `Origin` and `Message`."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, cast

import discord

from bot.origin import Message, Origin
from core.people import Attachment, Person, Place
from workers.delivery.discord import markup
from workers.delivery.discord.posting import DIRECT_WORKSPACE, reply_handle
from workers.delivery.discord.reading import attachment_handle, conversation_handle, with_embeds
from workers.delivery.discord.render import Json

User = discord.User | discord.Member
Channel = discord.abc.Snowflake

TEXT_FIELD = "text"
FILES_FIELD = "files"


class _Account(NamedTuple):
    person: Person
    is_bot: bool


def interaction_origin(interaction: discord.Interaction) -> Origin:
    assert interaction.channel, "Discord names the channel of every command, click and form"
    place, thread = _locate(interaction.channel, interaction.guild_id)
    return Origin(
        place=place,
        person=_person(interaction.user),
        event_id=str(interaction.id),
        at=interaction.created_at.timestamp(),
        thread=thread or _thread_from(interaction.message),
        direct=interaction.guild_id is None,
        reply_url=reply_handle(interaction.user.id, interaction.application_id, interaction.token),
    )


def message_origin(message: discord.Message, channel: Channel, bot: int) -> Origin:
    place, thread = _locate(channel, message.guild.id if message.guild else None)
    at = (message.edited_at or message.created_at).timestamp()
    return Origin(
        place=place,
        person=_person(message.author),
        event_id=f"{message.id}@{at}" if message.edited_at else str(message.id),
        at=at,
        # A reply to a session's first message is made in the channel, but meant for the session.
        thread=thread or _thread_from(_replied_to(message, bot)),
        direct=message.guild is None,
        reply_url=reply_handle(message.author.id),
    )


def mentions_bot(message: discord.Message, bot: int) -> bool:
    roles = {*message.raw_role_mentions, *(role.id for role in message.role_mentions)}
    return bot in message.raw_mentions or not roles.isdisjoint(_own_roles(message.guild))


def is_addressed(message: discord.Message, bot: int) -> bool:
    return not message.guild or mentions_bot(message, bot) or bool(_replied_to(message, bot))


def is_blanked(message: discord.Message) -> bool:
    """Without the message-content intent, Discord empties a message and says nothing of it."""
    return not (_words(message) or message.attachments or message.stickers or message.poll)


def typed(message: discord.Message, channel: Channel, bot: int) -> Message:
    conversation = ""
    if isinstance(channel, discord.Thread) and mentions_bot(message, bot):
        conversation = conversation_handle(channel.id)
    elif message.type is discord.MessageType.reply and not _replied_to(message, bot):
        assert message.reference
        conversation = conversation_handle(channel.id, message.reference.message_id)
    return replace(
        _posted(message, _words(message), bot),
        id=str(message.id),
        addressed=is_addressed(message, bot),
        edited=message.edited_at is not None,
        conversation=conversation,
    )


def chosen(
    interaction: discord.Interaction, target: discord.Message, bot: int
) -> tuple[Origin, Message]:
    """The "Clarify this" command on `target`."""
    origin = interaction_origin(interaction)
    conversation = conversation_handle(target.channel.id, target.id)
    if isinstance(interaction.channel, discord.Thread):
        conversation = conversation_handle(interaction.channel.id)
    elif target.flags.has_thread:
        conversation = conversation_handle(target.id)
        if not (target.thread and target.thread.locked):
            origin = replace(origin, thread=str(target.id))
    message = _posted(target, with_embeds(_words(target), target.embeds), bot)
    return origin, replace(message, conversation=conversation)


async def entered(
    interaction: discord.Interaction, text: str, files: Iterable[Mapping[str, Any]], bot: int
) -> Message:
    """What was put into the command or a form, where Markdown means nothing."""
    accounts = await asyncio.gather(
        *(_look_up(interaction, user) for user in markup.mentioned_ids(text) if user != bot)
    )
    attachments = tuple(
        Attachment(name=file["filename"], size=file["size"], handle=attachment_handle(file["url"]))
        for file in files
    )
    message = _written(text, filter(None, accounts), interaction.guild, bot)
    return replace(message, attachments=attachments)


async def submitted(interaction: discord.Interaction, bot: int) -> Message:
    labels = data_of(interaction)["components"]
    fields = {label["component"]["custom_id"]: label["component"] for label in labels}
    uploads = fields.get(FILES_FIELD, {}).get("values") or ()
    files = [_resolved(interaction, "attachments")[upload] for upload in uploads]
    return await entered(interaction, fields.get(TEXT_FIELD, {}).get("value") or "", files, bot)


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


def _thread_from(message: discord.Message | None) -> str:
    return str(message.id) if message and message.flags.has_thread else ""


def _replied_to(message: discord.Message, author: int) -> discord.Message | None:
    target = message.reference.resolved if message.reference else None
    return target if isinstance(target, discord.Message) and target.author.id == author else None


def _own_roles(guild: discord.Guild | None) -> list[int]:
    """Discord makes a role with the bot's name, and people often mention that by mistake."""
    return [role.id for role in guild.me.roles if role.managed] if guild and guild.me else []


def _words(message: discord.Message) -> str:
    forwarded = (snapshot.content for snapshot in message.message_snapshots)
    return "\n".join(filter(None, (message.content, *forwarded)))


def _posted(message: discord.Message, text: str, bot: int) -> Message:
    accounts = (_Account(_person(user), user.bot) for user in message.mentions)
    attachments = tuple(
        Attachment(
            name=file.filename,
            size=file.size,
            handle=attachment_handle(file.url, message.channel.id, message.id),
        )
        for file in message.attachments
    )
    written = _written(markup.unstyled(text), accounts, message.guild, bot)
    return replace(written, attachments=attachments)


def _written(
    text: str, accounts: Iterable[_Account], guild: discord.Guild | None, bot: int
) -> Message:
    users = {int(account.person.id): account for account in accounts}
    names = {user: account.person.name for user, account in users.items()}
    if guild:
        roles = map(guild.get_role, markup.mentioned_ids(text, "@&"))
        channels = map(guild.get_channel_or_thread, markup.mentioned_ids(text, "#"))
        names |= {each.id: each.name for each in (*roles, *channels) if each}
    names |= dict.fromkeys((bot, *_own_roles(guild)), "")
    mentioned = (users[user] for user in markup.mentioned_ids(text) if user in users)
    return Message(
        text=markup.spelled_out(text, names),
        mentions=tuple(person for person, is_bot in mentioned if not is_bot),
    )


async def _look_up(interaction: discord.Interaction, user: int) -> _Account | None:
    if str(user) in _resolved(interaction, "users"):
        return _resolved_user(interaction, str(user))
    if interaction.guild:
        with suppress(discord.HTTPException):
            member = await interaction.guild.fetch_member(user)
            return _Account(_person(member), member.bot)
    return None


def _resolved(interaction: discord.Interaction, kind: str) -> Json:
    return cast(Json, data_of(interaction).get("resolved", {}).get(kind, {}))


def _resolved_user(interaction: discord.Interaction, user: str) -> _Account:
    account = _resolved(interaction, "users")[user]
    nickname = _resolved(interaction, "members").get(user, {}).get("nick")
    name = nickname or account.get("global_name") or account["username"]
    return _Account(Person(id=user, name=name), account.get("bot", False))


def _person(user: User) -> Person:
    return Person(id=str(user.id), name=user.display_name)
