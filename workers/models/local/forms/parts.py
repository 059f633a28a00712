"""The pieces of a short reply. Each has a length limit, as a small model may never stop."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from core.base.values import Value
from core.base.words import clip, normalise

QUESTION_CHARS = 180


def _marking_cuts(limit: int) -> AfterValidator:
    """Text that fills its limit was stopped there."""
    return AfterValidator(lambda text: clip(text, limit - 1).strip())


def _uncut(question: str) -> str:
    if len(question) > QUESTION_CHARS:
        raise ValueError("the question is too long")
    return question


Label = Annotated[str, Field(min_length=2, max_length=80), _marking_cuts(80)]
Sentence = Annotated[str, Field(min_length=10, max_length=200), _marking_cuts(200)]
OneQuestion = Annotated[
    str, Field(pattern=rf'^[^?"\\\n]{{15,{QUESTION_CHARS}}}\?$'), AfterValidator(_uncut)
]


class Sized(Value):
    task: Sentence
    files: int = Field(ge=1, le=30)
    stories: int = Field(ge=1, le=9)


class ShortQuestion(Value):
    question: OneQuestion
    topic: Label
    options: tuple[Label, ...] = Field(min_length=2, max_length=3)
    why: Sentence

    def proposed(self) -> dict[str, Any]:
        """The fields of a `ProposedQuestion`. This model recommends nothing."""
        distinct: dict[str, str] = {}
        for label in self.options:
            distinct.setdefault(normalise(label), label)
        return {"area": self.topic, "question": self.question, "options": tuple(distinct.values())}


def example_question(question: str, topic: str, *options: str, why: str) -> dict[str, Any]:
    return {"question": question, "topic": topic, "options": options, "why": why}
