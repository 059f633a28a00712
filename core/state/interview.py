"""What an interview has worked out so far."""

from typing import Literal, get_args

from pydantic import Field

from core.base.values import Record, Value
from core.base.words import normalise
from core.state.questions import Question

Dimension = Literal["intent", "outcome", "scope", "constraints", "success", "context"]
DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)
Stance = Literal["fact-ground", "ontologist", "contrarian", "simplifier", "clarify"]
Label = Literal["from-user", "from-code", "from-research"]
FactKind = Literal["fact", "constraint", "non_goal", "criterion", "assumption"]
Phase = Literal["components", "rounds", "design", "writing"]

ROUND_LIMIT = 20


class Edge(Value):
    source: str
    target: str
    label: str = ""


class Score(Value):
    reason: str
    score: float = Field(ge=0, le=1)
    gap: str = ""
    look_up: str = ""


class Component(Value):
    name: str
    summary: str = ""
    deferred: bool = False
    scores: dict[Dimension, Score] = Field(default_factory=dict)


class Fact(Value):
    number: int = 0
    text: str
    label: Label = "from-user"
    kind: FactKind = "fact"
    decider: str = ""
    """A non-goal's boundary test."""
    source: str = ""
    component: str = ""
    dimension: Dimension = "context"
    decision: str = ""
    state: Literal["settled", "disputed", "rival", "superseded"] = "settled"
    contradicts: int = 0
    """The fact that a rival disputes."""
    superseded_by: int = 0


class Relationship(Value):
    verb: str
    entity: str


class Entity(Value):
    name: str
    type: Literal["core", "supporting", "actor", "external"]
    fields: tuple[str, ...] = ()
    relationships: tuple[Relationship, ...] = ()


class Drift(Value):
    """How a round's entities stand to the last round's."""

    stable: tuple[str, ...] = ()
    changed: tuple[tuple[str, str], ...] = ()
    new: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    stability: float | None = None


class Target(Value):
    component: str
    dimension: Dimension
    reason: Literal["dispute", "in_or_out", "non_goal", "weakest"]
    stance: Stance = "clarify"


class Aim(Value):
    component: str
    aim: Dimension | Literal["non_goal"]
    stance: Literal["ontologist", "contrarian", "simplifier", "clarify"]


class Proposal(Aim):
    """A question that was worded before code had computed the target."""

    question: Question


class Turn(Value):
    """One round. A look-up has the number of the question that it prepares."""

    n: int
    component: str
    dimension: Dimension
    stance: Stance
    question: str
    answer: str = ""
    decision: str = ""
    accepted: bool = False
    skipped: bool = False
    facts: tuple[int, ...] = ()
    """What a look-up found."""
    scores: dict[Dimension, float] = Field(default_factory=dict)
    component_ambiguity: float = 1
    ambiguity: float = 1
    ontology: Drift | None = None


class DesignChoice(Value):
    question: Question
    after: tuple[str, ...] = ()
    """The areas of the choices that it depends on."""


class Criterion(Value):
    component: str
    text: str
    facts: tuple[int, ...] = Field(description="The numbers of the from-user facts behind it.")


class Boundary(Value):
    fact: int
    decider: str = Field(description="A test of whether something falls inside the exclusion.")


class Sketch(Value):
    """What a diagram is drawn from."""

    fact: str = Field(description="The fact that calls for this diagram, or why nothing does.")
    edges: tuple[Edge, ...] = Field((), description="In order; at most 15 nodes. Empty if none.")


class Sketches(Value):
    topology: tuple[Edge, ...] = Field((), description="What each component gives to another.")
    module_api: Sketch = Field(description="Calls between modules, only if people decided them.")
    scenario: Sketch = Field(description="Messages of the main user-facing scenario, if any.")
    lifecycle: Sketch = Field(description="One entity's states, only if they really change.")
    branching: Sketch = Field(description="Steps and conditions, only if the logic is complex.")


class Draft(Value):
    """The parts of the spec that a model words."""

    goal: str = Field(description="What is to be built, for whom and why: one to three sentences.")
    criteria: tuple[Criterion, ...]
    scenarios: tuple[str, ...] = Field((), description="Who does what, and what they then see.")
    deciders: tuple[Boundary, ...] = Field((), description="For each non-goal that lacks one.")
    approach: str = Field("", description="How the <design> decisions fit together; else empty.")
    risks: tuple[str, ...] = ()
    contradictions: tuple[str, ...] = Field((), description="Statements that cannot both hold.")
    diagrams: Sketches
    files: int = Field(ge=0, description="Your estimate of the files that the work touches.")
    stories: int = Field(ge=0, description="Your estimate of its user stories.")


class InterviewProgress(Record):
    phase: Phase = "components"
    brownfield: bool = False
    components: list[Component] = Field(default_factory=list)
    facts: list[Fact] = Field(default_factory=list)
    entities: tuple[Entity, ...] = ()
    turns: list[Turn] = Field(default_factory=list)
    ambiguity: float = 1

    target: Target | None = None
    proposal: Proposal | None = None
    unscored_turn: Turn | None = None
    limit: int = ROUND_LIMIT
    checked_in: bool = False
    wants_more: bool = False
    """People have asked for another question, whatever the numbers say."""
    searches: int = 0
    corrections_scored: int = 0

    design: list[DesignChoice] = Field(default_factory=list)
    draft: Draft | None = None

    @property
    def active(self) -> list[Component]:
        return [component for component in self.components if not component.deferred]

    @property
    def answered(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.stance != "fact-ground"]

    @property
    def round(self) -> int:
        """The number of the round in hand."""
        return len(self.answered) + 1

    @property
    def standing(self) -> list[Fact]:
        return [fact for fact in self.facts if fact.state in ("settled", "disputed")]

    @property
    def disputes(self) -> list[Fact]:
        return [fact for fact in self.facts if fact.state == "disputed"]

    def component(self, name: str) -> Component | None:
        return next((each for each in self.active if normalise(each.name) == normalise(name)), None)

    def score_at(self, target: Target) -> Score | None:
        component = self.component(target.component)
        return component.scores.get(target.dimension) if component else None

    def settled(self, *kinds: FactKind) -> list[Fact]:
        """What people have said or confirmed, which alone can be a requirement."""
        return [
            fact
            for fact in self.facts
            if (fact.state, fact.label) == ("settled", "from-user")
            if not kinds or fact.kind in kinds
        ]
