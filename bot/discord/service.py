"""Keeps the listener connected to Discord."""

import logging
from functools import partial

import discord
import yarl
from discord.gateway import DiscordWebSocket
from starlette.routing import Route

from bot.desk.front import Desk
from bot.discord.listener import Listener
from bot.discord.setup import INTENT_FIX, look_up
from core.base.limits import InputError
from workers.base.retries import persistently
from workers.base.settings import Settings
from workers.delivery.discord.rest import BAD_TOKEN, proxy_for, token_of
from workers.runtime import Runtime

log = logging.getLogger(__name__)


class DiscordService:
    def __init__(self, desk: Desk, settings: Settings, runtime: Runtime | None = None) -> None:
        self.routes: list[Route] = []
        """Everything arrives through the gateway."""
        self._desk = desk
        self._settings = settings
        self._runtime = runtime
        self._token = token_of(settings)
        self._listener: Listener | None = None

    @property
    def cut_off(self) -> bool:
        return not (self._listener and self._listener.connected)

    async def run(self) -> None:
        """Connect and listen until cancelled. discord.py reconnects when the line drops."""
        ask = partial(look_up, self._settings)
        application = await persistently(ask, longest=60, warning="waiting for Discord")
        if application.gateway_fault:
            raise InputError(application.gateway_fault)
        if not application.message_content:
            log.warning("typed answers need a mention of the bot", extra={"fix": INTENT_FIX})
        if application.access_fault:
            log.warning("no server is served", extra={"fix": application.access_fault})
        # discord.py has no other place for this address.
        DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(application.gateway["url"])
        try:
            async with Listener(
                self._desk,
                application.access,
                self._runtime,
                message_content=application.message_content,
                proxy=proxy_for(self._settings.discord_api_url),
            ) as client:
                self._listener = client
                await client.start(self._token)
        except discord.LoginFailure:
            raise InputError(BAD_TOKEN) from None
        except discord.PrivilegedIntentsRequired:
            raise InputError(f"Discord refused the Message Content intent. {INTENT_FIX}") from None
        except discord.ConnectionClosed as error:
            if error.code == 4004:
                raise InputError(BAD_TOKEN) from None
            raise
        finally:
            self._listener = None
