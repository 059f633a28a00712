"""What a platform's listener hands to the desk, and what it gets back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from core.base.people import Attachment, Person, Place
from core.cards.parts import Card
from core.context.documents import storable
from core.state.entries import Entry

UNSAVED = "unsaved"
"""The key of the card that says an action was not saved."""


@dataclass(frozen=True)
class Origin:
    """Who did something, where and when."""

    place: Place
    person: Person
    event_id: str
    """The same for every delivery of one action; different for an edit."""
    at: float
    """The platform's own timestamp, which orders a person's ballots."""
    thread: str = ""
    """The thread it happened in. Empty in a channel, where a new session opens its own."""
    direct: bool = False
    """The person is alone with the bot."""
    reply_url: str = ""
    guest: bool = False
    """A guest, a member of another organisation, or someone whom the platform did not vouch for."""
    time_zone: str = ""
    """The person's IANA zone, where the platform gives it."""


@dataclass(frozen=True)
class Message:
    """What was written, with the platform's markup undone and any mention of the bot removed."""

    text: str
    id: str = ""
    mentions: tuple[Person, ...] = ()
    """The people mentioned, bots left out. Each stands in `text` as `@name`."""
    attachments: tuple[Attachment, ...] = ()
    addressed: bool = False
    """It mentions the bot, replies to it, or is a direct message."""
    edited: bool = False
    deleted: bool = False
    """The message `id` is gone. The platform may not say whose it was."""
    forwarded: str = ""
    """Other people's words that came with it. They are material, and never an answer."""
    conversation: str = ""
    """The handle of an earlier conversation that a new session should read first."""
    fields: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What a form of questions held when it was sent, by field: the values picked, or the text."""
    entries: tuple[Entry, ...] = ()
    """The answers in those fields."""

    def __post_init__(self) -> None:
        """Half an emoji, as a client leaves it when it cuts a text, cannot be stored."""
        for name in ("text", "forwarded"):
            object.__setattr__(self, name, storable(getattr(self, name)))
        fields = {name: tuple(map(storable, values)) for name, values in self.fields.items()}
        object.__setattr__(self, "fields", fields)


@dataclass(frozen=True)
class Item:
    value: str
    label: str
    """An option's begins with its letter, so that no cut makes two look alike."""
    about: str = ""


@dataclass(frozen=True)
class Picker:
    """Radio buttons or, where `most` is above one, tick boxes."""

    id: str
    items: tuple[Item, ...]
    picked: tuple[str, ...] = ()
    most: int = 1
    hint: str = ""


@dataclass(frozen=True)
class Box:
    id: str
    label: str
    text: str = ""
    example: str = ""


@dataclass(frozen=True)
class Part:
    """One question of a form. Short of room, a platform may leave out the box beside a picker."""

    title: str
    text: str
    picker: Picker | None = None
    box: Box | None = None


@dataclass(frozen=True)
class Form:
    """A modal, to be opened at once. `id` is at most 100 characters."""

    id: str
    title: str
    label: str = ""
    text: str = ""
    takes_files: bool = False
    """It also has an upload field, and then the text may be left empty."""
    about: str = ""
    """What the text field is for. It stands above it."""
    example: str = ""
    optional: bool = False
    parts: tuple[Part, ...] = ()
    """These take the text field's place. A platform shows as many of the first as it can."""


Reply = Card | Form | None
"""For the person who acted, and for nobody else where the platform allows."""
