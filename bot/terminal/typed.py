"""Messages from a keyboard or a pipe."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from rich.console import Console

from bot.terminal.picker import Step
from bot.terminal.render import say
from core.base.limits import TEXT_CHARS, InputError
from core.base.words import clip


class Feed(Protocol):
    """What goes on while someone types."""

    def has_news(self) -> bool: ...

    def show_news(self) -> bool:
        """Returns whether the session still takes messages."""

    def steps(self) -> tuple[Step, ...]:
        """What the person at the keyboard could answer by picking."""


class Reader(Protocol):
    def __call__(self, prompt: str, feed: Feed | None = None) -> str | None:
        """The next message; None at the end of the input."""


@contextmanager
def open_reader(console: Console) -> Iterator[Reader]:
    if sys.stdin.isatty():
        from bot.terminal.keyboard import Keyboard, keys_held

        with keys_held():
            yield Keyboard(console)
    else:
        yield Pipe(console)


class Pipe:
    """One message a line, each read only when it is wanted."""

    def __init__(self, console: Console) -> None:
        self._console = console
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace", newline=None)

    def __call__(self, prompt: str, feed: Feed | None = None) -> str | None:
        self._console.print()
        if not (line := sys.stdin.readline()):
            return None
        if "\0" in line:
            raise InputError("The piped input is UTF-16, or not text. Send it as UTF-8.")
        say(self._console, prompt + clip(line.rstrip(), TEXT_CHARS))
        if "\ufffd" in line:
            say(self._console, "⚠ Part of that line is not UTF-8, and was read as \ufffd.")
        return line.lstrip("\ufeff")
