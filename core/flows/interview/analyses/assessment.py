"""The one call of a round: score what was just learnt, and word the next question."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import TypeVar

from pydantic import Field

from core.analyses.base import Problem
from core.analyses.briefing import fit
from core.base.limits import SMALL_MODEL_CHARS
from core.base.values import Value
from core.base.words import normalise
from core.flows.interview.analyses.dossier import BUDGETS, Dossier, Interviewing
from core.flows.interview.analyses.evidence import Found
from core.flows.interview.analyses.questions import HOW_TO_PROBE, AimedQuestion
from core.flows.interview.scoring import CLEAR, WEIGHTS
from core.flows.interview.targeting import stance_rule
from core.state.coverage import CHECKLIST, CoverageReport
from core.state.interview import DIMENSIONS, Boundary, Dimension, Entity, FactKind, Score, Turn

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


class _Scoring(Interviewing[ScoredT]):
    @abstractmethod
    def latest(self) -> Iterator[str]:
        """What was just learnt, or is to be."""

    def prompt(self) -> str:
        briefing = self.briefing
        return briefing.text(
            latest=fit(self.latest(), SMALL_MODEL_CHARS if briefing.room else BUDGETS["latest"]),
            next=f"Threshold {briefing.threshold:g}. Stance: {stance_rule(briefing.state)}",
        )

    def problems(self, reply: ScoredT) -> list[Problem]:
        scored = {normalise(each.component) for each in reply.scores}
        turn = turn_to_score(self.briefing)
        component = turn and self.briefing.state.component(turn.component)
        if component and normalise(component.name) not in scored:
            return [Problem("unscored", f'Score the component "{component.name}", by that name.')]
        return []


class ScoreAnswer(_Scoring[Assessment]):
    name = "interview_round"
    reply_type = Assessment
    reads = ("entities", "asked")
    instructions = f"""
    You interview a team about a vague idea. Record the new facts that <latest> settles (at first,
    the request's too), only as people stated or chose them. List the entities, reusing names.
    {_HOW_TO_SCORE}
    {_WHAT_NEXT}"""

    def latest(self) -> Iterator[str]:
        if not (turn := turn_to_score(self.briefing)):
            for text in self.briefing.corrections[self.briefing.state.corrections_scored :]:
                yield f"The team corrects the record: {text}"
            return
        yield f"Q ({turn.component}, {turn.dimension}): {turn.question}"
        yield "A: skipped, and left out of the work" if turn.skipped else f"A: {turn.answer}"
        for made in (made for made in self.briefing.decided if made.id == turn.decision):
            if meaning := " ".join(o.tradeoff for o in made.options if o.label in made.picked):
                yield f"Offered as: {meaning}"
            if reasons := {v.reason for v in made.votes if v.reason and v.choice == turn.answer}:
                yield f"Because: {'; '.join(sorted(reasons))}"


def turn_to_score(known: Dossier) -> Turn | None:
    """The round in hand or, once no correction waits, the first whose decision has changed."""
    state, choices = known.state, {made.id: made.choice for made in known.decided}
    if state.unscored_turn or state.corrections_scored < len(known.corrections):
        return state.unscored_turn
    for turn in state.answered:
        if (choice := choices.get(turn.decision, turn.answer)) != turn.answer:
            return turn.but(answer=choice, accepted=False)
    return None


class LookUp(_Scoring[Grounding]):
    name = "interview_lookup"
    reply_type = Grounding
    reads = ("project", "code", "research", "asked")
    instructions = f"""
    You interview a team about a vague idea, and never ask what you can read. Look for the fact in
    <latest> in the project, documents and research, and report what they say, or nothing. Facts
    that were looked up show what exists, never what people want: where one implies a requirement,
    ask people to confirm it, citing the source.
    {_HOW_TO_SCORE}
    {_WHAT_NEXT}"""

    def latest(self) -> Iterator[str]:
        if turn := self.briefing.state.unscored_turn:
            yield f"Look up ({turn.component}, {turn.dimension}): {turn.question}"
