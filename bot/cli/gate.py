"""`clarify gate`."""

from typing import Annotated

import typer

from bot.cli.common import EnvFile, ModelName, argument_text
from core.base.plain import plain_json


def gate(
    text: Annotated[list[str], typer.Argument(help="The request.")],
    capabilities: Annotated[str, typer.Option(help="What the team or agent can do.")] = "",
    model: ModelName = None,
    env_file: EnvFile = None,
) -> None:
    """Print the gate's verdict on a request, as JSON."""
    from workers.base.settings import load_settings
    from workers.models.factory import open_model
    from workers.models.verdict import check_request, judge
    from workers.monitoring.metrics import Counters

    request, settings = argument_text(text), load_settings(env_file, model)
    check_request(request, capabilities)
    small = settings.small_model
    verdict = judge(open_model(settings), request, capabilities, Counters(), small=small)
    typer.echo(plain_json(verdict.model_dump_json(indent=2)).encode())
