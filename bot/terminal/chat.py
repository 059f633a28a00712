"""One session in a terminal, through the same store and jobs as in chat."""

import re
import time
from collections.abc import Callable
from dataclasses import replace
from enum import IntEnum
from pathlib import Path

from rich.console import Console
from rich.text import Text

from bot import channel_desk
from bot.origin import Message, Origin
from bot.starting import check_limits, prepare, start
from bot.terminal import inbound
from bot.terminal.files import taken_slugs, write_files
from bot.terminal.render import print_card
from bot.terminal.workflows import mark, with_guidance_on_disk
from core.artifacts.contract import Artifact
from core.cards import Card, Receipt, note
from core.engine.overview import thread_help
from core.events import Said
from core.flags import Invocation
from core.limits import InputError
from core.locales import _, speaking
from core.people import Attachment
from core.session import Session
from workers import inbox
from workers.runtime import Runtime

ReadLine = Callable[[str], str | None]
"""Given a prompt, the next line; None at the end of the input."""

CREW: list[tuple[str, ...]] = [("fold", "fetch", "think")] * 2 + [
    ("fold", "fetch", "think", "guess")
]
SMALL_CREW: list[tuple[str, ...]] = [("fold", "fetch"), ("think",)]
PROGRESS_SECONDS = 10


class Exit(IntEnum):
    FINISHED = 0
    FAILED = 1
    BAD_USAGE = 2
    UNFINISHED = 3


class Terminal:
    def __init__(
        self,
        runtime: Runtime,
        console: Console,
        *,
        folder: Path,
        out: Path,
        resume_command: str = "clarify chat --resume",
    ) -> None:
        self._resume_command = resume_command
        self._runtime, self._console, self._out = runtime, console, out
        self._folder, self.place = folder, inbound.place_of(folder)
        self._speaker = inbound.person(inbound.FIRST_SPEAKER)
        self._printed: dict[str, Card] = {}
        self._session: Session | None = None
        self._known: Artifact | None = None
        self.ref = ""

    @property
    def _origin(self) -> Origin:
        return inbound.origin_of(self.place, self._speaker)

    def answer(self, asked: Invocation) -> None:
        """Run a command that needs no session, such as `list`."""
        if card := channel_desk.answer(self._runtime, self._origin, Message(asked.text), asked):
            print_card(self._console, card)

    def start(self, asked: Invocation, *, read_project: bool = True) -> None:
        check_limits(Message(asked.text))
        files = []
        if document := inbound.file_named(asked.text):
            asked = replace(asked, text="")
            files.append(document)
        if asked.research:
            files.append(Attachment(name=asked.research, size=0, handle=asked.research))
        message = Message(asked.text, attachments=tuple(files))
        folder = str(self._folder.resolve()) if read_project else ""
        started = prepare(self._runtime, self._origin, message, asked, folder=folder)
        started = with_guidance_on_disk(self._out, started)
        self.ref = start(self._runtime, started.but(taken_slugs=taken_slugs(self._out)))

    def reopen(self, session: Session) -> None:
        self.ref, self._known = session.ref, session.artifact
        self._speaker = session.person(session.decider)
        self._console.print(Text(session.title, style="bold"))
        if session.unfinished:
            self.hear("resume")
        else:
            print_card(self._console, note(*thread_help()[-1:]))

    def hear(self, text: str) -> None:
        if switch := re.fullmatch(r"/as\s+(\S.*)", text.strip(), re.IGNORECASE):
            self._speaker = inbound.person(switch[1])
        elif text.strip():
            check_limits(Message(text))
            origin, mentions = self._origin, inbound.mentions_in(text)
            said = Said(person=origin.person, text=text.strip(), at=origin.at, mentions=mentions)
            inbox.submit(self._runtime, self.ref, said)

    def converse(self, read_line: ReadLine) -> Exit:
        """Take turns until the session ends, or the input does."""
        while session := self.wait():
            if session.status in ("stopped", "closed"):
                break
            if session.status == "finished" and session.artifact != self._known:
                break
            if (text := read_line(f"{self._speaker.name}> ")) is None:
                break
            try:
                with speaking(session.language):
                    self.hear(text)
            except InputError as error:
                self._console.print(Text(str(error)))
        return self.outcome()

    def wait(self) -> Session | None:
        """Print what the workers bring, until it is people's turn."""
        store, began = self._runtime.store, time.monotonic()
        reported = 0
        with self._console.status("") as spinner:
            while True:
                store.changed.clear()
                busy = inbox.has_unfolded(self._runtime, self.ref)
                if (session := store.load(self.ref)) is None and not busy:
                    return None
                if session:
                    self._show(session)
                    if not (busy or (session.pending and session.status != "closed")):
                        return session
                waited = int(time.monotonic() - began)
                with speaking(session.language if session else "en"):
                    progress = _("Thinking… {seconds} s", seconds=waited)
                spinner.update(progress)
                if not self._console.is_terminal and waited // PROGRESS_SECONDS > reported:
                    reported = waited // PROGRESS_SECONDS
                    self._console.print(progress)
                store.changed.wait(0.5)

    def outcome(self) -> Exit:
        session = self._session
        if session is None:
            return Exit.FAILED
        if session.status == "closed":
            never_began = session.progress.stage == "opening"
            return Exit.BAD_USAGE if never_began else Exit.FINISHED
        with speaking(session.language):
            if session.unfinished:
                hint = Text("\n" + _("Saved. Go on with: {command}", command=self._resume_command))
            else:
                how = _(
                    "To reopen it: {command} correct: what is wrong", command=self._resume_command
                )
                hint = Text(how, style="dim")
        self._console.print(hint, soft_wrap=True)
        if session.status == "finished" and session.options.mode == "deep":
            self._console.print(Text("<deep-interview-done/>"))
        if session.failures:
            return Exit.FAILED
        return Exit.UNFINISHED if session.unfinished else Exit.FINISHED

    def _show(self, session: Session) -> None:
        self._session = session
        mark(self._out, session)
        new = [card for card in session.undelivered() if card.key not in session.receipts]
        edited = [card for card in session.undelivered() if card.key in session.receipts]
        # Progress reads best after the echo of an answer, and before the next question.
        for card in (*new[:-1], *edited, *new[-1:]):
            with speaking(session.language):
                if card.key not in session.receipts:
                    print_card(self._console, card)
                    self._save_files(session, card)
                elif card.live:
                    print_card(self._console, card, self._printed.get(card.key, card))
            self._printed[card.key] = card
            self._runtime.store.add_receipt(session, card.key, Receipt(revision=card.revision))
        if session.status == "closed":
            inbox.fold(self._runtime, self.ref)

    def _save_files(self, session: Session, card: Card) -> None:
        for path in write_files(self._out, session, card.files) if card.files else ():
            self._console.print(Text(_("Wrote {path}", path=path), style="green"))
