"""Which of the decisions that a search found, if any, answer somebody's question."""

from pydantic import Field

from core.analyses.base import Analysis, Problem, tagged
from core.base.values import Value

MOST_PICKED = 3


class Picked(Value):
    answering: tuple[int, ...] = Field(description="Their numbers, the best first; or empty.")


class AskRecord(Analysis[Picked]):
    name = "ask_record"
    reply_type = Picked
    instructions = f"""
    Somebody has a <question> about what their team decided. A word search found the <decisions>.
    Pick the one that answers it, whatever words it uses. A decision also answers why an option
    that it rejected was not taken. Pick more, {MOST_PICKED} at most, only if the answer needs them.
    Pick none if they merely touch the same subject, or if the question asks for new work or for
    advice.
    """

    question: str
    candidates: tuple[str, ...]

    def prompt(self) -> str:
        listed = (f"{n}. {' '.join(text.split())}" for n, text in enumerate(self.candidates, 1))
        return tagged(decisions="\n".join(listed), question=self.question)

    def problems(self, reply: Picked) -> list[Problem]:
        return [
            Problem("unknown_decision", f"No decision has the number {number}.")
            for number in reply.answering
            if not 0 < number <= len(self.candidates)
        ]
