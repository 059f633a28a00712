"""`clarify chat`."""

import gc
import shlex
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from bot.cli.common import AS_PATH, EnvFile, ModelName, argument_text


class ChatCommand(TyperCommand):
    """Keeps the arguments' order, which tells `--deadline 2 days` from a request about days."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta["arguments"] = list(args)
        return super().parse_args(ctx, args)


def _flag(name: str, about: str, **more: Any) -> Any:
    return typer.Option(name, help=about, **more)


def _resume_command(options: dict[str, Path | str | None]) -> str:
    """Without its options, it would find no session, write elsewhere or lack the model."""
    given = (word for name, value in options.items() if value for word in (name, str(value)))
    return shlex.join(("clarify", "chat", *given, "--resume"))


def chat(
    context: typer.Context,
    text: Annotated[
        list[str] | None, typer.Argument(help="The request, or the paths of its files.")
    ] = None,
    gate: Annotated[bool, _flag("--gate", "The one-question gate alone.")] = False,
    quick: Annotated[bool, _flag("--quick", "No questions.")] = False,
    brainstorm: Annotated[
        bool, _flag("--brainstorm", "Roles, their questions, conflicts.")
    ] = False,
    count: Annotated[str | None, _flag("--count", "Roles in a brainstorm, 1 to 9.")] = None,
    deep: Annotated[bool, _flag("--deep", "A scored interview that ends in a spec.")] = False,
    threshold: Annotated[str | None, _flag("--threshold", "Ambiguity that ends it.")] = None,
    research: Annotated[str, _flag("--research", "Start from this research artifact.")] = "",
    vote: Annotated[bool, _flag("--vote", "Rounds are votes; /as NAME changes speaker.")] = False,
    voters: Annotated[list[str] | None, _flag("--with", "Who votes: @ann @bob.")] = None,
    deadline: Annotated[str | None, _flag("--deadline", "A vote's end: 2d, Friday 5pm.")] = None,
    blind: Annotated[bool, _flag("--blind", "Hide the tally until the close.")] = False,
    glossary: Annotated[bool, _flag("--glossary", "Show or edit the folder's words.")] = False,
    defaults: Annotated[bool, _flag("--settings", "Show or edit its defaults.")] = False,
    search: Annotated[bool, _flag("--search", "Search its past decisions.")] = False,
    resume: Annotated[bool, _flag("--resume", "Go on with a saved session.")] = False,
    out: Annotated[Path, _flag("--out", "Where the artifact goes.", **AS_PATH)] = Path(),
    project: Annotated[Path | None, _flag("--project", "The project's folder.", **AS_PATH)] = None,
    no_project: Annotated[bool, _flag("--no-project", "Leave the working folder unread.")] = False,
    model: ModelName = None,
    env_file: EnvFile = None,
) -> None:
    """Clarify a request in this terminal."""
    # By default the collector takes a seventh of the start, walking what the imports build.
    gc.set_threshold(100_000)
    from bot.terminal.arguments import invocation_of
    from workers.base.settings import load_settings

    modes = {"gate": gate, "quick": quick, "brainstorm": brainstorm, "deep": deep}
    asked = invocation_of(
        [argument_text([word]) for word in text or ()],
        switches=modes | {"vote": vote, "blind": blind},
        values={"count": count, "threshold": threshold, "deadline": deadline},
        voters=voters or [],
        arguments=context.meta["arguments"],
    )
    asked.research = research
    commands = {"glossary": glossary, "settings": defaults, "search": search, "resume": resume}
    asked.command = next((name for name, chosen in commands.items() if chosen), "")
    settings = load_settings(env_file, model)
    # Bad usage is refused before the slow imports.
    from bot.terminal.launch import launch

    status = launch(
        settings,
        asked,
        folder=project or Path(),
        read_project=bool(project) or not no_project,
        out=out,
        resume_command=_resume_command(
            {
                "--project": project,
                "--out": None if out == Path() else out,
                "--model": model,
                "--env-file": env_file,
            }
        ),
    )
    raise typer.Exit(status)
