"""Which of the channel's earlier decisions a session rests on, and which it contradicts."""

from typing import Self

from pydantic import Field

from core.analyses.base import Analysis, Problem
from core.analyses.briefing import Briefing
from core.base.values import Value
from core.state.effects import About
from core.state.session import Session


class Contradiction(Value):
    earlier: str = Field(description="The earlier decision's name, exactly as listed.")
    instead: str = Field(description="What is now wanted in its place, in a few words.")
    decision: str = Field("", description="The id in <decided> that wants it; empty if none does.")


class Bearing(Value):
    relied_on: tuple[str, ...] = Field(
        description="Names of the earlier decisions that settle something for this request."
    )
    contradictions: tuple[Contradiction, ...]


class ComparePrecedents(Analysis[Bearing]):
    name = "precedents"
    reply_type = Bearing
    instructions = """
    A team has made the <earlier_decisions>. Compare them with its new request and with what it has
    just <decided>. An earlier decision is relied on if it answers something that this work would
    otherwise have to ask. It is contradicted only if both cannot hold at once. A different choice
    for a different thing is neither.
    """

    briefing: Briefing

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        told = ("earlier_decisions", "request", "corrections", "decided")
        return cls(briefing=Briefing.of(session).only(*told))

    @property
    def names(self) -> set[str]:
        return {old.name for old in self.briefing.earlier}

    def prompt(self) -> str:
        return self.briefing.text()

    def problems(self, reply: Bearing) -> list[Problem]:
        named = (*reply.relied_on, *(found.earlier for found in reply.contradictions))
        return [
            Problem("unknown_decision", f'"{name}" is not the name of an earlier decision.')
            for name in named
            if name not in self.names
        ]

    def salvage(self, reply: Bearing) -> Bearing:
        return Bearing(
            relied_on=tuple(name for name in reply.relied_on if name in self.names),
            contradictions=tuple(c for c in reply.contradictions if c.earlier in self.names),
        )
