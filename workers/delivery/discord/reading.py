"""Reading what people attached and said."""

from urllib.parse import urlsplit

import aiohttp
import discord
from discord.http import Route

from core.base.limits import ATTACHMENT_BYTES, InputError
from core.base.people import Attachment, Place, Remark
from core.cards.parts import Card
from core.context.formats import too_large
from core.locales import _
from workers.base.errors import TryLaterError
from workers.delivery.base import Address
from workers.delivery.discord import render, words
from workers.delivery.discord.render import Json
from workers.delivery.discord.rest import Rest, proxy_for

LONGEST_THREAD = 5_000
THREAD_MESSAGES = 200
CHANNEL_MESSAGES = 10
"""A channel mixes many topics, so only the few messages up to the chosen one are read."""

_FILE_HOSTS = {("https", "cdn.discordapp.com"), ("https", "media.discordapp.net")}
# Another app's answer to a command has a type of its own.
_POSTED = {
    *words.SPOKEN,
    discord.MessageType.chat_input_command.value,
    discord.MessageType.context_menu_command.value,
}


def conversation_handle(channel: int, up_to: int | None = None) -> str:
    """A whole thread, or the stretch of a channel that ends with one message."""
    return f"{channel}/{up_to or ''}"


async def download(rest: Rest, attachment: Attachment) -> bytes:
    if attachment.size > ATTACHMENT_BYTES:
        raise too_large(attachment.name)
    url, *source = attachment.handle.split(" ")
    content = await _fetch(rest, attachment, url)
    if content is None and (renewed := await _renew(rest, url, source)):
        content = await _fetch(rest, attachment, renewed)
    if content is None:
        raise InputError(_("Discord no longer has {name}. Attach it again.", name=attachment.name))
    return content


async def read_conversation(rest: Rest, place: Place, handle: str) -> list[Remark]:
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
        if message["type"] in _POSTED and message["author"]["id"] != rest.user_id
    ]
    if any(map(words.is_blanked, said)):
        raise InputError(
            _("Discord hides earlier messages from me until my Message Content intent is on.")
        )
    # In a channel, the files of the messages before the chosen one are about other things.
    remarks = (
        _remark(each, place, rest.user_id, with_files=up_to in ("", each["id"])) for each in said
    )
    return [remark for remark in remarks if remark.text or remark.attachments]


async def posted_files(rest: Rest, address: Address, key: str) -> tuple[Attachment, ...] | None:
    card = Card(key=key)
    text = render.text_part(address.session, card, 0).mark
    upload = render.file_part(address.session, card, 0).mark
    if not address.thread:
        return None
    # The files follow the text, so they are met first.
    async for message in rest.history(address.thread, LONGEST_THREAD):
        mark, _digest = render.mark_and_digest(message)
        if message["author"]["id"] == rest.user_id and mark in (text, upload):
            return words.files_of(message)
    return None


async def _fetch(rest: Rest, attachment: Attachment, url: str) -> bytes | None:
    """None if the address has expired. It is signed, so the token is not sent."""
    if urlsplit(url)[:2] not in {*_FILE_HOSTS, urlsplit(rest.url)[:2]}:
        raise InputError(_("{name} is not stored on Discord.", name=attachment.name))
    # A large file may take a while, as long as it keeps coming.
    patience = aiohttp.ClientTimeout(8 * rest.timeout, connect=rest.timeout, sock_read=rest.timeout)
    try:
        async with (
            aiohttp.ClientSession(timeout=patience) as session,
            session.get(url, allow_redirects=False, proxy=proxy_for(url)) as response,
        ):
            if response.status == 429 or response.status >= 500:
                raise TryLaterError(f"Discord's file server answered {response.status}")
            if response.status != 200:
                return None
            content = bytearray()
            async for chunk in response.content.iter_any():
                content += chunk
                if len(content) > ATTACHMENT_BYTES:
                    raise too_large(attachment.name)
            return bytes(content)
    except (aiohttp.ClientError, OSError) as error:
        raise TryLaterError(f"Discord's file server failed ({type(error).__name__})") from None


async def _renew(rest: Rest, url: str, source: list[str]) -> str | None:
    try:
        if source:
            message = await rest.message(*source)
            urls = [file.handle.split(" ")[0] for file in words.files_of(message or {})]
        else:
            # A command's or a form's file has no message. Discord's own apps use this route.
            route = Route("POST", "/attachments/refresh-urls")
            reply = await rest.call(route, json={"attachment_urls": [url]})
            urls = [each["refreshed"] for each in reply["refreshed_urls"]]
    except discord.HTTPException:
        return None
    return next((each for each in urls if urlsplit(each).path == urlsplit(url).path), None)


def _remark(message: Json, place: Place, bot: str, *, with_files: bool) -> Remark:
    said = words.read(message, {int(bot): ""})
    return Remark(
        author=said.person.name,
        text="\n".join(filter(None, (said.text, said.forwarded))),
        attachments=said.attachments if with_files else (),
        # Forwarded words are in the text, and nobody may be held to them.
        person="" if said.forwarded and not said.text else said.person.id,
        link=f"https://discord.com/channels/{place.workspace}/{message['channel_id']}/{message['id']}",
    )
