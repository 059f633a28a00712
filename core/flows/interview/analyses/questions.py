"""An interview question as a model proposes it, and the call that words one for a known target."""

from typing import Literal, Self

from pydantic import Field

from core.analyses.base import Analysis, Problem
from core.analyses.briefing import Briefing
from core.analyses.proposals import ProposedQuestion, citation_problems, repeats
from core.base.values import Value
from core.base.words import clip
from core.flows.interview.analyses.dossier import dossier, state_of
from core.flows.interview.analyses.evidence import FACT_CHARS
from core.state.artifact import Topic
from core.state.effects import About
from core.state.interview import Dimension, Proposal, Stance, Target
from core.state.session import Session

HOW_TO_PROBE = """Expose an assumption: pose one concrete case on which reasonable people would
    differ, in the team's own words, with one question mark. Not "What are the sync requirements?"
    but "Two people edit one note offline: whose version survives?" Prefer an <uncovered> topic, ask
    nothing settled, and cite any source that it rests on. Options may settle a neighbouring weak
    dimension too; those that exclude something say how to tell. The shape is a choice (2-4 short,
    really different options, each with its cost in `tradeoffs`), ticks (up to 10 independent items:
    best where several things are open at once, such as what is in scope), a value to type (no
    options), or a contradiction that quotes both statements within “ ”. `suggested` has the letters
    that you recommend and `why` the reason; leave both empty for a fact that you would have to
    guess."""

STANCES: dict[Stance, str] = {
    "ontologist": "ask what the thing really is",
    "contrarian": "ask what if its core assumption were false",
    "simplifier": "ask for the simplest version still worth having",
    "clarify": "close the gap",
}
_AIMS: dict[str, str] = {
    "intent": "its objective, in one sentence with the entities named",
    "outcome": "how we would recognise the finished thing",
    "scope": "what is in and what is out",
    "constraints": "its limits",
    "success": "a test that could be written",
    "context": "what it must fit into",
    "in_or_out": "scope: name something on its border and ask whether that is in or out",
    "non_goal": "a non-goal: every option is an exclusion with a test of what falls inside it",
}


class CitedQuestion(ProposedQuestion):
    topic: Topic
    cites: tuple[str, ...] = Field((), description="Paths or sources that it rests on, if any.")

    def problems(self, briefing: Briefing) -> list[Problem]:
        found = super().problems(briefing)
        if repeats(self.question, briefing.asked):
            found.append(Problem("repeat", f'"{self.question}" has been asked; find a new angle.'))
        return found + citation_problems(self.question, self.cites, briefing)


class Aim(Value):
    component: str
    aim: Dimension | Literal["non_goal"]
    stance: Literal["ontologist", "contrarian", "simplifier", "clarify"]


class AimedQuestion(CitedQuestion, Aim):
    # The fields of `Aim` come first, so that the question is written for its target.

    def as_proposal(self, briefing: Briefing) -> Proposal | None:
        if self.problems(briefing):
            return None
        question = self.as_question()
        return Proposal(
            component=self.component, aim=self.aim, stance=self.stance, question=question
        )


class WordQuestion(Analysis[CitedQuestion]):
    name = "interview_question"
    reply_type = CitedQuestion
    instructions = f"""
    You interview a team about a vague idea. Word the next question, for <target> and in its stance.
    {HOW_TO_PROBE}"""

    briefing: Briefing
    target: Target
    gap: str = ""

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        state = state_of(session)
        assert state.target is not None
        component = state.component(state.target.component)
        scored = component.scores.get(state.target.dimension) if component else None
        gap = clip(scored.gap, FACT_CHARS) if scored else ""
        return cls(briefing=dossier(session, "asked"), target=state.target, gap=gap)

    def prompt(self) -> str:
        target = self.target
        lines = (
            f"Component: {target.component}",
            f"Ask about {_AIMS.get(target.reason) or _AIMS[target.dimension]}.",
            self.gap and f"Gap: {self.gap}",
            f"Stance: {target.stance} ({STANCES[target.stance]})",
        )
        return self.briefing.text(target="\n".join(filter(None, lines)))

    def problems(self, reply: CitedQuestion) -> list[Problem]:
        return reply.problems(self.briefing)
