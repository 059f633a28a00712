"""Having an answer, a look-up or a change of mind scored, and taking the result in."""

from core.analyses.briefing import fit
from core.base.words import clip
from core.cards.parts import spans
from core.flows.interview import facts, ontology, scoring
from core.flows.interview.analyses.assessment import Assessment, Grounding, LookUp, ScoreAnswer
from core.flows.interview.analyses.dossier import BUDGETS, dossier
from core.flows.interview.analyses.evidence import FACT_CHARS, GroundedAnswer, SearchWeb, evidence
from core.flows.interview.targeting import stance_rule
from core.locales import _, line
from core.state import coverage
from core.state.interview import Fact, InterviewProgress, Turn
from core.state.session import Session

MOST_SEARCHES = 3
MOST_ENTITIES = 15


def score(session: Session, state: InterviewProgress, *latest: str, component: str = "") -> None:
    session.think(
        ScoreAnswer(
            briefing=dossier(session, state, "entities", "asked"),
            component=component if state.component(component) else "",
            latest=fit(filter(None, latest), BUDGETS["latest"]),
            threshold=session.options.threshold,
            stance=stance_rule(state),
        )
    )


def score_turn(session: Session, state: InterviewProgress, turn: Turn) -> None:
    made = session.progress.decision(turn.decision)
    chosen = made.choice.split("; ") if made else []
    options, votes = (made.options, made.votes) if made else ((), ())
    meaning = " ".join(option.tradeoff for option in options if option.label in chosen)
    reasons = "; ".join(sorted({v.reason for v in votes if v.reason and v.choice == turn.answer}))
    score(
        session,
        state,
        f"Q ({turn.component}, {turn.dimension}): {turn.question}",
        "A: skipped, and left out of the work" if turn.skipped else f"A: {turn.answer}",
        meaning and f"Offered as: {meaning}",
        reasons and f"Because: {reasons}",
        component=turn.component,
    )


def score_changes(session: Session, state: InterviewProgress) -> bool:
    """Have a correction, or an answer that was amended since, scored. False if there is none."""
    if corrections := session.progress.corrections[state.corrections_scored :]:
        score(session, state, *(f"The team corrects the record: {text}" for text in corrections))
    elif turn := _amended(session, state):
        facts.withdraw(state, turn.decision)
        score_turn(session, state, turn)
    else:
        return False
    return True


def take_assessment(
    session: Session, state: InterviewProgress, analysis: ScoreAnswer, reply: Assessment
) -> None:
    turn = about = state.unscored_turn
    corrections = len(session.progress.corrections)
    if not turn and state.corrections_scored < corrections:
        state.corrections_scored = corrections
    elif not turn and (about := _amended(session, state)):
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


def look_up(session: Session, state: InterviewProgress, turn: Turn) -> None:
    if _may_search(session, state):
        state.searches += 1
        session.think(SearchWeb(wanted=turn.question))
    else:
        read_material(session, state)


def take_search(session: Session, state: InterviewProgress, reply: GroundedAnswer) -> None:
    source = " ".join(reply.sources)
    _note(state, [Fact(text=text, label="from-research", source=source) for text in reply.findings])
    read_material(session, state)


def read_material(session: Session, state: InterviewProgress) -> None:
    turn = state.unscored_turn
    assert turn is not None
    if not (turn.facts or _has_material(session)):
        end_look_up(session, state)
        return
    session.think(
        LookUp(
            briefing=dossier(session, state, "project", "research", "asked"),
            component=turn.component,
            latest=f"Look up ({turn.component}, {turn.dimension}): {turn.question}",
            threshold=session.options.threshold,
            stance=stance_rule(state),
        )
    )


def take_grounding(
    session: Session, state: InterviewProgress, analysis: LookUp, reply: Grounding
) -> None:
    _note(state, evidence(reply.findings, analysis.briefing))
    _report(session, state)
    _take_scores(session, state, analysis, reply)


def end_look_up(session: Session, state: InterviewProgress) -> None:
    _report(session, state)
    close_turn(state)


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
    state.proposal = reply.question.as_proposal(
        dossier(session, state, *analysis.briefing.sections)
    )
    close_turn(state)


def _amended(session: Session, state: InterviewProgress) -> Turn | None:
    """The first round whose decision has changed, with its new answer."""
    for turn in state.answered:
        if (made := session.progress.decision(turn.decision)) and made.choice != turn.answer:
            return turn.but(answer=made.choice, accepted=False)
    return None


def _note(state: InterviewProgress, found: list[Fact]) -> None:
    turn = state.unscored_turn
    assert turn is not None
    placed = (fact.but(component=turn.component, dimension=turn.dimension) for fact in found)
    numbers = [facts.record(state, fact).number for fact in placed]
    state.unscored_turn = turn.but(facts=tuple(dict.fromkeys((*turn.facts, *numbers))))


def _report(session: Session, state: InterviewProgress) -> None:
    turn = state.unscored_turn
    assert turn is not None
    found = [state.facts[number - 1] for number in turn.facts]
    lines = [spans(f"• [{fact.label}] {fact.text} ({fact.source})") for fact in found]
    session.say(
        line("Looked up, so as not to ask you: {wanted}", wanted=turn.question),
        *(lines or [line("I found nothing, and am going on without it.")]),
    )


def _has_material(session: Session) -> bool:
    material = session.material
    return bool(material.project or material.research or material.documents)


def _may_search(session: Session, state: InterviewProgress) -> bool:
    return session.options.web_search and state.searches < MOST_SEARCHES
