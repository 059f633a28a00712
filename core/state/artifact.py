"""The artifact that every finished session yields. Other programs read these keys."""

import re
from collections.abc import Iterable
from operator import not_
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, ValidationInfo, field_validator

from core.base.plain import plain_json
from core.base.values import Value

FORMAT_VERSION = 1

Topic = Literal[
    "purpose",
    "behaviour",
    "data",
    "interaction",
    "quality",
    "integrations",
    "failures",
    "limits",
    "terms",
    "done",
]
"""The coverage checklist."""
Coverage = Literal["clear", "partial", "missing", "not_applicable"]
Rule = Literal[
    "decider",
    "accepted",
    "majority",
    "plurality",
    "approval",
    "run-off",
    "consensus",
    "tie-break",
    "ruling",
    "overrule",
    "delegated",
    "agreed",
    "recommendation",
]
"""How a decision came about. `recommendation` means that no person confirmed it."""


class Vote(Value):
    person: str
    choice: str
    reason: str = ""
    words: str = Field(
        "", description="What they wrote, where a model read it as this vote.", exclude_if=not_
    )
    against: bool = Field(
        False, description="They object, and name nothing in its place.", exclude_if=not_
    )
    partial: bool = Field(
        False, description="They spoke of these items of a tick-list alone.", exclude_if=not_
    )
    unwanted: str = Field("", description="The items that they spoke against.", exclude_if=not_)
    early: bool = Field(
        False, description="Cast before what was chosen was put forward.", exclude_if=not_
    )


class Quote(Value):
    """Words from the talk. What a model took them to mean is not on record."""

    person: str
    words: str
    retracts: bool = Field(
        False, description="They may no longer stand by their earlier vote.", exclude_if=not_
    )


class Alternative(Value):
    label: str
    tradeoff: str = ""
    proposed_by: str = Field(
        "", description="Who wrote it in. Empty in a blind vote.", exclude_if=not_
    )
    words: str = Field("", description="What they wrote.", exclude_if=not_)


class Revision(Value):
    """What a decision said before it was changed."""

    choice: str
    decided_by: str
    reasoning: str = Field("", description="If people gave one.", exclude_if=not_)
    reason_from: str = Field("", exclude_if=not_)
    options: tuple[Alternative, ...] = Field((), exclude_if=not_)
    votes: tuple[Vote, ...] = Field((), exclude_if=not_)
    late_views: tuple[Vote, ...] = Field((), exclude_if=not_)
    quotes: tuple[Quote, ...] = Field((), exclude_if=not_)


class FullName(NamedTuple):
    """A decision's name outside its session. People and artifacts see `SESSION/D-001`."""

    session: str
    decision: str

    def __str__(self) -> str:
        return f"{self.session}/{self.decision}"

    @classmethod
    def read(cls, name: str) -> Self:
        session, _slash, decision = name.partition("/")
        return cls(session, decision)


def picks_in(choice: str, labels: Iterable[str]) -> tuple[str, ...]:
    """Several picks are joined by `; `, which a label may hold too."""
    whole = sorted((label for label in labels if "; " in label), key=len, reverse=True)
    if not whole:
        # The pattern is slow on a long answer in somebody's own words.
        return tuple(choice.split("; "))
    pick = "|".join((*map(re.escape, whole), ".*?"))
    return tuple(re.findall(f"({pick}); ", f"{choice}; ", re.DOTALL))


def _is_offered(choice: str, options: Iterable[Alternative]) -> bool:
    labels = {option.label for option in options}
    return labels.issuperset(picks_in(choice, labels))


class Decision(Value):
    id: str = ""
    area: str
    choice: str
    meaning: str = Field("", description="A model's reading of a `choice` such as “that, but 5”.")
    reasoning: str
    reasoning_by: Literal["people", "model", "nobody"] | None = None
    reason_from: str = Field("", description="Who gave it, if in no vote.", exclude_if=not_)
    source: Literal["user", "gemini", "default"]
    question: str = ""
    options: tuple[Alternative, ...] = Field((), description="All options that were offered.")
    rejected: tuple[str, ...] = ()
    votes: tuple[Vote, ...] = ()
    earlier_votes: tuple[Vote, ...] = Field((), description="Reasons for options since left.")
    late_views: tuple[Vote, ...] = Field((), description="Given after the close, so not counted.")
    quotes: tuple[Quote, ...] = ()
    decided_by: str = ""
    rule: Rule = "decider"
    link: str = ""
    topic: Topic | None = None
    phase: str = ""
    permission: bool = Field(False, description="It grants or refuses a permission, this once.")
    supersedes: str = Field("", description="An earlier decision's full name: SESSION/D-001.")
    superseded_by: str = ""
    history: tuple[Revision, ...] = ()
    date: str = Field("", description="When it was made, if before `data.date`.")
    search_words: tuple[str, ...] = Field((), description="Other words for what it is about.")

    @field_validator("rejected")
    @classmethod
    def _own_words_reject_nothing(
        cls, labels: tuple[str, ...], info: ValidationInfo
    ) -> tuple[str, ...]:
        """They may restate, narrow or combine the options. Older records list every one."""
        options = info.data.get("options", ())
        return () if options and not _is_offered(info.data.get("choice", ""), options) else labels

    @property
    def picked(self) -> tuple[str, ...]:
        """The labels, and any words of people's own, that make up the choice."""
        return picks_in(self.choice, (option.label for option in self.options))

    @property
    def in_own_words(self) -> bool:
        return not _is_offered(self.choice, self.options)

    def _items(self, choice: str) -> tuple[str, ...]:
        return picks_in(choice, (option.label for option in self.options)) if choice else ()

    def beyond(self, vote: Vote) -> tuple[str, ...]:
        """What the vote wants that was not chosen."""
        picked = self.picked
        return tuple(pick for pick in self._items(vote.choice) if pick not in picked)

    def without(self, vote: Vote) -> tuple[str, ...]:
        """What was chosen that the vote does not want."""
        picked = self.picked
        if vote.partial:
            return tuple(pick for pick in self._items(vote.unwanted) if pick in picked)
        wanted = self._items(vote.choice)
        return tuple(pick for pick in picked if pick not in wanted)

    def opposes(self, vote: Vote) -> bool:
        more, less = self.beyond(vote), self.without(vote)
        if vote.partial:
            return bool(less) or (bool(more) and more == self._items(vote.choice))
        return bool(more and less)

    @property
    def held(self) -> tuple[Vote, ...]:
        """The votes that neither a new option nor their caster's later words have overtaken."""
        moved = {quote.person for quote in self.quotes if quote.retracts}
        last = {view.person: self.opposes(view) for view in self.late_views}
        return tuple(
            vote
            for vote in self.votes
            if not (vote.early or vote.person in moved)
            and last.get(vote.person, self.opposes(vote)) == self.opposes(vote)
        )

    @property
    def support(self) -> tuple[Vote, ...]:
        return tuple(v for v in self.held if v.choice and not (self.beyond(v) or self.opposes(v)))

    @property
    def dissent(self) -> tuple[Vote, ...]:
        """The votes for something else, not merely for more, and the objections made since."""
        objections = {view.person: view for view in self.late_views if view.against}
        return tuple((objections | {v.person: v for v in self.held if self.opposes(v)}).values())


class Constraint(Value):
    type: Literal["stack", "requirement", "scope", "user-override"]
    value: str
    source: Literal["detected", "user", "requirements-file"]
    author: str = Field("", description="Who said it, if it was said in passing.", exclude_if=not_)
    link: str = Field("", exclude_if=not_)
    reason: str = Field("", description="The words that it rests on.", exclude_if=not_)


class Scope(Value):
    files: int
    stories: int
    complexity: Literal["small", "medium", "large"]


class RoutingDecision(Value):
    intent: str
    route: str
    why: str
    assumptions: tuple[str, ...] | None = None
    alternatives: tuple[str, ...] | None = None


class Precedent(Value):
    """A decision of an earlier session in the same channel."""

    name: str = Field(description="SESSION/D-001")
    request: str
    area: str
    choice: str
    reasoning: str = ""
    decided_by: str = ""
    link: str = ""
    superseded_by: str = ""
    permission: bool = False


class Handover(Value):
    previous: str
    next: str
    at: str
    taken_over: bool = Field(description="True if the previous decider was absent.")


class CodeFact(Value):
    """Something that the project's code settles. Its place has been checked."""

    text: str
    path: str
    line: int

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


class Statement(Value):
    """One sentence of the spec. With no source, it is an assumption."""

    id: str = ""
    text: str
    sources: tuple[str, ...] = Field(
        (), description="request, discussion, research, D-001, C-1, SESSION/D-001 or path:line."
    )
    assumed: bool = Field(False, description="Nobody said it: the model filled a gap.")


class Scenario(Value):
    given: str
    when: str
    then: str
    assumed: bool = Field(False, description="It tests something that nobody said.")


class FilePlan(Value):
    path: str
    action: Literal["change", "new", "reuse"]
    note: str = ""


class Gap(Value):
    topic: Topic
    question: str = Field(description="What a builder could still ask about this very work.")


class Spec(Value):
    """What to build. A model words it, and code checks its sources and paths."""

    requirements: tuple[Statement, ...] = ()
    edge_cases: tuple[Statement, ...] = ()
    out_of_scope: tuple[Statement, ...] = ()
    acceptance: tuple[Scenario, ...] = ()
    files: tuple[FilePlan, ...] = ()
    gaps: tuple[Gap, ...] = ()

    @classmethod
    def numbered(cls, **lists: Iterable[Statement]) -> Self:
        prefixes = {"requirements": "FR", "edge_cases": "EC", "out_of_scope": "OS"}
        return cls.model_validate(
            {
                name: [it.but(id=f"{prefixes[name]}-{n:03}") for n, it in enumerate(entries, 1)]
                for name, entries in lists.items()
            }
        )

    @property
    def statements(self) -> tuple[Statement, ...]:
        return (*self.requirements, *self.edge_cases, *self.out_of_scope)

    def without(self, mark: str) -> Self:
        """Without the statements that rest on another session, whose names start with `mark`."""

        def kept(entries: Iterable[Statement]) -> tuple[Statement, ...]:
            own = (
                (it, tuple(name for name in it.sources if not name.startswith(mark)))
                for it in entries
            )
            return tuple(it.but(sources=names) for it, names in own if names or not it.sources)

        return self.but(
            requirements=kept(self.requirements),
            edge_cases=kept(self.edge_cases),
            out_of_scope=kept(self.out_of_scope),
        )


class ResearchUse(Value):
    findings: int
    conflicts: int


class Data(Value):
    topic: str
    input_summary: str
    decisions: tuple[Decision, ...]
    constraints: tuple[Constraint, ...]
    format_version: int = FORMAT_VERSION
    session_id: str = ""
    version: int = Field(1, description="Rises with each amendment or correction.")
    mode: str = "default"
    language: str = "en"
    title: str = ""
    date: str = Field("", description="When this version was finished, in ISO 8601.")
    decider: str = ""
    handovers: tuple[Handover, ...] = ()
    motivation: str = Field("", description="What breaks or stalls without the work.")
    spec: Spec | None = None
    scenarios: tuple[str, ...] = ()
    success_criteria: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    unresolved: tuple[str, ...] = ()
    no_preference: tuple[str, ...] = Field((), description="Questions left to whoever builds it.")
    code_facts: tuple[CodeFact, ...] = ()
    coverage: dict[Topic, Coverage] = Field(default_factory=dict)
    relied_on: tuple[Precedent, ...] = ()
    routing_decision: RoutingDecision | None = None
    next_step: str = ""
    summarised: bool = Field(False, description="The input was too long, so a summary was used.")
    research: ResearchUse | None = None
    brainstorm: dict[str, Any] | None = None
    interview: dict[str, Any] | None = None


class Artifact(Value):
    slug: str = Field(max_length=40)
    skill: Literal["clarify"] = "clarify"
    scope: Scope
    route_hint: Literal["quickfix", "standard"]
    prev: tuple[str, ...] = ()
    data: Data

    def to_json(self) -> str:
        return plain_json(self.model_dump_json(indent=2, exclude_none=True)) + "\n"


def scope_of(files: int, stories: int) -> Scope:
    if files > 10 or stories > 5:
        return Scope(files=files, stories=stories, complexity="large")
    if files > 3 or stories > 1:
        return Scope(files=files, stories=stories, complexity="medium")
    return Scope(files=files, stories=stories, complexity="small")
