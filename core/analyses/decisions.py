"""What to ask: the first round from the request, and each later one after the answers."""

from typing import Generic, Self, TypeVar

from pydantic import Field

from core.analyses.base import Analysis, LooksUp, Problem
from core.analyses.briefing import Briefing
from core.analyses.looking import Known
from core.analyses.proposals import (
    HOW_TO_ASK,
    ProposedQuestion,
    citation_problems,
    listed,
    passing,
    problems_of,
)
from core.analyses.terms import CorrectedTerms
from core.base.values import Value
from core.state.artifact import Topic
from core.state.coverage import CHECKLIST, CoverageReport
from core.state.effects import About
from core.state.questions import Question
from core.state.session import Session

_WHAT_TO_ASK = f"""
    Your aim: whoever builds this learns nothing afterwards that makes them redo it. People have
    time for very few questions, so each must be likely to change the result.

    For a loose request, imagine the thing in use on a real day at this company, and ask about what
    you would otherwise have to guess: who exactly does it, where and on what; how the central step
    works; the rule for each awkward case that this domain is known for (it exists already, is
    half done, changes meanwhile, is late, wrong or abused); what is exempt, or must never happen;
    who may, and who is told; the sizes, limits and times; what it must fit into; how it is undone
    or ends. Ask the central forks as choices. Gather the many smaller rules in tick-lists, one for
    each theme, with 6-10 specific items that each settle a different point; about half of the
    questions are usually such lists. A figure that matters gets a value.

    For a detailed request or a change to code, read it as the engineer whose work must pass tests
    that they cannot see. Compare every statement with every other and with the code: each pair that
    cannot both hold is a contradiction, and comes first. Then find each place where it demands
    something exact and withholds it: "a specific", "safe", "appropriate", "as needed"; a limit,
    default, name, list, format, order, error or message with no value; an edge case with no
    outcome; a precedence between two sources. Ask for each directly, naming the function or field.
    Lesser forks that a test could still tell apart (which callers or files change too, what becomes
    of the old path, what is passed on or kept private, when a step starts, what a condition is read
    from) go together into one tick-list of the behaviours that you would otherwise assume. Ask
    nothing on process, tests, documentation or what any engineer would do alike. Three or four
    questions are usual for such a request, all in the first round, with nothing for `later`.

    Never ask what the material, the code, an earlier decision or a <waiting> question covers. Where
    there is research, ask about the choices that its findings raise. Write no spare word: people
    wait while you write.
    {HOW_TO_ASK}"""


class OpenPoint(ProposedQuestion):
    topic: Topic
    cites: tuple[str, ...] = Field((), description="Paths or research themes that it rests on.")

    def problems(self, briefing: Briefing) -> list[Problem]:
        return super().problems(briefing) + citation_problems(self.question, self.cites, briefing)


class Sizing(Value):
    summary: str = Field(description="What is to be done, in one or two sentences.")
    files: int = Field(ge=0, description="Your estimate of the files that the work touches.")
    stories: int = Field(ge=0, description="Your estimate of its user stories.")


class NextRound(LooksUp):
    known: tuple[Known, ...] = Field(
        (), description="Up to three things that the code settles and people would want to know."
    )
    questions: tuple[OpenPoint, ...] = ()
    later: tuple[str, ...] = Field(
        (), description="What is worth asking but did not fit, two or three words each."
    )


class Plan(NextRound):
    motivation: str = Field(
        "", description="What stalls without this work, in a few words, if the material says."
    )


class Review(NextRound):
    summary: str = Field("", description="What is to be done, in one sentence.")
    coverage: CoverageReport = Field(CoverageReport(), description=CHECKLIST)
    moot: tuple[str, ...] = Field(
        (), description="Areas of waiting questions that the answers settled or made pointless."
    )
    replaced: tuple[int, ...] = Field((), description="Numbers of assumptions that no longer hold.")
    terms: CorrectedTerms = ()


RoundT = TypeVar("RoundT", bound=NextRound)


class _Asking(Analysis[RoundT], Generic[RoundT]):
    briefing: Briefing
    waiting: tuple[Question, ...] = ()
    room: int = 5
    later: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    stated: tuple[str, ...] = ()
    """What people have been told that the code settles."""

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        progress = session.progress
        return cls(
            briefing=Briefing.of(session),
            waiting=tuple(waiting.question for waiting in progress.queue),
            room=max(1, session.options.round_size - len(progress.queue)),
            later=tuple(progress.later),
            assumptions=tuple(progress.assumptions) if progress.rounds else (),
            stated=tuple(fact.text for fact in progress.code_facts),
        )

    def prompt(self) -> str:
        text = self.briefing.text(
            known="\n".join(self.stated),
            assumptions="\n".join(f"{n}. {text}" for n, text in enumerate(self.assumptions, 1)),
            waiting=listed(self.waiting),
            later="\n".join(self.later),
        )
        return f"{text}\nAsk at most {self.room} questions now."

    def unwanted(self) -> set[str]:
        briefing = self.briefing
        needed = {
            "known": bool(briefing.paths),
            "cites": bool(briefing.paths or briefing.themes),
            "moot": bool(self.waiting),
        }
        return {name for name, wanted in needed.items() if not wanted}

    def problems(self, reply: RoundT) -> list[Problem]:
        return problems_of(reply.questions, self.briefing)


class FindDecisions(_Asking[Plan]):
    name = "decisions"
    reply_type = Plan
    instructions = f"""
    You are the senior colleague who puts a team's first round of questions about a request, the
    most valuable first. A request that pins everything down gets none.
    {_WHAT_TO_ASK}"""

    def salvage(self, reply: Plan) -> Plan | None:
        kept = passing(reply.questions, self.briefing)
        return reply.but(questions=kept) if kept or not reply.questions else None


class ReviewAnswers(_Asking[Review]):
    name = "review"
    reply_type = Review
    instructions = f"""
    You are the senior colleague who puts a team's next round of questions about a request. Their
    answers so far are in <decided>, and <later> is what you meant to come back to. Ask about ground
    that no question has touched yet, and what a surprising answer implies for the rest. An answer
    in people's own words often covers only part of a list, but do not offer an item twice. Ask
    nothing merely to fill a round: once a stranger could do the work without guessing, stop. A
    detailed request or a change to code gets no further question, unless an answer conflicts with
    something else or a value that it demands is still missing. People have not seen the decisions'
    ids, so name a decision by what it says.
    {_WHAT_TO_ASK}"""

    def salvage(self, reply: Review) -> Review:
        return reply.but(questions=passing(reply.questions, self.briefing))
