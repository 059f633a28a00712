"""What a session keeps of the talk around its questions."""

from typing import Literal

from pydantic import Field

from core.base.people import Person, Utterance
from core.base.values import Record, Value
from core.cards.parts import Line
from core.state.artifact import Constraint, Decision, Precedent
from core.state.events import Started
from core.state.questions import Ballot, Question


class Proposal(Value):
    """What a model took somebody to mean, until they say yes or no."""

    card: str = ""
    message: str = ""
    at: float = 0
    round: int = 0
    """The first number of the round that was open. Commands lapse with that round."""
    numbers: tuple[int, ...] = ()
    """The questions on which they were overheard."""
    commands: tuple[str, ...] = ()
    described: tuple[Line, ...] = ()
    """What each command would do."""
    lead: tuple[Line, ...] = ()
    """What was counted at once from the same message."""
    mentions: tuple[Person, ...] = ()
    passed_on: bool = False
    """A colleague asked for it, so it is no wish of theirs."""
    fresh: bool = True
    """They have said nothing since, so a bare `yes` is not meant for a colleague."""


class Point(Record):
    """Something that people said, on its way into the record. `P1` is the first."""

    entry: Decision | Constraint
    state: Literal["shown", "to confirm", "stands", "struck", "replaced"] = "shown"
    """What is `shown` stands once the decider has gone on without striking it."""
    messages: tuple[str, ...] = ()
    shown_at: float = 0
    replaces: int = 0
    """The number of the point whose place it takes, once it stands."""


class Dispute(Value):
    """What the team disagreed on before it called the bot, and where each of them stood."""

    question: Question
    stances: tuple[Ballot, ...]


class Talk(Record):
    recent: list[Utterance] = Field(default_factory=list)
    """The thread's latest messages, by which "that" and "she" are understood."""
    unread: list[Utterance] = Field(default_factory=list)
    waiting: list[Utterance] = Field(default_factory=list)
    """Each is read by itself, as soon as the talk before it has been."""
    due: float = 0
    """No batch is read before this time."""
    idle_batches: int = 0
    cut_off: float = 0
    """A count or a confirmation waits for the talk up to this time to be read."""
    proposals: dict[str, Proposal] = Field(default_factory=dict)
    points: list[Point] = Field(default_factory=list)
    touched: dict[str, bool] = Field(default_factory=dict)
    """The artifact's decisions that late words have reached, and whether anybody changed sides."""
    requests: dict[str, Started] = Field(default_factory=dict)
    """By message, the sessions that mentions would start if they turn out to be new requests."""
    recalled: tuple[Precedent, ...] = ()
    """The channel's decisions that bear on the latest question to the bot."""
    recap: Literal["due", "open", "confirmed", "over"] = "due"
    """While it is open or confirmed, whatever is said goes into a new summary."""
    recap_card: str = ""
    recap_edited: bool = False
    """Its wording has changed since the decider can be known to have seen it."""
    disputes: list[Dispute] = Field(default_factory=list)
    invited: list[str] = Field(default_factory=list)
    """Participants for the disputed points alone."""

    @property
    def current_points(self) -> dict[int, Point]:
        """By number, without those whose place another has taken or is about to take."""
        changed = {point.replaces for point in self.points if point.state in ("shown", "stands")}
        return {
            number: point
            for number, point in enumerate(self.points, 1)
            if point.state != "replaced" and number not in changed
        }

    @property
    def is_summing_up(self) -> bool:
        return self.recap in ("open", "confirmed")
