"""The prompt of an interactive terminal. Its history is in memory only, so `forget` misses none."""

import asyncio
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from prompt_toolkit import PromptSession
from prompt_toolkit.application import in_terminal
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent, merge_key_bindings
from prompt_toolkit.keys import Keys
from prompt_toolkit.output import create_output
from prompt_toolkit.output.vt100 import Vt100_Output
from rich.console import Console

from bot.terminal.picker import Picker
from bot.terminal.typed import Feed
from core.base.plain import plain

LOOK_SECONDS = 0.5
UNSEEN_SECONDS = 0.3
"""A key that comes this soon after the options was pressed before anyone had seen them."""

_KEYS = KeyBindings()


def _more_keys_wait(event: KeyPressEvent) -> bool:
    event.key_processor.feed_multiple(event.app.input.read_keys())
    return any(press.key != Keys.CPRResponse for press in event.key_processor.input_queue)


@_KEYS.add("enter")
def _send(event: KeyPressEvent) -> None:
    """A paste is unmarked while the bot thinks, and in some terminals. More keys wait behind it."""
    if _more_keys_wait(event):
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
        keys = merge_key_bindings([_KEYS, self._picking_keys()])
        self._prompt = PromptSession[str](
            multiline=True, key_bindings=keys, prompt_continuation="", output=output
        )
        self._picker, self._shown_at = Picker(()), 0.0
        self._waiting: list[str | None] = []
        """What was typed after some picks. The picks go first, as a message of their own."""

    def __call__(self, prompt: str, feed: Feed | None = None) -> str | None:
        def watch() -> None:
            if feed:
                self._prompt.app.create_background_task(self._watch(feed))

        def message() -> StyleAndTextTuples:
            shown = not self._prompt.app.is_done
            above = self._picker.lines(active=self._is_picking()) if shown else []
            return [*above, ("ansicyan", plain(prompt))]

        if self._waiting:
            return self._waiting.pop()
        self._picker, self._shown_at = Picker(feed.steps() if feed else ()), time.monotonic()
        self._console.print()
        typed: str | None
        try:
            typed = self._prompt.prompt(message, pre_run=watch)
            typed = typed.encode(errors="surrogateescape").decode(errors="replace")
        except EOFError:
            typed = None
        if self._picker.reply in ("", typed):
            return typed
        self._waiting.append(typed)
        return self._picker.reply

    def _is_picking(self) -> bool:
        return bool(self._picker.steps) and not self._prompt.default_buffer.text

    def _picking_keys(self) -> KeyBindings:
        """These act only on an empty line, so typing is never in their way."""
        keys = KeyBindings()
        seen = Condition(lambda: time.monotonic() - self._shown_at >= UNSEEN_SECONDS)
        picking = Condition(self._is_picking) & seen
        keys.add("up", filter=picking)(lambda _event: self._picker.move(-1))
        keys.add("down", filter=picking)(lambda _event: self._picker.move(1))
        keys.add("left", filter=picking)(lambda _event: self._picker.turn(-1))
        keys.add("right", filter=picking)(lambda _event: self._picker.turn(1))
        keys.add(" ", filter=picking)(lambda _event: self._picker.tick())

        @keys.add("enter", filter=picking)
        def confirm(event: KeyPressEvent) -> None:
            if _more_keys_wait(event) and not self._picker.touched:
                return  # A paste that begins with an empty line.
            event.current_buffer.insert_text(self._picker.confirm())
            if self._picker.complete and not event.current_buffer.text:
                event.current_buffer.insert_text(self._picker.reply)
                event.current_buffer.validate_and_handle()

        return keys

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
                        if self._picker.follow(feed.steps()):
                            self._shown_at = time.monotonic()
        except Exception as error:
            if not app.is_done:
                app.exit(exception=error)
