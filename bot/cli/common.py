"""What the commands share."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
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
        except Exception:
            echo(traceback.format_exc(), err=True)
            raise typer.Exit(1) from None


@contextmanager
def plain_errors() -> Iterator[None]:
    """End with the cause on standard error: 2 for bad usage or settings, 1 for a failure."""
    try:
        yield
    except (InputError, OSError) as error:
        echo(str(error), err=True)
        raise typer.Exit(2 if isinstance(error, InputError) else 1) from None
    except Exception as error:
        # Only now, as these imports would double the time that `--help` and `export` take.
        from workers.models.base import ModelError
        from workers.store.errors import StoreError

        if isinstance(error, ModelError):
            echo(str(error), err=True)
            raise typer.Exit(2 if error.kind == "setup" else 1) from None
        if isinstance(error, StoreError):
            echo(f"Redis failed, so the last action was not saved: {error}", err=True)
            raise typer.Exit(1) from None
        raise
