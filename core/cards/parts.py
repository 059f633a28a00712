"""The one neutral card that every platform renders.

All text in a card is literal. Style, links and pings exist only as structure, so nothing that
people, files or a model wrote can become markup.
"""

from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo
from typing import Annotated, Literal, NamedTuple, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field

from core.base.people import Person
from core.base.values import Value

ROOT = "root"
"""The key of a session's first card, which its thread hangs from."""
MORE = "more"
"""The kind of the menu in which a platform gathers lesser controls, each valued by its id."""
STAR, TICKED = "★", "☑"


class Span(Value):
    text: str
    style: Literal["plain", "bold", "italic", "code"] = "plain"
    url: str = ""
    at: float = 0
    """A moment, which chat shows in each reader's own time zone. `text` spells it out."""


Line = tuple[Span, ...]


def bold(text: str) -> Span:
    return Span(text=text, style="bold")


def italic(text: str) -> Span:
    return Span(text=text, style="italic")


def code(text: str) -> Span:
    return Span(text=text, style="code")


def link(text: str, url: str) -> Span:
    return Span(text=text, url=url if url.startswith(("https://", "http://")) else "")


def zone_named(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return UTC


def moment(at: float, zone: str = "") -> Span:
    return Span(text=f"{datetime.fromtimestamp(at, zone_named(zone)):%Y-%m-%d %H:%M %Z}", at=at)


def spans(*parts: str | Span) -> Line:
    return tuple(Span(text=part) if isinstance(part, str) else part for part in parts if part)


def dotted(*lines: Line) -> Line:
    """Several short things on one line."""
    return tuple(span for each in lines if each for span in spans(" · ", *each))[1:]


class Button(Value):
    """Pressing it is the same as typing `says`."""

    kind: Literal["button"] = "button"
    label: str
    says: str
    primary: bool = False
    lesser: bool = False
    """Seldom wanted, so it goes in a menu."""


class TextBox(Value):
    """A button that opens a form; what is written there follows `says`."""

    kind: Literal["text"] = "text"
    label: str
    says: str
    lesser: bool = False


class MenuItem(Value):
    label: str
    value: str
    picked: bool = False


class Menu(Value):
    """The values of the chosen items follow `says`."""

    kind: Literal["menu"] = "menu"
    label: str
    says: str
    items: tuple[MenuItem, ...]
    max_picks: int = 1


class PersonMenu(Value):
    """The chosen person is mentioned after `says`."""

    kind: Literal["person"] = "person"
    label: str
    says: str
    lesser: bool = False


Control = Annotated[Button | TextBox | Menu | PersonMenu, Field(discriminator="kind")]


class OptionRow(Value):
    """One answer that a question offers, with its tally."""

    letter: str = ""
    label: str
    suggested: bool = False
    tick_box: bool = False
    tradeoff: str = ""
    votes: int = 0
    voters: tuple[str, ...] = ()
    """Their names, where they are few enough to show."""

    @property
    def name(self) -> str:
        return f"{self.letter}) {self.label}" if self.letter else f"“{self.label}”"

    @property
    def tally(self) -> str:
        return ", ".join(self.voters) or (str(self.votes) if self.votes else "")

    @property
    def line(self) -> Line:
        if self.tick_box:
            name = f"{TICKED if self.suggested else '☐'} {self.name}"
        else:
            name = f"{self.name} {STAR}" if self.suggested else self.name
        tally = spans(" · ", italic(self.tally)) if self.tally else ()
        return spans(name, *tally)


class Section(Value):
    """Text, then options, then notes in small print, then controls. `aside` is all small print."""

    lines: tuple[Line, ...] = ()
    options: tuple[OptionRow, ...] = ()
    notes: tuple[Line, ...] = ()
    controls: tuple[Control, ...] = ()
    aside: bool = False
    question: int = 0
    """The number of the open question that it puts."""
    recap: bool = False
    """It repeats other cards, for those who have not opened the thread. A terminal omits it."""

    @property
    def rows(self) -> tuple[Line, ...]:
        """Everything that it says."""
        options = (row for it in self.options for row in (it.line, spans(it.tradeoff)) if row)
        return (*self.lines, *options, *self.notes)

    @property
    def lesser(self) -> list[Control]:
        return [it for it in self.controls if not isinstance(it, Menu) and it.lesser]

    @property
    def main(self) -> list[Control]:
        return [it for it in self.controls if it not in self.lesser]

    def flattened(self) -> Self:
        return self.but(lines=self.rows, options=(), notes=())


def section(
    *lines: Line,
    notes: Sequence[Line] = (),
    controls: Sequence[Control] = (),
    aside: bool = False,
) -> Section:
    return Section(
        lines=tuple(filter(None, lines)),
        notes=tuple(filter(None, notes)),
        controls=tuple(controls),
        aside=aside,
    )


class File(Value):
    """Attached as `name` in chat, and written to the relative `path` in the terminal."""

    name: str
    path: str
    content: str


class Card(Value):
    key: str = ""
    revision: int = 0
    title: str = ""
    sections: tuple[Section, ...] = ()
    files: tuple[File, ...] = ()
    notify: tuple[Person, ...] = ()
    """The only people whom the card pings, and only when it is first posted."""
    only_for: Person | None = None
    """Shown to this person alone, where the platform can do that. Never edited."""
    confidential: bool = False
    """With `only_for`: nobody else may ever see it, even if it then cannot be shown at all."""
    echo: bool = False
    """With `only_for`: another card shows the same, so where it cannot be private it is dropped."""
    passing: bool = False
    """A reply that nothing refers to again, so the session need not keep it once it is posted."""
    live: bool = False
    """Its edits are news, so a terminal, which cannot edit, prints what changed."""

    @property
    def text(self) -> str:
        lines = (line for part in self.sections for line in part.rows)
        body = ("".join(span.text for span in line) for line in lines)
        return "\n".join(filter(None, (self.title, *body)))

    def can_join(self, other: "Card") -> bool:
        """Whether both are mere replies, for the same eyes."""
        if not self.passing or any(part.controls for part in (*self.sections, *other.sections)):
            return False
        ours, theirs = (card.but(key="", revision=0, sections=()) for card in (self, other))
        return ours == theirs

    def joined(self, later: "Card") -> Self:
        """The closing aside says where things stand, so a later one takes its place."""
        is_outdated = self.sections[-1].aside and later.sections[-1].aside
        kept = self.sections[:-1] if is_outdated else self.sections
        return self.but(sections=(*kept, *(part for part in later.sections if part not in kept)))

    def without_controls(self) -> Self:
        kept = (part.but(controls=()) for part in self.sections if part.rows)
        return self.but(sections=tuple(kept))


def note(*lines: Line, controls: tuple[Control, ...] = ()) -> Card:
    return Card(sections=(section(*lines, controls=controls),))


class Receipt(Value):
    """What a platform holds of a card."""

    revision: int
    messages: tuple[str, ...] = ()
    thread: str = ""
    link: str = ""
    edited_at: float = 0
    signed_at: float = 0
    """Of the root card: when its thread was given the sign that the bot is at work."""


class ControlId(NamedTuple):
    """All that a click needs, so that it works after any restart. At most 100 characters."""

    session: str
    card: str
    kind: str
    says: str

    def __str__(self) -> str:
        return ":".join(("clarify", *self))

    @classmethod
    def of(cls, session: str, card: Card, control: Control) -> Self:
        return cls(session, card.key, control.kind, control.says)

    @classmethod
    def parse(cls, text: str) -> Self | None:
        prefix, *parts = text.split(":", 4)
        return cls(*parts) if prefix == "clarify" and len(parts) == 4 else None
