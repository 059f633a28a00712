"""`guidance-specification.md`, and the checks that it must pass."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from core.artifacts.markdown import render
from core.flows.brainstorm.conflicts import kind_name
from core.flows.brainstorm.statements import as_label, is_open, is_statement
from core.flows.brainstorm.topic import read_request
from core.locales import _
from core.state.artifact import Artifact, Decision
from core.state.brainstorm import Claim, Outcome
from core.state.roles import CASTING, CONFLICTS, INTENT, phase_name, phase_number

_RULINGS = ("ruling", "tie-break", "overrule")


@dataclass(frozen=True)
class Guidance:
    """What the template shows. Words that are no statement appear only in the appendix."""

    artifact: Artifact
    outcome: Outcome

    def markdown(self) -> str:
        return render(
            "guidance.md.j2",
            guide=self,
            data=self.artifact.data,
            outcome=self.outcome,
            prose=self.outcome.guidance,
            label=as_label,
            phase_name=phase_name,
            phase_number=phase_number,
            kind_name=kind_name,
            is_open=is_open,
        )

    def made_in(self, phase: str) -> list[Decision]:
        return [made for made in self.artifact.data.decisions if made.phase == phase]

    def others(self) -> list[Decision]:
        """From the gate, or for a role that has since been dropped."""
        placed = (INTENT, CASTING, CONFLICTS, *self.outcome.selected_roles)
        return [made for made in self.artifact.data.decisions if made.phase not in placed]

    def impact(self, decision: Decision) -> str:
        return " ".join(i.text for i in self.outcome.guidance.impacts if i.decision == decision.id)

    def revisions(self, decision: Decision) -> list[str]:
        standing = (conflict for conflict in self.outcome.conflicts if not conflict.outdated)
        return [conflict.resolution for conflict in standing if decision.id in conflict.decisions]

    def confirmed(self, claim: Claim) -> bool:
        settled = {made.id for made in self.artifact.data.decisions if not is_open(made)}
        return bool(claim.decisions) and settled.issuperset(claim.decisions)

    def stated(self, text: str) -> str:
        return text if is_statement(text) else _("as worded in the appendix")

    def givens(self, *, statements: bool) -> list[str]:
        """The scope, context and constraints that are statements, or else those that are not."""
        data = self.artifact.data
        request = read_request(data.topic)
        entries = (
            not statements and _("Topic: {topic}", topic=data.title),
            request.scope and _("Scope: {scope}", scope=request.scope),
            request.context and _("Context: {context}", context=request.context),
            *(constraint.value for constraint in data.constraints),
        )
        return [entry for entry in entries if entry and is_statement(entry) == statements]


def faults(markdown: str, decisions: tuple[Decision, ...], outcome: Outcome) -> Iterator[str]:
    """Why this guidance will not do. The appendix is its last section."""
    body, _heading, appendix = markdown.rpartition("\n## ")
    for text in body.splitlines():
        if not is_statement(text):
            yield _("This is not a statement: {text}", text=text)
    listed = re.findall(r"^\| \[?(D-\d+)", appendix, re.MULTILINE)
    for made in decisions:
        # A ruling is the decider's own ballot, though it is not counted among the votes.
        on_a_ballot = made.votes or (made.rule in _RULINGS and made.decided_by)
        if made.source != "user" or not on_a_ballot or made.id not in listed:
            yield _("{id} does not trace to a ballot.", id=made.id)
    settled = {made.id for made in decisions if not is_open(made)}
    for conflict in outcome.conflicts:
        if conflict.resolution not in settled:
            yield _("The conflict in {ids} is not resolved.", ids=", ".join(conflict.decisions))
