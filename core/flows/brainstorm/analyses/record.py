"""What a model is told about a brainstorm."""

from typing import Self

from pydantic import Field

from core.analyses.base import Analysis, ReplyT
from core.analyses.briefing import Briefing, fit
from core.state.artifact import Decision
from core.state.brainstorm import BrainstormProgress, Conflict
from core.state.effects import About
from core.state.roles import CASTING, INTENT, Role
from core.state.session import Session

ANSWERS_BUDGET = 20_000
"""Nine roles give some forty decisions."""


def state_of(session: Session) -> BrainstormProgress:
    assert session.progress.brainstorm is not None
    return session.progress.brainstorm


class Answers(Briefing):
    state: BrainstormProgress = Field(default_factory=BrainstormProgress)
    by_side: bool = False
    """The decisions are laid out to be weighed against each other."""

    @property
    def sides(self) -> dict[str, str]:
        """For each decision about the work, the role or phase that it speaks for."""
        return {made.id: made.phase or INTENT for made in self.decided if made.phase != CASTING}

    def section(self, tag: str) -> str:
        if tag != "decided" or not self.by_side:
            return super().section(tag)
        sides, sources = self.sides, {c.resolution: _resolves(c) for c in self.state.conflicts}
        made = (each for each in self.decided if each.id in sides)
        return fit((_answer(d, sides[d.id], sources.get(d.id, "")) for d in made), ANSWERS_BUDGET)


class Brainstorming(Analysis[ReplyT]):
    briefing: Answers
    count: int
    role: Role
    """The one that asks, if any."""

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        briefing = Answers.of(session).but(state=state_of(session))
        return cls(briefing=briefing, count=session.options.count, role=about.role or "")


def _resolves(conflict: Conflict) -> str:
    ids = ", ".join(conflict.decisions)
    if conflict.outdated:
        return f"resolved a conflict in {ids}, which have changed since and prevail over it"
    return f"resolves the conflict in {ids}"


def _answer(made: Decision, side: str, resolves: str) -> str:
    # The choice comes first, because a line that does not fit loses its end.
    parts = (
        f"{made.id} ({side}) [{made.area}] {made.choice}",
        resolves,
        f"asked: {made.question}",
        *(f"meaning: {o.tradeoff}" for o in made.options if o.label in made.picked and o.tradeoff),
        *sorted({f"a reason given for {v.choice}: {v.reason}" for v in made.votes if v.reason}),
    )
    return " ".join(" | ".join(part for part in parts if part).split())
