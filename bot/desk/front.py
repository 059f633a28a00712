"""Where every platform's commands, messages and clicks arrive. It saves, and then replies."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from bot.desk import asking, channel, forms, listings
from bot.desk.origin import UNSAVED, Form, Message, Origin, Reply
from bot.desk.starting import check_limits, prepare, research_file
from core.base import refs
from core.base.limits import InputError
from core.base.people import Person, Place
from core.base.words import clip, word_count
from core.cards.parts import Card, ControlId, TextBox, code, note, spans
from core.channels.questions import kind_of
from core.locales import _, language_of, line, speaking
from core.parsing.commands import parse_command
from core.parsing.flags import Invocation, has_flags, parse_invocation
from core.parsing.talk import is_courtesy, is_question, looks_like_answer
from core.state.events import Said, Started
from workers import inbox
from workers.jobs import threads
from workers.jobs.budget import start_session
from workers.runtime import Runtime
from workers.store.errors import StoreError
from workers.store.indexes import Head

FEWEST_REQUEST_WORDS = 3
"""In a finished session's thread, a shorter mention is a remark rather than a new request."""

log = logging.getLogger(__name__)


class Desk:
    """Safe to call from many threads. In chat, bad input and a store outage come back as cards."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._store = runtime, runtime.store

    def command(self, origin: Origin, message: Message) -> Reply:
        return _errors_as_cards(message.text, lambda: self._command(origin, message))

    def message(self, origin: Origin, message: Message) -> Reply:
        # With the store down, nobody knows which threads are ours. Others' talk is left in peace.
        quiet = not (message.addressed or looks_like_answer(message.text))
        reply = _errors_as_cards(message.text, lambda: self._message(origin, message), quiet=quiet)
        return _button_for(reply) if isinstance(reply, Form) else reply

    def click(
        self,
        origin: Origin,
        control_id: str,
        values: Sequence[str] = (),
        people: Sequence[Person] = (),
    ) -> Reply:
        control = ControlId.parse(control_id)
        if control is None:
            return None
        words = (control.says, *values, *(f"@{person.name}" for person in people))
        message = Message(text=" ".join(words), mentions=tuple(people))
        return _errors_as_cards("", lambda: self._click(origin, control, message))

    def submit(self, origin: Origin, form_id: str, message: Message) -> Reply:
        control = ControlId.parse(form_id)
        if control is None:
            return None
        if control.session:
            text = f"{control.says} {message.text}".strip()
            answered = control._replace(kind="button")
            return _errors_as_cards(
                text, lambda: self._click(origin, answered, replace(message, text=text))
            )
        reply = self.command(origin, message)
        return _button_for(reply) if isinstance(reply, Form) else reply

    def listens(self, place: Place, thread: str) -> bool:
        with suppress(StoreError):
            return self._store.in_thread(place, thread) is not None
        return True

    def home(self, scope: str, person_id: str, can_see: Callable[[str], bool]) -> Card:
        def card() -> Card:
            waiting = self._store.waiting_for(scope, person_id)
            visible = (session for session in waiting if can_see(session.place.channel))
            return listings.home_card(person_id, sorted(visible, key=lambda s: -s.active_at))

        reply = _errors_as_cards("", card)
        assert isinstance(reply, Card)
        return reply

    # For callers that parse for themselves and know their session. These raise their errors.

    def answer(self, origin: Origin, message: Message, asked: Invocation) -> Card | None:
        """Run a command that concerns the channel, such as `list`."""
        return channel.answer(self._runtime, origin, message, asked)

    def start(
        self,
        origin: Origin,
        message: Message,
        asked: Invocation,
        adjust: Callable[[Started], Started] = lambda started: started,
        *,
        folder: str = "",
    ) -> str:
        """Returns the session's ref. `adjust` adds what only the caller knows."""
        started = adjust(prepare(self._runtime, origin, message, asked, folder=folder))
        return start_session(self._runtime, started, origin.event_id)

    def say(self, ref: str, origin: Origin, message: Message, *, card: str = "") -> None:
        inbox.submit(self._runtime, ref, self._said(origin, message, card), origin.event_id)

    def _said(self, origin: Origin, message: Message, card: str = "") -> Said:
        check_limits(message)
        asks = message.addressed and not card and is_question(message.text)
        return Said(
            person=origin.person,
            text=message.text,
            at=origin.at,
            message=message.id,
            card=card,
            mentions=message.mentions,
            attachments=message.attachments,
            addressed=message.addressed,
            edited=message.edited,
            deleted=message.deleted,
            forwarded=message.forwarded,
            guest=origin.guest,
            entries=message.entries,
            earlier=self._store.recall(origin.place, message.text) if asks else (),
        )

    def _command(self, origin: Origin, message: Message) -> Reply:
        check_limits(message)
        asked = self._asked(origin, message)
        if asked.command:
            if not self._store.first_sight(refs.join(origin.place.scope, ""), origin.event_id):
                return None
            return self.answer(origin, message, asked)
        if asking.takes(self._runtime, origin, message, asked):
            return None
        self._check_thread_is_free(origin)
        if message.forwarded:
            asked.text = f"{asked.text}\n\n{message.forwarded}".strip()
        if not asked.text and message.conversation and not message.attachments:
            asked.text = _("Clarify what this conversation asks for.")
        research = research_file(asked.research, message.attachments)
        if not asked.text and all(file == research for file in message.attachments):
            return forms.topic(message.text)
        self.start(origin, message, asked)
        return None

    def _check_thread_is_free(self, origin: Origin) -> None:
        """A typed `1a` can reach only one session."""
        ref = self._store.in_thread(origin.place, origin.thread) if origin.thread else None
        head = self._store.head(ref) if ref and not origin.direct else None
        again = ref and self._store.has_seen(ref, origin.event_id)
        if head and head.status in ("active", "paused") and not again:
            raise InputError(_("This thread has an open session. Start the new one elsewhere."))

    def _message(self, origin: Origin, message: Message) -> Reply:
        ref = self._store.in_thread(origin.place, origin.thread) if origin.thread else None
        head = self._store.head(ref) if ref else None
        is_new = message.addressed and not (message.edited or message.deleted)
        if is_new and self._is_request(head, origin, message):
            return self._command(origin, message)
        if ref is None:
            return None
        said, newest = self._said(origin, message), ref
        if head and head.follows:
            head = self._store.head(ref := threads.addressee(self._store, newest, said))
        if head and is_new and _may_be_request(head, origin, message):
            # Only a model can tell "make it five minutes" from other work.
            asked = self._asked(origin, message)
            request = None if asked.command else prepare(self._runtime, origin, message, asked)
            said = said.but(request=request)
        threads.hand_to(self._runtime, ref, newest, said, origin.event_id)
        return None

    def _is_request(self, head: Head | None, origin: Origin, message: Message) -> bool:
        """Whether it plainly is not for the thread's session."""
        if head is None or has_flags(message.text) or message.text.strip() == "list":
            return True
        # A direct channel without threads keeps its last session, long after that has finished.
        is_over = origin.thread == origin.place.channel and head.status == "finished"
        if is_over and kind_of(message.text) == "record":
            return True
        brings_material = bool(message.attachments or message.forwarded)
        return _may_be_request(head, origin, message) and (
            brings_material or head.status == "closed" or self._runtime.settings.small_model
        )

    def _asked(self, origin: Origin, message: Message) -> Invocation:
        return parse_invocation(
            message.text, message.mentions, now=origin.at, time_zone=origin.time_zone
        )

    def _click(self, origin: Origin, control: ControlId, message: Message) -> Reply:
        if not control.session:
            if control.kind == "text":
                return forms.topic(control.says)
            return channel.resume(self._runtime, origin, control.says.removeprefix("resume "))
        ref = refs.join(origin.place.scope, control.session)
        if (head := self._store.head(ref)) is None:
            return note(line("This session has expired or been forgotten."))
        with speaking(head.language):
            if head.channel != origin.place.channel:
                return note(line("That button works only in its own channel."))
            if forms.concerns(control, message):
                session = self._store.readable(ref)
                entries, reply = forms.respond(session, origin.person.id, control, message)
                if entries:
                    self.say(ref, origin, Message("", entries=entries), card=control.card)
                return reply
            self.say(ref, origin, replace(message, id=""), card=control.card)
            if control.says.startswith("pick "):
                return None
            return note(line("Received: {text}", text=code(clip(message.text, 200))))


def _may_be_request(head: Head, origin: Origin, message: Message) -> bool:
    if head.status not in ("finished", "closed") or origin.direct:
        return False
    text = message.text
    asks = head.status == "finished" and is_question(text)
    return not (parse_command(text) or is_courtesy(text) or asks) and (
        word_count(text + message.forwarded) >= FEWEST_REQUEST_WORDS or bool(message.attachments)
    )


def _errors_as_cards(text: str, handle: Callable[[], Reply], *, quiet: bool = False) -> Reply:
    with speaking(language_of(text[:1_000])):
        try:
            return handle()
        except InputError as error:
            return note(spans(str(error)))
        except StoreError as error:
            log.error("action not saved", extra={"error": type(error).__name__})
            text = _("That was not saved: I cannot reach my store just now. Please try again.")
            return None if quiet else note(spans(text)).but(key=UNSAVED)


def _button_for(form: Form) -> Card:
    """A message cannot open a form, but a button can."""
    says = form.text.strip() if len(form.text) < 60 else ""
    return note(spans(form.label), controls=(TextBox(label=_("Write it…"), says=says),))
