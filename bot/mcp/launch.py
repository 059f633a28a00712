"""`clarify mcp` as a process of its own."""

import logging
from contextlib import closing

from bot.mcp.tools import build_server
from workers.base.settings import Settings
from workers.monitoring.logs import configure_logs
from workers.runtime import Runtime
from workers.store.connect import open_store

log = logging.getLogger(__name__)


def launch(settings: Settings, *, http: bool) -> None:
    configure_logs(settings.clarify_log_level, settings)
    shared = settings.redis_url is not None
    if not shared:
        from workers.store.embedded import open_scratch

        log.warning("only the gate works without REDIS_URL")
    with closing(Runtime(settings, open_store(settings) if shared else open_scratch())) as runtime:
        if http:
            from bot.hosting.server import host
            from bot.mcp.service import McpService

            host(runtime, [McpService(runtime, shares_store=shared)], "mcp")
        else:
            build_server(runtime, shares_store=shared).run("stdio")
