"""A long-running process: listeners, workers, or both."""

import asyncio
import logging
import signal
import socket
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Literal, Protocol

import uvicorn
from starlette.applications import Starlette
from starlette.routing import BaseRoute

from bot.hosting import health
from core.base.limits import InputError
from workers.base.settings import Settings
from workers.pool import Pool
from workers.runtime import Runtime

Role = Literal["all", "slack", "discord", "worker"]

log = logging.getLogger(__name__)


class Service(Protocol):
    @property
    def routes(self) -> Sequence[BaseRoute]: ...

    @property
    def cut_off(self) -> bool:
        """Whether what people do cannot reach it just now."""

    async def run(self) -> None:
        """Connect, and go on until cancelled."""


def host(runtime: Runtime, services: Sequence[Service], role: Role | Literal["mcp"]) -> None:
    """Run the services, and the workers if the role has them, until SIGINT or SIGTERM."""
    routes = [route for service in services for route in service.routes]
    listener = _listen(runtime.settings, needed=bool(routes) or role == "all")
    with ExitStack() as stack:
        if role in ("all", "worker"):
            runtime.open_model()
            for platform in runtime.platforms:
                runtime.courier(platform)
            stack.enter_context(Pool(runtime))
        port = listener.getsockname()[1] if listener else None
        fields = {"role": role, "platforms": runtime.platforms, "port": port}
        checks = health.routes(runtime, lambda: any(service.cut_off for service in services))
        asyncio.run(_run(services, [*checks, *routes], listener, fields))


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
    services: Sequence[Service],
    routes: list[BaseRoute],
    listener: socket.socket | None,
    log_fields: dict[str, object],
) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    log.info("started", extra=log_fields)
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
