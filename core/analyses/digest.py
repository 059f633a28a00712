"""A long request or a document, reduced to what later prompts need."""

from math import ceil
from typing import Self

from pydantic import Field

from core.analyses.base import Analysis, Bounds, Problem, tagged
from core.analyses.briefing import INPUT_BUDGET, full_input
from core.base.values import Value
from core.base.words import clip
from core.state.effects import About
from core.state.session import Session

PART_CHARS = 40_000


class Digested(Value):
    summary: str
    requirements: tuple[str, ...] = Field(
        description="Each requirement that the text states about the work, in one sentence."
    )


class Digest(Analysis[Digested]):
    name = "digest"
    reply_type = Digested
    # Room for a part that is nothing but short requirements.
    bounds = Bounds(text=4_000, entries=PART_CHARS // 10, whole=3 * PART_CHARS)
    instructions = """
    The text is all or part of a request for work. List the requirements that it states, inventing
    none. Then summarise it for someone who will never see it, keeping its intent, decisions
    already made, constraints, unknowns, cited files and non-goals. Use the text's own language.
    """

    text: str
    part: int = 0
    room: int
    """Characters for the summary."""
    from_file: bool
    replaces_input: bool

    @classmethod
    def of(cls, session: Session, about: About) -> Self:
        if about.document is not None:
            text = session.material.documents[about.document].text
            return cls(text=text, room=INPUT_BUDGET // 10, from_file=True, replaces_input=False)
        text = full_input(session)
        parts = ceil(len(text) / PART_CHARS)
        size = ceil(len(text) / parts)
        end = (about.part + 1) * size
        return cls(
            text=text[end - size : end],
            part=about.part,
            room=min(4_000, INPUT_BUDGET // parts),
            from_file=end > len(session.request),
            replaces_input=True,
        )

    def prompt(self) -> str:
        return f"{tagged(text=self.text)}\nKeep the summary under {self.room} characters."

    def problems(self, reply: Digested) -> list[Problem]:
        if self.replaces_input and not 0 < len(reply.summary) <= self.room:
            return [Problem("length", f"The summary must have 1 to {self.room} characters.")]
        return []

    def salvage(self, reply: Digested) -> Digested | None:
        return reply.but(summary=clip(reply.summary, self.room)) if reply.summary else None
