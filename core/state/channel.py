"""A channel's document: its project, its words and its defaults."""

from pydantic import Field

from core.base.people import Attachment, Place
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


class Change(Value):
    """What a worker has yet to do: add `binding` to the project, if any, and tell the channel."""

    id: str
    by: str
    at: float
    language: str
    thread: str = ""
    reply_url: str = ""
    binding: Binding | None = None
    attachments: tuple[Attachment, ...] = ()
    news: tuple[str, ...] = ()
    with_stack: bool = False
    """The announcement also says what the project is built with."""
    tries: int = 0
    due: float = 0
    told: bool = False
    """Whoever asked knows that the announcement is held up."""


class Channel(Record):
    format_version: int = FORMAT_VERSION
    binding: Binding = Binding()
    glossary: list[Term] = Field(default_factory=list)
    defaults: Defaults = Defaults()
    changes: dict[str, Change] = Field(default_factory=dict)

    @staticmethod
    def ref_of(place: Place) -> str:
        """Stands beside sessions' refs, in the timers and the leases."""
        return f"{place.scope}:#{place.channel}"

    @staticmethod
    def place_in(ref: str) -> Place | None:
        """None for a session's ref."""
        return Place.read(ref.replace(":#", ":")) if ":#" in ref else None

    def define(self, *terms: Term) -> None:
        for term in terms:
            self.undefine(term.phrase)
            if len(self.glossary) < MOST_TERMS:
                self.glossary.append(term)

    def undefine(self, phrase: str) -> bool:
        kept = [term for term in self.glossary if normalise(term.phrase) != normalise(phrase)]
        found, self.glossary = len(kept) < len(self.glossary), kept
        return found
