"""Whom the bot serves. Anyone can invite or message a Discord bot, so being there is not enough."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any

import aiohttp
import discord
from discord.http import Route

from core.base.limits import InputError
from workers.delivery.discord.render import Json

Call = Callable[[Route], Awaitable[Any]]

TRUSTED_SECONDS = 600
REFUSED_SECONDS = 30

_MANAGING = discord.Permissions(administrator=True, manage_guild=True).value
_GUEST = discord.MemberFlags.guest.flag
_PATIENCE_SECONDS = 1.5
_REMEMBERED = 10_000


class Access:
    """The named servers, or with none named, those that an owner of the application manages.

    Membership is enough only where the bot is not public, since then only an owner can add it.
    It is still needed there: a stranger may have added the bot while it was public.
    """

    def __init__(self, application: Json, named: Sequence[str]) -> None:
        if wrong := [server for server in named if not (server.isascii() and server.isdecimal())]:
            raise InputError(
                f"CLARIFY_DISCORD_SERVERS takes server ids, not {wrong[0]!r}. With Developer Mode "
                "on, right-click the server and choose Copy Server ID."
            )
        self._named = set(named)
        self._public = application.get("bot_public", True)
        self._owners = _owners(application)
        self._verdicts: dict[str, tuple[float, bool]] = {}

    async def serves(self, call: Call, server: str) -> bool:
        if self._named:
            return server in self._named
        return await self._remembered(server, lambda: self._is_owners(call, server))

    async def admits(self, call: Call, person: str, servers: Iterable[str]) -> bool:
        """To direct messages. `servers` are all those that the bot is in."""

        async def is_member() -> bool:
            for server in servers:
                if await self.serves(call, server) and await _member(call, server, person):
                    return True
            return False

        return person in self._owners or await self._remembered(f"@{person}", is_member)

    async def _is_owners(self, call: Call, server: str) -> bool:
        guild = await _found(call, Route("GET", "/guilds/{guild_id}", guild_id=server))
        if not guild or guild["owner_id"] in self._owners:
            return bool(guild)
        managing = {role["id"] for role in guild["roles"] if int(role["permissions"]) & _MANAGING}
        for owner in self._owners:
            member = await _member(call, server, owner)
            # The role @everyone is not in a member's list, so merely joining never counts.
            if member and not (self._public and managing.isdisjoint(member["roles"])):
                return True
        return False

    async def _remembered(self, key: str, find: Callable[[], Awaitable[bool]]) -> bool:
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


def _owners(application: Json) -> list[str]:
    if team := application.get("team"):
        accepted = discord.TeamMembershipState.accepted.value
        return [
            member["user"]["id"]
            for member in team["members"]
            if member["membership_state"] == accepted and member.get("role") != "read_only"
        ]
    return [application["owner"]["id"]]


async def _member(call: Call, server: str, person: str) -> Json | None:
    """None for someone who has not passed the server's screening, or is its guest."""
    path = "/guilds/{guild_id}/members/{user_id}"
    member = await _found(call, Route("GET", path, guild_id=server, user_id=person))
    is_full = member and not (member.get("pending") or member.get("flags", 0) & _GUEST)
    return member if is_full else None


async def _found(call: Call, route: Route) -> Json | None:
    try:
        found: Json = await call(route)
    except (discord.NotFound, discord.Forbidden):
        return None
    return found
