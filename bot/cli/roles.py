"""Which services each role of a long-running process has."""

import logging
from contextlib import closing

from bot.desk.front import Desk
from bot.hosting.server import Role, Service, host
from core.base.limits import InputError
from workers.base.platforms import PLATFORMS
from workers.base.settings import Settings
from workers.monitoring.logs import configure_logs
from workers.runtime import Runtime
from workers.store.connect import open_store

log = logging.getLogger(__name__)


def serve(settings: Settings, role: Role) -> None:
    if role != "all" and settings.redis_url is None:
        raise InputError(
            f"`clarify {role}` needs REDIS_URL. For a trial without Redis, use `clarify run`."
        )
    configure_logs(settings.clarify_log_level, settings)
    with closing(Runtime(settings, open_store(settings))) as runtime:
        if not runtime.platforms and role != "worker":
            tokens = " or ".join(chat.token for chat in PLATFORMS.values())
            raise InputError(f"Set {tokens}; `clarify setup` shows how.")
        if role != "all" and role != "worker" and role not in runtime.platforms:
            # A Procfile starts both listeners, and its runner stops everything when one exits.
            log.warning(
                "idle", extra={"role": role, "reason": f"{PLATFORMS[role].token} is not set"}
            )
        host(runtime, _services(runtime, role), role)


def serve_agents(settings: Settings, *, http: bool) -> None:
    from bot.mcp.service import McpService
    from bot.mcp.tools import build_server
    from workers.store.embedded import open_scratch

    configure_logs(settings.clarify_log_level, settings)
    if not (shared := settings.redis_url is not None):
        log.warning("only the gate works without REDIS_URL")
    with closing(Runtime(settings, open_store(settings) if shared else open_scratch())) as runtime:
        if http:
            host(runtime, [McpService(runtime, shares_store=shared)], "mcp")
        else:
            build_server(runtime, shares_store=shared).run("stdio")


def _services(runtime: Runtime, role: Role) -> list[Service]:
    wanted = [platform for platform in runtime.platforms if role in ("all", platform)]
    desk, services = Desk(runtime), list[Service]()
    if "slack" in wanted:
        from bot.slack.service import SlackService

        services.append(SlackService(desk, runtime.settings))
    if "discord" in wanted:
        from bot.discord.service import DiscordService

        services.append(DiscordService(desk, runtime.settings, runtime))
    if role == "all" and runtime.settings.clarify_mcp_token:
        from bot.mcp.service import McpService

        services.append(McpService(runtime))
    return services
