"""Whom the bot serves. Anyone can invite or message a Discord bot, so being there is not enough."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress

import aiohttp
import discord

from core.base.limits import InputError
from core.base.people import Place
from workers.delivery.discord.rest import Rest

TRUSTED_SECONDS = 600
REFUSED_SECONDS = 30

_PATIENCE_SECONDS = 1.5
_REMEMBERED = 10_000


class Access:
    """The named servers, or with none named, those that an owner of the application manages.

    Membership is enough only where the bot is not public, since then only an owner can add it.
    It is still needed there: a stranger may have added the bot while it was public.
    """

    def __init__(self, application: discord.AppInfo | None, named: Sequence[str]) -> None:
        assert application, "the client has logged in"
        if wrong := [server for server in named if not (server.isascii() and server.isdecimal())]:
            raise InputError(
                f"CLARIFY_DISCORD_SERVERS takes server ids, not {wrong[0]!r}. With Developer Mode "
                "on, right-click the server and choose Copy Server ID."
            )
        self._named, self._public = set(map(int, named)), application.bot_public
        self._owners = _owners(application)
        self._verdicts: dict[int, tuple[float, bool]] = {}

    async def serves(self, client: discord.Client, server: int) -> bool:
        if self._named:
            return server in self._named
        return await self._remembered(server, lambda: self._is_owners(client, server))

    async def admits(
        self, client: discord.Client, person: int, servers: Iterable[discord.Guild]
    ) -> bool:
        """To direct messages. `servers` are all those that the bot is in."""

        async def is_member() -> bool:
            for server in servers:
                if await self.serves(client, server.id) and await full_member(server, person):
                    return True
            return False

        return person in self._owners or await self._remembered(person, is_member)

    async def channels_of(self, rest: Rest, place: Place, person: int) -> list[Place]:
        return [
            place.but(workspace=str(server.id), channel=str(channel))
            async for server in rest.fetch_guilds()
            if await self.serves(rest, server.id)
            for channel in await _readable(await rest.server(server.id), person)
        ]

    async def _is_owners(self, client: discord.Client, server: int) -> bool:
        with suppress(discord.NotFound, discord.Forbidden):
            guild = await client.fetch_guild(server)
            if guild.owner_id in self._owners:
                return True
            for owner in self._owners:
                member = await full_member(guild, owner)
                if member and (not self._public or any(map(_manages, member.roles))):
                    return True
        return False

    async def _remembered(self, key: int, find: Callable[[], Awaitable[bool]]) -> bool:
        until, verdict = self._verdicts.get(key, (0, False))
        if until < time.monotonic():
            try:
                async with asyncio.timeout(_PATIENCE_SECONDS if verdict else None):
                    verdict = await find()
            except (discord.HTTPException, aiohttp.ClientError, OSError):
                # An outage lets nobody in, and shuts nobody out.
                if not verdict:
                    raise
            if len(self._verdicts) >= _REMEMBERED:
                self._verdicts.clear()
            lasts = TRUSTED_SECONDS if verdict else REFUSED_SECONDS
            self._verdicts[key] = (time.monotonic() + lasts, verdict)
        return verdict


async def full_member(server: discord.Guild, person: int) -> discord.Member | None:
    """None for someone who has not passed the server's screening, or is its guest."""
    try:
        member = await server.fetch_member(person)
    except (discord.NotFound, discord.Forbidden):
        return None
    return None if member.pending or member.flags.guest else member


async def _readable(server: discord.Guild, person: int) -> list[int]:
    member = await full_member(server, person)
    return [channel.id for channel in server.channels if member and _reads(member, channel)]


def _reads(member: discord.Member, channel: discord.abc.GuildChannel) -> bool:
    is_voice = isinstance(channel, discord.VoiceChannel | discord.StageChannel)
    needed = discord.Permissions(view_channel=True, read_message_history=True, connect=is_voice)
    return channel.permissions_for(member) >= needed


def _owners(application: discord.AppInfo) -> list[int]:
    if not application.team:
        return [application.owner.id]
    return [
        member.id
        for member in application.team.members
        if member.membership_state is discord.TeamMembershipState.accepted
        and member.role is not discord.TeamMemberRole.read_only
    ]


def _manages(role: discord.Role) -> bool:
    """Everyone has @everyone, and merely joining never counts."""
    granted = role.permissions
    return (granted.administrator or granted.manage_guild) and not role.is_default()
