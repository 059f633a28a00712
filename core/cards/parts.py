"""The one neutral card that every platform renders.

All text in a card is literal. Style, links and pings exist only as structure, so nothing that
people, files or a model wrote can become markup.
"""

from datetime import UTC, datetime
from typing import Annotated, Literal, NamedTuple, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field

from core.base.people import Person
from core.base.values import Value

ROOT = "root"
"""The key of a session's first card, which its thread hangs from."""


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


def moment(at: float, zone: str = "") -> Span:
    try:
        local = datetime.fromtimestamp(at, ZoneInfo(zone) if zone else UTC)
    except (ZoneInfoNotFoundError, ValueError):
        local = datetime.fromtimestamp(at, UTC)
    return Span(text=f"{local:%Y-%m-%d %H:%M %Z}", at=at)


def spans(*parts: str | Span) -> Line:
    return tuple(Span(text=part) if isinstance(part, str) else part for part in parts if part)


class Button(Value):
    """Pressing it is the same as typing `says`."""

    kind: Literal["button"] = "button"
    label: str
    says: str
    primary: bool = False


class TextBox(Value):
    """A button that opens a form; what is written there follows `says`."""

    kind: Literal["text"] = "text"
    label: str
    says: str


class MenuItem(Value):
    label: str
    value: str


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


Control = Annotated[Button | TextBox | Menu | PersonMenu, Field(discriminator="kind")]


class Section(Value):
    """Lines that belong together, with their controls beneath. `aside` is small print."""

    lines: tuple[Line, ...] = ()
    controls: tuple[Control, ...] = ()
    aside: bool = False


def section(*lines: Line, controls: tuple[Control, ...] = (), aside: bool = False) -> Section:
    return Section(lines=tuple(line for line in lines if line), controls=controls, aside=aside)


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
    passing: bool = False
    """A reply that nothing refers to again, so the session need not keep it once it is posted."""
    live: bool = False
    """Its edits are news, so a terminal, which cannot edit, prints what changed."""

    @property
    def text(self) -> str:
        lines = (line for part in self.sections for line in part.lines)
        body = ("".join(span.text for span in line) for line in lines)
        return "\n".join(filter(None, (self.title, *body)))

    def without_controls(self) -> Self:
        kept = (part.but(controls=()) for part in self.sections if part.lines)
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
