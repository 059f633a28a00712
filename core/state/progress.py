"""What a session has worked out so far. `undo` puts back an earlier copy of it."""

from typing import Literal

from pydantic import Field

from core.base.values import Record, Value
from core.state.artifact import CodeFact, Constraint, Coverage, Decision, FilePlan, Spec, Topic
from core.state.brainstorm import BrainstormProgress
from core.state.interview import InterviewProgress
from core.state.questions import Question

Stage = Literal["opening", "gate", "main", "amend", "ending"]


class Candidate(Value):
    """A question that waits for its round."""

    question: Question
    required: bool = False
    after: str = ""
    """The area of a question that must be answered first."""


class GateProgress(Record):
    asked: int = 0
    question: Question | None = None
    """The one to ask, once every call of this pass has replied."""
    refusal: str = ""
    scope_waived: bool = False
    frustrated: bool = False


class Progress(Record):
    stage: Stage = "opening"
    begun: bool = False
    gate: GateProgress = Field(default_factory=GateProgress)

    summary: str = ""
    intent: str = ""
    basis: str = ""
    other_readings: tuple[str, ...] = ()
    destination: str = ""
    motivation: str = ""
    files: int = 1
    stories: int = 1

    queue: list[Candidate] = Field(default_factory=list)
    rounds: int = 0
    follow_ups: int = 0
    enough: bool = False
    coverage: dict[Topic, Coverage] = Field(default_factory=dict)

    decisions: list[Decision] = Field(default_factory=list)
    constraints: list[Constraint] = Field(default_factory=list)
    corrections: list[str] = Field(default_factory=list)
    assumptions: list[str] = Field(default_factory=list)
    unresolved: list[str] = Field(default_factory=list)
    later: list[str] = Field(default_factory=list)
    """Headings that the model means to ask about, once it has the answers so far."""
    no_preference: list[str] = Field(default_factory=list)
    code_facts: list[CodeFact] = Field(default_factory=list)
    scenarios: list[str] = Field(default_factory=list)
    success_criteria: list[str] = Field(default_factory=list)
    relied_on: list[str] = Field(default_factory=list)
    challenged: list[str] = Field(default_factory=list)
    """Earlier decisions about which people have been asked: keep or supersede?"""
    amending: str = ""
    amend_reason: str = ""
    amend_reason_from: str = ""

    title: str = ""
    spec: Spec | None = None
    spec_basis: str = ""
    """A hash of what the spec is written from."""
    spec_open: list[str] = Field(default_factory=list)
    """What its writer found that only the team can answer."""
    unchecked: list[FilePlan] = Field(default_factory=list)
    """The files that it names, until the project has been asked whether they exist."""
    brainstorm: BrainstormProgress | None = None
    interview: InterviewProgress | None = None

    def enter(self, stage: Stage) -> None:
        self.stage, self.begun = stage, False

    def constrain(self, constraint: Constraint) -> None:
        if constraint not in self.constraints:
            self.constraints.append(constraint)

    def record(self, decision: Decision) -> Decision:
        last = max((int(made.id.removeprefix("D-")) for made in self.decisions), default=0)
        numbered = decision.but(id=f"D-{last + 1:03}")
        self.decisions.append(numbered)
        return numbered

    def decision(self, decision_id: str) -> Decision | None:
        return next((made for made in self.decisions if made.id == decision_id), None)

    def replace(self, decision: Decision) -> None:
        self.decisions = [decision if old.id == decision.id else old for old in self.decisions]
