"""Reading what people attached and said."""

from collections.abc import Iterable
from urllib.parse import urlsplit

import aiohttp
import discord
from discord.http import Route

from core.limits import ATTACHMENT_BYTES, InputError
from core.locales import _
from core.people import Attachment, Remark
from workers.delivery.base import TryLaterError
from workers.delivery.discord import markup
from workers.delivery.discord.render import Json
from workers.delivery.discord.rest import Rest

THREAD_MESSAGES = 200
CHANNEL_MESSAGES = 10
"""A channel mixes many topics, so only the few messages up to the chosen one are read."""

_FILE_HOSTS = {("https", "cdn.discordapp.com"), ("https", "media.discordapp.net")}
_SPOKEN = {discord.MessageType.default.value, discord.MessageType.reply.value}
_CONTENT = ("content", "attachments", "embeds", "components", "sticker_items", "poll")


def attachment_handle(url: str, channel: int | None = None, message: int | None = None) -> str:
    """An address expires within a day; the message that it came with can give a new one."""
    return f"{url} {channel} {message}" if message else url


def conversation_handle(channel: int, up_to: int | None = None) -> str:
    """A whole thread, or the stretch of a channel that ends with one message."""
    return f"{channel}/{up_to or ''}"


async def download(rest: Rest, attachment: Attachment) -> bytes:
    if attachment.size > ATTACHMENT_BYTES:
        raise _too_large(attachment)
    url, *source = attachment.handle.split(" ")
    content = await _fetch(rest, attachment, url)
    if content is None and (renewed := await _renew(rest, url, source)):
        content = await _fetch(rest, attachment, renewed)
    if content is None:
        raise InputError(_("Discord no longer has {name}. Attach it again.", name=attachment.name))
    return content


async def read_conversation(rest: Rest, handle: str) -> list[Remark]:
    channel, up_to = handle.split("/")
    limit, before = (CHANNEL_MESSAGES, int(up_to) + 1) if up_to else (THREAD_MESSAGES, 0)
    messages = [message async for message in rest.history(channel, limit, before)]
    if not up_to:
        # The message that a thread hangs from is in the parent channel.
        thread = await rest.call(Route("GET", "/channels/{channel_id}", channel_id=channel))
        if thread.get("thread_metadata") and all(each["id"] != channel for each in messages):
            messages += filter(None, [await rest.message(thread["parent_id"], channel)])
    said = [
        message
        for message in reversed(messages)
        if message["type"] in _SPOKEN and message["author"]["id"] != rest.user_id
    ]
    if any(map(_is_blanked, said)):
        raise InputError(
            _("Discord hides earlier messages from me until my Message Content intent is on.")
        )
    remarks = (_remark(message, int(rest.user_id)) for message in said)
    return [remark for remark in remarks if remark.text]


def with_embeds(content: str, embeds: Iterable[discord.Embed]) -> str:
    """An alert or a ticket that an integration posts has its words in embeds."""
    texts: list[str | None] = [content]
    for embed in embeds:
        if embed.type == "rich":
            texts += [embed.title, embed.description]
            texts += [f"{field.name}: {field.value}" for field in embed.fields]
    return "\n".join(filter(None, texts))


async def _fetch(rest: Rest, attachment: Attachment, url: str) -> bytes | None:
    """None if the address has expired. It is signed, so the token is not sent."""
    if urlsplit(url)[:2] not in {*_FILE_HOSTS, urlsplit(rest.url)[:2]}:
        raise InputError(_("{name} is not stored on Discord.", name=attachment.name))
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(rest.timeout)) as session,
            session.get(url, allow_redirects=False) as response,
        ):
            if response.status == 429 or response.status >= 500:
                raise TryLaterError(f"Discord's file server answered {response.status}")
            if response.status != 200:
                return None
            content = bytearray()
            async for chunk in response.content.iter_any():
                content += chunk
                if len(content) > ATTACHMENT_BYTES:
                    raise _too_large(attachment)
            return bytes(content)
    except (aiohttp.ClientError, OSError) as error:
        raise TryLaterError(f"Discord's file server failed ({type(error).__name__})") from None


async def _renew(rest: Rest, url: str, source: list[str]) -> str | None:
    try:
        if source:
            message = await rest.message(*source) or {}
            urls = [each["url"] for each in message.get("attachments", ())]
        else:
            # A command's or a form's file has no message. Discord's own apps use this route.
            route = Route("POST", "/attachments/refresh-urls")
            reply = await rest.call(route, json={"attachment_urls": [url]})
            urls = [each["refreshed"] for each in reply["refreshed_urls"]]
    except discord.HTTPException:
        return None
    return next((each for each in urls if urlsplit(each).path == urlsplit(url).path), None)


def _too_large(attachment: Attachment) -> InputError:
    return InputError(
        _(
            "{name} is larger than {limit} MiB.",
            name=attachment.name,
            limit=ATTACHMENT_BYTES // 2**20,
        )
    )


def _is_blanked(message: Json) -> bool:
    return not any(message.get(key) for key in (*_CONTENT, "message_snapshots"))


def _remark(message: Json, bot: int) -> Remark:
    names = {int(user["id"]): _name(user) for user in message["mentions"]} | {bot: ""}
    text = with_embeds(message["content"], map(discord.Embed.from_dict, message["embeds"]))
    return Remark(
        author=_name(message["author"]), text=markup.spelled_out(markup.unstyled(text), names)
    )


def _name(user: Json) -> str:
    return str(user.get("global_name") or user["username"])
