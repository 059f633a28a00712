"""An interview question as a model proposes it, and the call that words one for a known target."""

from core.analyses.base import Problem
from core.analyses.briefing import Briefing
from core.analyses.decisions import OpenPoint
from core.analyses.proposals import repeats
from core.base.words import clip
from core.flows.interview.analyses.dossier import Interviewing
from core.flows.interview.analyses.evidence import FACT_CHARS
from core.state.interview import Aim, Proposal, Stance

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


class CitedQuestion(OpenPoint):
    def problems(self, briefing: Briefing) -> list[Problem]:
        found = super().problems(briefing)
        if repeats(self.question, briefing.asked):
            found.append(Problem("repeat", f'"{self.question}" has been asked; find a new angle.'))
        return found


class AimedQuestion(CitedQuestion, Aim):
    # The fields of `Aim` come first, so that the question is written for its target.

    def as_proposal(self, briefing: Briefing) -> Proposal | None:
        aim = self.model_dump(include=set(Aim.model_fields))
        return None if self.problems(briefing) else Proposal(**aim, question=self.as_question())


class WordQuestion(Interviewing[CitedQuestion]):
    name = "interview_question"
    reply_type = CitedQuestion
    reads = ("asked",)
    instructions = f"""
    You interview a team about a vague idea. Word the next question, for <target> and in its stance.
    {HOW_TO_PROBE}"""

    def prompt(self) -> str:
        target = self.briefing.state.target
        assert target is not None
        scored = self.briefing.state.score_at(target)
        lines = (
            f"Component: {target.component}",
            f"Ask about {_AIMS.get(target.reason) or _AIMS[target.dimension]}.",
            f"Gap: {clip(scored.gap, FACT_CHARS)}" if scored and scored.gap else "",
            f"Stance: {target.stance} ({STANCES[target.stance]})",
        )
        return self.briefing.text(target="\n".join(filter(None, lines)))

    def problems(self, reply: CitedQuestion) -> list[Problem]:
        return reply.problems(self.briefing)
