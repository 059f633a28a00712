"""What a model is told about an interview. Facts stand in for the transcript, so it stays small."""

from core.analyses.briefing import Briefing, briefing_for, fit
from core.base.words import clip
from core.flows.interview.scoring import ambiguity_of
from core.flows.interview.targeting import weakest_dimension
from core.state import coverage
from core.state.interview import DIMENSIONS, Component, Entity, Fact, InterviewProgress, Turn
from core.state.session import Session

BUDGETS = {
    "components": 3_000,
    "facts": 7_000,
    "entities": 1_500,
    "asked": 1_000,
    "discussion": 800,
    "latest": 6_000,
}
REMARKS = 5
_ALWAYS = ("glossary", "earlier_decisions", "request", "constraints", "corrections")


def state_of(session: Session) -> InterviewProgress:
    """Blank before the interview has begun, when its first call is made beside the gate's."""
    return session.progress.interview or InterviewProgress()


def turn_in_hand(session: Session) -> Turn:
    turn = state_of(session).unscored_turn
    assert turn is not None
    return turn


def dossier(session: Session, *also: str) -> Briefing:
    """`also` names further sections: of the usual briefing, or `entities` or `asked`.

    It holds no names and nothing of how an answer was given, so a guessed answer finds its reply.
    """
    usual, state = briefing_for(session), state_of(session)
    answers = {decision.choice for decision in session.progress.decisions}
    remarks = [said.text for said in session.material.discussion if said.text not in answers]
    own = {
        "components": map(_component, state.components),
        "facts": (_fact(fact) for fact in state.facts if fact.state in ("settled", "disputed")),
        "entities": map(_entity, state.entities if "entities" in also else ()),
        "asked": (made.area for made in session.progress.decisions if "asked" in also),
        "discussion": remarks[-REMARKS:],
    }
    sections = usual.only(*_ALWAYS, *also).sections
    sections |= {tag: fit(lines, BUDGETS[tag]) for tag, lines in own.items()}
    known = session.progress.coverage
    sections["uncovered"] = ", ".join(coverage.uncovered(known) if known else coverage.TOPICS)
    return usual.but(sections={tag: text for tag, text in sections.items() if text})


def _component(component: Component) -> str:
    if component.deferred:
        return f"{component.name} | deferred"
    if not component.scores:
        return f"{component.name} | unscored | {clip(component.summary, 150)}"
    scores = " ".join(f"{name} {component.scores[name].score:g}" for name in DIMENSIONS)
    gap = component.scores[weakest_dimension(component)].gap
    parts = (component.name, f"ambiguity {ambiguity_of(component):.2f}", scores, gap)
    return " | ".join(filter(None, parts))


def _fact(fact: Fact) -> str:
    marks = (
        fact.label,
        clip(fact.source, 100),
        "" if fact.kind == "fact" else fact.kind,
        "disputed" if fact.state == "disputed" else "",
    )
    decider = f" | decider: {fact.decider or 'none'}" if fact.kind == "non_goal" else ""
    return f"{fact.number} [{' '.join(filter(None, marks))}] {fact.text}{decider}"


def _entity(entity: Entity) -> str:
    links = "".join(f"; {link.verb} {link.entity}" for link in entity.relationships)
    return f"{entity.name} ({entity.type}): {', '.join(entity.fields)}{links}"
