"""Work that a step leaves for the workers. Each result comes back as an event.

Posts and timers are not listed: they follow from the session's cards and `next_alarm`.
"""

from typing import Annotated, Literal

from pydantic import Field

from core.base.people import Attachment, Utterance
from core.base.values import Value
from core.state.channel import Binding, Term
from core.state.material import Look
from core.state.options import Issue
from core.state.questions import Ballot
from core.state.roles import Role
from core.state.voting import Choice


class About(Value):
    """What a call is about, where the session alone does not say."""

    numbers: tuple[int, ...] = ()
    """Questions."""
    camps: dict[int, tuple[Choice, ...]] = Field(default_factory=dict)
    """By question, what had votes when the vote was found split."""
    talk: tuple[Utterance, ...] = ()
    batch: bool = False
    """Nobody waits for `talk` to be read."""
    message: Ballot | None = None
    """What the first release stored in place of `talk`."""
    expected: bool = False
    guest: bool = False
    part: int = 0
    document: int | None = None
    lenient: bool = False
    role: Role | None = None
    change: str = ""
    dig_deeper: bool = False
    steps: int = 0
    """How often the call has already looked something up."""


class Think(Value):
    """Ask the model. The analysis is built from the session whenever it is needed."""

    kind: Literal["think"] = "think"
    id: str
    """A hash of the call as it stood when it was started, by which a guessed reply is found."""
    analysis: str
    about: About = About()
    by: str = ""
    """Whose share of the day's calls it comes out of, if not the decider's."""


class Read(Value):
    """Search and open files of the project's pinned snapshot, and `then` make a call again."""

    kind: Literal["read"] = "read"
    id: str
    looks: tuple[Look, ...]
    then: Think | None = None
    """None where the paths of a finished spec are being checked."""


class Gather(Value):
    """Read what the request refers to."""

    kind: Literal["gather"] = "gather"
    id: str = "gather"
    attachments: tuple[Attachment, ...] = ()
    research: Attachment | None = None
    conversation: str = ""
    folder: str = ""
    """Set by the terminal alone."""
    issues: tuple[Issue, ...] = ()
    bound_project: bool = False
    for_guest: bool = False
    """The operator's repositories are not read."""


class Bind(Value):
    """Only in sessions that the first release stored; see `workers.store.changes.take_over`."""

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
    issue: Issue | None = None


class CatchUp(Value):
    """Read what was typed in the thread while nobody was listening."""

    kind: Literal["catch-up"] = "catch-up"
    id: str = "catch-up"


class Recover(Value):
    """Look in the thread for a result that was posted after the session was backed up."""

    kind: Literal["recover"] = "recover"
    id: str = "recover"


class Begin(Value):
    """Start the session that `Talk.requests` holds under this id."""

    kind: Literal["begin"] = "begin"
    id: str


class Purge(Value):
    """Have the channel's other sessions drop what they hold of this one."""

    kind: Literal["purge"] = "purge"
    id: str = "purge"


Effect = Annotated[
    Think | Read | Gather | Bind | Learn | Supersede | HandOff | CatchUp | Recover | Purge | Begin,
    Field(discriminator="kind"),
]
