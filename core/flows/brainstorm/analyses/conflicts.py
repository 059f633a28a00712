"""Where the answers that a team gave to different roles do not fit together."""

from itertools import zip_longest
from typing import Literal

from pydantic import Field

from core.analyses.base import Problem
from core.analyses.proposals import HOW_TO_ASK, ProposedQuestion
from core.base.values import Value
from core.flows.brainstorm.analyses.record import Brainstorming
from core.state.brainstorm import ConflictKind


class SideEffect(Value):
    side: str = Field(description="As in the brackets after the decision's id.")
    effect: str = Field(description="What that side gains or gives up: one short sentence.")


class ProposedConflict(ProposedQuestion):
    shape: Literal["approach"] = "approach"
    effects: tuple[tuple[SideEffect, ...], ...] = Field(
        description="For each option in order: one effect for each side of the conflict."
    )
    kind: ConflictKind
    decisions: tuple[str, ...] = Field(description="Ids of the decisions that it comes from.")
    severity: int = Field(ge=1, le=3, description="3: the work cannot be built as decided.")


class FoundConflicts(Value):
    conflicts: tuple[ProposedConflict, ...]


class FindConflicts(Brainstorming[FoundConflicts]):
    name = "brainstorm_conflicts"
    reply_type = FoundConflicts
    instructions = f"""
    A team has answered several specialists, none of whom saw the others' answers. Each line of
    <decided> has an id, the side that it speaks for in brackets, and the choice. Imagine building
    exactly that, and find where it would break:
    - contradiction: two choices cannot both hold, or a choice defeats the intent or a correction;
    - missing_integration: two choices must meet, and nothing says how;
    - hidden_dependency: one choice works only if another provides something that it does not.
    Report only what follows from the choices actually made: no general risks, no rejected options,
    and nothing that a later decision resolves. Finding none is a good result; never invent one.

    For each conflict, list the ids of its decisions, usually two. Its question says in plain words,
    without ids, which choices collide and what would go wrong, and asks how to settle it. Each
    option is a real way out (one side yields, the other does, or something bridges them), and has
    its effect on every side involved.
    {HOW_TO_ASK}"""

    @property
    def fewest_sources(self) -> int:
        """A single decision can conflict with a correction."""
        return 1 if self.briefing.corrections else 2

    def prompt(self) -> str:
        return self.briefing.but(by_side=True).text()

    def problems(self, reply: FoundConflicts) -> list[Problem]:
        return [problem for conflict in reply.conflicts for problem in self._problems(conflict)]

    def salvage(self, reply: FoundConflicts) -> FoundConflicts | None:
        """An invented conflict is dropped. A real one that is badly put must not be lost."""
        real = FoundConflicts(conflicts=tuple(filter(self._is_grounded, reply.conflicts)))
        return None if self.problems(real) else real

    def _is_grounded(self, conflict: ProposedConflict) -> bool:
        sources = set(conflict.decisions)
        return len(sources) >= self.fewest_sources and sources <= self.briefing.sides.keys()

    def _problems(self, conflict: ProposedConflict) -> list[Problem]:
        if not self._is_grounded(conflict):
            reason = f'"{conflict.question}" must list the ids, from <decided>, that collide.'
            return [Problem("unknown_decision", reason)]
        sides = {self.briefing.sides[source] for source in conflict.decisions}
        found = conflict.problems(self.briefing)
        if not conflict.recommended:
            found.append(Problem("options", f'"{conflict.question}" needs a suggestion and why.'))
        for label, effects in zip_longest(conflict.options, conflict.effects, fillvalue=()):
            told = {on.side for on in effects if on.effect.strip()}
            if not sides <= told <= set(self.briefing.sides.values()):
                reason = f'"{label}" needs one effect for each of {sorted(sides)}.'
                found.append(Problem("effects", reason))
        return found
