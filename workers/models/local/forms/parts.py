"""The pieces of a short reply, and what must hold before people see them."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from core.base.values import Value
from core.base.words import clip, content_words, normalise

QUESTION_CHARS = 180
_A_CHOICE = re.compile(r"(?!how (many|much)\b).*\bshould\b", re.IGNORECASE)
"""Any other question is about facts or amounts, which the model would only make up."""


def _marking_cuts(limit: int) -> AfterValidator:
    """Text that fills its limit was stopped there."""
    return AfterValidator(lambda text: clip(text, limit - 1).strip())


def _uncut(question: str) -> str:
    if len(question) > QUESTION_CHARS:
        raise ValueError("the question is too long")
    return question


# Each has a length limit, as a small model may never stop.
Label = Annotated[str, Field(min_length=1, max_length=80), _marking_cuts(80)]
Sentence = Annotated[str, Field(min_length=10, max_length=200), _marking_cuts(200)]
OneQuestion = Annotated[
    str, Field(pattern=rf'^[^?"\\\n]{{15,{QUESTION_CHARS}}}\?$'), AfterValidator(_uncut)
]


def words_of(*texts: str) -> set[str]:
    return set(content_words(" ".join(texts)))


class ShortQuestion(Value):
    """Made to list options and then pick, a small model lists nonsense and picks among it."""

    question: OneQuestion
    usual: Label
    why: Sentence = ""
    others: tuple[Label, ...] = Field(min_length=1, max_length=2)
    topic: Label

    @property
    def options(self) -> tuple[str, ...]:
        distinct: dict[str, str] = {}
        for label in (self.usual, *self.others):
            distinct.setdefault(normalise(label), label)
        return tuple(distinct.values())

    def proposed(self) -> dict[str, Any]:
        """The fields of a `ProposedQuestion`."""
        fields = {"area": self.topic, "question": self.question, "options": self.options}
        if self.why and _A_CHOICE.match(self.question):
            return fields | {"suggested": "a", "why": self.why}
        return fields
