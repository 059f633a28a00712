"""What every form for a small model has."""

import re
from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar

from core.analyses.base import Analysis, Problem, ReplyT
from core.analyses.request import ModelRequest
from core.base.words import clip

AnalysisT = TypeVar("AnalysisT", bound=Analysis[Any])

SECTION_CHARS = 300
REPROMPT_TEMPERATURES = (0.7, 0.9)


class UnfitError(Exception):
    """A reply of the right shape, of which nothing can be shown."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.reason)
        self.problem = problem


class SmallRequest(ModelRequest):
    examples: tuple[tuple[str, str], ...] = ()
    """Prompts with their replies, given as earlier turns: a small model imitates, not obeys."""
    temperature: float = 0.2
    humbler_schema: dict[str, Any] | None = None
    """The reply without its recommendations, for a model too small to make sound ones."""


class SmallForm(ABC, Generic[AnalysisT, ReplyT]):
    def __init__(self, analysis: AnalysisT) -> None:
        self.analysis = analysis

    @abstractmethod
    def request(self) -> SmallRequest: ...

    @abstractmethod
    def parse(self, text: str, sources: tuple[str, ...] = ()) -> ReplyT: ...

    def again(self, problem: Problem, attempt: int) -> SmallRequest:
        """Shown its rejected words, a small model copies them. It gets the reason, and chance."""
        first = self.request()
        reason = re.sub(r'(?s)^".*" ', "The question ", problem.reason)
        return first.but(
            prompt=f"{first.prompt}\nAvoid this fault: {clip(reason, 100)}",
            temperature=REPROMPT_TEMPERATURES[attempt],
        )
