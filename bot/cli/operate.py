"""The operator's commands: `setup`, `doctor`, `backup` and `restore`."""

import sys
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot.cli.common import AS_PATH, EnvFile, ModelName, echo
from core.base.limits import InputError
from core.base.plain import plain

if TYPE_CHECKING:
    from workers.backup.copying import Outcome
    from workers.base.settings import Settings

BackupFile = Annotated[Path, typer.Argument(**AS_PATH)]

_COLOURS = {"ok": "green", "note": "yellow", "FAIL": "red"}


def setup(
    platform: Annotated[
        Literal["slack", "discord"] | None,
        typer.Argument(case_sensitive=False, help="Both, if left out."),
    ] = None,
    url: Annotated[
        str | None, typer.Option(help="Slack: a public address, for HTTP in place of Socket Mode.")
    ] = None,
    application_id: Annotated[
        str | None, typer.Option(help="Discord: needed only while DISCORD_TOKEN is not set.")
    ] = None,
    model: ModelName = None,
    env_file: EnvFile = None,
) -> None:
    """Set up Slack or Discord. At a terminal, takes and checks the tokens, and saves them."""
    from workers.base.settings import load_settings

    if platform == "discord" and url:
        raise InputError("--url goes with slack.")
    if platform == "slack" and application_id:
        raise InputError("--application-id goes with discord.")
    if platform and not application_id and _interactive():
        from bot.cli.guided import Guide

        guide = Guide(env_file, model)
        if platform == "slack":
            guide.slack(url)
        else:
            guide.discord()
        raise typer.Exit(0 if guide.finish() else 1)
    settings, guides = load_settings(env_file), {}
    if platform != "discord":
        from bot.slack import setup as slack

        guides["Slack"] = slack.instructions(settings, url)
    if platform != "slack":
        from bot.discord import setup as discord

        guides["Discord"] = discord.instructions(settings, application_id)
    for name, steps in guides.items():
        typer.echo(steps if platform else f"== {name} ==\n\n{steps}\n")


def doctor(
    channel: Annotated[
        str | None,
        typer.Option(help="A channel's link or id: post sample cards there, then delete them."),
    ] = None,
    model: ModelName = None,
    env_file: EnvFile = None,
) -> None:
    """Check Redis, the workers, the model and the platforms. Makes one model call."""
    from bot.cli.doctor import examine
    from workers.base.settings import load_settings

    failed = False
    settings = load_settings(env_file, model)
    findings = examine(settings)
    if channel is not None:
        from bot.cli.rehearsal import channel_named, rehearse

        platform, channel = channel_named(settings, channel)
        findings = chain(findings, rehearse(settings, platform, channel, _let_look))
    for level, subject, advice in findings:
        mark = typer.style(f"{level:<4}", fg=_COLOURS[level])
        typer.echo(f"{mark}  " + plain(f"{subject}: {advice}" if advice else subject))
        failed |= level == "FAIL"
    raise typer.Exit(int(failed))


def backup(file: BackupFile, env_file: EnvFile = None) -> None:
    """Write every session and channel to a file."""
    from workers.backup.copying import back_up
    from workers.base.settings import load_settings

    settings = load_settings(env_file)
    outcome = back_up(settings, file)
    echo(f"Saved {_copied(outcome)} from {_store_name(settings)} to {file}.")
    if outcome.unreadable:
        echo("These could not be read. Any copy that the file had of them is kept:", err=True)
        for name, why in outcome.unreadable.items():
            echo(f"  {name}: {why}", err=True)
        raise typer.Exit(1)


def restore(
    file: BackupFile,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Also replace what has changed since the backup.")
    ] = False,
    env_file: EnvFile = None,
) -> None:
    """Add a backup's sessions and channels to the store."""
    from workers.backup.copying import restore as restore_backup
    from workers.base.settings import load_settings

    settings = load_settings(env_file)
    outcome = restore_backup(settings, file, overwrite=overwrite)
    echo(f"Restored {_copied(outcome)} to {_store_name(settings)}.")
    if outcome.same:
        echo(f"Already there: {outcome.same:,}.")
    if outcome.deleted:
        echo(f"Forgotten or expired since the backup, and left out: {outcome.deleted:,}.")
    if outcome.kept:
        echo("These have changed since the backup, and were kept; --overwrite replaces them:")
        echo("\n".join(f"  {name}" for name in outcome.kept))


def _interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _let_look(link: str) -> None:
    if _interactive():
        echo(f"See how the cards look, on a phone too: {link}")
        typer.prompt("Enter deletes them", default="", show_default=False, prompt_suffix=". ")


def _copied(outcome: "Outcome") -> str:
    counts = ((outcome.copied[kind], kind) for kind in ("session", "channel"))
    return " and ".join(f"{count:,} {kind}{'s' * (count != 1)}" for count, kind in counts)


def _store_name(settings: "Settings") -> str:
    return "Redis" if settings.redis_url else f"the embedded store in {settings.clarify_data_dir}"
