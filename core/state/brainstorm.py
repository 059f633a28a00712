"""What a brainstorm has worked out so far, and what the artifact keeps of it."""

import re
from typing import Literal

from pydantic import Field, ValidationError

from core.base.values import Record, Value
from core.state.artifact import Artifact
from core.state.questions import Question
from core.state.roles import Role

ConflictKind = Literal["contradiction", "missing_integration", "hidden_dependency"]


class Conflict(Value):
    kind: ConflictKind
    decisions: tuple[str, ...]
    """The ids of the decisions that it comes from."""
    question: Question
    resolution: str = ""
    """The id of the decision that resolves it."""
    reopened: bool = False
    """That decision has been amended to something that settles nothing."""
    outdated: bool = False
    """One of its decisions has been amended since it was resolved."""


class Claim(Value):
    text: str
    decisions: tuple[str, ...] = Field((), description="Ids of the decisions that it rests on.")


class Impact(Value):
    decision: str = Field(description="An id, such as D-001.")
    text: str = Field(description="What this choice means for the work, in one sentence.")


class Consideration(Value):
    role: Role = Field(description="Exactly as in <roles>.")
    text: str = Field(description="What this role needs from another role, or owes to it.")


class Risk(Value):
    risk: str
    mitigation: str


class Prose(Value):
    """The model's part of the guidance. The decisions in it come from the record."""

    positioning: str = Field(description="What this is, for whom, and why: two or three sentences.")
    objectives: tuple[Claim, ...]
    success_criteria: tuple[Claim, ...]
    impacts: tuple[Impact, ...]
    considerations: tuple[Consideration, ...]
    integration_points: tuple[Claim, ...]
    risks: tuple[Risk, ...]
    next_steps: tuple[str, ...]


class Outcome(Value):
    """The artifact's `data.brainstorm`."""

    session_id: str
    count: int
    keywords: tuple[str, ...]
    challenges: tuple[str, ...]
    selected_roles: tuple[Role, ...]
    conflicts: tuple[Conflict, ...]
    guidance: Prose


class EarlierGuidance(Value):
    """Guidance that the channel or the output folder already has."""

    slug: str
    where: str = ""
    """A link or a path."""
    artifact: Artifact | None = None
    """None if the Markdown is all that is left."""

    @property
    def outcome(self) -> Outcome | None:
        try:
            return Outcome.model_validate(self.artifact and self.artifact.data.brainstorm)
        except ValidationError:
            return None

    @property
    def folder(self) -> str:
        """The slug of its folder, which is numbered where another topic had the name first."""
        named = self.outcome.session_id.removeprefix("WFS-") if self.outcome else ""
        # The record may come from a file, and this becomes part of a path.
        return named if re.fullmatch(r"[a-z0-9-]+", named) else self.slug


class Replaced(Value):
    """A decision of earlier guidance whose section is being asked again."""

    name: str
    phase: str
    area: str
    choice: str


class BrainstormProgress(Record):
    earlier: EarlierGuidance | None = None
    """Until people have said what becomes of it."""
    folder: str = ""
    """The slug of the guidance's folder, where the topic's own may be taken."""
    replaced: list[Replaced] = Field(default_factory=list)
    kept: Prose | None = None
    """The wording of the sections that an update leaves alone."""

    framed_after: int | None = None
    """How many corrections the keywords, challenges and intent questions take into account."""
    keywords: tuple[str, ...] = ()
    challenges: tuple[str, ...] = ()
    casting: Question | None = None
    roles: list[Role] = Field(default_factory=list)
    waiting: dict[str, list[Question]] = Field(default_factory=dict)
    """The unanswered questions of the intent and of each role, once they have been written."""
    conflicts: list[Conflict] = Field(default_factory=list)
    conflicts_sought: bool = False
    precedents_compared: bool = False
    prose: Prose | None = None

    def done_with(self, phase: str) -> bool:
        return self.waiting.get(phase) == []

    @property
    def open_conflicts(self) -> list[Conflict]:
        return [
            conflict for conflict in self.conflicts if conflict.reopened or not conflict.resolution
        ]

    def reconsider(self) -> None:
        """A decision has changed, so what was concluded from the decisions no longer holds."""
        self.conflicts = [conflict for conflict in self.conflicts if conflict.resolution]
        self.conflicts_sought = self.precedents_compared = False
        self.prose = self.kept = None
