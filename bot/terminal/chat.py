"""One session in a terminal, through the same store and jobs as in chat."""

import re
import time
from dataclasses import replace
from enum import IntEnum
from pathlib import Path

from rich.console import Console

from bot.desk.front import Desk
from bot.desk.origin import Message, Origin
from bot.desk.starting import check_files, check_limits
from bot.terminal import inbound
from bot.terminal.files import delete_files, taken_slugs, write_files
from bot.terminal.paths import path_of
from bot.terminal.picker import Step, steps_for
from bot.terminal.render import print_card, say
from bot.terminal.typed import Reader
from bot.terminal.workflows import mark, with_guidance_on_disk
from core.base.limits import InputError
from core.base.plain import DONE_MARKER
from core.cards.parts import Card, Receipt, note
from core.engine.overview import thread_help
from core.locales import _, speaking
from core.parsing.flags import Invocation
from core.state.artifact import Artifact
from core.state.events import Started
from core.state.session import Session
from workers import inbox
from workers.runtime import Runtime

CREW: list[tuple[str, ...]] = [("fold", "fetch", "think")] * 2 + [
    ("fold", "fetch", "think", "guess")
]
SMALL_CREW: list[tuple[str, ...]] = [("fold", "fetch"), ("think",)]
PROGRESS_SECONDS = 10
_SWITCH = re.compile(r"^/as[^\S\n]++(\S.*)", re.IGNORECASE | re.MULTILINE)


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
        self._desk = Desk(runtime)
        self._folder, self.place = folder, inbound.place_of(folder)
        self._speaker = inbound.person(inbound.FIRST_SPEAKER)
        self._printed: dict[str, Card] = {}
        self._session: Session | None = None
        self._known: Artifact | None = None
        self._recorded: Session | None = None
        self.ref = ""

    @property
    def _origin(self) -> Origin:
        return inbound.origin_of(self.place, self._speaker)

    def answer(self, asked: Invocation) -> None:
        """Run a command that needs no session, such as `list`."""
        if card := self._desk.answer(self._origin, Message(asked.text), asked):
            print_card(self._console, card)

    def start(self, asked: Invocation, *, read_project: bool = True) -> None:
        check_limits(Message(asked.text))
        text, files = inbound.with_files(asked.text, opening=True)
        asked = replace(asked, text=text)
        if asked.research:
            research = inbound.attachment(path_of(asked.research)).but(name=asked.research)
            files += (research,)
        message = Message(asked.text, attachments=files)
        folder = str(self._folder.resolve()) if read_project else ""
        self.ref = self._desk.start(self._origin, message, asked, self._with_disk, folder=folder)

    def _with_disk(self, started: Started) -> Started:
        return with_guidance_on_disk(self._out, started).but(taken_slugs=taken_slugs(self._out))

    def reopen(self, session: Session) -> None:
        self.ref, self._known = session.ref, session.artifact
        self._recorded = session if session.artifact else None
        self._speaker = session.person(session.decider)
        say(self._console, session.title, "bold")
        if session.unfinished:
            self.hear("resume")
        else:
            print_card(self._console, note(*thread_help()[-1:]))

    def hear(self, text: str) -> None:
        check_limits(Message(text))
        # A paste that begins with /as is a script, in which each /as line begins a message.
        before, *turns = _SWITCH.split(text.strip())
        if before or not turns:
            self._submit(text)
            return
        for name, said in zip(turns[::2], turns[1::2], strict=True):
            self._speaker = inbound.person(name)
            self._submit(said)

    def _submit(self, typed: str) -> None:
        text, files = inbound.with_files(typed, opening=False)
        check_files(files)
        if text or files:
            message = Message(text, mentions=inbound.mentions_in(text), attachments=files)
            self._desk.say(self.ref, self._origin, message)

    def has_news(self) -> bool:
        session = self._runtime.store.load(self.ref)
        return session is None or bool(session.undelivered())

    def show_news(self) -> bool:
        if session := self._runtime.store.load(self.ref):
            self._show(session)
        return session is not None and self._takes_messages(session)

    def steps(self) -> tuple[Step, ...]:
        return steps_for(self._session, self._speaker.id) if self._session else ()

    def _takes_messages(self, session: Session) -> bool:
        if session.status == "finished":
            return session.artifact == self._known
        return session.status not in ("stopped", "closed")

    def converse(self, read: Reader) -> Exit:
        """Take turns until the session ends, or the input does."""
        while (session := self.wait()) and self._takes_messages(session):
            if (text := read(f"{self._speaker.name}> ", self)) is None:
                break
            try:
                with speaking(session.language):
                    self.hear(text)
            except InputError as error:
                say(self._console, str(error))
        return self.outcome()

    def wait(self) -> Session | None:
        """Print what the workers bring, until it is people's turn."""
        store, began = self._runtime.store, time.monotonic()
        reported = 0
        with self._console.status("") as spinner:
            while True:
                store.changed.clear()
                busy = store.has_events(self.ref)
                if (session := store.load(self.ref)) is None and not busy:
                    return None
                if session:
                    self._show(session)
                    working = session.pending or session.retry_at
                    if not (busy or (working and session.status != "closed")):
                        return session
                waited = int(time.monotonic() - began)
                with speaking(session.language if session else "en"):
                    progress = _("Thinking… {seconds} s", seconds=waited)
                    if session and session.retry_at and not session.pending:
                        left = max(0, round(session.retry_at - time.time()))
                        progress = _("Waiting for the model's service… {seconds} s", seconds=left)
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
            return Exit.BAD_USAGE if session.because == "nothing to clarify" else Exit.FINISHED
        with speaking(session.language):
            command = self._resume_command
            if session.unfinished:
                hint = "\n" + _("Saved. Go on with: {command}", command=command)
            else:
                hint = _("To reopen it: {command} correct: what is wrong", command=command)
        say(self._console, hint, "" if session.unfinished else "dim", wrap=False)
        if session.status == "finished" and session.options.mode == "deep":
            self._console.print(DONE_MARKER, soft_wrap=True)
        if session.failures:
            return Exit.FAILED
        return Exit.UNFINISHED if session.unfinished else Exit.FINISHED

    def _show(self, session: Session) -> None:
        self._session = session
        mark(self._out, session)
        self._follow_record(session)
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
            inbox.advance(self._runtime, self.ref)

    def _save_files(self, session: Session, card: Card) -> None:
        for path in write_files(self._out, session, card.files) if card.files else ():
            say(self._console, _("Wrote {path}", path=path), "green")

    def _follow_record(self, session: Session) -> None:
        if session.artifact:
            self._recorded = session
        elif session.because == "forgotten" and self._recorded:
            deleted, changed = delete_files(self._out, self._recorded)
            self._recorded = None
            with speaking(session.language):
                for path in deleted:
                    say(self._console, _("Deleted {path}", path=path))
                for path in changed:
                    say(self._console, _("Kept {path}, as it has been edited since.", path=path))
