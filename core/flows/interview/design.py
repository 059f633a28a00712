"""The design interview: one open decision at a time, in dependency order."""

from core.analyses.base import takes
from core.base.words import clip, normalise
from core.cards.parts import Card, bold, section, spans
from core.flows.interview import facts
from core.flows.interview.analyses.design import PHASE, DesignPlan, PlanDesign, design_decisions
from core.flows.interview.analyses.dossier import state_of
from core.flows.interview.analyses.evidence import evidence
from core.locales import _, line
from core.rounds.asking import ask, offer
from core.state.effects import About
from core.state.interview import DesignChoice, InterviewProgress
from core.state.questions import Answer
from core.state.session import Session

OFFER = "design"


def begin(session: Session, state: InterviewProgress, *, dig_deeper: bool = False) -> None:
    state.phase = "design"
    session.think(PlanDesign, About(dig_deeper=dig_deeper))


@takes(PlanDesign)
def _take_plan(session: Session, analysis: PlanDesign, reply: DesignPlan) -> None:
    state = state_of(session)
    known = len(state.facts)
    for fact in evidence(reply.forced, analysis.briefing):
        facts.record(state, fact)
    if forced := state.facts[known:]:
        listed = (spans(f"• {fact.text} ({fact.source})") for fact in forced)
        session.notice(line("The code leaves no choice here, so I record it as a fact:"), *listed)
    state.design = [
        DesignChoice(question=point.as_question(phase=PHASE), after=point.depends_on)
        for point in analysis.fresh(reply)
    ]


def advance(session: Session, state: InterviewProgress) -> None:
    if state.design:
        title = _("Design decision · {count} left", count=len(state.design))
        ask(session, [_next(state.design).question], title=title)
        return
    made = (
        spans("• ", bold(d.area), f": {clip(d.choice, 300)}") for d in design_decisions(session)
    )
    closing = line("`go on` writes the spec; `continue` looks for more to decide.")
    card = Card(
        title=_("No design decision is open. Continue, or go on?"),
        sections=(section(*made, closing),),
    )
    choices = {"go on": _("Write the spec"), "continue": _("Look for more")}
    offer(session, OFFER, card, choices, recommended="go on")


def answered(session: Session, state: InterviewProgress, answer: Answer) -> None:
    state.design.remove(_next(state.design))
    question = answer.question
    surprise = answer.excluded or answer.decision.choice != question.labels(question.recommended)
    # What depends on this choice was worded for the recommended answer.
    if surprise and any(
        normalise(question.area) in map(normalise, later.after) for later in state.design
    ):
        begin(session, state)


def _next(waiting: list[DesignChoice]) -> DesignChoice:
    """The first that waits for no other. A cycle is broken in the model's order."""
    for choice in waiting:
        others = {normalise(other.question.area) for other in waiting if other is not choice}
        if others.isdisjoint(map(normalise, choice.after)):
            return choice
    return waiting[0]
