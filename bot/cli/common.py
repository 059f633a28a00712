"""What the commands share."""

import logging
import traceback
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from bot.terminal.paths import path_of
from core.base.limits import InputError
from core.base.plain import plain

AS_PATH: dict[str, Any] = {"parser": lambda given: path_of(str(given)), "metavar": "PATH"}
"""For an option or argument, so that it takes a `~` or quotes that no shell has dealt with."""

EnvFile = Annotated[
    Path | None, typer.Option("--env-file", help="Read settings from this file too.", **AS_PATH)
]
ModelName = Annotated[
    str | None,
    typer.Option("--model", help="gemini:ID, vertex:ID, openai:ID or local:HUB_ID_OR_FOLDER."),
]


def echo(text: str, *, err: bool = False) -> None:
    typer.echo(plain(text), err=err)


def argument_text(words: list[str]) -> str:
    try:
        return " ".join(words).strip().encode().decode()
    except UnicodeEncodeError:
        raise InputError("The request is not UTF-8 text.") from None


class _PlainFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return plain(super().format(record))


class Commands(TyperGroup):
    """Usage errors, libraries' warnings and crashes all quote their input."""

    def invoke(self, ctx: Any) -> Any:
        if logging.lastResort:
            logging.lastResort.setFormatter(_PlainFormatter())
        try:
            return super().invoke(ctx)
        except (typer.Exit, typer.Abort, BrokenPipeError):
            raise
        except typer.TyperException as error:
            error.message = plain(error.message)
            raise
        except Exception as error:
            status, cause = _ending(error)
            echo(cause, err=True)
            raise typer.Exit(status) from None


def _ending(error: Exception) -> tuple[int, str]:
    """The exit status (2 for bad usage or settings, 3 to run again, else 1), and what to say."""
    if isinstance(error, InputError | OSError):
        return 2 if isinstance(error, InputError) else 1, str(error)
    # Only now, as these imports would double the time that a refusal takes.
    from workers.models.base import ModelError
    from workers.store.errors import StoreError

    if isinstance(error, ModelError):
        return {"setup": 2, "unfinished": 3}.get(error.kind, 1), str(error)
    if isinstance(error, StoreError):
        return 1, f"Redis failed, so the last action was not saved: {error}"
    return 1, traceback.format_exc()
