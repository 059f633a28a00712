"""Everything that can happen to a session."""

from typing import Annotated, Any, Literal

from pydantic import Field

from core.base.people import Attachment, Person, Place, Remark
from core.base.values import Value
from core.state.artifact import Artifact, Precedent
from core.state.brainstorm import EarlierGuidance
from core.state.channel import Term
from core.state.effects import Bind, Gather
from core.state.entries import Entry
from core.state.material import Document, Looked, Project, Research
from core.state.options import Options
from core.state.questions import Question


class Started(Value, validate_by_name=True, serialize_by_alias=True):
    kind: Literal["started"] = "started"
    session: str
    place: Place
    person: Person
    text: str
    options: Options = Options()
    thread: str = ""
    direct: bool = False
    reply_url: str = ""
    participants: tuple[Person, ...] = ()
    capabilities: str = ""
    glossary: tuple[Term, ...] = ()
    earlier: tuple[Precedent, ...] = ()
    guidance: tuple[EarlierGuidance, ...] = ()
    """What earlier brainstorms may have written on the topic, the newest first."""
    gather: Gather | Bind | None = Field(None, alias="errand")
    """What must be read first. It is stored under the first release's name."""
    taken_slugs: tuple[str, ...] = ()
    """Names that other sessions' files already have, where the artifact goes to a folder."""
    agent: str = ""
    """The coding agent that asks on the person's behalf."""
    question: Question | None = None
    """An agent's own question, to be put to a vote."""
    follows: str = ""
    """The id of the session that had the thread before."""


class Said(Value):
    """A typed message or a click. A click names its card, and `text` is what its control says."""

    kind: Literal["said"] = "said"
    person: Person
    text: str
    at: float
    message: str = ""
    card: str = ""
    mentions: tuple[Person, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    addressed: bool = False
    edited: bool = False
    deleted: bool = False
    forwarded: str = ""
    entries: tuple[Entry, ...] = ()
    guest: bool = False
    request: Started | None = None
    """In a finished session's thread: what to start if this is a new request."""
    earlier: tuple[Precedent, ...] = ()
    """For a question to the bot: the channel's decisions that may answer it."""


class Thought(Value):
    kind: Literal["thought"] = "thought"
    effect: str
    reply: dict[str, Any]


class Gathered(Value):
    kind: Literal["gathered"] = "gathered"
    effect: str
    project: Project | None = None
    documents: tuple[Document, ...] = ()
    research: Research | None = None
    conversation: tuple[Remark, ...] = ()
    earlier: tuple[Precedent, ...] = ()
    looked: tuple[Looked, ...] = ()
    warnings: tuple[str, ...] = ()


class Done(Value):
    kind: Literal["done"] = "done"
    effect: str
    detail: str = ""


class Failed(Value):
    kind: Literal["failed"] = "failed"
    effect: str
    cause: str
    retry_in: float = 0
    """The seconds that the service asked for, after which it is worth trying again unasked."""


class Superseded(Value):
    kind: Literal["superseded"] = "superseded"
    decision: str
    successor: str
    choice: str
    link: str


class Unreachable(Value):
    """The session's thread takes no more posts."""

    kind: Literal["unreachable"] = "unreachable"
    cause: str


class Restored(Value):
    """The session has come back from a backup, and its thread may have gone on since."""

    kind: Literal["restored"] = "restored"


class Recovered(Value):
    """The thread holds a result that is newer than the restored session."""

    kind: Literal["recovered"] = "recovered"
    effect: str
    artifact: Artifact | None
    """None if its file is gone."""


class Forgotten(Value):
    """Another session of the channel is being deleted."""

    kind: Literal["forgotten"] = "forgotten"
    session: str


class Exposed(Value):
    """Outsiders can now see the channel. The effect that found this out is still pending."""

    kind: Literal["exposed"] = "exposed"


class Tick(Value):
    kind: Literal["tick"] = "tick"


class Mishap(Value):
    """Stands in for an event that could not be applied, so that people hear of it."""

    kind: Literal["mishap"] = "mishap"
    effect: str = ""
    timer: bool = False

    @classmethod
    def of(cls, event: "Event") -> "Mishap":
        return cls(effect=getattr(event, "effect", ""), timer=isinstance(event, Tick))


Event = Annotated[
    Started
    | Said
    | Thought
    | Gathered
    | Done
    | Failed
    | Superseded
    | Unreachable
    | Restored
    | Recovered
    | Forgotten
    | Exposed
    | Tick
    | Mishap,
    Field(discriminator="kind"),
]
