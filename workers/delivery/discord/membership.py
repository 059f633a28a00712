"""The Discord channels whose history a person can read, in the servers that the bot serves."""

import asyncio

import discord
from discord.http import Route

from core.base.people import Place
from workers.base.errors import UndeliverableError
from workers.base.settings import Settings
from workers.delivery.discord.access import Access, _member
from workers.delivery.discord.render import Json
from workers.delivery.discord.rest import Rest

_READING = discord.Permissions(view_channel=True, read_message_history=True)


def channels_of(settings: Settings, place: Place, person: str) -> list[Place]:
    async def find() -> list[Place]:
        rest = Rest(settings)
        try:
            access = Access(await rest.application(), settings.clarify_discord_servers)
            return [
                place.but(workspace=server["id"], channel=channel)
                for server in await rest.servers()
                if await access.serves(rest.call, server["id"])
                for channel in await _readable(rest, server["id"], person)
            ]
        finally:
            await rest.close()

    try:
        return asyncio.run(find())
    except discord.DiscordException as error:
        raise UndeliverableError(str(error)) from None


async def _readable(rest: Rest, server: str, person: str) -> list[str]:
    if not (member := await _member(rest.call, server, person)):
        return []
    guild = await rest.call(Route("GET", "/guilds/{guild_id}", guild_id=server))
    channels = await rest.call(Route("GET", "/guilds/{guild_id}/channels", guild_id=server))
    return [each["id"] for each in channels if _reads(guild, each, person, set(member["roles"]))]


def _reads(guild: Json, channel: Json, person: str, roles: set[str]) -> bool:
    """Discord's order of permissions. discord.py computes it only from a gateway's cache."""
    everyone, granted = guild["id"], discord.Permissions()
    for role in guild["roles"]:
        if role["id"] in {everyone, *roles}:
            granted.value |= int(role["permissions"])
    if granted.administrator or guild["owner_id"] == person:
        return True
    for subjects in ({everyone}, roles - {everyone}, {person}):
        allow = deny = 0
        for overwrite in channel.get("permission_overwrites", ()):
            if overwrite["id"] in subjects:
                allow, deny = allow | int(overwrite["allow"]), deny | int(overwrite["deny"])
        granted.handle_overwrite(allow, deny)
    is_voice = channel["type"] in (
        discord.ChannelType.voice.value,
        discord.ChannelType.stage_voice.value,
    )
    return granted >= _READING and (granted.connect or not is_voice)
