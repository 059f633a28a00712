"""The prose that joins a brainstorm's decisions into guidance."""

from typing import TypeVar

from core.analyses.base import Problem
from core.analyses.decisions import Sizing
from core.base.values import Value
from core.flows.brainstorm.analyses.record import Brainstorming
from core.flows.brainstorm.statements import as_label, is_open, is_statement
from core.state.brainstorm import Claim, Prose

EntryT = TypeVar("EntryT", bound=Value)


class WriteUp(Sizing):
    guidance: Prose


class WriteGuidance(Brainstorming[WriteUp]):
    name = "brainstorm_guidance"
    reply_type = WriteUp
    instructions = """
    A team has finished a brainstorm. Write the guidance from which people who were not there will
    design and build. The choices in <decided> are printed beside your text, so do not repeat them:
    say what follows from them. Where a decision resolves a conflict, it prevails. Add no decision,
    feature or figure of your own. Write statements only, each specific to this work: no question
    mark, and no "TBD" or other placeholder, even where the material has one. Ids belong in the
    fields for ids, never in a text.
    - objectives and success_criteria: two to five each, with the ids of the decisions that say so.
      A criterion can be observed or measured. Give no ids for what only the request says.
    - impacts: one for every decision: what must now be built, or can be left out.
    - considerations: one or two for each of the <roles>, each naming the other role concerned.
    - integration_points: where one role's choices must meet another's, or an existing system.
    - risks: what these very choices, the <challenges> or a dissenter's reason make likely, each
      with a mitigation that someone could start on.
    - next_steps: three to six, in order, each naming who acts and what they deliver. The decisions
      in <left_open> were answered without being settled, so settling them comes first.
    """

    def prompt(self) -> str:
        return self.briefing.but(by_side=True).text(
            challenges="\n".join(self.briefing.state.challenges),
            roles="\n".join(self.briefing.state.roles),
            left_open=", ".join(made.id for made in self.briefing.decided if is_open(made)),
        )

    def problems(self, reply: WriteUp) -> list[Problem]:
        prose, roles = reply.guidance, self.briefing.state.roles
        claims = (*prose.objectives, *prose.success_criteria, *prose.integration_points)
        cited = {source for claim in claims for source in claim.decisions}
        explained = {impact.decision for impact in prose.impacts}
        considered = {entry.role for entry in prose.considerations}
        needed = ("positioning", "objectives", "success_criteria", "risks", "next_steps")
        faults = {
            "not_a_statement": not is_statement(prose.model_dump_json())
            and "Write statements only: no question mark and no TBD anywhere.",
            "unknown_decision": (unknown := (cited | explained) - set(self.briefing.sides))
            and f"These are not the ids of decisions: {sorted(unknown)}.",
            "impacts": (unexplained := set(self.briefing.sides) - explained)
            and f"Give the impact of {sorted(unexplained)}.",
            "considerations": len(roles) > 1
            and (forgotten := set(roles) - considered)
            and f"Give considerations for {sorted(forgotten)}.",
            "empty": (empty := [part for part in needed if not getattr(prose, part)])
            and f"These must not be empty: {empty}.",
        }
        return [Problem(kind, fault) for kind, fault in faults.items() if isinstance(fault, str)]

    def salvage(self, reply: WriteUp) -> WriteUp | None:
        prose = reply.guidance
        kept = Prose(
            positioning=as_label(prose.positioning),
            objectives=self._sound(prose.objectives),
            success_criteria=self._sound(prose.success_criteria),
            impacts=tuple(
                i for i in _statements(prose.impacts) if i.decision in self.briefing.sides
            ),
            considerations=_statements(prose.considerations),
            integration_points=self._sound(prose.integration_points),
            risks=_statements(prose.risks),
            next_steps=tuple(filter(is_statement, prose.next_steps)),
        )
        return reply.but(guidance=kept) if kept.objectives and kept.next_steps else None

    def _sound(self, claims: tuple[Claim, ...]) -> tuple[Claim, ...]:
        return tuple(c for c in _statements(claims) if set(c.decisions) <= set(self.briefing.sides))


def _statements(entries: tuple[EntryT, ...]) -> tuple[EntryT, ...]:
    return tuple(entry for entry in entries if is_statement(entry.model_dump_json()))
