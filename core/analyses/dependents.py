"""Which other decisions rested on one that has changed."""

from typing import Self

from pydantic import Field

from core.analyses.base import Analysis, Problem
from core.analyses.briefing import Briefing
from core.base.values import Value
from core.state.artifact import Decision
from core.state.effects import About
from core.state.session import Session


class Dependent(Value):
    id: str
    why: str = Field(description="What no longer fits, in one short sentence.")
    options: tuple[str, ...] = Field(
        (), description="Up to three new answers that fit now, a few words each, the best first."
    )


class Dependents(Value):
    dependents: tuple[Dependent, ...] = ()


class FindDependents(Analysis[Dependents]):
    name = "dependents"
    reply_type = Dependents
    instructions = """
    A team has changed one decision, as <changed> says. List the others in <decided> that rested on
    the old choice: those that now contradict it, have lost their point, or were chosen only because
    of it. People are asked each of them again, so leave out any that merely shares its subject.
    Often there is none.
    """

    briefing: Briefing
    changed: Decision

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        changed = session.progress.decision(session.progress.amending)
        assert changed is not None
        briefing = Briefing.of(session).only("request", "constraints", "corrections", "decided")
        return cls(briefing=briefing, changed=changed)

    def prompt(self) -> str:
        made = self.changed
        was = " / ".join(earlier.choice for earlier in made.history[-1:])
        because = f" Because: {made.reasoning}" if made.reasoning_by == "people" else ""
        return self.briefing.text(changed=f"{made.id} was “{was}” and is “{made.choice}”.{because}")

    def problems(self, reply: Dependents) -> list[Problem]:
        return [
            Problem("numbering", f"{found.id} is not one of the other decisions.")
            for found in reply.dependents
            if found not in self.salvage(reply).dependents
        ]

    def salvage(self, reply: Dependents) -> Dependents:
        others = {made.id for made in self.briefing.decided} - {self.changed.id}
        return Dependents(dependents=tuple(it for it in reply.dependents if it.id in others))
