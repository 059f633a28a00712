"""What the short forms share: a request that teaches by example, and a brief view of a session."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from copy import deepcopy
from typing import Any, ClassVar, Generic, TypeVar

from core.analyses.base import Analysis, Problem, ReplyT, schema_of
from core.analyses.briefing import Briefing, fit
from core.analyses.request import ModelRequest
from core.base.limits import SMALL_MODEL_CHARS
from core.base.values import Value
from core.base.words import clip

AnalysisT = TypeVar("AnalysisT", bound=Analysis[Any])
ShortT = TypeVar("ShortT", bound=Value)
Example = tuple[str, dict[str, Any]]

SECTION_CHARS = 300
REPROMPT_TEMPERATURES = (0.7, 0.9)


class SmallRequest(ModelRequest):
    examples: tuple[tuple[str, str], ...] = ()
    """Prompts with their replies, given as earlier turns: a small model imitates, not obeys."""
    temperature: float = 0.2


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


class ShortForm(SmallForm[AnalysisT, ReplyT], Generic[AnalysisT, ShortT, ReplyT]):
    """Asks for a `short_type`, and makes the analysis's own reply from it."""

    instructions: ClassVar[str]
    examples: tuple[Example, ...]
    short_type: type[ShortT]

    @abstractmethod
    def prompt(self) -> str: ...

    @abstractmethod
    def full(self, short: ShortT) -> ReplyT: ...

    def narrow(self, fields: dict[str, Any]) -> None:
        """Change the schemas of the reply's fields to allow only what this call can use."""
        return

    def request(self) -> SmallRequest:
        schema = deepcopy(schema_of(self.short_type, self.analysis.name))
        self.narrow(schema["properties"])
        schema["required"] = list(schema["properties"])
        return SmallRequest(
            instructions=self.instructions,
            prompt=self.prompt(),
            reply_schema=schema,
            examples=tuple(
                (prompt, json.dumps(reply, separators=(",", ":")))
                for prompt, reply in self.examples
            ),
        )

    def parse(self, text: str, sources: tuple[str, ...] = ()) -> ReplyT:
        return self.full(self.short_type.model_validate_json(text))


def labelled(*entries: tuple[str, str]) -> str:
    """One line an entry, so that no text can pass for another entry."""
    return "\n".join(
        f"{label}: {' '.join(text.split())}" for label, text in entries if text.strip()
    )


def about(briefing: Briefing) -> str:
    def latest(entries: Iterable[str]) -> str:
        return "\n".join(entries)[-SECTION_CHARS:]

    # The choices without their questions, which the model would only ask again.
    answers = fit((made.choice for made in briefing.decided[-6:]), SECTION_CHARS)
    return labelled(
        # Not its files, whose names the model would take for the request.
        ("Project", clip(f"{briefing.project.name} {briefing.project.description}", SECTION_CHARS)),
        ("Constraints", clip(briefing.section("constraints"), SECTION_CHARS)),
        ("Conversation", latest(f"{said.author}: {said.text}" for said in briefing.conversation)),
        ("Request", clip(briefing.request, SMALL_MODEL_CHARS)),
        ("Correction", latest(briefing.corrections)),
        ("Answered", answers.replace("\n", "; ")),
        ("Write in", briefing.language),
    )
