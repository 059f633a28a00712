"""`clarify export`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.common import AS_PATH
from core.base.limits import InputError


def export(
    artifact: Annotated[
        Path | None, typer.Argument(help="A session's JSON artifact.", **AS_PATH)
    ] = None,
    kind: Annotated[
        str, typer.Option("--format", help="markdown, madr, spec-kit or csv.")
    ] = "markdown",
    schema: Annotated[bool, typer.Option("--schema", help="Print the JSON Schema.")] = False,
) -> None:
    """Write an artifact to standard output in another format."""
    from core.artifacts import exports

    if schema:
        text = json.dumps(exports.artifact_schema(), indent=2) + "\n"
    elif artifact is None:
        raise InputError("Name an artifact, or ask for --schema.")
    elif not artifact.is_file():
        raise InputError(f"There is no file at {artifact}.")
    else:
        text = exports.export(
            exports.read_artifact(artifact.name, artifact.read_bytes()), kind.lower()
        )
    typer.echo(text.encode(), nl=False)
