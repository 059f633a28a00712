"""The one call of a round: score what was just learnt, and word the next question."""

from collections.abc import Iterator
from typing import Self, TypeVar

from pydantic import Field

from core.analyses.base import Analysis, Problem
from core.analyses.briefing import Briefing, fit
from core.base.values import Value
from core.base.words import normalise
from core.flows.interview.analyses.dossier import BUDGETS, dossier, state_of, turn_in_hand
from core.flows.interview.analyses.evidence import Found
from core.flows.interview.analyses.questions import HOW_TO_PROBE, AimedQuestion
from core.flows.interview.scoring import CLEAR, WEIGHTS
from core.flows.interview.targeting import stance_rule
from core.state.coverage import CHECKLIST, CoverageReport
from core.state.effects import About
from core.state.interview import DIMENSIONS, Boundary, Dimension, Entity, FactKind, Score, Turn
from core.state.session import Session

_HOW_TO_SCORE = """Score its component, and any other it bears on, 0-1: intent (the objective
    fits one sentence, entities named), outcome (we would recognise the finished thing), scope (what
    is in and out, each exclusion with a boundary test), constraints (the limits), success (a test
    could be written), context (what it must fit into). Credit only the request and the facts, never
    your guesses: 0.3 hinted, 0.6 builders would still differ, 0.9 a stranger could build it or it
    plainly does not apply. Evasion earns nothing; a reversal lowers scores."""
_WHAT_NEXT = f"""Then ask the next question. Ambiguity = 1 - the weighted scores
    ({", ".join(f"{weight:.2f}"[1:] for weight in WEIGHTS.values())}); unscored is 1. With your new
    scores, take the most ambiguous component whose scope is unscored or under 0.5, and ask if
    something is in or out; else the lowest dimension of the most ambiguous one (ties: heavier).
    If all are within the threshold and no non_goal has a decider, aim at non_goal. Stances:
    ontologist (what is it really?), contrarian (what if the core assumption were false?),
    simplifier (the simplest version worth having?), clarify. {HOW_TO_PROBE}"""


class ComponentScores(Value):
    component: str
    intent: Score
    outcome: Score
    scope: Score
    constraints: Score
    success: Score
    context: Score

    @property
    def scores(self) -> dict[Dimension, Score]:
        """A gap that the model left out is stood in for by its reason."""
        given: dict[Dimension, Score] = {name: getattr(self, name) for name in DIMENSIONS}
        return {
            name: each.but(gap=(each.gap.strip() or each.reason) if each.score < CLEAR else "")
            for name, each in given.items()
        }


class Statement(Value):
    text: str = Field(description="One short sentence that stands alone.")
    kind: FactKind
    decider: str = Field("", description="A non_goal's boundary test, if people gave one.")
    contradicts: int = Field(0, description="The number of a fact that cannot also hold, or 0.")


class Scored(Value):
    # Described here once, because the schema repeats a score's own descriptions six times.
    scores: tuple[ComponentScores, ...] = Field(
        description="reason: the evidence, in a few words. gap: below 0.9, what is still unknown. "
        "look_up: what to look up, if the gap is a fact and not a choice; else empty."
    )
    coverage: CoverageReport = Field(CoverageReport(), description=CHECKLIST)
    question: AimedQuestion


class _Extracted(Value):
    facts: tuple[Statement, ...] = ()
    deciders: tuple[Boundary, ...] = Field((), description="Now given for an earlier non_goal.")
    entities: tuple[Entity, ...] = Field((), description="All of them, at most 12.")


class _Findings(Value):
    findings: tuple[Found, ...] = ()


# Pydantic lists the last base's fields first, so evidence is written before the scores.
class Assessment(Scored, _Extracted):
    pass


class Grounding(Scored, _Findings):
    pass


ScoredT = TypeVar("ScoredT", bound=Scored)


class _Scoring(Analysis[ScoredT]):
    briefing: Briefing
    component: str
    """The one that must be scored, if any."""
    latest: str
    threshold: float
    stance: str

    @classmethod
    def _scoring(cls, session: Session, component: str, latest: str, *also: str) -> Self:
        state = state_of(session)
        return cls(
            briefing=dossier(session, *also, "asked"),
            component=component if state.component(component) else "",
            latest=latest,
            threshold=session.options.threshold,
            stance=stance_rule(state),
        )

    def prompt(self) -> str:
        return self.briefing.text(
            latest=self.latest, next=f"Threshold {self.threshold:g}. Stance: {self.stance}"
        )

    def problems(self, reply: ScoredT) -> list[Problem]:
        scored = {normalise(each.component) for each in reply.scores}
        if self.component and normalise(self.component) not in scored:
            return [Problem("unscored", f'Score the component "{self.component}", by that name.')]
        return []


class ScoreAnswer(_Scoring[Assessment]):
    name = "interview_round"
    reply_type = Assessment
    instructions = f"""
    You interview a team about a vague idea. Record the new facts that <latest> settles (at first,
    the request's too), only as people stated or chose them. List the entities, reusing names.
    {_HOW_TO_SCORE}
    {_WHAT_NEXT}"""

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        if turn := turn_to_score(session):
            lines = _exchange(session, turn)
        else:
            corrections = session.progress.corrections[state_of(session).corrections_scored :]
            lines = (f"The team corrects the record: {text}" for text in corrections)
        latest = fit(lines, BUDGETS["latest"])
        return cls._scoring(session, turn.component if turn else "", latest, "entities")


def turn_to_score(session: Session) -> Turn | None:
    """The round in hand or, once no correction waits, the first whose decision has changed."""
    state = state_of(session)
    if state.unscored_turn or state.corrections_scored < len(session.progress.corrections):
        return state.unscored_turn
    for turn in state.answered:
        if (made := session.progress.decision(turn.decision)) and made.choice != turn.answer:
            return turn.but(answer=made.choice, accepted=False)
    return None


def _exchange(session: Session, turn: Turn) -> Iterator[str]:
    yield f"Q ({turn.component}, {turn.dimension}): {turn.question}"
    yield "A: skipped, and left out of the work" if turn.skipped else f"A: {turn.answer}"
    if made := session.progress.decision(turn.decision):
        chosen = made.choice.split("; ")
        if meaning := " ".join(o.tradeoff for o in made.options if o.label in chosen):
            yield f"Offered as: {meaning}"
        if reasons := {v.reason for v in made.votes if v.reason and v.choice == turn.answer}:
            yield f"Because: {'; '.join(sorted(reasons))}"


class LookUp(_Scoring[Grounding]):
    name = "interview_lookup"
    reply_type = Grounding
    instructions = f"""
    You interview a team about a vague idea, and never ask what you can read. Look for the fact in
    <latest> in the project, documents and research, and report what they say, or nothing. Facts
    that were looked up show what exists, never what people want: where one implies a requirement,
    ask people to confirm it, citing the source.
    {_HOW_TO_SCORE}
    {_WHAT_NEXT}"""

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        turn = turn_in_hand(session)
        latest = f"Look up ({turn.component}, {turn.dimension}): {turn.question}"
        return cls._scoring(session, turn.component, latest, "project", "code", "research")
