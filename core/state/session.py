"""A session's document: the whole truth about one request."""

from typing import ClassVar, Literal, Protocol

from pydantic import Field

from core.base import refs
from core.base.people import Person, Place, Remark
from core.base.values import Record, Value
from core.cards.parts import Card, Control, Line, Receipt, note
from core.locales import line
from core.state.artifact import Artifact, Handover, Precedent
from core.state.brainstorm import EarlierGuidance
from core.state.channel import Term
from core.state.effects import About, Effect, Read, Think
from core.state.material import Document, Project, Research
from core.state.options import Options
from core.state.progress import Progress
from core.state.questions import Asked, Offer, Question, Round
from core.state.talk import Talk

FORMAT_VERSION = 2

REPLIES, DECIDER_REPLIES, REPLY_SECONDS = 20, 100, 600
"""How many commands and replies one person gets in so many seconds. Ballots are not limited."""
PASSING_CARDS = 20
NOTICES = 12

Status = Literal["active", "paused", "stopped", "finished", "closed"]
"""A `closed` session is deleted as soon as its last card has been delivered."""

Change = Literal[
    "no votes", "timer failed", "stopped", "resumed", "reopened", "finished", "left as it was",
    "recovered", "forgetting", "forgotten", "expired", "cancelled", "nothing to clarify",
    "never posted", "overtaken",
]  # fmt: skip


class Thinkable(Protocol):
    """An analysis, as far as a session needs to know it."""

    name: ClassVar[str]

    @classmethod
    def as_effect(cls, session: "Session", about: About) -> Think: ...


class Failure(Value):
    effect: Effect
    cause: str
    card: str = ""
    retry_at: float = 0
    """When it starts again by itself, if it does."""


class Checkpoint(Record):
    """The last closed round, and where things stood before its answers were taken."""

    round: Round
    progress: Progress


class Material(Record):
    """What there is to read about the request."""

    capabilities: str = ""
    glossary: tuple[Term, ...] = ()
    earlier: tuple[Precedent, ...] = ()
    guidance: tuple[EarlierGuidance, ...] = ()
    project: Project | None = None
    folder: str = ""
    """Where the project is, in the terminal."""
    documents: list[Document] = Field(default_factory=list)
    summaries: dict[int, str] = Field(default_factory=dict)
    """Stand in for the request and documents where those exceed the prompt budget."""
    attachments: int = 0
    research: Research | None = None
    conversation: tuple[Remark, ...] = ()
    discussion: list[Remark] = Field(default_factory=list)


class Session(Record):
    format_version: int = FORMAT_VERSION
    id: str
    place: Place
    thread: str = ""
    follows: str = ""
    """The id of the session that had the thread before."""
    direct: bool = False
    reply_url: str = ""
    request: str
    title: str
    taken_slugs: tuple[str, ...] = ()
    language: str = "en"
    options: Options
    agent: str = ""
    agent_question: Question | None = None

    status: Status = "active"
    because: Change | None = None
    """Why it has that status."""
    unreachable: str = ""
    started_at: float
    now: float
    """The time of the latest step."""
    active_at: float

    people: dict[str, str]
    starter: str
    decider: str
    decider_seen_at: float
    keeper: str = ""
    """Who may delete the record."""
    last_actor: str = ""
    participants: list[str] = Field(default_factory=list)
    handovers: list[Handover] = Field(default_factory=list)
    heard: dict[str, float] = Field(default_factory=dict)
    """The latest typed messages, each with the time of its latest version."""
    heard_since: float = 0
    """`heard` is complete from this time on."""
    served: dict[str, list[float]] = Field(default_factory=dict)
    """When each person was last served, for those who were lately."""

    material: Material = Field(default_factory=Material)
    talk: Talk = Field(default_factory=Talk)
    progress: Progress = Field(default_factory=Progress)
    checkpoint: Checkpoint | None = None
    asked: dict[int, Asked] = Field(default_factory=dict)
    round: Round | None = None
    offer: Offer | None = None
    artifact: Artifact | None = None
    handed_off: dict[str, str] = Field(default_factory=dict)

    pending: dict[str, Effect] = Field(default_factory=dict)
    failures: dict[str, Failure] = Field(default_factory=dict)
    waits: int = 0
    """How often the model's service has asked for a pause since its last reply."""
    shelved: list[Effect] = Field(default_factory=list)
    cards: dict[str, Card] = Field(default_factory=dict)
    receipts: dict[str, Receipt] = Field(default_factory=dict)
    keys_dropped: int = 0
    notices: list[Line] = Field(default_factory=list)
    """The latest news that asks nothing of anybody. The first message shows it."""

    @property
    def ref(self) -> str:
        return refs.join(self.place.scope, self.id)

    @property
    def alone(self) -> bool:
        return self.direct and len(self.people) == 1

    @property
    def unfinished(self) -> bool:
        return self.status in ("active", "paused", "stopped")

    @property
    def idle_until(self) -> float:
        return self.active_at + self.options.idle_limit

    @property
    def retry_at(self) -> float | None:
        """When a pause that the model's service asked for ends."""
        times = (failure.retry_at for failure in self.failures.values() if self.unfinished)
        return min(filter(None, times), default=None)

    @property
    def all_progress(self) -> list[Progress]:
        """The present, and the copy that `undo` would bring back."""
        return [self.progress, *([self.checkpoint.progress] if self.checkpoint else [])]

    def person(self, person_id: str) -> Person:
        return Person(id=person_id, name=self.people[person_id])

    @property
    def actor(self) -> Person:
        return self.person(self.last_actor or self.decider)

    def link_to(self, card: str) -> str:
        return self.receipts[card].link if card in self.receipts else ""

    # Cards

    def next_key(self) -> str:
        return f"c{len(self.cards) + self.keys_dropped}"

    def show(self, card: Card) -> str:
        """Post the card, or revise the one that has its key. Returns the key."""
        key = card.key or self.next_key()
        revision = self.cards[key].revision if key in self.cards else 0
        card = card.but(key=key, revision=revision)
        if card != self.cards.get(key):
            self.cards[key] = card.but(revision=revision + 1)
        return key

    def say(self, *lines: Line, controls: tuple[Control, ...] = ()) -> str:
        return self.show(note(*lines, controls=controls))

    def tell(
        self, person: Person, *lines: Line, controls: tuple[Control, ...] = (), echo: bool = False
    ) -> None:
        """Say something that concerns one person alone."""
        card = note(*lines, controls=controls)
        self.reply(person, card.but(only_for=person, confidential=self.options.blind, echo=echo))

    def acknowledge(self, person: Person, *lines: Line) -> None:
        """Confirm to one person what a card now shows."""
        self.tell(person, *lines, echo=True)

    def insist(self, before: set[str], *, aloud_to: Person | None = None) -> None:
        """A mention of the bot is never met with silence, so the echoes since are not dropped.

        What somebody asked in plain words before the team is answered before the team.
        """
        for key in self.cards.keys() - before:
            card = self.cards[key].but(echo=False)
            is_aloud = card.only_for == aloud_to and not card.confidential
            self.cards[key] = card.but(only_for=None) if is_aloud else card

    def join_replies(self, before: set[str]) -> None:
        """What one message earns its writer is one reply, however many things it did."""
        last = Card()
        for card in [card for key, card in self.cards.items() if key not in before]:
            if not card.can_join(last):
                last = card
                continue
            last = self.cards[last.key] = last.joined(card)
            self.discard(card.key)

    def discard(self, key: str) -> None:
        """Only for a card that is done with, or was made in this very step."""
        del self.cards[key]
        self.receipts.pop(key, None)
        self.keys_dropped += 1

    def notice(self, *lines: Line, to: Person | None = None) -> None:
        """Put news on the first message. That may be far up, so whoever caused it is told too."""
        if to and self.place.platform != "terminal":
            self.acknowledge(to, *lines)
        self.notices = [*(old for old in self.notices if old not in lines), *lines][-NOTICES:]

    def reply(self, person: Person, card: Card) -> None:
        if self.serve(person):
            self.show(card.but(passing=True))

    def serve(self, person: Person) -> bool:
        """Whether this person is within their allowance."""
        if self.place.platform == "terminal":
            return True
        since = self.now - REPLY_SECONDS
        self.served = {who: times for who, times in self.served.items() if times[-1] > since}
        times = [at for at in self.served.get(person.id, ()) if at > since]
        most = DECIDER_REPLIES if person.id == self.decider else REPLIES
        if len(times) <= most:
            self.served[person.id] = [*times, self.now]
        if len(times) == most:
            notice = line(
                "That is a lot at once. For a few minutes I take only answers like `1a` from you."
            )
            self.show(note(notice).but(only_for=person, passing=True))
        return len(times) < most

    def drop_passing_cards(self) -> None:
        posted = [key for key, card in self.cards.items() if card.passing and key in self.receipts]
        for key in posted[:-PASSING_CARDS]:
            self.discard(key)

    def retire(self, key: str) -> None:
        """Take a card's controls away."""
        if key in self.cards and not self.cards[key].only_for:
            self.show(self.cards[key].without_controls())

    def undelivered(self) -> list[Card]:
        return [
            card
            for key, card in self.cards.items()
            if key not in self.receipts or self.receipts[key].revision < card.revision
        ]

    # Effects

    def start(self, effect: Effect) -> None:
        self.pending[effect.id] = effect

    def think(self, kind: type[Thinkable], about: About | None = None, by: str = "") -> None:
        self.start(kind.as_effect(self, about or About()).but(by=by))

    def outstanding(self) -> list[Effect]:
        """Effects that have no result yet, including those that wait for Retry."""
        return [*self.pending.values(), *(failure.effect for failure in self.failures.values())]

    def work(self) -> list[Effect]:
        """What is outstanding, apart from reading talk, which goes on whatever the flow does."""
        talk = {key for key, call in self.calls().items() if call.about.talk}
        return [effect for effect in self.outstanding() if effect.id not in talk]

    def calls(self) -> dict[str, Think]:
        """The model calls under way, or waiting for a look-up, by their effects' ids."""
        calls = {it.id: it.then if isinstance(it, Read) else it for it in self.outstanding()}
        return {key: call for key, call in calls.items() if isinstance(call, Think)}

    def being_read(self) -> list[About]:
        """The talk that a model has, or will have again after a pause. Nobody waits for Retry."""
        stuck = {key for key, it in self.failures.items() if not (it.retry_at and self.unfinished)}
        return [it.about for key, it in self.calls().items() if it.about.talk and key not in stuck]

    def is_doing(self, *kinds: type[Effect]) -> bool:
        return any(isinstance(effect, kinds) for effect in self.outstanding())

    def drop_all(self) -> None:
        for effect in self.outstanding():
            self.drop(effect.id)

    def awaits(self, *kinds: type[Thinkable]) -> bool:
        return bool(self._thoughts(kinds))

    def cancel(self, *kinds: type[Thinkable]) -> None:
        """Drop these analyses, or with none named, the flow's. Late replies are then ignored."""
        for effect_id in self._thoughts(kinds):
            self.drop(effect_id)

    def drop(self, effect_id: str) -> None:
        self.pending.pop(effect_id, None)
        failure = self.failures.pop(effect_id, None)
        if failure and all(other.card != failure.card for other in self.failures.values()):
            self.retire(failure.card)

    def _thoughts(self, kinds: tuple[type[Thinkable], ...]) -> list[str]:
        names = {kind.name for kind in kinds}
        return [
            key
            for key, call in self.calls().items()
            if (call.analysis in names if names else not call.about.talk)
        ]
