"""Setting a terminal session up, from the command line's wishes to its exit status."""

import io
import logging
import sys
import time
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from rich.console import Console

from bot.terminal.arguments import with_typed
from bot.terminal.chat import CREW, SMALL_CREW, Exit, Terminal
from bot.terminal.files import check_writable
from bot.terminal.inbound import place_of
from bot.terminal.render import say
from bot.terminal.typed import Reader, open_reader
from core.base.limits import InputError
from core.base.words import normalise
from core.parsing.commands import COMMANDS, parse_command
from core.parsing.flags import Invocation
from core.state.session import Session
from workers import inbox
from workers.base.settings import Settings
from workers.pool import Pool
from workers.runtime import Runtime
from workers.store.connect import open_store

OFFERED = 20


def launch(
    settings: Settings,
    asked: Invocation,
    *,
    folder: Path,
    read_project: bool,
    out: Path,
    resume_command: str,
) -> Exit:
    if not folder.is_dir():
        raise InputError(f"There is no folder at {folder}.")
    # The session's own cards say what failed; only a fault of ours is worth a log line here.
    logging.getLogger("workers").setLevel(logging.ERROR)
    console = _console()
    store = open_store(settings, folder=f"folder-{place_of(folder).workspace}", private=True)
    with closing(Runtime(settings, store)) as runtime, open_reader(console) as read:
        terminal = Terminal(runtime, console, folder=folder, out=out, resume_command=resume_command)
        _expire_idle_sessions(runtime, terminal, console)
        asked = _with_a_topic(asked, read)
        if asked.command not in ("", "resume"):
            terminal.answer(asked)
            return Exit.FINISHED
        check_writable(out)
        saved = _choose(runtime, terminal, console, asked, read) if asked.command else None
        runtime.open_model()
        with Pool(runtime, SMALL_CREW if settings.small_model else CREW) as pool:
            # Whatever is still running is saved as pending, and runs again on --resume.
            pool.grace = 0.2
            try:
                if saved:
                    terminal.reopen(saved)
                    terminal.hear(asked.text)
                else:
                    terminal.start(asked, read_project=read_project)
                return terminal.converse(read)
            except KeyboardInterrupt:
                return terminal.outcome()


def _with_a_topic(asked: Invocation, read: Reader) -> Invocation:
    while not (asked.text or asked.command):
        if (text := read("What should I clarify? ")) is None:
            raise InputError('Say what to clarify: clarify chat "add dark mode"')
        asked = with_typed(asked, text)
    if not asked.command and normalise(asked.text) in ("help", "list", "resume"):
        return Invocation(command=normalise(asked.text))
    if not asked.command and _command_in(asked.text) in ("amend", "more"):
        return replace(asked, command="resume")
    return asked


def _choose(
    runtime: Runtime, terminal: Terminal, console: Console, asked: Invocation, read: Reader
) -> Session:
    sessions = _candidates(runtime, terminal, asked.text)
    if not sessions:
        raise InputError("There is no saved session for this folder that this could apply to.")
    if len(sessions) == 1:
        return sessions[0]
    numbered = {str(number): session for number, session in enumerate(sessions, 1)}
    for number, session in numbered.items():
        record = None if session.unfinished else session.artifact
        state = f" (finished, as {record.slug})" if record else ""
        say(console, f"{number}. {session.title}{state}")
    while (reply := read("Which one? ")) is not None:
        if chosen := numbered.get(normalise(reply).strip(".)")):
            return chosen
        console.print(f"Type a number from 1 to {len(sessions)}.")
    raise InputError("Several sessions are saved here. Give the number of one.")


def _candidates(runtime: Runtime, terminal: Terminal, reply: str) -> list[Session]:
    """The sessions that the reply could be meant for, the unfinished ones first."""
    listed = partial(runtime.store.listed, terminal.place, limit=OFFERED)
    if (name := _command_in(reply)) == "more":
        return [session for session in listed("finished") if session.options.mode == "deep"]
    spec = COMMANDS.get(name)
    if spec and spec.needs == "finished":
        return listed("finished")
    if spec and spec.needs == "anything" and spec.action in ("steer", "forget"):
        return list({each.id: each for each in (*listed("open"), *listed("finished"))}.values())
    return listed("open") or listed("finished")


def _command_in(text: str) -> str:
    return command.name if (command := parse_command(text)) else ""


def _expire_idle_sessions(runtime: Runtime, terminal: Terminal, console: Console) -> None:
    """No sweeper runs between one terminal session and the next."""
    for session in runtime.store.listed(terminal.place, "open", 0):
        if session.idle_until <= time.time():
            inbox.advance(runtime, session.ref)
            say(console, session.title, "bold")
            terminal.ref = session.ref
            terminal.wait()


def _console() -> Console:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace", line_buffering=True)
    return Console(highlight=False, markup=False, emoji=False, soft_wrap=not sys.stdout.isatty())
