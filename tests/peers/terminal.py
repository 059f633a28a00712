"""The terminal, driven through the same interface as the chat platforms."""

import io
import re
from pathlib import Path

from rich.console import Console

from bot.terminal import inbound
from bot.terminal.arguments import with_typed
from bot.terminal.chat import Terminal
from core.base.limits import InputError
from core.parsing.flags import Invocation


class TerminalPeer:
    """A terminal has no buttons, so a click types what the button says."""

    env = {}  # noqa: RUF012

    def __init__(self, folder: Path):
        self.folder, self.out = folder / "project", folder / "out"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.place = inbound.place_of(self.folder)
        self._screen, self._began, self._form = io.StringIO(), 0, ""

    def __enter__(self):
        return self

    def __exit__(self, *_exception):
        return None

    def connect(self, rig):
        self._rig = rig
        console = Console(file=self._screen, soft_wrap=True, highlight=False, markup=False)
        self.terminal = Terminal(rig.runtime, console, folder=self.folder, out=self.out)

    def disconnect(self):
        return None

    def person(self, name):
        return inbound.person(name)

    def start(self, text, by="ann", files=None):
        self.terminal.hear(f"/as {by}")
        try:
            asked = with_typed(Invocation(), text)
            if asked.command:
                self.terminal.answer(asked)
                return
            for name, content in (files or {}).items():
                path = self.folder.parent / name
                path.write_bytes(content)
                if name == asked.research:
                    asked.research = str(path)
                else:
                    asked.text = str(path)
            self._began = self._screen.tell()
            self.terminal.start(asked)
        except InputError as error:
            self._screen.write(f"{error}\n")
            return
        self._settle()

    def say(self, text, by="ann", to_bot=False):
        self.terminal.hear(f"/as {by}")
        self.terminal.hear(text)
        self._settle()

    def click(self, says, by="ann"):
        assert says in self.controls(), f"no control says {says!r}"
        if says == "" or says.endswith(":"):
            self._form = says
        else:
            self.say(says, by)

    def choose(self, says, values, by="ann"):
        assert says in self.controls(), f"no control says {says!r}"
        mark = "@" if says.startswith("ask") else ""
        self.say(" ".join((says, *(mark + value for value in values))), by)

    def fill(self, text, by="ann"):
        self.say(f"{self._form} {text}", by)

    def follow(self):
        self._settle()

    def messages(self):
        return [part for part in self._screen.getvalue()[self._began :].split("\n\n") if part]

    def controls(self):
        session = self._rig.store.load(self.terminal.ref)
        parts = (
            (part for card in session.cards.values() for part in card.sections) if session else ()
        )
        return [control.says for part in parts for control in part.controls]

    def files(self):
        found = (path for path in self.out.rglob("*") if path.is_file())
        return {path.name.removeprefix("."): path.read_text(encoding="utf-8") for path in found}

    def pinged(self):
        lines = re.findall(r"^(?:@\S+ ?)+$", self._screen.getvalue(), re.MULTILINE)
        return [name[1:] for line in lines for name in line.split()]

    def private(self, name):
        return self._screen.getvalue().split("\n\n")

    def _settle(self):
        self.terminal.wait()
        self._rig.settle()
