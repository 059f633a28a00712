"""The two arms of an interview: a real session, and the plain prompt."""

import io
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from pydantic import Field
from rich.console import Console

from bot.eval.baseline import ROUND_SIZE, PlainInterview, PlainQuestion, PlainSpec
from bot.eval.documents import Result
from bot.eval.models import Meter, PendingError, Respondent, Usage
from bot.terminal.render import print_card
from core.analyses.base import Analysis, ReplyT, analysis_of
from core.analyses.briefing import Briefing
from core.analyses.spec import WriteSpec
from core.artifacts.exports import export
from core.base.people import Person, Place
from core.base.plain import plain
from core.base.values import Record, Value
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

_WRITING = (PlainSpec, WriteSpec, WriteInterviewSpec, WriteGuidance)

# Fixed, so that a second run makes the very same requests and finds their replies.
_SESSION_ID = "evaluation"
_START = 1_800_000_000.0
_PLACE = Place(platform="terminal", workspace="eval", channel="eval")
_PERSON = Person(id="you", name="you")


class PutQuestion(Value):
    round: int
    text: str
    answer: str = ""
    """Empty for no preference."""


class Interview(Record):
    """What one arm made of one request."""

    questions: tuple[PutQuestion, ...] = ()
    found_in: tuple[int | None, ...] = ()
    """For each detail, the round that first asked for it."""
    useful: int = 0
    """Questions that asked for a detail."""
    repeated: int = 0
    words_shown: int = 0
    first_wait: int = 0
    """Characters that the model wrote before the first questions showed."""
    failure: str = ""
    """Why the arm stopped short, or its document is not whole. What it had asked by then counts."""
    unscored: str = ""
    """Why the stakeholder or the judge failed."""
    usage: Usage = Usage()
    """Of the question rounds alone."""
    result: Result = Result()
    transcript: str = Field("", exclude=True)

    @property
    def rounds(self) -> int:
        return max((question.round for question in self.questions), default=0)


@dataclass
class Interviewer(ABC):
    model: Respondent
    request: str
    code: Snapshot | None
    stakeholder: Callable[[tuple[str, ...]], list[str]]
    """Gives an answer for each question of a round."""

    def __post_init__(self) -> None:
        self.meter, self.spec_meter = Meter(), Meter()
        self.held = Interview()
        self._project = self.code and project_of(self.code, self.request[:QUERY_CHARS])
        self._echo(self.request)

    @abstractmethod
    def hold(self, rounds: int) -> str:
        """Ask for at most so many rounds, and give the final document. Raises `ModelError`."""

    def _ask(self, round_: int, questions: Iterable[PlainQuestion]) -> list[PutQuestion]:
        if round_ == 1:
            self.held.first_wait = self.meter.usage.output_characters
        texts = tuple(map(str, questions))
        exchanges = zip(texts, self.stakeholder(texts) if texts else (), strict=True)
        put = [PutQuestion(round=round_, text=text, answer=said) for text, said in exchanges]
        self.held.questions += tuple(put)
        return put

    def _consult(self, analysis: Analysis[ReplyT]) -> ReplyT:
        meter = self.spec_meter if isinstance(analysis, _WRITING) else self.meter
        return consult(self.model, analysis, meter, small=self.model.small)

    def _echo(self, text: str) -> None:
        self.held.transcript += "".join(f"\n> {plain(line)}" for line in text.splitlines()) + "\n"


class PlainInterviewer(Interviewer):
    def hold(self, rounds: int) -> str:
        project = Briefing(project=self._project).section("project") if self._project else ""
        asking, exchanges = PlainInterview(text=self.request, project=project), []
        for round_ in range(1, rounds + 1):
            if not (answered := self._ask(round_, self._consult(asking).questions[:ROUND_SIZE])):
                break
            for put in answered:
                exchanges.append(f"Q: {put.text}\nA: {put.answer or NO_PREFERENCE}")
                self.held.transcript += f"\n{plain(exchanges[-1])}\n"
                self.held.words_shown += len(put.text.split())
            asking = asking.but(conversation="\n".join(exchanges))
        return self._consult(PlainSpec(**dict(asking))).spec


@dataclass
class SessionInterviewer(Interviewer):
    """The engine itself, as one person alone would meet it in a terminal."""

    options: Options

    def hold(self, rounds: int) -> str:
        """Past the limit on rounds, the person says `enough` and leaves the rest to the bot."""
        self._start()
        for round_ in range(1, rounds + 1):
            questions = self._open_questions()
            if not (answered := self._ask(round_, map(_as_plain, questions))):
                break
            if round_ == rounds:
                self._say("enough")
                self._counts_words = False
            self._answer(questions, [put.answer for put in answered])
        for _ in range(MOST_FORMALITIES):
            if not (questions := self._open_questions()):
                break
            self._say("enough")
            self._answer(questions, [""] * len(questions))
        if self._session.artifact is None:
            raise ModelError("stuck", "The session ended with no result.")
        self.held.failure = next((it.cause for it in self._session.failures.values()), "")
        return export(self._session.artifact, "markdown")

    def _start(self) -> None:
        started = Started(
            session=_SESSION_ID,
            place=_PLACE,
            person=_PERSON,
            text=self.request,
            options=self.options.but(small_model=self.model.small),
            direct=True,
            gather=Gather() if self.code else None,
        )
        session, effects = fold(None, [started], _START)
        assert session is not None
        self._session, self._counts_words = session, True
        self._printed: dict[str, Card] = {}
        self._settle(effects)

    def _open_questions(self) -> list[Asked]:
        """Empty at the end."""
        for _ in range(MOST_FORMALITIES):
            questions = [asked for asked in answerable(self._session) if not asked.question.fixed]
            if self._session.status != "active":
                return []
            if questions:
                return questions
            self._say(_formality(self._session))
        raise ModelError("stuck", "The session neither asked a question nor finished.")

    def _answer(self, questions: list[Asked], answers: list[str]) -> None:
        # Each goes into its question's own form, where it cannot be taken for anything else.
        for asked, answer in zip(questions, answers, strict=True):
            if answer or not asked.question.acceptable:
                self._say(f"{asked.number}: {answer or NO_PREFERENCE}", asked.card)
        put = {asked.number for asked in questions}
        if left := [str(a.number) for a in answerable(self._session) if a.number in put]:
            self._say(f"accept {' '.join(left)}")

    def _say(self, text: str, card: str = "") -> None:
        self._echo(text)
        said = Said(person=_PERSON, text=text, at=self._session.now + 1, card=card)
        self._settle(fold(self._session, [said], said.at)[1])

    def _settle(self, effects: list[Effect]) -> None:
        """Carry these out and all that follows from them, until the session waits for a person."""
        session, queue, unanswered = self._session, deque(effects), set()
        while queue:
            effect = queue.popleft()
            try:
                with speaking(session.language):
                    result = self._carry_out(effect)
            except PendingError:
                unanswered.add(effect.id)
            else:
                queue += fold(session, [result], session.now)[1]
        if unanswered & session.pending.keys():
            raise PendingError
        self._print()
        if session.failures and session.status != "finished":
            raise ModelError("failed", next(iter(session.failures.values())).cause)

    def _carry_out(self, effect: Effect) -> Event:
        if isinstance(effect, Gather):
            return Gathered(effect=effect.id, project=self._project)
        if isinstance(effect, Read) and self.code:
            return Gathered(effect=effect.id, looked=tuple(map(self.code.look, effect.looks)))
        if not isinstance(effect, Think):
            return Done(effect=effect.id)
        try:
            reply = self._consult(analysis_of(self._session, effect))
        except ModelError as error:
            return Failed(effect=effect.id, cause=str(error))
        return Thought(effect=effect.id, reply=reply.model_dump(mode="json"))

    def _print(self) -> None:
        console = Console(file=(page := io.StringIO()), color_system=None, soft_wrap=True)
        with speaking(self._session.language):
            for key, card in self._session.cards.items():
                if key not in self._printed or card.live:
                    print_card(console, card, self._printed.get(key))
                is_new = key not in self._printed and key != ROOT
                if is_new and self._counts_words and not card.files:
                    self.held.words_shown += len(card.text.split())
        self._printed = dict(self._session.cards)
        self.held.transcript += page.getvalue()


def _as_plain(asked: Asked) -> PlainQuestion:
    labels = tuple(option.label for option in asked.question.options)
    return PlainQuestion(question=asked.question.text, options=labels)


def _formality(session: Session) -> str:
    """What the card recommends or, failing that, its first choice."""
    if offer := session.offer:
        return "accept" if offer.recommended else offer.words[0]
    picks = (f"{asked.number}a" for asked in answerable(session) if not asked.question.acceptable)
    return " ".join(picks) or "accept"
