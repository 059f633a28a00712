"""Who speaks, and where."""

from typing import Literal, Self

from core.base.values import Value

Platform = Literal["slack", "discord", "terminal"]


class Person(Value):
    id: str
    name: str


class Place(Value):
    """A channel, or a project folder in the terminal. Nothing crosses from one to another."""

    platform: Platform
    workspace: str
    channel: str

    @property
    def scope(self) -> str:
        return f"{self.platform}:{self.workspace}"

    @property
    def key(self) -> str:
        return f"{self.scope}:{self.channel}"

    @classmethod
    def read(cls, key: str) -> Self:
        return cls.model_validate(dict(zip(cls.model_fields, key.split(":"), strict=True)))


class Attachment(Value):
    """A file that has not been read yet. Only its platform can make sense of `handle`."""

    name: str
    size: int
    handle: str


class Remark(Value):
    """One thing that somebody said."""

    author: str
    text: str
    attachments: tuple[Attachment, ...] = ()
    message: str = ""
    person: str = ""
    """The author's id; empty for an app."""
    link: str = ""


class Utterance(Value):
    """A message of a session's thread, as a model is to read it."""

    person: Person
    text: str
    at: float
    message: str = ""
    numbers: tuple[int, ...] = ()
    """The questions that were open when it was written."""
    asked: str = ""
    """The card on which its writer had been asked whether they were understood."""
    mentions: tuple[Person, ...] = ()
    guest: bool = False
    addressed: bool = False
    """It was put to the bot, so it gets a reply."""
    form: bool = False
    """It was written in a form, where nobody else saw it."""
    expected: bool = False
    """The writer seems to have meant an answer, so they hear of it if none is found."""
    edited: bool = False
    put_back: bool = False
    """One attempt to read it has failed."""
