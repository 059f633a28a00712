"""A channel's document: its project, its words and its defaults."""

from pydantic import Field

from core.base.values import Record, Value
from core.base.words import normalise

FORMAT_VERSION = 1
MOST_TERMS = 200


class Term(Value):
    phrase: str
    means: str
    context: str = ""


class Binding(Value):
    """The project that a channel is about."""

    description: str = ""
    capabilities: str = ""
    repository: str = ""
    files: dict[str, str] = Field(default_factory=dict)


class Defaults(Value):
    """None leaves a setting to the operator."""

    round_size: int | None = None
    vote: bool | None = None
    deadline: float | None = None
    language: str | None = None
    threshold: float | None = None


class Channel(Record):
    format_version: int = FORMAT_VERSION
    binding: Binding = Binding()
    glossary: list[Term] = Field(default_factory=list)
    defaults: Defaults = Defaults()

    def define(self, *terms: Term) -> None:
        for term in terms:
            self.undefine(term.phrase)
            if len(self.glossary) < MOST_TERMS:
                self.glossary.append(term)

    def undefine(self, phrase: str) -> bool:
        kept = [term for term in self.glossary if normalise(term.phrase) != normalise(phrase)]
        found, self.glossary = len(kept) < len(self.glossary), kept
        return found
