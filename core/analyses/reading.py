"""What a model makes of people's talk, before code has checked any of it."""

from typing import Literal, TypeVar

from pydantic import Field

from core.analyses.base import LooksUp
from core.analyses.looking import Known
from core.analyses.terms import CorrectedTerms
from core.base.values import Value


class ReadAnswer(Value):
    message: int = 0
    quote: str = Field("", description="The words in which the writer gives this answer.")
    number: int
    letters: tuple[str, ...] = Field((), description="The options that the message chooses.")
    against: tuple[str, ...] = Field((), description="The options that it does not want.")
    rest: Literal["unspoken", "keep", "drop"] = Field(
        "unspoken",
        description="Of several: `keep` if the writer says that the others are fine as they stand, "
        "`drop` if they want none of the others.",
    )
    own_words: str = Field(
        "", description="If it answers with something that is not an option: that part, quoted."
    )
    amends: str = Field("", description="If they change only part of an answer in <so_far>: whose.")
    withdraws: str = Field(
        "",
        description="Of several: a wish of theirs in <so_far> that they now give up, as for a "
        "compromise. Its letter, or else its words.",
    )
    backs: str = Field("", description="That idea, quoted from the message that put it forward.")
    label: str = Field("", description="With `backs`: the idea as an option that stands alone.")
    reason: str = Field(
        "",
        description="The writer's reason for this answer, if any, down to an 'unless' after it.",
    )
    unsure: bool = Field(False, description="The writer cannot answer this one, or does not care.")
    drop: bool = Field(False, description="It says that this question should be dropped.")
    final: bool = Field(False, description="The decider says that this holds, whatever the votes.")


class Requirement(Value):
    message: int = 0
    quote: str
    meaning: str = Field("", description="Only if that makes no sense alone: it, spelt out.")
    replaces: int = Field(0, description="The noted requirement that it changes: 2 for P2. Else 0.")


class Backing(Value):
    person: str
    quote: str = Field(description="The words in which they propose, accept or reject it.")
    objects: bool = False


class Agreement(Value):
    area: str = Field(description="A heading of one to three words.")
    statement: str = Field(description="One short sentence, of only what all its backers accept.")
    voices: tuple[Backing, ...]
    replaces: int = Field(0, description="The noted point that it changes: 2 for P2. Else 0.")


class Confirm(Value):
    message: int = 0
    quote: str
    yes: bool


class Keep(Value):
    message: int = 0
    quote: str
    point: int = Field(description="2 for P2.")


Stance = Literal["against", "for", "neither"]


class View(Value):
    message: int = 0
    quote: str = Field(description="Their words about it, with any reason.")
    decision: str = Field(description="Its id, such as D-001.")
    stance: Stance = "against"
    objection: str = Field(
        "",
        description="If this message only says that they object, or that the record misses it: "
        "the objection itself, copied from an earlier message of theirs.",
    )
    instead: str = Field("", description="If they say what they want instead: the whole answer.")


Claim = ReadAnswer | Confirm | Keep | Requirement | View
ClaimT = TypeVar("ClaimT", bound=Claim)


class Reading(LooksUp):
    answers: tuple[ReadAnswer, ...] = ()
    confirms: tuple[Confirm, ...] = ()
    keeps: tuple[Keep, ...] = Field(
        (), description="Each noted point, still to confirm, that the decider says to add."
    )
    requirements: tuple[Requirement, ...] = ()
    agreed: tuple[Agreement, ...] = ()
    views: tuple[View, ...] = ()
    sum_up: bool = Field(
        False,
        description="It asks you to change or update the points that wait to be confirmed, or "
        "gives a view or a requirement that belongs among them. A new summary is then posted, so "
        "give no `reply` about that.",
    )
    explain: tuple[int, ...] = Field((), description="Questions that it wants explained.")
    terms: CorrectedTerms = ()
    commands: tuple[str, ...] = ()
    reply: str = ""
    sources: tuple[Known, ...] = ()
    new_request: bool = False
    unclear: bool = False
    """Set by a back end that cannot tell whether the message was meant as an answer."""
