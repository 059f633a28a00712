"""`clarify mcp`."""

from typing import Annotated

import typer

from bot.cli.common import EnvFile, ModelName, plain_errors


def mcp(
    http: Annotated[
        bool, typer.Option("--http", help="Serve /mcp on HOST and PORT. Needs CLARIFY_MCP_TOKEN.")
    ] = False,
    model: ModelName = None,
    env_file: EnvFile = None,
) -> None:
    """Let coding agents ask the team, over MCP. All but the gate needs REDIS_URL."""
    from bot.mcp.launch import launch
    from workers.base.settings import load_settings

    with plain_errors():
        launch(load_settings(env_file, model), http=http)
