"""The pieces of a short reply, and what must hold before people see them."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from core.base.values import Value
from core.base.words import clip, content_words, normalise

QUESTION_CHARS = 180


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


def named_in(text: str, labels: Iterable[str], apart_from: str = "") -> set[int]:
    """The places of the options that the text names, by a word that no other option has."""
    each, said = [words_of(label) for label in labels], words_of(text) - words_of(apart_from)
    return {
        place
        for place, own in enumerate(each)
        if said & own.difference(*each[:place], *each[place + 1 :])
    }


class ShortQuestion(Value):
    topic: Label
    question: OneQuestion
    options: tuple[Label, ...] = Field(min_length=2, max_length=3)
    best: Label = ""
    why: Sentence = ""

    def proposed(self, request: str) -> dict[str, Any]:
        """The fields of a `ProposedQuestion`."""
        distinct: dict[str, str] = {}
        for label in self.options:
            distinct.setdefault(normalise(label), label)
        options = tuple(distinct.values())
        fields = {"area": self.topic, "question": self.question, "options": options}
        if normalise(self.best) not in distinct:
            return fields
        pick = list(distinct).index(normalise(self.best))
        # A reason that speaks only of another option leaves it unclear which the model meant.
        if (argued := named_in(self.why, options, apart_from=request)) and pick not in argued:
            return fields
        return fields | {"suggested": "abc"[pick], "why": self.why}
