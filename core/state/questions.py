"""Questions, the ballots cast on them, and how they were settled."""

from statistics import median_high
from string import ascii_lowercase
from typing import Literal

from pydantic import Field

from core.base.people import Person
from core.base.values import Record, Value
from core.cards.parts import Section
from core.locales import _
from core.state.artifact import Decision, Rule, Topic

EARLIER_BALLOTS = 5
"""How many of one person's replaced ballots a question keeps."""


def wish(wanted: str, unwanted: str) -> str:
    return "; ".join(filter(None, (wanted, unwanted and _("not “{items}”", items=unwanted))))


def plus_and_without(more: str, less: str) -> str:
    parts = (more and _("plus “{items}”", items=more), less and _("without “{items}”", items=less))
    return ", ".join(filter(None, parts))


class Option(Value):
    label: str
    tradeoff: str = ""
    value: str = ""
    """The flow's own name for it."""
    author: str = ""
    """Of a write-in: who wrote it, in which message, in what words and when."""
    message: str = ""
    words: str = ""
    at: float = 0
    as_written: str = ""


class Challenge(Value):
    earlier: str
    """The full name of another session's decision."""
    own: str = ""
    """The id of the decision that contradicts it; empty if the request does."""


Shape = Literal["choice", "approach", "ticks", "value", "contradiction"]
"""An `approach` is a technical choice. A `value` is typed, and its one option is a suggestion."""


class Question(Value):
    """What a flow wants to know."""

    area: str
    text: str
    shape: Shape = "choice"
    options: tuple[Option, ...] = ()
    recommended: tuple[str, ...] = ()
    """Letters."""
    why: str = ""
    max_picks: int = 1
    cites: tuple[str, ...] = ()
    topic: Topic | None = None
    phase: str = ""
    tag: str = ""
    """The flow's own name for it."""
    challenge: Challenge | None = None
    """It asks whether to keep an earlier decision or supersede it."""
    authority: bool = False
    """Asks for permission, so it has no default and `accept` does not answer it."""
    fixed: bool = False
    """The flow needs one of these very options: no free text, skipping or rewording."""
    open_list: bool = False
    """Although it is fixed, people may name an option of their own."""
    from_talk: bool = False
    """Its options are the sides of an argument, and their trade-offs what people said then."""
    recorded: bool = True
    """Its answer becomes a decision."""

    @property
    def letters(self) -> str:
        return ascii_lowercase[: len(self.options)]

    @property
    def takes_text(self) -> bool:
        return self.open_list or not self.fixed

    @property
    def acceptable(self) -> bool:
        """Whether `accept` answers it: with the recommendation, or else with no preference."""
        return not self.authority and (bool(self.recommended) or not self.fixed)

    def option(self, letter: str) -> Option:
        return self.options[self.letters.index(letter)]

    def labels(self, picks: tuple[str, ...]) -> str:
        return "; ".join(self.option(letter).label for letter in picks)


class Ballot(Value):
    """One person's answer to one question. With no picks, text or doubt, it is a retraction."""

    person: str
    at: float
    picks: tuple[str, ...] = ()
    text: str = ""
    reason: str = ""
    unsure: bool = False
    accepted: bool = False
    from_prose: bool = False
    message: str = ""
    words: str = ""
    """What they wrote: a write-in's `text` once it has its place, or what was overheard."""
    passage: str = ""
    """The sentences in which a model found its reason."""
    as_written: str = ""
    """For the record, where `text` is only a part of what they wrote, or has been added to."""
    counted_as: str = ""
    """The letter of that place."""
    stood_at: float = 0
    """When they last said that they keep it."""
    spoke_of: tuple[str, ...] | None = None
    """If only of some items of a tick-list. The rest are as suggested, and no view of theirs."""

    @property
    def stated(self) -> "Ballot":
        """Without the ticks that are merely as suggested."""
        if self.spoke_of is None:
            return self
        return self.but(picks=tuple(letter for letter in self.picks if letter in self.spoke_of))

    @property
    def unticked(self) -> tuple[str, ...]:
        return tuple(letter for letter in self.spoke_of or () if letter not in self.picks)

    @property
    def chooses(self) -> bool:
        return bool(self.picks or self.text)

    @property
    def indifferent(self) -> bool:
        """It accepts where nothing is recommended."""
        return self.accepted and not self.chooses


class Outcome(Value):
    rule: Rule
    by: str = ""
    """Empty where the tally decided."""
    picks: tuple[str, ...] = ()
    text: str = ""
    reason: str = ""
    accepted: bool = False
    excluded: bool = False
    at: float = 0
    """When a ruling was spoken."""

    @property
    def indifferent(self) -> bool:
        return not (self.picks or self.text or self.excluded)


State = Literal["open", "ruling", "rewording", "splitting", "replaced", "withdrawn"]
"""`ruling` waits for the decider; `rewording` and `splitting` wait for the model."""


class Asked(Record):
    """A question under its number, which no other question of the session will have."""

    number: int
    question: Question
    state: State = "open"
    form: int = 1
    is_run_off: bool = False
    follows: int | None = None
    """The question that this one rewords or runs off."""
    card: str = ""
    held_for: str = ""
    ballots: dict[str, Ballot] = Field(default_factory=dict)
    earlier_ballots: list[Ballot] = Field(default_factory=list)
    drafts: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """What people have ticked in a menu but not yet confirmed."""
    outcome: Outcome | None = None
    decision: str = ""
    posed: Question | None = None
    """The question before it gained write-ins, or the ticks of a tied vote."""
    recalled: list[str] = Field(default_factory=list)
    """Who voted before an option was added, and has yet to switch or stay."""
    notices: list[str] = Field(default_factory=list)
    """The cards that asked them."""
    revived: bool = False
    """A write-in has taken it back from the decider to the vote, which happens once."""
    late: dict[str, Ballot] = Field(default_factory=dict)
    """Answers that came after the count."""
    overheard: dict[str, Ballot] = Field(default_factory=dict)
    """Read in someone's talk and not confirmed. It is never counted, and never lost."""
    objections: dict[str, Ballot] = Field(default_factory=dict)
    """Each person's latest words against an option, where they chose no other."""
    closed_at: float = 0
    why_asked_at: float = 0
    """When the decider was asked for the reason of an overrule."""
    why_is_next: bool = False
    """They have said nothing since."""

    @property
    def live(self) -> bool:
        return self.state not in ("replaced", "withdrawn")

    @property
    def unsettled(self) -> bool:
        return self.live and self.outcome is None

    @property
    def answerable(self) -> bool:
        return self.state in ("open", "ruling") and self.outcome is None

    @property
    def choices(self) -> list[Ballot]:
        """The ballots that count, in an order that does not depend on their arrival."""
        return [ballot for _, ballot in sorted(self.ballots.items()) if ballot.chooses]

    @property
    def unplaced(self) -> list[Ballot]:
        """Write-ins that have yet to become options, the oldest first."""
        return sorted((b for b in self.choices if b.text and not b.words), key=lambda b: b.at)

    @property
    def arguments(self) -> list[Ballot]:
        """The ballots with a reason, replaced or not, unless that was edited away or deleted."""
        ballots = sorted((*self.earlier_ballots, *self.ballots.values()), key=lambda b: b.at)
        versions = {(b.person, b.message or b.at): b for b in ballots}
        return [ballot for ballot in versions.values() if ballot.reason]

    def add(self, option: Option) -> str:
        """Returns its letter."""
        question, self.posed = self.question, self.posed or self.question
        any_number = question.shape == "ticks" or 1 < question.max_picks == len(question.options)
        self.question = question.but(
            options=(*question.options, option),
            max_picks=question.max_picks + (any_number and not question.fixed),
        )
        return self.question.letters[-1]

    def ticked_by(self, person: str) -> tuple[str, ...]:
        """What they have chosen, or else what a tick-list shows them as ticked."""
        if (ballot := self.ballots.get(person)) and ballot.chooses:
            return ballot.picks
        return self.question.recommended if self.question.shape == "ticks" else ()

    def with_letter(self, ballot: Ballot, letter: str) -> Ballot:
        """The letter alone where there is no room for it beside the others."""
        picks = tuple(sorted({*ballot.picks, letter}))
        spoke_of = ballot.spoke_of if ballot.spoke_of is None else (*ballot.spoke_of, letter)
        fits = len(picks) <= self.question.max_picks
        return ballot.but(picks=picks if fits else (letter,), spoke_of=spoke_of)

    def stand_by(self, person: str, at: float) -> None:
        """They keep their ballot, knowing what has been put forward since."""
        self.ballots[person] = self.ballots[person].but(stood_at=at)
        self.recalled = [other for other in self.recalled if other != person]

    def waits_for(self, person: str) -> bool:
        return person in self.recalled or person in self.overheard or not self.heard_from(person)

    def heard_from(self, person: str) -> bool:
        ballot = self.ballots.get(person)
        return ballot is not None and (ballot.chooses or ballot.unsure or ballot.indifferent)

    def has_later_word(self, ballot: Ballot) -> bool:
        """Messages overtake each other, and a first thought must not undo the second."""
        ruled = self.outcome if self.outcome and self.outcome.by == ballot.person else None
        return any(it and it.at > ballot.at for it in (self.ballots.get(ballot.person), ruled))

    def cast(self, ballot: Ballot) -> bool:
        """Keep the ballot, and say whether it is now the person's latest."""
        previous = self.ballots.get(ballot.person)
        if previous and previous.at > ballot.at:
            self.keep(ballot)
            return False
        if previous:
            self.keep(previous)
        if (said := self.overheard.get(ballot.person)) and said.at <= ballot.at:
            del self.overheard[ballot.person]
            if ballot.picks and ballot.picks == said.picks:
                ballot = ballot.but(reason=ballot.reason or said.reason)
        self.ballots[ballot.person] = ballot
        self.drafts.pop(ballot.person, None)
        if ballot.person in self.recalled:
            self.recalled.remove(ballot.person)
        return True

    def keep(self, old: Ballot) -> None:
        theirs = [ballot for ballot in self.earlier_ballots if ballot.person == old.person]
        if len(theirs) >= EARLIER_BALLOTS:
            # The first stays, as the proof of when they began to take part.
            self.earlier_ballots.remove(min(theirs[1:], key=lambda ballot: bool(ballot.reason)))
        self.earlier_ballots.append(old)

    @property
    def seats(self) -> int:
        """How many options win. Where any number may be picked, as many as a typical ballot has."""
        question = self.question
        if question.fixed or question.max_picks < len(question.options) or not self.choices:
            return question.max_picks
        return median_high(len(ballot.picks) or 1 for ballot in self.choices)

    def wording_of(self, answer: Ballot | Outcome) -> str:
        if answer.indifferent:
            return _("No preference")
        return "; ".join(filter(None, (self.question.labels(answer.picks), answer.text)))

    def is_aside(self, ballot: Ballot) -> bool:
        """Whether its reason may be about one item alone, and so is none for the whole list."""
        return ballot.from_prose and self.question.max_picks > 1 and ballot.spoke_of is None

    def reason_of(self, ballot: Ballot) -> str:
        return "" if self.is_aside(ballot) else ballot.reason

    def wish_of(self, ballot: Ballot) -> str:
        """No more than they have said."""
        return wish(self.wording_of(ballot.stated), self.question.labels(ballot.unticked))

    def reopen(self) -> None:
        for ballot in self.ballots.values():
            self.keep(ballot)
        self.ballots, self.drafts, self.late, self.overheard, self.recalled = {}, {}, {}, {}, []
        self.state, self.outcome, self.held_for = "open", None, ""
        if posed := self.posed:
            self.question = self.question.but(recommended=posed.recommended, why=posed.why)


class Sheet(Value):
    """One card of a round."""

    key: str
    title: str
    numbers: tuple[int, ...]
    intro: tuple[Section, ...] = ()
    notify: tuple[Person, ...] = ()
    fresh: bool = False
    """It was made in this step, so it can still carry a ping."""


Audience = Literal["decider", "usual", "team"]
"""Who settles a round: never a vote, a vote if the session is voting, or always a vote."""


class Round(Record):
    """The questions that a flow asked together, with their rewordings and run-offs."""

    audience: Audience
    numbers: list[int] = Field(default_factory=list)
    sheets: list[Sheet] = Field(default_factory=list)
    deadline: float = 0
    notified: dict[str, float] = Field(default_factory=dict)
    reminded: list[str] = Field(default_factory=list)
    restored: bool = False
    """It came back from a backup, so ballots may be missing and no deadline counts them."""


class Answer(Value):
    """What a flow gets back for each question."""

    number: int
    question: Question
    """As the flow asked it, however it was reworded since."""
    picks: tuple[Option, ...]
    text: str
    excluded: bool
    accepted: bool
    decision: Decision
    """Has an id only if it was recorded."""


class Offer(Value):
    """A choice of next step for the decider. It has no number and is never a vote."""

    tag: str
    card: str
    words: tuple[str, ...]
    recommended: str = ""
    takes_text: bool = False
