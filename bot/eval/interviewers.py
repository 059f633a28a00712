"""The two arms of an interview: a real session, and the plain prompt."""

import io
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence
from typing import Any

from rich.console import Console

from bot.eval.baseline import ROUND_SIZE, PlainInterview, PlainQuestion, PlainSpec
from bot.eval.models import Meter, PendingError, Respondent
from bot.terminal.render import print_card
from core.analyses.base import analysis_of
from core.analyses.briefing import Briefing
from core.analyses.spec import WriteSpec
from core.artifacts.exports import export
from core.base.people import Person, Place
from core.base.plain import plain
from core.cards.parts import ROOT, Card
from core.context.project import project_of
from core.context.snapshot import QUERY_CHARS, Snapshot
from core.engine import fold
from core.flows.brainstorm.analyses.guidance import WriteGuidance
from core.flows.interview.analyses.spec import WriteSpec as WriteInterviewSpec
from core.locales import speaking
from core.rounds.standing import answerable
from core.state.effects import Effect, Gather, Read, Think
from core.state.events import Done, Event, Failed, Gathered, Said, Started, Thought
from core.state.options import Options
from core.state.questions import Asked
from core.state.session import Session
from workers.models.base import ModelError
from workers.models.consult import consult

NO_PREFERENCE = "Either way suits me."
MOST_FORMALITIES = 20
"""Offers and fixed questions in a row, past which a session is going in circles."""

_WRITING = (WriteSpec, WriteInterviewSpec, WriteGuidance)

# Fixed, so that a second run makes the very same requests and finds their replies.
_SESSION_ID = "evaluation"
_START = 1_800_000_000.0
_PLACE = Place(platform="terminal", workspace="eval", channel="eval")
_PERSON = Person(id="you", name="you")


class Interviewer(ABC):
    def __init__(self, model: Respondent, request: str, code: Snapshot | None) -> None:
        self.meter, self.spec_meter = Meter(), Meter()
        self.words_shown = self.first_wait = 0
        self.failure = ""
        """Why the final document is not whole."""
        self._model, self._request, self._code = model, request, code
        self._project = code and project_of(code, request[:QUERY_CHARS])

    @abstractmethod
    def ask(self, answers: Sequence[str]) -> list[PlainQuestion]:
        """Take the answers to the last round and give the next, which is empty at the end.

        An empty answer means no preference. Raises `ModelError`.
        """

    @abstractmethod
    def finish(self, answers: Sequence[str]) -> str:
        """Take the answers to the last round, if any, and give the final document."""

    @property
    @abstractmethod
    def transcript(self) -> str: ...


class PlainInterviewer(Interviewer):
    def __init__(self, model: Respondent, request: str, code: Snapshot | None = None) -> None:
        super().__init__(model, request, code)
        self._exchanges: list[str] = []
        self._open: list[PlainQuestion] = []

    def _take(self, answers: Sequence[str]) -> dict[str, Any]:
        for question, answer in zip(self._open, answers, strict=True):
            self._exchanges.append(f"Q: {question}\nA: {answer or NO_PREFERENCE}")
        self._open = []
        project = Briefing(project=self._project).section("project") if self._project else ""
        conversation = "\n".join(self._exchanges)
        return {"text": self._request, "conversation": conversation, "project": project}

    def finish(self, answers: Sequence[str]) -> str:
        analysis = PlainSpec(**self._take(answers))
        return consult(self._model, analysis, self.spec_meter, small=self._model.small).spec

    def ask(self, answers: Sequence[str]) -> list[PlainQuestion]:
        analysis = PlainInterview(**self._take(answers))
        reply = consult(self._model, analysis, self.meter, small=self._model.small)
        self._open = list(reply.questions[:ROUND_SIZE])
        self.words_shown += sum(len(str(question).split()) for question in self._open)
        return self._open

    @property
    def transcript(self) -> str:
        parts = (f"> {self._request}", *self._exchanges, *(f"Q: {q}" for q in self._open))
        return plain("\n\n".join(parts)) + "\n"


class SessionInterviewer(Interviewer):
    """The engine itself, as one person alone would meet it in a terminal."""

    def __init__(
        self, model: Respondent, request: str, code: Snapshot | None, options: Options
    ) -> None:
        super().__init__(model, request, code)
        self._options = options.but(small_model=model.small)
        self._session: Session | None = None
        self._now = _START
        self._open: list[Asked] = []
        self._page = io.StringIO()
        self._console = Console(file=self._page, color_system=None, soft_wrap=True)
        self._counts_words = True
        self._printed: dict[str, Card] = {}

    def ask(self, answers: Sequence[str]) -> list[PlainQuestion]:
        session = self._answer(answers) if self._session else self._start()
        self._open = []
        for _ in range(MOST_FORMALITIES):
            if session.status != "active":
                return []
            self._open = [asked for asked in answerable(session) if not asked.question.fixed]
            if self._open:
                return [_as_plain(asked) for asked in self._open]
            session = self._say(_formality(session))
        raise ModelError("stuck", "The session neither asked a question nor finished.")

    def finish(self, answers: Sequence[str]) -> str:
        """Past the limit on rounds, the person says `enough` and leaves the rest to the bot."""
        assert self._session is not None
        if answers:
            self._say("enough")
        self._counts_words = False
        for _ in range(MOST_FORMALITIES):
            if not self.ask(answers):
                break
            self._say("enough")
            answers = [""] * len(self._open)
        if self._session.artifact is None:
            raise ModelError("stuck", "The session ended with no result.")
        self.failure = next((it.cause for it in self._session.failures.values()), "")
        return export(self._session.artifact, "markdown")

    @property
    def transcript(self) -> str:
        return self._page.getvalue().lstrip()

    def _start(self) -> Session:
        self._echo(self._request)
        return self._happen(
            Started(
                session=_SESSION_ID,
                place=_PLACE,
                person=_PERSON,
                text=self._request,
                options=self._options,
                direct=True,
                errand=Gather() if self._code else None,
            )
        )

    def _answer(self, answers: Sequence[str]) -> Session:
        session = self._session
        assert session is not None
        # Each goes into its question's own form, where it cannot be taken for anything else.
        for asked, answer in zip(self._open, answers, strict=True):
            if answer or not asked.question.acceptable:
                session = self._say(f"{asked.number}: {answer or NO_PREFERENCE}", asked.card)
        put = {asked.number for asked in self._open}
        if left := [str(a.number) for a in answerable(session) if a.number in put]:
            session = self._say(f"accept {' '.join(left)}")
        return session

    def _say(self, text: str, card: str = "") -> Session:
        self._echo(text)
        self._now += 1
        return self._happen(Said(person=_PERSON, text=text, at=self._now, card=card))

    def _happen(self, event: Event) -> Session:
        """Apply the event and all that follows from it, until the session waits for a person."""
        session, effects = fold(self._session, [event], self._now)
        assert session is not None
        self._session, queue, unanswered = session, deque(effects), set()
        while queue:
            effect = queue.popleft()
            try:
                with speaking(session.language):
                    result = self._carry_out(session, effect)
            except PendingError:
                unanswered.add(effect.id)
            else:
                queue += fold(session, [result], self._now)[1]
        if unanswered & session.pending.keys():
            raise PendingError
        self._print(session)
        if session.failures and session.status != "finished":
            raise ModelError("failed", next(iter(session.failures.values())).cause)
        return session

    def _carry_out(self, session: Session, effect: Effect) -> Event:
        if isinstance(effect, Gather):
            return Gathered(effect=effect.id, project=self._project)
        if isinstance(effect, Read) and self._code:
            return Gathered(effect=effect.id, looked=tuple(map(self._code.look, effect.looks)))
        if not isinstance(effect, Think):
            return Done(effect=effect.id)
        analysis = analysis_of(session, effect)
        try:
            meter = self.spec_meter if isinstance(analysis, _WRITING) else self.meter
            reply = consult(self._model, analysis, meter, small=self._model.small)
        except ModelError as error:
            return Failed(effect=effect.id, cause=str(error))
        return Thought(effect=effect.id, reply=reply.model_dump(mode="json"))

    def _echo(self, text: str) -> None:
        self._page.write("".join(f"\n> {plain(line)}" for line in text.splitlines()) + "\n")

    def _print(self, session: Session) -> None:
        with speaking(session.language):
            for key, card in session.cards.items():
                if key not in self._printed or card.live:
                    print_card(self._console, card, self._printed.get(key))
                is_new = key not in self._printed and key != ROOT
                if is_new and self._counts_words and not card.files:
                    self.words_shown += len(card.text.split())
        self._printed = dict(session.cards)


def _as_plain(asked: Asked) -> PlainQuestion:
    labels = tuple(option.label for option in asked.question.options)
    return PlainQuestion(question=asked.question.text, options=labels)


def _formality(session: Session) -> str:
    """What the card recommends or, failing that, its first choice."""
    if offer := session.offer:
        return "accept" if offer.recommended else offer.words[0]
    picks = (f"{asked.number}a" for asked in answerable(session) if not asked.question.acceptable)
    return " ".join(picks) or "accept"
