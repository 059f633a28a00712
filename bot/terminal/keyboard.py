"""The prompt of an interactive terminal. Its history is in memory only, so `forget` misses none."""

import asyncio
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from prompt_toolkit import PromptSession
from prompt_toolkit.application import in_terminal
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.output import create_output
from prompt_toolkit.output.vt100 import Vt100_Output
from rich.console import Console

from bot.terminal.typed import Feed
from core.base.plain import plain

LOOK_SECONDS = 0.5

_KEYS = KeyBindings()


@_KEYS.add("enter")
def _send(event: KeyPressEvent) -> None:
    """A paste is unmarked while the bot thinks, and in some terminals. More keys wait behind it."""
    event.key_processor.feed_multiple(event.app.input.read_keys())
    if any(press.key != Keys.CPRResponse for press in event.key_processor.input_queue):
        event.current_buffer.insert_text("\n")
    else:
        event.current_buffer.validate_and_handle()


@_KEYS.add("escape", "enter")
def _new_line(event: KeyPressEvent) -> None:
    event.current_buffer.insert_text("\n")


@_KEYS.add("tab")
def _tab(event: KeyPressEvent) -> None:
    event.current_buffer.insert_text("\t")


@contextmanager
def keys_held() -> Iterator[None]:
    """Between prompts, the terminal would echo keys into the cards, and cut long lines short."""
    if sys.platform == "win32":
        yield
        return
    import termios
    import tty

    before = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin, termios.TCSANOW)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, before)


class Keyboard:
    def __init__(self, console: Console) -> None:
        self._console = console
        output = create_output(always_prefer_tty=True)
        if isinstance(output, Vt100_Output):
            # Only menus need the cursor's row, and a terminal that does not tell it delays Enter.
            output.enable_cpr = False
        self._prompt = PromptSession[str](
            multiline=True, key_bindings=_KEYS, prompt_continuation="", output=output
        )

    def __call__(self, prompt: str, feed: Feed | None = None) -> str | None:
        def watch() -> None:
            if feed:
                self._prompt.app.create_background_task(self._watch(feed))

        self._console.print()
        try:
            typed = self._prompt.prompt([("ansicyan", plain(prompt))], pre_run=watch)
        except EOFError:
            return None
        return typed.encode(errors="surrogateescape").decode(errors="replace")

    async def _watch(self, feed: Feed) -> None:
        """Cards go above the prompt, which is then drawn again with what has been typed."""
        app = self._prompt.app
        try:
            while True:
                await asyncio.sleep(LOOK_SECONDS)
                if feed.has_news():
                    async with in_terminal():
                        if not feed.show_news():
                            raise EOFError
                        self._console.print()
        except Exception as error:
            if not app.is_done:
                app.exit(exception=error)
