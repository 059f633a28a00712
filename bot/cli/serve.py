"""The long-running commands: `clarify run`, and the single roles that it combines."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import EnvFile, ModelName

if TYPE_CHECKING:
    from bot.hosting.server import Role

ROLES: dict[str, tuple["Role", str]] = {
    "run": ("all", "Run every configured platform and the workers in one process."),
    "slack": ("slack", "Listen to Slack. Needs REDIS_URL and a worker."),
    "discord": ("discord", "Listen to Discord. Needs REDIS_URL and a worker."),
    "worker": ("worker", "Call the model and post the cards. Needs REDIS_URL."),
}
"""By command, with its help."""


def command_for(role: "Role") -> Callable[..., None]:
    def command(model: ModelName = None, env_file: EnvFile = None) -> None:
        from bot.cli.roles import serve
        from workers.base.settings import load_settings

        serve(load_settings(env_file, model), role)

    return command


def mcp(
    http: Annotated[
        bool, typer.Option("--http", help="Serve /mcp on HOST and PORT. Needs CLARIFY_MCP_TOKEN.")
    ] = False,
    model: ModelName = None,
    env_file: EnvFile = None,
) -> None:
    """Let coding agents ask the team, over MCP. All but the gate needs REDIS_URL."""
    from bot.cli.roles import serve_agents
    from workers.base.settings import load_settings

    serve_agents(load_settings(env_file, model), http=http)
