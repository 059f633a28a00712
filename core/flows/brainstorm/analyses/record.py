"""A brainstorm's answers, as the model that weighs them against each other needs them."""

from core.analyses.briefing import Briefing, briefing_for, fit
from core.state.artifact import Decision
from core.state.brainstorm import BrainstormProgress, Conflict
from core.state.roles import CASTING, INTENT
from core.state.session import Session

ANSWERS_BUDGET = 20_000
"""Nine roles give some forty decisions."""


def state_of(session: Session) -> BrainstormProgress:
    """Blank before the brainstorm has begun, when its first call is made beside the gate's."""
    return session.progress.brainstorm or BrainstormProgress()


def sides_of(session: Session) -> dict[str, str]:
    """For each decision about the work, the role or phase that it speaks for."""
    decisions = session.progress.decisions
    return {made.id: made.phase or INTENT for made in decisions if made.phase != CASTING}


def briefing_with_answers(session: Session) -> Briefing:
    briefing, sides, state = briefing_for(session), sides_of(session), session.progress.brainstorm
    sources = {c.resolution: _resolves(c) for c in state.conflicts} if state else {}
    answers = (
        _answer(made, sides[made.id], sources.get(made.id, ""))
        for made in session.progress.decisions
        if made.id in sides
    )
    return briefing.but(sections=briefing.sections | {"decided": fit(answers, ANSWERS_BUDGET)})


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
