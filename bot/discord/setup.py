"""What `clarify setup discord` prints, and what `clarify doctor` checks."""

import asyncio
import base64
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import cast

import discord
from discord.http import Route

from bot.discord import permissions
from core.base.limits import InputError
from core.base.people import Person, Place
from workers.base.errors import TryLaterError
from workers.base.settings import Settings
from workers.delivery.discord.access import Access
from workers.delivery.discord.render import Json
from workers.delivery.discord.rest import BAD_TOKEN, Rest, token_of

INTENT_FIX = "In the developer portal, choose Bot and switch on Message Content Intent."
CREATION = """\
1. Create an application at https://discord.com/developers/applications
2. Choose Bot, then Reset Token, and set DISCORD_TOKEN to it.
3. On the same page, switch on Message Content Intent, so that the bot can read a typed "1a 2b".
   Without it, people answer with buttons, forms and mentions."""

_SPARE_LOGINS = 10


@dataclass(frozen=True)
class Application:
    """How the bot is set up at Discord."""

    info: discord.AppInfo
    gateway: Json
    servers: list[Json]
    access: Access
    served: list[Json]

    @property
    def message_content(self) -> bool:
        flags = self.info.flags
        return flags.gateway_message_content or flags.gateway_message_content_limited

    @property
    def roster(self) -> str:
        refused = [server for server in self.servers if server not in self.served]
        return f"served: {_listed(self.served)}" + f"; refused: {_listed(refused)}" * bool(refused)

    @property
    def access_fault(self) -> str:
        if self.served or not self.servers:
            return ""
        return (
            "The bot serves none of its servers. Put your server's id in CLARIFY_DISCORD_SERVERS. "
            "Without that, it serves those that the application's owner or team manages."
        )

    @property
    def gateway_fault(self) -> str:
        if (logins := self.gateway["session_start_limit"]["remaining"]) < _SPARE_LOGINS:
            return (
                f"Only {logins} of today's Discord logins are left, and Discord resets the token "
                "when they run out. Stop whatever keeps restarting the bot, and wait a day."
            )
        if self.info.interactions_endpoint_url:
            return (
                "Discord sends commands to an Interactions Endpoint URL instead of the bot. "
                "Clear that field under General Information in the developer portal."
            )
        return ""


@asynccontextmanager
async def _asking(settings: Settings, refusal: str) -> AsyncIterator[Rest]:
    """Raises `InputError` for bad settings and `TryLaterError` in an outage."""
    try:
        async with Rest(settings) as rest:
            yield rest
    except discord.LoginFailure:
        raise InputError(BAD_TOKEN) from None
    except discord.HTTPException as error:
        raise InputError(f"Discord answered {refusal.format(error)}") from None


async def look_up(settings: Settings) -> Application:
    async with _asking(settings, "{0.status}. Check DISCORD_API_URL.") as rest:
        info = cast(discord.AppInfo, rest.application)
        gateway = await rest.http.request(Route("GET", "/gateway/bot"))
        servers = cast(list[Json], await rest.http.get_guilds(200))
        access = Access(info, settings.clarify_discord_servers)
        served = [each for each in servers if await access.serves(rest, int(each["id"]))]
    return Application(info, gateway, servers, access, served)


def invite_link(application_id: int | str) -> str:
    return discord.utils.oauth_url(application_id, permissions=permissions.INVITED)


def invitation(settings: Settings, application_id: str | None = None) -> str:
    application_id = (application_id or "").strip() or _id_in_token(settings)
    if application_id and not (application_id.isascii() and application_id.isdecimal()):
        raise InputError(
            "An application id is all digits. It is under General Information in the portal."
        )
    link = invite_link(application_id or "APPLICATION_ID")
    if not application_id:
        link += "\n   Put in the Application ID, or run this again once DISCORD_TOKEN is set."
    return f"""\
4. Add the bot to your server:
   {link}
   It asks for {", ".join(permissions.NAMES.values())}.
   It serves the servers that you own or manage. CLARIFY_DISCORD_SERVERS names others by id."""


def instructions(settings: Settings, application_id: str | None = None) -> str:
    last = "5. Run `clarify doctor`, then `clarify run`, and type /clarify in a channel."
    return "\n".join((CREATION, invitation(settings, application_id), last))


def token_fault(settings: Settings) -> str:
    return checks(settings)[0][1]


def enter(settings: Settings, channel: str) -> tuple[Place, Person]:
    """The channel, and the bot as a person in it."""

    async def find() -> tuple[Place, Person]:
        async with _asking(settings, "“{0.text}”. Name a channel that the bot can view.") as rest:
            found = await rest.fetch_channel(int(channel))
        # Anywhere else the sample would get no thread of its own, to be cleared afterwards.
        if not isinstance(found, discord.TextChannel):
            raise InputError("Name a text channel, not a thread, a forum or a voice channel.")
        place = Place(platform="discord", workspace=str(found.guild.id), channel=channel)
        return place, Person(id=str(rest.user_id), name="Clarify")

    return asyncio.run(find())


def checks(settings: Settings) -> list[tuple[str, str]]:
    try:
        application = asyncio.run(look_up(settings))
    except InputError as error:
        return [("Discord token", str(error))]
    except TryLaterError as error:
        return [("Discord token", f"{error}. Check the network and DISCORD_API_URL.")]
    # The bot works without the intent, so its absence is reported but is no fault.
    intent = "on" if application.message_content else "off, so typed answers need a mention"
    return [
        ("Discord token", ""),
        ("Discord gateway", application.gateway_fault),
        (f"Discord Message Content intent ({intent})", ""),
        (f"Discord servers ({application.roster})", application.access_fault),
        ("Discord permissions", _permission_fault(application)),
    ]


def _permission_fault(application: Application) -> str:
    faults = [
        f"In {server['name']} the bot lacks {', '.join(names)}."
        for server in application.served
        if (names := permissions.missing(discord.Permissions(int(server["permissions"]))))
    ]
    if not application.servers:
        faults = ["The bot is in no server."]
    return (
        " ".join([*faults, f"Invite it with {invite_link(application.info.id)}"]) if faults else ""
    )


def _listed(servers: list[Json]) -> str:
    # A stranger chooses a server's name.
    return ", ".join(f"{server['name']!r} {server['id']}" for server in servers) or "none"


def _id_in_token(settings: Settings) -> str:
    """A token starts with the bot's id in Base64, and that is the application's id too."""
    with suppress(InputError, ValueError):
        start = base64.urlsafe_b64decode(token_of(settings).partition(".")[0] + "==")
        if start.isdigit():
            return start.decode()
    return ""
