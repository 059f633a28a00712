"""What the commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from core.limits import InputError
from workers.models.base import ModelError

EnvFile = Annotated[
    Path | None, typer.Option("--env-file", help="Read settings from this file too.")
]
ModelName = Annotated[
    str | None, typer.Option("--model", help="gemini:ID, openai:ID or local:HUB_ID_OR_FOLDER.")
]


@contextmanager
def plain_errors() -> Iterator[None]:
    """End with the cause on standard error: 2 for bad usage or settings, 1 for a failure."""
    from redis import RedisError

    try:
        yield
    except (InputError, ModelError, OSError) as error:
        typer.echo(str(error), err=True)
        bad_usage = isinstance(error, InputError) or getattr(error, "kind", "") == "setup"
        raise typer.Exit(2 if bad_usage else 1) from None
    except RedisError as error:
        typer.echo(f"Redis failed, so the last action was not saved: {error}", err=True)
        raise typer.Exit(1) from None
