"""The design interview: one open decision at a time, in dependency order."""

from core.analyses.briefing import BUDGETS, fit
from core.base.words import clip, normalise
from core.cards.parts import Card, bold, section, spans
from core.flows.interview import facts
from core.flows.interview.analyses.design import DesignPlan, PlanDesign
from core.flows.interview.analyses.dossier import dossier
from core.flows.interview.analyses.evidence import evidence
from core.locales import _, line
from core.rounds.asking import ask, offer
from core.state.artifact import Decision
from core.state.interview import DesignChoice, InterviewProgress
from core.state.questions import Answer
from core.state.session import Session

PHASE = OFFER = "design"


def decisions(session: Session) -> list[Decision]:
    return [made for made in session.progress.decisions if made.phase == PHASE]


def decided(session: Session) -> str:
    made = (f"{each.area}: {each.question} -> {each.choice}" for each in decisions(session))
    return fit(made, BUDGETS["decided"])


def begin(session: Session, state: InterviewProgress, *, dig_deeper: bool = False) -> None:
    state.phase = "design"
    briefing = dossier(session, state, "project", "research", "entities")
    planned = tuple(choice.question.area for choice in state.design)
    session.think(
        PlanDesign(
            briefing=briefing, decided=decided(session), dig_deeper=dig_deeper, planned=planned
        )
    )


def take_plan(
    session: Session, state: InterviewProgress, analysis: PlanDesign, reply: DesignPlan
) -> None:
    known = len(state.facts)
    for fact in evidence(reply.forced, analysis.briefing):
        facts.record(state, fact)
    if forced := state.facts[known:]:
        listed = (spans(f"• {fact.text} ({fact.source})") for fact in forced)
        session.say(line("The code leaves no choice here, so I record it as a fact:"), *listed)
    state.design = [
        DesignChoice(question=point.as_question(phase=PHASE), after=point.depends_on)
        for point in analysis.fresh(reply)
    ]


def advance(session: Session, state: InterviewProgress) -> None:
    if state.design:
        title = _("Design decision · {count} left", count=len(state.design))
        ask(session, [_next(state.design).question], title=title)
        return
    made = (spans("• ", bold(d.area), f": {clip(d.choice, 300)}") for d in decisions(session))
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
