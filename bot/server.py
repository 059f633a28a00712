"""A long-running process: listeners, workers, or both."""

import asyncio
import logging
import signal
import socket
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from typing import Literal, Protocol

import uvicorn
from starlette.applications import Starlette
from starlette.routing import BaseRoute

from bot.desk import Desk
from core.limits import InputError
from workers.logs import configure_logs
from workers.pool import Pool
from workers.runtime import Runtime
from workers.settings import Settings
from workers.store.connect import open_store

Role = Literal["all", "slack", "discord", "worker"]

log = logging.getLogger(__name__)


class Service(Protocol):
    @property
    def routes(self) -> Sequence[BaseRoute]: ...

    async def run(self) -> None:
        """Connect, and go on until cancelled."""


def serve(settings: Settings, role: Role) -> None:
    if role != "all" and settings.redis_url is None:
        raise InputError(
            f"`clarify {role}` needs REDIS_URL. For a trial without Redis, use `clarify run`."
        )
    configure_logs(settings.clarify_log_level)
    with ExitStack() as stack:
        runtime = stack.enter_context(closing(Runtime(settings, open_store(settings))))
        if not runtime.platforms and role == "all":
            raise InputError("Set SLACK_BOT_TOKEN or DISCORD_TOKEN; `clarify setup` shows how.")
        services = _services(runtime, role)
        routes = [route for service in services for route in service.routes]
        listener = _listen(settings, needed=bool(routes) or role == "all")
        if role in ("all", "worker"):
            runtime.open_model()
            for platform in runtime.platforms:
                runtime.courier(platform)
            stack.enter_context(Pool(runtime))
        log.info("started", extra={"role": role, "platforms": runtime.platforms})
        asyncio.run(_run(services, routes, listener))


def _services(runtime: Runtime, role: Role) -> list[Service]:
    wanted = runtime.platforms if role == "all" else [role]
    desk, services = Desk(runtime), list[Service]()
    if "slack" in wanted:
        from bot.slack.service import SlackService

        services.append(SlackService(desk, runtime.settings))
    if "discord" in wanted:
        from bot.discord.service import DiscordService

        services.append(DiscordService(desk, runtime.settings))
    return services


def _listen(settings: Settings, *, needed: bool) -> socket.socket | None:
    """Roles often share a machine and its settings; only one that takes requests needs the port."""
    if not needed and "port" not in settings.model_fields_set:
        return None
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=1024)
    except OSError as error:
        where = f"{settings.host}:{settings.port}"
        if needed:
            raise InputError(
                f"Cannot listen on {where}: {error.strerror}. Set HOST or PORT."
            ) from None
        log.warning("not listening", extra={"address": where})
        return None


async def _run(
    services: list[Service], routes: list[BaseRoute], listener: socket.socket | None
) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    config = uvicorn.Config(
        Starlette(routes=routes), log_config=None, access_log=False, timeout_graceful_shutdown=5
    )
    server = uvicorn.Server(config)
    web = asyncio.create_task(server.serve([listener])) if listener else None
    tasks = [asyncio.create_task(work) for work in (stop.wait(), *(s.run() for s in services))]
    ended, _running = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    server.should_exit = True
    if web:
        await web
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    for task in ended:
        task.result()
