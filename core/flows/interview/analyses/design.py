"""The design decisions that stand between clear requirements and an approach."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from core.analyses.base import LooksUp, Problem
from core.analyses.briefing import BUDGETS, fit
from core.analyses.proposals import passing, problems_of, unrepeated
from core.flows.interview.analyses.dossier import Interviewing
from core.flows.interview.analyses.evidence import Found
from core.flows.interview.analyses.questions import CitedQuestion
from core.state.artifact import Decision
from core.state.session import Session

MOST_ALTERNATIVES = 3
PHASE = "design"


def design_decisions(session: Session) -> tuple[Decision, ...]:
    return tuple(made for made in session.progress.decisions if made.phase == PHASE)


def design_text(decisions: Iterable[Decision]) -> str:
    return fit((f"{d.area}: {d.question} -> {d.choice}" for d in decisions), BUDGETS["decided"])


class DesignPoint(CitedQuestion):
    shape: Literal["approach"] = "approach"
    depends_on: tuple[str, ...] = Field((), description="Areas that must be decided first.")

    def _option_faults(self) -> Iterable[str]:
        yield from super()._option_faults()
        if len(self.options) > MOST_ALTERNATIVES:
            yield f"needs at most {MOST_ALTERNATIVES} options"
        if not self.recommended:
            yield "needs a letter in `suggested`, and its reason in `why`"


class DesignPlan(LooksUp):
    forced: tuple[Found, ...] = Field((), description="Paths that the code leaves no choice about.")
    decisions: tuple[DesignPoint, ...]


class PlanDesign(Interviewing[DesignPlan]):
    name = "interview_design"
    reply_type = DesignPlan
    reads = ("project", "code", "research", "entities")
    instructions = """
    The requirements are in <facts>. As the engineer who will build this, list every design decision
    that is still open and costly to reverse: structure, data, how the components interact, failure
    handling, and any <uncovered> topic that would change the design. Leave out what <design>
    settles, deferred components, and what any builder would do alike. Each is one question with one
    question mark, in the team's words, and 2-3 alternatives that a good engineer might really pick,
    each with its cost in `tradeoffs`. Suggest one, giving as `why` the fact that tips it. Break no
    constraint. People answer these one at a time, so three to six is usual. Where a project's code
    leaves one path, ask nothing: report it as forced, with its file."""

    def prompt(self) -> str:
        decided = design_text(made for made in self.briefing.decided if made.phase == PHASE)
        # The areas that were still to be asked when an answer changed their ground.
        planned = "\n".join(choice.question.area for choice in self.briefing.state.design)
        text = self.briefing.text(design=decided, planned=planned)
        if planned:
            return (
                f"{text}\nReword <planned> to suit the last choice; drop what it settles, add none."
            )
        return (
            f"{text}\nThe team wants to go deeper: look again." if self.about.dig_deeper else text
        )

    def problems(self, reply: DesignPlan) -> list[Problem]:
        return problems_of(self.fresh(reply), self.briefing)

    def salvage(self, reply: DesignPlan) -> DesignPlan | None:
        kept = passing(reply.decisions, self.briefing)
        return reply.but(decisions=kept) if kept else None

    def fresh(self, reply: DesignPlan) -> list[DesignPoint]:
        """Without near-repeats of each other or of earlier questions."""
        return unrepeated(reply.decisions, lambda point: point.question, self.briefing.asked)
