"""Having an answer, a look-up or a change of mind scored, and taking the result in."""

from core.analyses.base import takes
from core.analyses.looking import read_first
from core.base.words import clip
from core.cards.parts import spans
from core.flows.interview import facts, ontology, scoring
from core.flows.interview.analyses.assessment import (
    Assessment,
    Grounding,
    LookUp,
    ScoreAnswer,
    turn_to_score,
)
from core.flows.interview.analyses.dossier import dossier, state_of, turn_in_hand
from core.flows.interview.analyses.evidence import FACT_CHARS, GroundedAnswer, SearchWeb, evidence
from core.locales import _, line
from core.state import coverage
from core.state.interview import Fact, InterviewProgress
from core.state.material import Look
from core.state.session import Session

MOST_SEARCHES = 3
MOST_ENTITIES = 15


def score_changes(session: Session, state: InterviewProgress) -> bool:
    """Have an answer, a correction or an amendment scored. False if none waits for it."""
    turn = turn_to_score(dossier(session))
    if not turn and state.corrections_scored >= len(session.progress.corrections):
        return False
    if turn and not state.unscored_turn:
        facts.withdraw(state, turn.decision)
    session.think(ScoreAnswer)
    return True


@takes(ScoreAnswer)
def _take_assessment(session: Session, analysis: ScoreAnswer, reply: Assessment) -> None:
    state = state_of(session)
    turn, about = state.unscored_turn, turn_to_score(analysis.briefing)
    if not about:
        state.corrections_scored = len(session.progress.corrections)
    elif not turn:
        state.turns = [about if old.decision == about.decision else old for old in state.turns]
    for said in reply.facts:
        fact = Fact(**said.model_dump()).but(
            text=clip(said.text.strip(), FACT_CHARS), decider=said.decider.strip()
        )
        if about:
            fact = fact.but(
                component=about.component, dimension=about.dimension, decision=about.decision
            )
        if fact.text:
            facts.record(state, fact, overrides=turn is None)
    facts.bound(state, reply.deciders)
    entities = ontology.distinct(reply.entities)[:MOST_ENTITIES]
    if turn:
        before = state.entities if state.answered else None
        state.unscored_turn = turn.but(ontology=ontology.drift(before, entities))
    state.entities = entities
    _take_scores(session, state, analysis, reply)


def close_turn(state: InterviewProgress) -> None:
    """Work out the ambiguity anew, and put the round in hand into the history."""
    turn, state.unscored_turn = state.unscored_turn, None
    state.turns += [turn] if turn else []
    state.ambiguity = scoring.ambiguity(state)
    if turn:
        state.turns[-1] = turn = turn.but(ambiguity=state.ambiguity)
        if component := state.component(turn.component):
            state.turns[-1] = turn.but(
                scores={name: each.score for name, each in component.scores.items()},
                component_ambiguity=scoring.ambiguity_of(component),
            )


def can_look_up(session: Session, state: InterviewProgress) -> bool:
    return _has_material(session) or _may_search(session, state)


def look_up(session: Session, state: InterviewProgress) -> None:
    if _may_search(session, state):
        state.searches += 1
        session.think(SearchWeb)
    else:
        _read_material(session)


def _go_on_without_search(session: Session) -> None:
    session.notice(line("The web search failed, so I am going on without it."))
    _read_material(session)


@takes(SearchWeb, on_failure=_go_on_without_search)
def _take_search(session: Session, analysis: SearchWeb, reply: GroundedAnswer) -> None:
    source = " ".join(reply.sources)
    _note(session, [Fact(text=t, label="from-research", source=source) for t in reply.findings])
    _read_material(session)


def _read_material(session: Session) -> None:
    if turn_in_hand(session).facts or _has_material(session):
        read_first(session, (Look(search=turn_in_hand(session).question),), LookUp)
    else:
        _end_look_up(session)


def _end_look_up(session: Session) -> None:
    _report(session)
    close_turn(state_of(session))


@takes(LookUp, on_failure=_end_look_up)
def _take_grounding(session: Session, analysis: LookUp, reply: Grounding) -> None:
    _note(session, evidence(reply.findings, analysis.briefing))
    _report(session)
    _take_scores(session, state_of(session), analysis, reply)


def _take_scores(
    session: Session,
    state: InterviewProgress,
    analysis: ScoreAnswer | LookUp,
    reply: Assessment | Grounding,
) -> None:
    unbounded = {fact.component for fact in state.settled("non_goal") if not fact.decider}
    for each in reply.scores:
        if component := state.component(each.component):
            scores = each.scores
            if component.name in unbounded and scores["scope"].score > scoring.UNBOUNDED_SCOPE:
                gap = _("An exclusion has no boundary test.")
                scores["scope"] = scores["scope"].but(score=scoring.UNBOUNDED_SCOPE, gap=gap)
            state.components[state.components.index(component)] = component.but(scores=scores)
    progress = session.progress
    progress.coverage = coverage.updated(progress.coverage, reply.coverage, progress.decisions)
    state.proposal = reply.question.as_proposal(dossier(session, *analysis.briefing.tags))
    close_turn(state)


def _note(session: Session, found: list[Fact]) -> None:
    state, turn = state_of(session), turn_in_hand(session)
    placed = (fact.but(component=turn.component, dimension=turn.dimension) for fact in found)
    numbers = [facts.record(state, fact).number for fact in placed]
    state.unscored_turn = turn.but(facts=tuple(dict.fromkeys((*turn.facts, *numbers))))


def _report(session: Session) -> None:
    state, turn = state_of(session), turn_in_hand(session)
    found = [state.facts[number - 1] for number in turn.facts]
    lines = [spans(f"• [{fact.label}] {fact.text} ({fact.source})") for fact in found]
    session.notice(
        line("Looked up, so as not to ask you: {wanted}", wanted=turn.question),
        *(lines or [line("I found nothing, and am going on without it.")]),
    )


def _has_material(session: Session) -> bool:
    material = session.material
    return bool(material.project or material.research or material.documents)


def _may_search(session: Session, state: InterviewProgress) -> bool:
    return session.options.web_search and state.searches < MOST_SEARCHES
