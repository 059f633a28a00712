"""The design decisions that stand between clear requirements and an approach."""

from collections.abc import Iterable

from pydantic import Field

from core.analyses.base import Analysis, Miss
from core.analyses.briefing import Briefing
from core.analyses.proposals import misses_of, passing, repeats
from core.base.values import Value
from core.flows.interview.analyses.evidence import Found
from core.flows.interview.analyses.questions import CitedQuestion

MOST_ALTERNATIVES = 3


class DesignPoint(CitedQuestion):
    depends_on: tuple[str, ...] = Field((), description="Areas that must be decided first.")

    def _option_faults(self, most_recommended: int = 1) -> Iterable[str]:
        yield from super()._option_faults()
        if len(self.options) > MOST_ALTERNATIVES:
            yield f"needs at most {MOST_ALTERNATIVES} options"
        if not self.why.strip():
            yield "needs the reason for its recommendation in `why`"


class DesignPlan(Value):
    forced: tuple[Found, ...] = Field((), description="Paths that the code leaves no choice about.")
    decisions: tuple[DesignPoint, ...]


class PlanDesign(Analysis[DesignPlan]):
    name = "interview_design"
    reply_type = DesignPlan
    instructions = """
    The requirements are in <facts>. As the engineer who will build this, list every design decision
    that is still open and costly to reverse: structure, data, how the components interact, failure
    handling, and any <uncovered> topic that would change the design. Leave out what <design>
    settles, deferred components, and what any builder would do alike. Each is one question with one
    question mark, in the team's words, and 2-3 alternatives that a good engineer might really pick,
    each with its cost. Recommend one, giving as `why` the fact that tips it. Break no constraint.
    People answer these one at a time, so three to six is usual. Where a project's code leaves one
    path, ask nothing: report it as forced, with its file."""

    briefing: Briefing
    decided: str
    dig_deeper: bool = False
    planned: tuple[str, ...] = ()
    """The areas that were still to be asked when an answer changed their ground."""

    def prompt(self) -> str:
        text = self.briefing.text(design=self.decided, planned="\n".join(self.planned))
        if self.planned:
            return (
                f"{text}\nReword <planned> to suit the last choice; drop what it settles, add none."
            )
        return f"{text}\nThe team wants to go deeper: look again." if self.dig_deeper else text

    def misses(self, reply: DesignPlan) -> list[Miss]:
        return misses_of(self.fresh(reply), self.briefing)

    def salvage(self, reply: DesignPlan) -> DesignPlan | None:
        kept = passing(reply.decisions, self.briefing)
        return reply.but(decisions=kept) if kept else None

    def fresh(self, reply: DesignPlan) -> list[DesignPoint]:
        """Without near-repeats of each other or of earlier questions."""
        kept: list[DesignPoint] = []
        for point in reply.decisions:
            if not repeats(point.question, (*self.briefing.asked, *(p.question for p in kept))):
                kept.append(point)
        return kept
