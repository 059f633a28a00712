"""The Discord channels whose history a person can read, in the servers that the bot serves."""

import asyncio

import discord

from core.base.people import Place
from workers.base.errors import UndeliverableError
from workers.base.settings import Settings
from workers.delivery.discord.access import Access, full_member
from workers.delivery.discord.rest import Rest


def channels_of(settings: Settings, place: Place, person: str) -> list[Place]:
    async def find() -> list[Place]:
        async with Rest(settings) as rest:
            access = Access(rest.application, settings.clarify_discord_servers)
            return [
                place.but(workspace=str(server.id), channel=str(channel))
                async for server in rest.fetch_guilds()
                if await access.serves(rest, server.id)
                for channel in await _readable(await rest.server(server.id), int(person))
            ]

    try:
        return asyncio.run(find())
    except discord.DiscordException as error:
        raise UndeliverableError(str(error)) from None


async def _readable(server: discord.Guild, person: int) -> list[int]:
    member = await full_member(server, person)
    return [channel.id for channel in server.channels if member and _reads(member, channel)]


def _reads(member: discord.Member, channel: discord.abc.GuildChannel) -> bool:
    is_voice = isinstance(channel, discord.VoiceChannel | discord.StageChannel)
    needed = discord.Permissions(view_channel=True, read_message_history=True, connect=is_voice)
    return channel.permissions_for(member) >= needed
