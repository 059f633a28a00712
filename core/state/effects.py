"""Work that a step leaves for the workers. Each result comes back as an event.

Posts and timers are not listed: they follow from the session's cards and `next_alarm`.
"""

from typing import Annotated, Any, ClassVar, Literal, Protocol

from pydantic import Field

from core.base.people import Attachment
from core.base.values import Value
from core.state.channel import Binding, Term


class Think(Value):
    """Ask the model. The id is a hash of the inputs, so a guessed reply can be found by it."""

    kind: Literal["think"] = "think"
    id: str
    analysis: str
    inputs: dict[str, Any]
    by: str = ""
    """Whose share of the day's calls it comes out of, if not the decider's."""


class Thinkable(Protocol):
    """An analysis, as far as a session needs to know it."""

    name: ClassVar[str]

    def as_effect(self) -> Think: ...


class Gather(Value):
    """Read what the request refers to."""

    kind: Literal["gather"] = "gather"
    id: str = "gather"
    attachments: tuple[Attachment, ...] = ()
    research: Attachment | None = None
    conversation: str = ""
    folder: str = ""
    """Set by the terminal alone."""
    bound_project: bool = False
    for_guest: bool = False
    """The operator's repositories are not read."""


class Bind(Value):
    """Add to the channel's project."""

    kind: Literal["bind"] = "bind"
    id: str = "bind"
    binding: Binding
    attachments: tuple[Attachment, ...] = ()


class Learn(Value):
    """Add to the channel's glossary."""

    kind: Literal["learn"] = "learn"
    id: str
    terms: tuple[Term, ...]


class Supersede(Value):
    """Tell an earlier session that one of its decisions has a successor. Both are full names."""

    kind: Literal["supersede"] = "supersede"
    id: str
    earlier: str
    successor: str
    choice: str
    link: str


class HandOff(Value):
    kind: Literal["handoff"] = "handoff"
    id: str
    destination: str
    version: int = 1
    repository: str = ""


class CatchUp(Value):
    """Read what was typed in the thread while nobody was listening."""

    kind: Literal["catch-up"] = "catch-up"
    id: str = "catch-up"


class Recover(Value):
    """Look in the thread for a result that was posted after the session was backed up."""

    kind: Literal["recover"] = "recover"
    id: str = "recover"


class Purge(Value):
    """Have the channel's other sessions drop what they hold of this one."""

    kind: Literal["purge"] = "purge"
    id: str = "purge"


Effect = Annotated[
    Think | Gather | Bind | Learn | Supersede | HandOff | CatchUp | Recover | Purge,
    Field(discriminator="kind"),
]
