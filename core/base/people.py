"""Who speaks, and where."""

from typing import Literal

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
