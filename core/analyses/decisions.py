"""What is left to decide: first from the request, then again after each round."""

from collections.abc import Iterable
from typing import Any, Literal, Self

from pydantic import Field

from core.analyses.base import Analysis, Problem
from core.analyses.briefing import Briefing
from core.analyses.proposals import (
    HOW_TO_ASK,
    ProposedQuestion,
    citation_problems,
    passing,
    problems_of,
)
from core.analyses.terms import CorrectedTerms
from core.base.values import Value
from core.state.artifact import Topic
from core.state.coverage import CHECKLIST, CoverageReport, uncovered
from core.state.effects import About
from core.state.questions import Question
from core.state.session import Session

_WHAT_TO_ASK = f"""
    Walk this checklist, and report which topics are clear, partial or not applicable:
    {CHECKLIST}
    Think of the intake form that a seasoned professional in this very field would hand over: who it
    is for and at what level; what they have or do now, how much of it, and with which tools or
    devices; what each loose word in the request means to them, and by what measure they would
    judge; which kinds, subjects or parts matter, and how far to go; their tastes and must-nots; the
    form of the result; and money, time and place, each on its own. A topic is clear only if the
    material says all of it that applies, not because you could assume it. Ask wherever people who
    sent this request would give different answers and the result would differ with them; for a fact
    about the asker, recommend the likeliest answer. Go for breadth before depth: each basic of the
    whole request gets its question before any answer is refined, and fine tuning that is cheap to
    change afterwards has the lowest impact. Where the result has several parts, one question that
    lets people tick the parts that they care about beats a question on each. Never ask what the
    material already answers, earlier decisions included, or what a <waiting> question will, and
    offer nothing that contradicts a constraint. Where there is research, ask about design choices
    that its findings raise. A question that rests on a file or a finding cites its path or theme.
    {HOW_TO_ASK}"""

# Listing them first makes a model survey the field before it words any question.
_UNKNOWNS = "The intake form's headings that are still blank, most basic first, a few words each."


class OpenPoint(ProposedQuestion):
    kind: Literal["motivation", "ambiguity", "implied_requirement", "technical"]
    topic: Topic
    several: bool = Field(False, description="More than one option can be chosen together.")
    impact: int = Field(ge=1, le=3, description="3: a wrong guess means redoing the work.")
    uncertainty: int = Field(ge=1, le=3, description="3: you could not guess the answer.")
    depends_on: str = Field("", description="The area of a question to answer first, or empty.")
    cites: tuple[str, ...] = ()

    def as_question(self, **fields: Any) -> Question:
        picks = len(self.options) if self.several else 1
        return super().as_question(max_picks=picks, **fields)

    def problems(self, briefing: Briefing) -> list[Problem]:
        return super().problems(briefing) + citation_problems(self.question, self.cites, briefing)

    def _option_faults(self, most_recommended: int = 1) -> Iterable[str]:
        return super()._option_faults(len(self.options) if self.several else 1)


class Sizing(Value):
    summary: str = Field(description="What is to be done, in one or two sentences.")
    files: int = Field(ge=0, description="Your estimate of the files that the work touches.")
    stories: int = Field(ge=0, description="Your estimate of its user stories.")


class Plan(Sizing):
    motivation: str = Field(
        description="What breaks or stalls without this work, if the material says or plainly "
        "implies it. Else empty."
    )
    motivation_waits: bool = Field(False, description="A <waiting> question asks for it.")
    unknowns: tuple[str, ...] = Field((), description=_UNKNOWNS)
    coverage: CoverageReport = CoverageReport()
    questions: tuple[OpenPoint, ...]


class FindDecisions(Analysis[Plan]):
    name = "decisions"
    reply_type = Plan
    instructions = f"""
    You prepare the questions that a team must answer so that someone else could do the requested
    work without coming back to ask. Find, the most valuable first:
    - ambiguity: words or missing facts that leave really different results possible;
    - implied_requirement: what the request needs but does not say;
    - technical: a real choice of approach, with two or three options;
    - motivation: one question on what breaks or stalls without the work, with the likely reasons
      as options. Ask it if, and only if, the material leaves that missing or vague.
    People see several questions at once and can accept all of your recommendations with one word,
    so a question costs them little, and a point that you pass over is a guess built into the work.
    A request that pins everything down deserves one question or none, a narrow one three to five,
    and an open one eight to ten.
    {_WHAT_TO_ASK}"""

    briefing: Briefing
    waiting: tuple[Question, ...] = ()

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        return cls(briefing=Briefing.of(session), waiting=_waiting(session))

    def prompt(self) -> str:
        return self.briefing.text(waiting=_listed(self.waiting))

    def problems(self, reply: Plan) -> list[Problem]:
        found = problems_of(reply.questions, self.briefing)
        known = reply.motivation.strip() or (reply.motivation_waits and self.waiting)
        if not known and all(q.kind != "motivation" for q in reply.questions):
            found.append(Problem("motivation", "`motivation` is empty, so ask a question on it."))
        return found

    def salvage(self, reply: Plan) -> Plan | None:
        kept = passing(reply.questions, self.briefing)
        return reply.but(questions=kept) if kept or not reply.questions else None


class Review(Sizing):
    unknowns: tuple[str, ...] = Field((), description=_UNKNOWNS)
    coverage: CoverageReport = CoverageReport()
    moot: tuple[str, ...] = Field(
        (), description="Areas of waiting questions that the answers settled or made pointless."
    )
    replaced: tuple[int, ...] = Field((), description="Numbers of assumptions that no longer hold.")
    questions: tuple[OpenPoint, ...] = ()
    terms: CorrectedTerms = ()


class ReviewAnswers(Analysis[Review]):
    name = "review"
    reply_type = Review
    instructions = f"""
    A team has just answered a round of questions about a request; see <decided>. Bring the summary
    and the estimates up to date with their answers, and say which <waiting> questions are now
    moot, and which <assumptions> the answers have replaced. Then read the request again as if
    for the first time: add a question for each basic that nobody has asked about yet, and after
    those, where an answer opened something new. Add none merely to fill a round: once a stranger
    could do the work without guessing, stop.
    {_WHAT_TO_ASK}"""

    briefing: Briefing
    waiting: tuple[Question, ...]
    uncovered: tuple[Topic, ...]
    assumptions: tuple[str, ...] = ()

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        return cls(
            briefing=Briefing.of(session),
            waiting=_waiting(session),
            assumptions=tuple(session.progress.assumptions),
            uncovered=uncovered(session.progress.coverage),
        )

    def prompt(self) -> str:
        return self.briefing.text(
            assumptions="\n".join(f"{n}. {text}" for n, text in enumerate(self.assumptions, 1)),
            waiting=_listed(self.waiting),
            not_yet_covered=", ".join(self.uncovered),
        )

    def problems(self, reply: Review) -> list[Problem]:
        return problems_of(reply.questions, self.briefing)

    def salvage(self, reply: Review) -> Review:
        return reply.but(questions=passing(reply.questions, self.briefing))


def _waiting(session: Session) -> tuple[Question, ...]:
    return tuple(waiting.question for waiting in session.progress.queue)


def _listed(questions: Iterable[Question]) -> str:
    return "\n".join(f"[{question.area}] {question.text}" for question in questions)
