"""What a message says, and to whom. Live messages and history are read alike."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from typing import Any, NamedTuple

import aiohttp
import discord

from core.base.limits import TEXT_CHARS
from core.base.people import Attachment, Person
from workers.delivery.discord import markup
from workers.delivery.discord.rest import TIMEOUT_SECONDS
from workers.delivery.handles import DiscordFile

SPOKEN = {discord.MessageType.default, discord.MessageType.reply}

_PASTE = "message.txt"
_WORDY_EMBEDS = {"rich", "article", "link"}

Source = discord.Message | discord.MessageSnapshot


class Words(NamedTuple):
    text: str
    """What a person wrote themselves."""
    mentions: tuple[Person, ...]
    forwarded: str
    """Forwards, previews and all that an app wrote. No answer or flag is taken from these."""
    attachments: tuple[Attachment, ...]


def read(message: discord.Message, bot: int, names: Mapping[int, str] = {}) -> Words:
    """`names` are those of whatever it mentions that discord.py has not cached."""
    own, *others = _texts(message)
    if message.author.bot:
        own, others = "", [own, *others]
    own, quoted = markup.unstyled(own), "\n".join(map(markup.unstyled, filter(None, others)))
    names = {**names, **{user.id: user.display_name for user in message.mentions}}
    people = {user.id: person(user) for user in message.mentions if not user.bot}
    return Words(
        spelled_out(own, message.guild, bot, names),
        tuple(people[user] for user in markup.mentioned_ids(own) if user in people),
        spelled_out(quoted, message.guild, bot, names),
        files_of(message),
    )


def spelled_out(text: str, guild: discord.Guild | None, bot: int, names: Mapping[int, str]) -> str:
    """`text` with its mentions in words, less those of the bot."""
    cached = {}
    if guild:
        roles = map(guild.get_role, markup.mentioned_ids(text, "@&"))
        channels = map(guild.get_channel_or_thread, markup.mentioned_ids(text, "#"))
        cached = {each.id: each.name for each in (*roles, *channels) if each}
    return markup.spelled_out(text, {**cached, **names, **dict.fromkeys(_own_ids(guild, bot), "")})


def person(user: discord.abc.User) -> Person:
    return Person(id=str(user.id), name=user.display_name)


def is_by_a_person(message: discord.Message) -> bool:
    return message.type in SPOKEN and not (message.author.bot or message.webhook_id)


def mentions_bot(message: discord.Message, bot: int) -> bool:
    roles = (*message.raw_role_mentions, *(role.id for role in message.role_mentions))
    return not _own_ids(message.guild, bot).isdisjoint((*message.raw_mentions, *roles))


def is_addressed(message: discord.Message, bot: int) -> bool:
    return not message.guild or mentions_bot(message, bot) or bool(replied_to(message, bot))


def replied_to(message: discord.Message, author: int) -> discord.Message | None:
    target = message.reference.resolved if message.reference else None
    return target if isinstance(target, discord.Message) and target.author.id == author else None


def files_of(message: discord.Message) -> tuple[Attachment, ...]:
    found: dict[str, Attachment] = {}
    for source in _with_forwards(message):
        files = [(file.filename, file.size, file.url) for file in source.attachments]
        files += [
            (each.name or "file", each.size or 0, each.media.url)
            for each in _within(source.components)
            if isinstance(each, discord.FileComponent) and each.media.url.startswith("http")
        ]
        for name, size, url in files:
            handle = str(DiscordFile(url, str(message.channel.id), str(message.id)))
            found.setdefault(url.partition("?")[0], Attachment(name=name, size=size, handle=handle))
    return tuple(found.values())


async def as_typed(message: discord.Message) -> discord.Message:
    """Discord's apps turn a message that is too long into a file. This turns it back."""
    pastes = [file for file in message.attachments if file.filename == _PASTE]
    if len(pastes) != 1 or pastes[0].size > 4 * TEXT_CHARS:
        return message
    # If this fails it stays an attachment, which a worker reads or names.
    with suppress(discord.HTTPException, aiohttp.ClientError, OSError, UnicodeDecodeError):
        paste = (await asyncio.wait_for(pastes[0].read(), TIMEOUT_SECONDS)).decode("utf-8-sig")
        typed = copy(message)
        typed.content = f"{message.content}\n{paste}".replace("\r\n", "\n").strip()
        typed.attachments = [file for file in message.attachments if file.filename != _PASTE]
        return typed if len(typed.content) <= TEXT_CHARS else message
    return message


def is_blanked(message: discord.Message) -> bool:
    """Without the message-content intent, Discord empties a message and says nothing of it."""
    shown = (message.content, message.attachments, message.embeds, message.components)
    return not any((*shown, message.stickers, message.poll, message.message_snapshots))


def event_id(message: discord.Message) -> str:
    return f"{message.id}@{message.edited_at.timestamp()}" if message.edited_at else str(message.id)


def deletion_id(message: str) -> str:
    return f"{message}@deleted"


def time_of(message: discord.Message) -> float:
    return (message.edited_at or message.created_at).timestamp()


def _own_ids(guild: discord.Guild | None, bot: int) -> set[int]:
    """Discord makes a role with the bot's name, and people often mention that by mistake."""
    roles = (guild.me.roles if guild.me else [guild.self_role]) if guild else ()
    return {bot, *(role.id for role in roles if role and role.managed)}


def _with_forwards(message: discord.Message) -> list[Source]:
    return [message, *message.message_snapshots]


def _texts(message: discord.Message) -> Iterator[str]:
    """The content first."""
    for source in _with_forwards(message):
        yield source.content
        for embed in source.embeds:
            if (embed.type or "rich") in _WORDY_EMBEDS:
                fields = (f"{field.name}: {field.value}" for field in embed.fields)
                head = (embed.author.name, embed.title, embed.description)
                yield from filter(None, (*head, *fields, embed.footer.text))
        components = _within(source.components)
        yield from (each.content for each in components if isinstance(each, discord.TextDisplay))
    if message.poll:
        yield message.poll.question
        yield from (f"- {answer.text}" for answer in message.poll.answers)


def _within(components: Iterable[Any]) -> Iterator[Any]:
    for component in components:
        yield component
        yield from _within(getattr(component, "children", ()))
