"""`clarify mcp` as a process of its own."""

import logging
from contextlib import closing

from bot.mcp.tools import build_server
from workers.base.settings import Settings
from workers.monitoring.logs import configure_logs
from workers.runtime import Runtime
from workers.store.connect import open_store
from workers.store.documents import Store

log = logging.getLogger(__name__)


def launch(settings: Settings, *, http: bool) -> None:
    configure_logs(settings.clarify_log_level, settings)
    shared = settings.redis_url is not None
    with closing(Runtime(settings, open_store(settings) if shared else _scratch())) as runtime:
        if not shared:
            log.warning("only the gate works without REDIS_URL")
        if http:
            from bot.hosting.server import host
            from bot.mcp.service import McpService

            host(runtime, [McpService(runtime, shares_store=shared)], "mcp")
        else:
            build_server(runtime, shares_store=shared).run("stdio")


def _scratch() -> Store:
    """Counts the gate's calls. The embedded store would lock `clarify run` out."""
    from fakeredis import FakeRedis, FakeServer

    return Store(FakeRedis(server=FakeServer()))
