"""A brainstorm's answers, as the model that weighs them against each other needs them."""

from typing import Self

from core.analyses.briefing import Briefing, fit
from core.state.artifact import Decision
from core.state.brainstorm import BrainstormProgress, Conflict
from core.state.roles import CASTING, INTENT
from core.state.session import Session

ANSWERS_BUDGET = 20_000
"""Nine roles give some forty decisions."""


def state_of(session: Session) -> BrainstormProgress:
    assert session.progress.brainstorm is not None
    return session.progress.brainstorm


class Answers(Briefing):
    conflicts: tuple[Conflict, ...] = ()

    @classmethod
    def of(cls, session: Session) -> Self:
        return super().of(session).but(conflicts=tuple(state_of(session).conflicts))

    @property
    def sides(self) -> dict[str, str]:
        """For each decision about the work, the role or phase that it speaks for."""
        return {made.id: made.phase or INTENT for made in self.decided if made.phase != CASTING}

    def section(self, tag: str) -> str:
        if tag != "decided":
            return super().section(tag)
        sides, sources = self.sides, {c.resolution: _resolves(c) for c in self.conflicts}
        made = (each for each in self.decided if each.id in sides)
        return fit((_answer(d, sides[d.id], sources.get(d.id, "")) for d in made), ANSWERS_BUDGET)


def _resolves(conflict: Conflict) -> str:
    ids = ", ".join(conflict.decisions)
    if conflict.outdated:
        return f"resolved a conflict in {ids}, which have changed since and prevail over it"
    return f"resolves the conflict in {ids}"


def _answer(made: Decision, side: str, resolves: str) -> str:
    # The choice comes first, because a line that does not fit loses its end.
    chosen = made.choice.split("; ")
    parts = (
        f"{made.id} ({side}) [{made.area}] {made.choice}",
        resolves,
        f"asked: {made.question}",
        *(f"meaning: {o.tradeoff}" for o in made.options if o.label in chosen and o.tradeoff),
        *sorted({f"a reason given for {v.choice}: {v.reason}" for v in made.votes if v.reason}),
    )
    return " ".join(" | ".join(part for part in parts if part).split())
