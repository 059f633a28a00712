"""Reading what people attached and said."""

from contextlib import suppress
from urllib.parse import urlsplit

import aiohttp
import discord
from discord.http import Route

from core.base.limits import ATTACHMENT_BYTES, InputError
from core.base.people import Attachment, Place, Remark
from core.context.formats import too_large
from core.locales import _
from workers.base.errors import TryLaterError
from workers.delivery.discord import markup, words
from workers.delivery.discord.rest import Rest, proxy_for
from workers.delivery.handles import DiscordFile, Stretch

LONGEST_THREAD = 5_000
THREAD_MESSAGES = 200
CHANNEL_MESSAGES = 10
"""A channel mixes many topics, so only the few messages up to the chosen one are read."""

_NAMES_FETCHED = 20
_FILE_HOSTS = {("https", "cdn.discordapp.com"), ("https", "media.discordapp.net")}
# Another app's answer to a command has a type of its own.
_POSTED = {
    *words.SPOKEN,
    discord.MessageType.chat_input_command,
    discord.MessageType.context_menu_command,
}


async def download(rest: Rest, attachment: Attachment) -> bytes:
    file = DiscordFile.read(attachment.handle)
    content = await _fetch(rest, attachment, file.url)
    if content is None and (renewed := await _renew(rest, file)):
        content = await _fetch(rest, attachment, renewed)
    if content is None:
        raise InputError(_("Discord no longer has {name}. Attach it again.", name=attachment.name))
    return content


async def read_conversation(rest: Rest, place: Place, handle: str) -> list[Remark]:
    _platform, channel, up_to = Stretch.read("discord", handle)
    before = discord.Object(int(up_to) + 1) if up_to else None
    limit = CHANNEL_MESSAGES if up_to else THREAD_MESSAGES
    messages = [each async for each in rest.channel(channel).history(limit=limit, before=before)]
    if not up_to:
        # The message that a thread hangs from is in the parent channel.
        thread = await rest.fetch_channel(int(channel))
        if isinstance(thread, discord.Thread) and all(each.id != thread.id for each in messages):
            messages += filter(None, [await rest.message(thread.parent_id, thread.id)])
    said = [m for m in reversed(messages) if m.type in _POSTED and m.author.id != rest.user_id]
    if any(map(words.is_blanked, said)):
        raise InputError(
            _("Discord hides earlier messages from me until my Message Content intent is on.")
        )
    names = await forwarded_names(rest, said)
    # In a channel, the files of the messages before the chosen one are about other things.
    remarks = (
        _remark(each, place, words.read(each, rest.user_id, names), up_to in ("", str(each.id)))
        for each in said
    )
    return [remark for remark in remarks if remark.text or remark.attachments]


async def forwarded_names(rest: Rest, messages: list[discord.Message]) -> dict[int, str]:
    """discord.py drops the people whom a forward mentions."""
    text, names = "\n".join(f.content for each in messages for f in each.message_snapshots), {}
    for user in markup.mentioned_ids(text)[:_NAMES_FETCHED]:
        with suppress(discord.NotFound):
            names[user] = (await rest.fetch_user(user)).display_name
    return names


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


async def _renew(rest: Rest, file: DiscordFile) -> str | None:
    try:
        if file.message:
            message = await rest.message(file.channel, file.message)
            urls = (
                [DiscordFile.read(f.handle).url for f in words.files_of(message)] if message else []
            )
        else:
            # A command's or a form's file has no message. Discord's own apps use this route.
            route = Route("POST", "/attachments/refresh-urls")
            reply = await rest.http.request(route, json={"attachment_urls": [file.url]})
            urls = [each["refreshed"] for each in reply["refreshed_urls"]]
    except discord.HTTPException:
        return None
    return next((each for each in urls if urlsplit(each).path == urlsplit(file.url).path), None)


def _remark(message: discord.Message, place: Place, said: words.Words, with_files: bool) -> Remark:
    return Remark(
        author=message.author.display_name,
        text="\n".join(filter(None, (said.text, said.forwarded))),
        attachments=said.attachments if with_files else (),
        # Forwarded words are in the text, and nobody may be held to them.
        person="" if said.forwarded and not said.text else str(message.author.id),
        link=f"https://discord.com/channels/{place.workspace}/{message.channel.id}/{message.id}",
    )
