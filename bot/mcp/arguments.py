"""What agents send. The descriptions are what their models read."""

from collections.abc import Sequence
from string import ascii_lowercase
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from core.analyses.proposals import LONGEST_QUESTION
from core.base.limits import VOTERS, InputError
from core.base.words import normalise
from core.state.questions import Option, Question

MOST_OPTIONS = 10
MOST_KEYS = 20
TOO_MANY_KEYS = f"An object has at most {MOST_KEYS} keys. The tool's schema names them."
LONGEST_WAIT = 50
"""Seconds. Clients commonly give a tool a minute."""

_FILLED = StringConstraints(strip_whitespace=True, min_length=1)
_ONE_LINE = AfterValidator(lambda text: " ".join(text.split()))


def _few_voters(voters: Any) -> Any:
    """Not in the schema: Gemini refuses tools whose `maxItems` are this large."""
    if isinstance(voters, list) and len(voters) > VOTERS:
        raise ValueError(f"Name at most {VOTERS} voters.")
    return voters


class _Argument(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _few_keys(cls, given: Any) -> Any:
        if isinstance(given, dict) and len(given) > MOST_KEYS:
            raise ValueError(TOO_MANY_KEYS)
        return given


class Someone(_Argument):
    id: Annotated[str, _FILLED] = Field(
        description="The Slack member id (U024BE7LH) or the Discord user id, as a string."
    )
    name: Annotated[str, _FILLED, Field(max_length=80), _ONE_LINE]


class Choice(_Argument):
    label: Annotated[str, _FILLED, Field(max_length=120), _ONE_LINE]
    tradeoff: Annotated[
        str, Field(max_length=300, description="What is gained, and what it costs."), _ONE_LINE
    ] = ""
    recommended: bool = False


ChannelKey = Annotated[str, Field(description="One of the keys that list_channels gives.")]
SessionId = Annotated[str, Field(max_length=100)]
Decider = Annotated[
    Someone, Field(description="The person who breaks ties and closes votes; often your user.")
]
Voters = Annotated[
    tuple[Someone, ...],
    Field(description="They are pinged; a vote ends once all have voted."),
    BeforeValidator(_few_voters),
]
Deadline = Annotated[
    str,
    Field(
        max_length=40,
        description="When a vote closes: 4h, 2d, friday 17:00 UTC. By default, the channel's.",
    ),
]
Blind = Annotated[bool, Field(description="Hide the tally until the vote closes.")]
AgentName = Annotated[
    str, Field(max_length=60, description="Your own name, as the team should see it."), _ONE_LINE
]
QuestionText = Annotated[str, _FILLED, Field(max_length=LONGEST_QUESTION), _ONE_LINE]
Area = Annotated[
    str,
    _FILLED,
    Field(max_length=60, description="What is being decided, in one to three words."),
    _ONE_LINE,
]
Choices = Annotated[list[Choice], Field(min_length=2, max_length=MOST_OPTIONS)]
Background = Annotated[
    str, Field(max_length=800, description="What you are working on, and why it matters.")
]
Why = Annotated[str, Field(max_length=300, description="Why you recommend that option."), _ONE_LINE]
Wait = Annotated[
    float, Field(ge=0, le=LONGEST_WAIT, description="How long to wait for the session to finish.")
]


def question_from(
    area: str, text: str, choices: Sequence[Choice], why: str, max_picks: int
) -> Question:
    if len({normalise(choice.label) for choice in choices}) < len(choices):
        raise InputError("Two options have the same label.")
    if not 1 <= max_picks <= len(choices):
        raise InputError(f"max_picks must be from 1 to {len(choices)}, the number of options.")
    lettered = zip(ascii_lowercase, choices, strict=False)
    recommended = tuple(letter for letter, choice in lettered if choice.recommended)
    if len(recommended) > max_picks:
        raise InputError(f"Recommend at most {max_picks} of the options.")
    if why and not recommended:
        raise InputError("`why` explains a recommendation, but no option is recommended.")
    return Question(
        area=area,
        text=text,
        options=tuple(Option(label=choice.label, tradeoff=choice.tradeoff) for choice in choices),
        recommended=recommended,
        why=why,
        max_picks=max_picks,
    )
