"""A long request or a document, reduced to what later prompts need."""

from pydantic import Field

from core.analyses.base import Analysis, Bounds, Miss, tagged
from core.base.values import Value
from core.base.words import clip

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
    part: int
    room: int
    """Characters for the summary."""
    from_file: bool
    replaces_input: bool

    def prompt(self) -> str:
        return f"{tagged(text=self.text)}\nKeep the summary under {self.room} characters."

    def misses(self, reply: Digested) -> list[Miss]:
        if self.replaces_input and not 0 < len(reply.summary) <= self.room:
            return [Miss("length", f"The summary must have 1 to {self.room} characters.")]
        return []

    def salvage(self, reply: Digested) -> Digested | None:
        return reply.but(summary=clip(reply.summary, self.room)) if reply.summary else None
